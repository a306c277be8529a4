"""The keys of the `reviews` section that concern aspects and sentiment."""

from typing import Annotated, Literal

from pydantic import Field

from topicloom.daemon.settings.section import SettingsSection, one_of
from topicloom.models.opinions.registry import OPINION_MODELS


class OpinionSettings(SettingsSection):
    opinion_model: Annotated[str, one_of(OPINION_MODELS)] = Field(
        OPINION_MODELS.default, description=f"The opinion model: {', '.join(OPINION_MODELS)}"
    )
    aspects: int | None = Field(
        None,
        ge=1,
        le=200,
        description="The most aspects in a domain with no seeds; default: as many as its text "
        "bears out, up to 24, and 12 for the published models",
    )
    extra_aspects: int = Field(
        4, ge=0, le=200, description="Aspects sought beyond the seeded ones, in a domain with seeds"
    )
    sentiment_seeds: Literal["paradigm", "paradigm+"] = Field(
        "paradigm+",
        description="The published models' sentiment seeds, in a domain with none of its own: "
        "paradigm or paradigm+",
    )
