"""What a domain's aspects are ranked from."""

import json

from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions.labels import load_opinions
from topicloom.knowledge.tokens import load_reviews
from topicloom.models.ranking.by_aspect import Labelled
from topicloom.models.ranking.opinions import Remarks, Verdicts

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
        Verdicts.of(stored.ratings, stored.review_polarity),
        stored.items,
        load_reviews(db, "key IN (SELECT value FROM json_each(?))", json.dumps(sample)).text,
    )
