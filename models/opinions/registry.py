"""The opinion models by name."""

from typing import TYPE_CHECKING

from topicloom.models.core.registry import Registry

if TYPE_CHECKING:
    from topicloom.models.opinions.types import OpinionModel

OPINION_MODELS: "Registry[OpinionModel]" = Registry(
    "topicloom.models.opinions",
    {
        "facet": "facet:FACET",
        "slda": "published.asum:SLDA",
        "asum": "published.asum:ASUM",
        "jst": "published.jst:JST",
        "tsm": "published.tsm:TSM",
        "htmm": "published.htmm:HTMM",
        "htsm": "published.htsm:HTSM",
        "sas": "published.sas:SAS",
        "me-sas": "published.sas:ME_SAS",
    },
)
