"""JSON that holds its records somewhere inside: an API's response, or a data frame's export."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple

from topicloom.daemon.intake.columns import is_prose
from topicloom.daemon.intake.entries import Entry, fold_name
from topicloom.daemon.intake.values import unwrapped
from topicloom.knowledge.database import Row

_DEPTH = 5
_NESTED = frozenset((list, dict))
# A list under one of these is the records, even where its holder has a title or date of its own.
_COLLECTIONS = frozenset(
    ("items", "entries", "entry", "articles", "stories", "reviews", "results", "records", "posts")
)
_OWN_TEXT = frozenset(("text", "body", "content"))
_HOLDER_NAMES = ("productname", "hotelname", "name", "title", "productid", "businessid", "asin")


class _Listing(NamedTuple):
    likeness: int  # how many of its first items' keys look like a record's
    items: list[Any]
    within: str | None


def records_in(entries: Iterator[Entry], known: Collection[str]) -> Iterator[Entry]:
    """An object such as `{"status": "ok", "articles": [...]}` stands for the records in it."""
    for entry in entries:
        content = entry.content
        if (
            type(content) is not dict
            or type(content.get("text")) is str
            or _NESTED.isdisjoint(map(type, content.values()))
        ):
            yield entry
        elif listing := _frame(content) or _best_listing(content, known, _DEPTH, None):
            size = entry.size // max(len(listing.items), 1)
            for number, item in enumerate(listing.items, 1):
                origin = f"{entry.origin}, record {number}"
                yield Entry(origin, item, size=size, within=listing.within)
        else:
            yield entry


def _frame(content: Row) -> _Listing | None:
    """The shapes that pandas calls split, columns and index, and a dictionary of lists."""
    names, rows = content.get("columns"), content.get("data")
    if type(names) is list and type(rows) is list and all(type(row) is list for row in rows):
        return _Listing(0, [dict(zip(map(str, names), row, strict=False)) for row in rows], None)
    first = next(iter(content.values()), None)
    if type(first) not in (dict, list) or any(type(v) is not type(first) for v in content.values()):
        return None
    if isinstance(first, list):
        if not first or type(first[0]) is dict or {*map(len, content.values())} != {len(first)}:
            return None
        columns = list(content.values())
    elif not first or any(inner.keys() != first.keys() for inner in content.values()):
        return None
    elif _are_row_labels(first):
        columns = [[inner[label] for label in first] for inner in content.values()]
    else:
        return _Listing(0, list(content.values()), None) if _are_row_labels(content) else None
    by_row = zip(*columns, strict=True)
    return _Listing(0, [dict(zip(content, row, strict=True)) for row in by_row], None)


def _are_row_labels(keys: Row) -> bool:
    """Numbers, dates or ids such as r17, as against the names of columns."""
    return all(any(map(str.isdigit, key)) for key in islice(keys, 100))


def _best_listing(
    holder: Row, known: Collection[str], depth: int, within: str | None
) -> _Listing | None:
    own = {
        name: value
        for key, value in holder.items()
        if type(value) is not list and ((name := fold_name(key)) in known or name == "name")
    }
    n_own = sum(name in known and type(unwrapped(own[name])) is not dict for name in own)
    if not depth or any(isinstance(own.get(name), str) for name in _OWN_TEXT):
        return None
    names = (unwrapped(own.get(name)) for name in _HOLDER_NAMES)
    within = next((name for name in names if isinstance(name, str)), within)
    found = []
    for key, value in holder.items():
        is_collection = fold_name(key) in _COLLECTIONS
        if n_own and not is_collection:
            continue
        if type(value) is dict:
            if listing := _best_listing(value, known, depth - 1, within):
                found.append(listing)
            elif key == "entry" and _likeness(value, known, 1) > n_own:  # a feed with only one
                found.append(_Listing(1, [value], within))
        elif value == [] and is_collection and not n_own:
            found.append(_Listing(0, [], None))
        elif type(value) is list and value and type(value[0]) is dict:
            likeness = max(_likeness(item, known, 2) for item in value[:3])
            inner = _best_listing(value[0], known, depth - 1, within) if len(value) == 1 else None
            if inner or likeness > n_own:
                found.append(inner or _Listing(likeness, value, within))
    return max(found, key=lambda listing: (listing.likeness, len(listing.items)), default=None)


def _likeness(item: object, known: Collection[str], depth: int) -> int:
    if not isinstance(item, dict):
        return 0
    own = sum(fold_name(key) in known or is_prose(value) for key, value in item.items())
    inner = (_likeness(value, known, depth - 1) for value in item.values() if depth)
    return max(own, *inner, 0)
