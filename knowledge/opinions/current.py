"""A domain's current opinions, as the queries read them."""

import heapq
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.domains import find_domain
from topicloom.knowledge.opinions import OPINIONS

WHOLE_REVIEWS = -1  # the aspect under which reviews themselves are tallied
SIDES = {1: "positive", 0: "neutral", -1: "negative"}
QUOTED_REVIEWS = 1000  # quotations come from this many of the newest reviews
_QUOTED_LENGTH = 80  # characters: the length at which a clause reads best
_JOINT = re.compile(r"^(?:but|and|however|yet|while|though|although|whereas)\b[ ,]*|[ ,;]+$")

Quotable = tuple[float, int, int, int, int, int]  # rank, age, review, start, length, polarity


class Clause(NamedTuple):
    """As review_opinions holds it."""

    aspect: int
    mention: int
    side: int
    confidence: int
    polarity: int
    sentence: int
    start: int
    length: int


def clause_rows(clauses: str, plain: str | None, names: tuple[str, ...]) -> list[Row]:
    return [
        {
            "sentence": clause.sentence,
            "text": plain and plain[clause.start : clause.start + clause.length],
            "aspect": names[clause.aspect] if clause.mention else None,
            "confidence": clause.confidence / 1000,
            "side": SIDES[clause.side],
            "polarity": clause.polarity / 1000,
        }
        for clause in map(Clause._make, json.loads(clauses))
    ]


def tally(mentions: int = 0, positive: int = 0, negative: int = 0) -> Row:
    """The share is of the mentions that take a side."""
    share = positive / (positive + negative) if positive + negative else None
    return {
        "mentions": mentions,
        "positive": positive,
        "negative": negative,
        "share_positive": share,
    }


@dataclass(frozen=True)
class Reading:
    db: Database
    domain: str
    fit: int
    model: str
    names: tuple[str, ...]

    @classmethod
    def of(cls, db: Database, name: str) -> Self:
        domain = find_domain(db, name)
        sql = "SELECT id, model FROM fits WHERE current AND kind = ? AND target = ?"
        if not (fit := db.row(sql, OPINIONS, domain)):
            raise NotFoundError(
                f"No opinions are fitted for {domain!r} yet. Once it has reviews, "
                "run `topicloom tick --flush`."
            )
        return cls(db, domain, fit["id"], fit["model"], aspect_names(db, fit["id"]))

    def aspect_number(self, name: str) -> int:
        folded = [known.casefold() for known in self.names]
        if name.casefold() not in folded:
            known = ", ".join(map(repr, self.names))
            raise NotFoundError(
                f"{self.domain!r} has no aspect {name!r}. It has {known or 'none'}."
            )
        return folded.index(name.casefold())

    def totals(self, item: str | None) -> dict[int, Row]:
        """By aspect. Raises NotFoundError for an item that has no reviews."""
        rows = self.db.execute(
            """SELECT aspect, mentions, positive, negative FROM opinion_tallies
            WHERE fit = ? AND item = ? AND month = ''""",
            [self.fit, item or ""],
        )
        found = {aspect: tally(*counts) for aspect, *counts in rows}
        if item is not None and not (item and found):
            raise NotFoundError(
                f"{self.domain!r} has no reviews of {item!r}. `topicloom items` lists its items."
            )
        return {k: found.get(k) or tally() for k in range(WHOLE_REVIEWS, len(self.names))}

    def months(self, item: str | None) -> list[tuple[str, int, int, int, int]]:
        """Month, aspect, mentions, positive and negative, in order of time."""
        return self.db.execute(
            """SELECT month, aspect, mentions, positive, negative FROM opinion_tallies
            WHERE fit = ? AND item = ? AND month > '' ORDER BY month, aspect""",
            [self.fit, item or ""],
        ).fetchall()

    def words(self, most: int) -> defaultdict[tuple[int, str], list[str]]:
        """By aspect and role."""
        words = defaultdict(list)
        for aspect, role, word in self.db.execute(
            "SELECT aspect, role, word FROM fitted_aspect_words WHERE fit = ? AND rank <= ? "
            "ORDER BY aspect, role, rank",
            [self.fit, most],
        ):
            words[aspect, role].append(word)
        return words

    def absent_seeds(self) -> list[str]:
        sql = "SELECT absent_seeds FROM opinion_fits WHERE fit = ?"
        return list(json.loads(self.db.value(sql, self.fit)))

    def quotable(self, item: str | None) -> defaultdict[tuple[int, int], list[Quotable]]:
        """By aspect and side, each recent review's clearest clause: surest and most telling."""
        best: dict[tuple[int, int, int], Quotable] = {}
        reviews = self.db.execute(
            f"""SELECT review, clauses FROM review_opinions
            WHERE fit = :fit {"AND item = :item" if item else ""}
            ORDER BY day DESC, id DESC LIMIT :most""",
            {"fit": self.fit, "item": item, "most": QUOTED_REVIEWS},
        )
        for age, (review, clauses) in enumerate(reviews):
            for aspect, mention, side, sure, polarity, _, start, length in json.loads(clauses):
                if mention and side:
                    fit = min(length / _QUOTED_LENGTH, _QUOTED_LENGTH / length) ** 0.5
                    found = -sure * sure * abs(polarity) * fit, age, review, start, length, polarity
                    key = aspect, side, review
                    best[key] = min(found, best.get(key, found))
        grouped = defaultdict(list)
        for (aspect, side, _), found in best.items():
            grouped[aspect, side].append(found)
        return grouped

    def quotations(self, candidates: list[Quotable]) -> Iterator[Row]:
        """Best first, and no text twice. A pruned review has nothing to quote."""
        heapq.heapify(candidates)
        seen = set()
        while candidates:
            *_, review, start, length, polarity = heapq.heappop(candidates)
            row = self.db.row(
                """SELECT substr(plain, ? + 1, ?) AS text, reviews.id AS review_id, labelled.item,
                    day, reviews.rating, ? / 1000.0 AS polarity
                FROM review_tokens JOIN reviews ON key = review_tokens.review
                JOIN review_opinions AS labelled ON labelled.review = key AND fit = ?
                WHERE key = ?""",
                start,
                length,
                polarity,
                self.fit,
                review,
            )
            if row and (text := _JOINT.sub("", row["text"])).casefold() not in seen:
                seen.add(text.casefold())
                yield row | {"text": text}


def aspect_names(db: Database, fit: int) -> tuple[str, ...]:
    return tuple(db.column("SELECT name FROM fitted_aspects WHERE fit = ? ORDER BY aspect", fit))
