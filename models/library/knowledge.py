"""A knowledge base in memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, Self

from topicloom.models.core.corpus import Corpus
from topicloom.models.library import documents as given
from topicloom.models.lifelong.evidence import EarlierDomain, Evidence, most_alike, profile_of
from topicloom.models.lifelong.fitting import find_evidence
from topicloom.models.opinions.evidence import LearnedPolarity
from topicloom.models.opinions.facet import learn_aspects
from topicloom.models.opinions.polarity import learn_polarity
from topicloom.models.opinions.types import MOST_FOUND, KnownAspect, OpinionInputs
from topicloom.models.text.encoder import Encode


@dataclass(eq=False)
class Knowledge:
    """What earlier domains have to teach, by their names. It keeps no text."""

    evidence: dict[str, Evidence] = field(default_factory=dict, repr=False)
    aspects: dict[str, Sequence[KnownAspect]] = field(default_factory=dict, repr=False)
    polarity: dict[str, LearnedPolarity] = field(default_factory=dict, repr=False)
    language: str = "en"  # of texts

    def add(self, name: str, documents: Any) -> Self:
        """Learn a domain's topics from texts or lists of words, in place of any of that name."""
        form, listed = given.form_of(documents)
        self.evidence[name] = find_evidence(given.corpus_of(form, listed, self.language), None, 0)
        return self

    def add_reviews(
        self,
        name: str,
        texts: Any,
        ratings: Iterable[float] | None = None,
        *,
        encoder: bool | Encode = True,
    ) -> Self:
        """As `add`, and also learn the domain's aspects and what its ratings say of words."""
        form, listed = given.form_of(texts)
        text = given.reviews_of(form, listed, self.language)
        stars, encode = given.ratings_of(ratings, len(text.texts)), given.encoder_of(encoder)
        inputs = OpinionInputs(text, MOST_FOUND, language=self.language, domain=name, encode=encode)
        self.aspects[name] = learn_aspects(inputs)[0].evidence
        self.polarity[name] = learn_polarity(text, stars)
        return self.add(name, listed)

    def nearest(self, corpus: Corpus) -> list[EarlierDomain]:
        """The domains that are most like a new one, the most alike first."""
        known = self.evidence
        profiles = {
            name: profile_of(known[name].words, known[name].frequencies) for name in sorted(known)
        }
        return most_alike(corpus, profiles, known)

    def total_polarity(self) -> LearnedPolarity:
        return reduce(LearnedPolarity.plus, self.polarity.values(), LearnedPolarity())
