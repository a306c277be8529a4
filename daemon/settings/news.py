"""Slices, their topics, and chains."""

from pydantic import Field

from topicloom.daemon.settings.section import Section
from topicloom.knowledge.slicing import DEFAULT_SLICE_DAYS


class NewsSettings(Section):
    slice_days: int = Field(DEFAULT_SLICE_DAYS, ge=1, le=366, description="Days in a slice")
    language: str = Field("en", description="The language of articles that declare none")
