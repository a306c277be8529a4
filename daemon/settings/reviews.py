"""Review domains and their topics."""

from typing import Annotated

from pydantic import Field

from topicloom.daemon.settings.news import LanguageCode
from topicloom.daemon.settings.opinions import OpinionSettings
from topicloom.daemon.settings.section import one_of
from topicloom.models.lifelong import TOPIC_LIMIT, TOPIC_MODELS


class ReviewSettings(OpinionSettings):
    language: LanguageCode = Field("en", description="The language of reviews that declare none")
    min_reviews: int = Field(20, ge=1, description="A domain is learned once it has this many")
    refit_share: float = Field(
        0.2, gt=0, description="A domain is learned again when this share of it has changed"
    )
    topic_model: Annotated[str, one_of(TOPIC_MODELS)] = Field(
        TOPIC_MODELS.default, description=f"The topic model: {', '.join(TOPIC_MODELS)}"
    )
    topics: int | None = Field(
        None,
        ge=1,
        le=TOPIC_LIMIT,
        description="Topics per domain; default: chosen from its text",
    )
