"""Matching reviews to objects."""

from pydantic import Field

from topicloom.daemon.settings.section import SettingsSection


class MatchingSettings(SettingsSection):
    sure: float = Field(
        0.9, gt=0, le=1, description="A match counts towards its item from this confidence up"
    )
