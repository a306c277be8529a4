"""Running totals of the reviews' codes, so that a query need not read every review.

Triggers note each change in `untallied`, and `settle` folds those into the totals. Until then the
readers here add them in, so their answers are always exact.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions.codes import Codes, pack_counts
from topicloom.knowledge.paging import Page

LARGE_ITEM = 2000  # reviews, from which an item is tallied by month as its domain is
_CELL = "fit = ? AND item = ? AND day IS ? AND rating IS ? AND side = ?"
_WINDOW = -9  # zlib's smallest, with no header: it is the quickest to set up


class Cohort(NamedTuple):
    """Reviews that are alike in the first four. Those that have gone count as negative."""

    group: str
    month: str | None
    rating: float | None
    side: int
    reviews: int
    codes: Codes
    theme_codes: Codes


@dataclass
class ItemTally:
    reviews: int = 0
    rated: int = 0
    stars: float = 0.0
    codes: int = 0


def by_month(db: Database, fit: int, item: str) -> bool:
    """Whether `tallied_cohorts` can answer for this item; '' is all of them."""
    sql = "SELECT 1 FROM month_tallies WHERE fit = ? AND item = ? LIMIT 1"
    return not item or bool(db.value(sql, fit, item))


def tallied_cohorts(
    db: Database, fit: int, item: str, group: str, condition: str, values: Mapping[str, object]
) -> Iterator[Cohort]:
    """`group` and `condition` are SQL on `labelled`, that needs only its month and rating."""
    named = {**values, "fit": fit, "item": item}
    for row in db.execute(
        f"""SELECT {group}, substr(day, 1, 7), rating, side, reviews, codes, theme_codes
        FROM month_tallies AS labelled WHERE fit = :fit AND item = :item AND {condition}""",
        named,
    ):
        yield Cohort._make((*row[:5], _from_blob(row[5]), _from_blob(row[6])))
    yield from _packed_cohorts(db, "untallied", "times", group, condition, named)


def item_tallies(
    db: Database, fit: int, page: Page, among: Collection[str] | None = None
) -> dict[str, ItemTally]:
    """The most reviewed first."""
    changes = _item_changes(db, fit)
    largest = db.column(
        """SELECT item FROM item_tallies INDEXED BY items_by_reviews WHERE fit = ?1
        AND (?2 ISNULL OR item IN (SELECT value FROM json_each(?2)))
        ORDER BY reviews DESC, item LIMIT ?3""",
        fit,
        None if among is None else json.dumps(list(among)),
        page.span.stop + len(changes),
    )
    changed = [item for item in changes if among is None or item in among]
    tallies = _changed(db, fit, {*largest, *changed}, changes)
    listed = sorted((-its.reviews, item) for item, its in tallies.items() if its.reviews)
    return {item: tallies[item] for _, item in listed[page.span]}


def settle(db: Database) -> None:
    """Fold what has changed into the tallies of every fit."""
    for fit in db.column("SELECT DISTINCT fit FROM untallied"):
        changes = _item_changes(db, fit)
        _add_months(db, fit, "", "untallied", "times")
        for item, its in _changed(db, fit, changes, changes).items():
            db.run("DELETE FROM item_tallies WHERE fit = ? AND item = ?", fit, item)
            if its.reviews:
                row = fit, item, its.reviews, its.rated, its.stars, _to_blob(its.codes)
                db.run("INSERT INTO item_tallies VALUES (?, ?, ?, ?, ?, ?)", *row)
            if by_month(db, fit, item):
                _add_months(db, fit, item, "untallied", "times")
            elif its.reviews >= LARGE_ITEM:
                _add_months(db, fit, item, "review_opinions", "1")
    db.run("DELETE FROM untallied")


def _packed_cohorts(
    db: Database, table: str, times: str, group: str, condition: str, named: Mapping[str, object]
) -> Iterator[Cohort]:
    for *alike, sign, reviews, codes, theme_codes in db.execute(
        f"""SELECT {group}, substr(day, 1, 7), rating, side, {times}, count(*),
            group_concat(codes, ''), group_concat(theme_codes, '')
        FROM {table} AS labelled WHERE fit = :fit AND {condition}
        {"AND item = :item" if named["item"] else ""} GROUP BY 1, 2, 3, 4, 5""",
        named,
    ):
        counts = reviews, pack_counts(codes), pack_counts(theme_codes)
        yield Cohort._make((*alike, *(sign * n for n in counts)))


def _add_months(db: Database, fit: int, item: str, table: str, times: str) -> None:
    cells = defaultdict[tuple[object, ...], list[tuple[Any, ...]]](list)
    for cohort in _packed_cohorts(db, table, times, "''", "1", {"fit": fit, "item": item}):
        cells[fit, item, cohort.month and f"{cohort.month}-01", cohort.rating, cohort.side].append(
            cohort[4:]
        )
    for cell, counts in cells.items():
        taken = f"DELETE FROM month_tallies WHERE {_CELL} RETURNING reviews, codes, theme_codes"
        counts += [(n, *map(_from_blob, blobs)) for n, *blobs in db.execute(taken, cell)]
        reviews, *packed = map(sum, zip(*counts, strict=True))
        if reviews:
            row = *cell, reviews, *map(_to_blob, packed)
            db.run("INSERT INTO month_tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row)


def _item_changes(db: Database, fit: int) -> dict[str, ItemTally]:
    rows = db.execute(
        """SELECT item, sum(times), sum(times * (rating NOTNULL)), total(times * rating),
            group_concat(iif(times > 0, codes, ''), ''), group_concat(iif(times < 0, codes, ''), '')
        FROM untallied WHERE fit = ? AND item != '' GROUP BY item""",
        [fit],
    )
    return {
        item: ItemTally(reviews, rated, stars, pack_counts(came) - pack_counts(went))
        for item, reviews, rated, stars, came, went in rows
    }


def _changed(
    db: Database, fit: int, items: Collection[str], changes: Mapping[str, ItemTally]
) -> dict[str, ItemTally]:
    """These items' stored tallies, with the changes made."""
    tallies = {item: changes.get(item) or ItemTally() for item in items}
    for item, reviews, rated, stars, codes in db.execute(
        """SELECT item, reviews, rated, stars, codes FROM item_tallies
        WHERE fit = ? AND item IN (SELECT value FROM json_each(?))""",
        [fit, json.dumps(list(items))],
    ):
        more = tallies[item]
        tallies[item] = ItemTally(
            reviews + more.reviews,
            rated + more.rated,
            stars + more.stars,
            _from_blob(codes) + more.codes,
        )
    return tallies


def _to_blob(packed: int) -> bytes:
    return zlib.compress(packed.to_bytes(-(-packed.bit_length() // 8), "little"), 1, _WINDOW)


def _from_blob(blob: bytes) -> int:
    return int.from_bytes(zlib.decompress(blob, _WINDOW), "little")
