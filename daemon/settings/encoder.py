"""The sentence encoder."""

from pathlib import Path

from pydantic import Field

from topicloom.daemon.settings.section import SettingsSection


class EncoderSettings(SettingsSection):
    enabled: bool = Field(True, description="Read English with the help of a sentence encoder")
    folder: Path | None = Field(
        None, description="A folder that holds its files; default: fetch them from huggingface.co"
    )
