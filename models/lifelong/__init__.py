"""Topic models of review domains that learn from earlier domains."""

from typing import TYPE_CHECKING

from topicloom.models.core.registry import Registry

if TYPE_CHECKING:
    from topicloom.models.lifelong.task import TopicModel

TOPIC_LIMIT = 200
LONGEST_WORD = 100
LEADING = 15  # a topic's words, when asking whether a domain keeps two apart
WITHOUT_KNOWLEDGE = "lda"
TOPIC_MODELS: "Registry[TopicModel]" = Registry(
    __name__,
    {
        "weave": "weave:weave",
        WITHOUT_KNOWLEDGE: "plain:plain_lda",
        "amc": "published.amc:amc",
        "amc-m": "published.amc:amc_m",
        "ltm": "published.ltm:ltm",
        "gk-lda": "published.word_sets:gk_lda",
        "mc-lda": "published.word_sets:mc_lda",
        "df-lda": "published.forest:df_lda",
    },
)
