"""Topic models of review domains that learn from earlier domains."""

from typing import TYPE_CHECKING

from topicloom.models.registry import Registry

if TYPE_CHECKING:
    from topicloom.models.lifelong.task import TopicModel

WITHOUT_KNOWLEDGE = "lda"
TOPIC_MODELS: "Registry[TopicModel]" = Registry(
    __name__,
    {
        "weave": "weave:weave",
        WITHOUT_KNOWLEDGE: "plain:plain_lda",
    },
)
