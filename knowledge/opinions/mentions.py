"""Every mention that a figure counts, the newest first."""

import json
from collections.abc import Callable, Iterator, Sequence

from topicloom.knowledge.opinions.codes import (
    OTHER,
    WHOLE_REVIEWS,
    holding,
    mention_codes,
    theme_code,
)
from topicloom.knowledge.opinions.cuts import Cut
from topicloom.knowledge.opinions.results import SIDES, Clause, Mention
from topicloom.knowledge.paging import Page


def aspect_mentions(cut: Cut, aspect: int, sides: Sequence[int], page: Page) -> list[Mention]:
    """Of an aspect, of none, or whole reviews."""
    name, named = cut.current.name_of(aspect), [SIDES[side] for side in sides]

    def counted(clause: Clause) -> bool:
        mentions = not clause["aspects"] if aspect == OTHER else name in clause["aspects"]
        return mentions and clause["side"] in named

    rows = _newest(cut, "codes", mention_codes(aspect, sides), page)
    return _read(cut, rows, None if aspect == WHOLE_REVIEWS else counted)[: page.limit]


def theme_mentions(cut: Cut, number: int, page: Page) -> list[Mention]:
    id_ = cut.current.themes[number].id
    rows = _newest(cut, "theme_codes", [theme_code(number)], page)
    return _read(cut, rows, lambda clause: id_ in clause["theme_ids"])[: page.limit]


def _newest(cut: Cut, column: str, codes: list[str], page: Page) -> Iterator[tuple[int, int]]:
    """The page's rows of review_opinions, each with how many of its mentions come before it."""
    rest = f"AND ({holding(column, codes)}) ORDER BY day DESC, id DESC LIMIT {page.span.stop}"
    before = 0
    for _, row, written in cut.selection.rows(f"id, {column}", rest):
        own = sum(map(written.count, codes))
        if before < page.span.stop and before + own > page.offset:
            yield row, max(page.offset - before, 0)
        before += own


def _read(
    cut: Cut, rows: Iterator[tuple[int, int]], counted: Callable[[Clause], bool] | None
) -> list[Mention]:
    """The clauses that are `counted`, or else each review whole."""
    current, skipped, mentions = cut.current, dict(rows), list[Mention]()
    for review in current.db.rows(
        """SELECT labelled.id AS row, reviews.id, labelled.item, objects.name, day, reviews.rating,
            side, polarity, labelled.clauses, theme_clauses,
            (SELECT plain FROM review_texts WHERE review_texts.review = reviews.key) AS plain
        FROM json_each(?) AS wanted CROSS JOIN review_opinions AS labelled ON labelled.id = value
        JOIN reviews ON reviews.key = labelled.review
        LEFT JOIN objects ON objects.id = labelled.item ORDER BY wanted.key""",
        json.dumps(list(skipped)),
    ):
        whole = Mention(
            side=SIDES[review["side"]],
            text=review["plain"],
            review_id=review["id"],
            clause=None,
            aspects=[],
            item=review["item"],
            item_name=review["name"],
            day=review["day"],
            rating=review["rating"],
            polarity=review["polarity"],
        )
        if counted is None:
            mentions.append(whole)
            continue
        clauses = current.clauses(review["clauses"], review["theme_clauses"], review["plain"])
        mentions += [
            whole
            | {"clause": number, "text": clause["text"], "aspects": clause["aspects"]}
            | {"side": clause["side"], "polarity": clause["polarity"]}
            for number, clause in enumerate(clauses)
            if counted(clause)
        ][skipped[review["row"]] :]
    return mentions
