"""Slices, their topics, and chains."""

from typing import Annotated

from pydantic import AfterValidator, Field

from topicloom.daemon.settings.section import SettingsSection, one_of
from topicloom.knowledge.slicing import DEFAULT_SLICE_DAYS
from topicloom.models.news.registry import MEASURES, SLICE_MODELS
from topicloom.models.text.language import language_named

LanguageCode = Annotated[str, AfterValidator(lambda tag: language_named(tag).code)]


class NewsSettings(SettingsSection):
    slice_days: int = Field(DEFAULT_SLICE_DAYS, ge=1, le=366, description="Days in a slice")
    language: LanguageCode = Field("en", description="The language of articles that declare none")
    grace_hours: float = Field(6, ge=0, description="A slice closes this long after its end")
    refit_share: float = Field(
        0.1, gt=0, description="A slice is fitted again when this share of it has changed"
    )
    topic_model: Annotated[str, one_of(SLICE_MODELS)] = Field(
        SLICE_MODELS.default, description=f"How a slice is fitted: {' or '.join(SLICE_MODELS)}"
    )
    topics: int | None = Field(
        None, ge=1, le=1000, description="Topics in a slice; default: as many as it has stories"
    )
    similarity: Annotated[str, one_of(MEASURES)] | None = Field(
        None,
        description=f"Link by the published rule, with one of {', '.join(MEASURES)}; "
        "default: link each topic to the chain with the nearest centroid",
    )
    window: int | None = Field(
        None,
        ge=1,
        le=100,
        description="Slices that a link may reach back; default 18, or 3 with a similarity",
    )
    threshold: float | None = Field(
        None, ge=0, description="The greatest distance that links; default: from the data"
    )
