"""A domain's current opinions, as the queries read them."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Self, cast

from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Database
from topicloom.knowledge.domains import find_domain
from topicloom.knowledge.opinions import OPINIONS
from topicloom.knowledge.opinions.codes import WHOLE_REVIEWS
from topicloom.knowledge.opinions.results import (
    SIDES,
    Clause,
    ItemTotals,
    ReadReview,
    Tally,
    Transition,
)
from topicloom.knowledge.paging import Page


def read_clauses(packed: str, plain: str | None, names: tuple[str, ...]) -> list[Clause]:
    """From the form in which review_opinions holds them."""
    return [
        Clause(
            sentence=sentence,
            text=plain and plain[start : start + length],
            aspect=names[aspect] if mention else None,
            confidence=sure / 1000,
            side=SIDES[side],
            polarity=polarity / 1000,
        )
        for aspect, mention, side, sure, polarity, sentence, start, length, *_ in json.loads(packed)
    ]


def tally(mentions: int = 0, positive: int = 0, negative: int = 0) -> Tally:
    share = positive / (positive + negative) if positive + negative else None
    return Tally(mentions=mentions, positive=positive, negative=negative, share_positive=share)


@dataclass(frozen=True)
class CurrentOpinions:
    db: Database
    domain: str
    fit: int
    model: str
    names: tuple[str, ...]  # of the aspects

    @classmethod
    def of(cls, db: Database, name: str) -> Self:
        domain = find_domain(db, name)
        sql = "SELECT id, model FROM fits WHERE current AND kind = ? AND target = ?"
        if not (fit := db.row(sql, OPINIONS, domain)):
            raise NotFoundError(
                f"No opinions are fitted for {domain!r} yet. Once it has reviews, "
                "run `topicloom tick --flush`."
            )
        sql = "SELECT name FROM fitted_aspects WHERE fit = ? ORDER BY aspect"
        return cls(db, domain, fit["id"], fit["model"], tuple(db.column(sql, fit["id"])))

    def aspect_number(self, name: str) -> int:
        folded = [known.casefold() for known in self.names]
        if name.casefold() not in folded:
            known = ", ".join(map(repr, self.names))
            raise NotFoundError(
                f"{self.domain!r} has no aspect {name!r}. It has {known or 'none'}."
            )
        return folded.index(name.casefold())

    def seeded(self) -> list[str]:
        return self.db.column("SELECT name FROM fitted_aspects WHERE fit = ? AND seeded", self.fit)

    def totals(self, item: str | None) -> dict[int, Tally]:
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
            WHERE fit = ? AND item = ? AND month > '' AND aspect >= -1 ORDER BY month, aspect""",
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

    def item_name(self, item: str) -> str:
        return str(self.db.value("SELECT name FROM objects WHERE id = ?", item) or item)

    def items(self, page: Page) -> list[ItemTotals]:
        return self.db.rows_of(
            ItemTotals,
            """SELECT item, (SELECT name FROM objects WHERE id = item) AS name, mentions AS reviews,
                stars / nullif(rated, 0) AS rating,
                1.0 * positive / nullif(positive + negative, 0) AS share_positive
            FROM opinion_tallies INDEXED BY items_by_reviews
            WHERE fit = ? AND month = '' AND aspect = -1 AND item != ''
            ORDER BY mentions DESC, item LIMIT ? OFFSET ?""",
            self.fit,
            *page,
        )

    def transitions(self, page: Page) -> list[Transition]:
        rows = self.db.execute(
            """SELECT source, target, count, count / sum(count) OVER (PARTITION BY source)
            FROM aspect_transitions WHERE fit = ? AND source != target
            ORDER BY count DESC, source, target LIMIT ? OFFSET ?""",
            [self.fit, *page],
        )
        return [
            Transition(source=self.names[a], target=self.names[b], count=round(n), share=share)
            for a, b, n, share in rows
        ]

    def review(self, id_: str) -> ReadReview:
        row = self.db.row(
            """SELECT reviews.id AS review_id, domain, labelled.item, published, reviews.rating,
                polarity, plain, labelled.clauses
            FROM reviews LEFT JOIN review_tokens ON review_tokens.review = key
            LEFT JOIN review_opinions AS labelled ON labelled.review = key AND fit = ?
            WHERE domain = ? AND reviews.id = ?""",
            self.fit,
            self.domain,
            id_,
        )
        if row is None:
            raise NotFoundError(f"There is no review {id_!r} in {self.domain!r}.")
        if row["clauses"] is None:
            raise NotFoundError(
                f"Review {id_!r} has not been read yet. It will be at the next tick."
            )
        row["clauses"] = read_clauses(row["clauses"], row.pop("plain"), self.names)
        return cast(ReadReview, row)
