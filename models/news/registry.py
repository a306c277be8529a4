"""The ways to fit a slice, and to compare two topics, by name."""

from typing import TYPE_CHECKING

from topicloom.models.core.registry import Registry

if TYPE_CHECKING:
    from topicloom.models.news.similarity import Measure
    from topicloom.models.news.slice_topics import TopicModel

SLICE_MODELS: "Registry[TopicModel]" = Registry(
    "topicloom.models.news",
    {"story-lda": "slice_topics:story_lda", "lda": "slice_topics:plain_lda"},
)
MEASURES: "Registry[Measure]" = Registry(
    "topicloom.models.news",
    {name: f"similarity:{name}" for name in ("js", "kl", "cosine", "kendall", "dcg", "jaccard")},
)
