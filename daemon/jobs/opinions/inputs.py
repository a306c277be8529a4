"""What the store holds of a domain, as an opinion model takes it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from topicloom.daemon.encoder import encoder_for
from topicloom.knowledge import fits
from topicloom.knowledge.database import Database
from topicloom.knowledge.lifelong.verified import pinned_links, rules_in_force, verified_links
from topicloom.knowledge.opinions import OPINIONS, teaching
from topicloom.knowledge.opinions.evidence import others_evidence
from topicloom.knowledge.opinions.samples import item_names, sample_reviews
from topicloom.knowledge.opinions.seeds import load_seeds, taught_aspects
from topicloom.knowledge.tokens import TokenisedReviews
from topicloom.models.core.links import VerifiedLinks
from topicloom.models.opinions.corrections import Example, corrected_names
from topicloom.models.opinions.registry import OPINION_MODELS
from topicloom.models.opinions.types import MOST_FOUND, OpinionInputs, Weighted

if TYPE_CHECKING:
    from topicloom.daemon.settings import Settings

SIGNS = {"positive": 1, "negative": -1}
_PUBLISHED_ASPECTS = 12


def opinion_inputs(
    db: Database,
    settings: "Settings",
    domain: str,
    seed: int,
    reviews: TokenisedReviews | None = None,
    most: int = _PUBLISHED_ASPECTS,
    links_of: Callable[[Database, str], VerifiedLinks] = verified_links,
) -> OpinionInputs:
    """What every model reads, but for other domains' polarity, which the caller unpacks.

    `most` is the number of aspects, if no seed or setting gives one.
    """
    reviews = reviews or sample_reviews(db, domain)
    aspects, sentiment = taught_aspects(db, domain), load_seeds(db, domain, "sentiment")
    chosen = settings.reviews
    unseeded = chosen.extra_aspects if load_seeds(db, domain, "aspect") else chosen.aspects or most
    return OpinionInputs(
        reviews.text,
        len(aspects) + unseeded,
        aspects,
        {word: SIGNS[side] for side, words in sentiment.items() for word in words},
        chosen.sentiment_seeds,
        links_of(db, domain),
        ratings=reviews.ratings,
        language=chosen.language,
        seed=seed,
    )


def default_inputs(
    db: Database,
    settings: "Settings",
    domain: str,
    seed: int,
    reviews: TokenisedReviews | None = None,
    threads: int = 1,
) -> OpinionInputs:
    """With what only the default model reads: the encoder, knowledge of aspects, and examples."""
    inputs = opinion_inputs(db, settings, domain, seed, reviews, MOST_FOUND, pinned_links)
    earlier = earlier_aspects(db, domain, OPINION_MODELS.default)
    examples = teaching.load_examples(db, domain).values()
    named = sorted({name for example in examples for name in example.aspects or ()})
    new = {name: [name] for name in named if name not in (*inputs.aspect_seeds, *earlier)}
    corrections = list(teaching.load_corrections(db, domain).values())
    called = corrected_names([*inputs.aspect_seeds, *new, *earlier], corrections)
    ends = Counter(called.values())
    return replace(
        inputs,
        n_aspects=inputs.n_aspects + len(new),
        aspect_seeds={**inputs.aspect_seeds, **new},
        domain=domain,
        item_names=item_names(db, domain),
        encode=encoder_for(settings.encoder, threads),
        examples=[_widened(example, called) for example in examples],
        known=others_evidence(db, domain, db.fact("last_tick", {}).get("number")),
        vetoed={link for link, pinned in rules_in_force(db, domain).items() if not pinned},
        earlier=earlier,
        added=frozenset({*inputs.aspect_seeds, *new} - load_seeds(db, domain, "aspect").keys()),
        kept=frozenset(
            name for name in earlier if name in named or called[name] != name or ends[name] > 1
        ),
    )


def earlier_aspects(db: Database, domain: str, model: str) -> dict[str, Weighted]:
    """Those whose names a new fit keeps: another model's only if a correction refers to them."""
    fit = fits.current_fit(db, OPINIONS, domain)
    found = teaching.found_aspects(db, fit)
    if fit and fits.describe_fit(db, fit)["model"] != model:
        made = teaching.load_corrections(db, domain).values()
        referred = {name for correction in made for name in (correction.aspect, correction.other)}
        found = {name: words for name, words in found.items() if name in referred}
    return {name: words for name, words in found.items() if words}


def _widened(example: Example, called: dict[str, str | None]) -> Example:
    """An example of a merged aspect is one of all its parts."""
    if not example.aspects:
        return example
    shown = {called[name] for name in example.aspects} - {None}
    parts = [name for name, now in called.items() if now in shown or name in example.aspects]
    return example._replace(aspects=parts)
