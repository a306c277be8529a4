"""When work is done, and by whom."""

from pydantic import Field

from topicloom.daemon.settings.section import SettingsSection


class ScheduleSettings(SettingsSection):
    tick_seconds: float = Field(
        5, gt=0, allow_inf_nan=False, description="How often the daemon looks for due work"
    )
    quiet_seconds: float = Field(
        60, ge=0, description="A slice or domain is fitted once nothing has arrived for this long"
    )
    max_wait_seconds: float = Field(
        3600, ge=0, description="One that never goes quiet is fitted after this long"
    )
    workers: int | None = Field(None, ge=1, description="Processes for fits; default: one a core")
    dask_scheduler: str | None = Field(
        None, description="A Dask scheduler's address, to run fits on its cluster instead"
    )
    attempts: int = Field(4, ge=1, description="Tries before a failing job is parked")
    retry_seconds: float = Field(10, ge=0, description="The wait after one failure; it quadruples")
    seed: int = Field(0, ge=0, description="Each slice's and domain's seed derives from this")
