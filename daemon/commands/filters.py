"""The filter's options. A command takes them as `**filters: Unpack[ReviewFilters]`."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from typing_extensions import TypedDict

from topicloom.daemon.commands.command import Help
from topicloom.daemon.commands.session import parse_day
from topicloom.errors import UsageError
from topicloom.knowledge.filters import Filter

MOST_VALUES, MOST_FIELDS = 1000, 10

Since = Annotated[str | None, Help("From this day, such as 2025-06-01")]
Until = Annotated[str | None, Help("Up to and including this day")]
By = Annotated[str | None, Help("Group by a field, or by day, week, month, quarter or year")]


class Filters(TypedDict, total=False):
    since: Since
    until: Until
    source: Annotated[list[str] | None, Help("Only from this source; repeat it for more")]
    where: Annotated[list[str] | None, Help("FIELD=VALUE, of your own fields; repeat it for more")]


class ReviewFilters(Filters, total=False):
    item: Annotated[str | None, Help("Only this item's reviews")]
    stars: Annotated[str | None, Help("Only these ratings, such as 5 or 1-2")]


def filter_of(given: Mapping[str, Any]) -> Filter:
    """From a command's options.

    >>> filter_of({"stars": "1-2", "where": ["brand = Lumo"]})
    Filter(since=None, until=None, item=None, stars=(1, 2), where=(('brand', 'Lumo'),))
    """
    for name in given.keys() - ReviewFilters.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {name!r}")
    since, until = (given.get(name) and parse_day(given[name]) for name in ("since", "until"))
    if since and until and since > until:
        raise UsageError(f"--since {since} is after --until {until}")
    where = [("source", source) for source in _listed(given.get("source"))]
    where += map(_field_and_value, _listed(given.get("where")))
    if len(where) > MOST_VALUES or len({field for field, _ in where}) > MOST_FIELDS:
        raise UsageError(f"a filter takes at most {MOST_FIELDS} fields and {MOST_VALUES} values")
    stars = _stars(str(given["stars"])) if given.get("stars") else None
    return Filter(since or None, until or None, given.get("item") or None, stars, tuple(where))


def _listed(given: list[str] | str | None) -> list[str]:
    return [given] if given and isinstance(given, str) else list(given or ())


def _field_and_value(pair: str) -> tuple[str, str]:
    field, equals, value = map(str.strip, pair.partition("="))
    if not (field and equals):
        raise UsageError(f"--where takes FIELD=VALUE, such as brand=Lumo, not {pair!r}")
    return field, value


def _stars(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*([1-5])\s*(?:[-–]\s*([1-5])\s*)?", text)):
        raise UsageError(
            f"--stars takes a rating from 1 to 5, or a range such as 1-2, not {text!r}"
        )
    first, last = sorted((int(found[1]), int(found[2] or found[1])))
    return first, last
