"""What a domain's aspects are ranked from."""

import json

from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Database
from topicloom.knowledge.integration import reviews_about
from topicloom.knowledge.opinions.labels import load_opinions
from topicloom.knowledge.tokens import Reviews, load_reviews
from topicloom.models.ranking.by_aspect import Labelled
from topicloom.models.ranking.opinions import OverallScores, Remarks

_SAMPLE = 1000  # reviews; enough to tell which words name the thing reviewed


def load_labelled(db: Database, domain: str) -> Labelled | None:
    stored = load_opinions(db, domain)
    if stored is None:
        return None
    sample = stored.keys[:: len(stored.keys) // _SAMPLE + 1].tolist()
    return Labelled(
        stored.fit,
        stored.names,
        db.column("SELECT name FROM fitted_aspects WHERE fit = ? AND seeded", stored.fit),
        Remarks(stored.reviews, stored.aspects, stored.polarity, stored.confidence),
        OverallScores.of(stored.ratings, stored.review_polarity),
        stored.items,
        load_reviews(db, "key IN (SELECT value FROM json_each(?))", json.dumps(sample)).text,
    )


def load_text(db: Database, domain: str) -> Reviews:
    reviews = reviews_about(db, domain)
    if not reviews.ids:
        raise NotFoundError(
            f"{domain} has no text to read. If its reviews are new, run `topicloom tick --flush`; "
            "pruned reviews have none."
        )
    return reviews
