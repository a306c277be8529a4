"""What the store holds of a domain, as an opinion model takes it."""

from topicloom.daemon.settings import Settings
from topicloom.knowledge.database import Database
from topicloom.knowledge.lifelong.verified import verified_links
from topicloom.knowledge.opinions.polarity import polarity_for
from topicloom.knowledge.opinions.samples import sample_reviews
from topicloom.knowledge.opinions.seeds import load_seeds
from topicloom.knowledge.tokens import Reviews
from topicloom.models.opinions.types import OpinionInputs

SIGNS = {"positive": 1, "negative": -1}


def opinion_inputs(
    db: Database, settings: Settings, domain: str, seed: int, reviews: Reviews | None = None
) -> OpinionInputs:
    reviews = reviews or sample_reviews(db, domain)
    aspects, sentiment = load_seeds(db, domain, "aspect"), load_seeds(db, domain, "sentiment")
    chosen = settings.reviews
    return OpinionInputs(
        reviews.text,
        len(aspects) + chosen.extra_aspects if aspects else chosen.aspects,
        aspects,
        {word: SIGNS[side] for side, words in sentiment.items() for word in words},
        chosen.sentiment_seeds,
        verified_links(db, domain),
        polarity_for(db, domain),
        reviews.ratings,
        chosen.language,
        seed,
    )
