"""A domain's current opinions, as the queries read them."""

import json
import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, cast

from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Database
from topicloom.knowledge.domains import find_domain
from topicloom.knowledge.filters import holding_words
from topicloom.knowledge.opinions import OPINIONS
from topicloom.knowledge.opinions.clauses import THOUSANDTHS, read_clause, split_clauses
from topicloom.knowledge.opinions.codes import OTHER
from topicloom.knowledge.opinions.results import (
    SIDES,
    Clause,
    NamedTheme,
    ReadReview,
    ReviewClause,
    Tally,
    Transition,
)
from topicloom.knowledge.paging import Page
from topicloom.knowledge.review_sections import clause_sections
from topicloom.models.core.praise import MentionCounts


class StoredTheme(NamedTuple):
    id: int
    label: str
    aspect: str | None
    side: int

    @property
    def described(self) -> NamedTheme:
        return NamedTheme(id=self.id, aspect=self.aspect, label=self.label, side=SIDES[self.side])


def tally(counts: MentionCounts) -> Tally:
    return Tally(
        mentions=counts.mentions,
        positive=counts.positive,
        negative=counts.negative,
        share_positive=counts.share,
    )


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
        """The name "other" stands for none, unless an aspect has that name."""
        numbers = {"other": OTHER} | {known.casefold(): k for k, known in enumerate(self.names)}
        if name.casefold() not in numbers:
            known = ", ".join(map(repr, self.names))
            raise NotFoundError(
                f"{self.domain!r} has no aspect {name!r}. It has {known or 'none'}."
            )
        return numbers[name.casefold()]

    def name_of(self, aspect: int) -> str | None:
        """None for whole reviews."""
        return self.names[aspect] if aspect >= 0 else "other" if aspect == OTHER else None

    @cached_property
    def themes(self) -> list[StoredTheme]:
        """In order of number."""
        sql = """SELECT id, label, name, side FROM fitted_themes
            LEFT JOIN fitted_aspects USING (fit, aspect) WHERE fit = ? ORDER BY number"""
        return list(map(StoredTheme._make, self.db.execute(sql, [self.fit])))

    def theme_number(self, id_: int) -> int:
        for number, theme in enumerate(self.themes):
            if theme.id == id_:
                return number
        raise NotFoundError(f"{self.domain!r} has no theme {id_}. `topicloom themes` lists them.")

    def clauses(self, packed: str, themes: str | None, plain: str | None) -> list[Clause]:
        """From a review's `clauses` and `theme_clauses`."""
        said = defaultdict(list)
        for number, place in json.loads(themes or "[]"):
            said[place].append(self.themes[number])
        return [
            Clause(
                sentence=clause.sentence,
                text=plain and plain[clause.start : clause.start + clause.length],
                aspect=self.names[clause.mentioned[0]] if clause.mentioned else None,
                aspects=[self.names[k] for k in clause.mentioned],
                themes=[theme.label for theme in said[place]],
                theme_ids=[theme.id for theme in said[place]],
                confidence=clause.confidence / THOUSANDTHS,
                side=SIDES[clause.side],
                polarity=clause.polarity / THOUSANDTHS,
            )
            for place, clause in enumerate(map(read_clause, split_clauses(packed)))
        ]

    def seeded(self) -> list[str]:
        return self.db.column("SELECT name FROM fitted_aspects WHERE fit = ? AND seeded", self.fit)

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

    def item_name(self, item: str) -> str | None:
        name: str | None = self.db.value("SELECT name FROM objects WHERE id = ?", item)
        return name

    def items_named(self, typed: str) -> list[str]:
        """Those with reviews whose id and name hold every typed word."""
        holds, words = holding_words("item || ' ' || ifnull(name, '')", typed)
        sql = f"""SELECT DISTINCT item FROM (SELECT item FROM item_tallies WHERE fit = :fit
            UNION ALL SELECT item FROM untallied WHERE fit = :fit AND item NOTNULL
        ) LEFT JOIN objects ON id = item WHERE {holds}"""
        return self.db.column(sql, fit=self.fit, **words)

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
            """SELECT reviews.id AS review_id, domain, labelled.item, NULL AS item_name, published,
                reviews.rating, polarity, side, metadata AS fields, clauses, theme_clauses, key,
                (SELECT plain FROM review_texts WHERE review_texts.review = key) AS plain
            FROM reviews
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
        plain = row.pop("plain")
        starts = [read_clause(each).start for each in split_clauses(row["clauses"])]
        clauses = self.clauses(row["clauses"], row.pop("theme_clauses"), plain)
        sections = dict(enumerate(clause_sections(self.db, row.pop("key"))))
        breaks = [found.start() for found in re.finditer("\n", plain or "")]
        row["clauses"] = [
            ReviewClause(
                clause=k,
                section=sections.get(k),
                paragraph=bisect_left(breaks, start) if plain else None,
                **clause,
            )
            for k, (clause, start) in enumerate(zip(clauses, starts, strict=True))
        ]
        row["item_name"], row["side"] = self.item_name(row["item"]), SIDES[row["side"]]
        return cast(ReadReview, row | {"fields": json.loads(row["fields"] or "{}")})
