"""What a domain's aspects are ranked from."""

import json

import numpy as np

from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Database
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.fits import current_fit
from topicloom.knowledge.integration import reviews_about
from topicloom.knowledge.opinions import OPINIONS
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.opinions.labels import unpack
from topicloom.knowledge.tokens import TokenisedReviews, load_reviews
from topicloom.models.ranking.opinions import AspectRemarks, OverallScores
from topicloom.models.ranking.weighing import Labelled

_SAMPLE = 1000  # reviews; enough to tell which words name the thing reviewed


def load_labelled(db: Database, domain: str) -> Labelled | None:
    """The domain's current opinions, in order of review id."""
    if current_fit(db, OPINIONS, domain) is None:
        return None
    current = CurrentOpinions.of(db, domain)
    rows = db.execute(
        """SELECT key, labelled.item, labelled.rating, polarity, clauses
        FROM review_opinions AS labelled JOIN reviews ON key = review
        WHERE fit = ? ORDER BY reviews.id""",
        [current.fit],
    )
    keys, items, ratings, overall, packed = list(zip(*rows, strict=True)) or [()] * 5
    said = unpack(packed)
    at, place = np.nonzero(said.aspects >= 0)
    sample = json.dumps(keys[:: len(keys) // _SAMPLE + 1])
    return Labelled(
        current.names,
        current.seeded(),
        AspectRemarks(
            said.reviews[at], said.aspects[at, place], said.polarity[at], said.confidence[at]
        ),
        OverallScores.of(np.array(ratings, float), np.array(overall, float)),
        items,
        load_reviews(db, "key IN (SELECT value FROM json_each(?))", sample, texts=False).text,
    )


def load_text(db: Database, domain: str) -> TokenisedReviews:
    reviews = reviews_about(db, domain, Filter())
    if not reviews.ids:
        raise NotFoundError(
            f"{domain} has no text to read. If its reviews are new, run `topicloom tick --flush`; "
            "pruned reviews have none."
        )
    return reviews
