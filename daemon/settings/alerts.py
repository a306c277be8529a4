"""When alerts are raised, and where they are sent."""

from pydantic import Field

from topicloom.daemon.settings.section import SettingsSection


class AlertSettings(SettingsSection):
    max_age_days: int = Field(
        7, ge=1, le=36_500, description="Older records are history, of which no alert is sent"
    )
    matches_an_hour: int = Field(
        50, ge=1, description="A watch's alerts in an hour; further matches share one alert"
    )
