"""How long the store keeps what is no longer current."""

from pydantic import Field

from topicloom.daemon.settings.section import SettingsSection


class RetentionSettings(SettingsSection):
    rejection_days: float = Field(90, gt=0, description="How long rejected records are kept")
    job_days: float = Field(
        30, gt=0, description="How long finished jobs, and the fits they superseded, are kept"
    )
