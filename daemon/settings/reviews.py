"""Review domains and their topics."""

from pydantic import Field

from topicloom.daemon.settings.opinions import OpinionSettings


class ReviewSettings(OpinionSettings):
    language: str = Field("en", description="The language of reviews that declare none")
    min_reviews: int = Field(20, ge=1, description="A domain is learned once it has this many")
    refit_share: float = Field(
        0.2, gt=0, description="A domain is learned again when this share of it has changed"
    )
