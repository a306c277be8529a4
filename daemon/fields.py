"""The kinds of record and their fields, as both settings and intake name them."""

import re
from collections.abc import Collection

from topicloom.errors import UsageError

# The order is that of a record's digest, so it must not change.
FIELDS = {
    "news": ("id", "published", "title", "text", "source", "url", "language", "tokens"),
    "reviews": (
        *("id", "domain", "item", "rating", "published"),
        *("title", "text", "pros", "cons", "language", "tokens"),
    ),
    "objects": ("id", "name", "domain", "attributes"),
}

NUMBER = r"\d+(?:[.,]\d+)?(?:[eE][+-]?\d\d?)?"
_SCALE = re.compile(rf"(-?{NUMBER}) *(?:-|–|\.\.|:|to) *({NUMBER})")


def check_fields(kind: str, fields: Collection[str]) -> None:
    if kind not in FIELDS:
        raise UsageError(f"{kind!r} is not a kind of record: choose from {', '.join(FIELDS)}")
    for field in fields:
        if field not in FIELDS[kind]:
            raise UsageError(f"{field!r} is not a field of {kind}: {', '.join(FIELDS[kind])}")


def parse_scale(text: str) -> tuple[float, float]:
    """The lowest and the highest rating.

    >>> parse_scale("0 to 10")
    (0.0, 10.0)
    """
    found = _SCALE.fullmatch(text.strip())
    if not found or parse_number(found[1]) >= parse_number(found[2]):
        raise ValueError(f"{text!r} is not a rating scale such as 1-10 or 0-100")
    return parse_number(found[1]), parse_number(found[2])


def parse_number(text: str) -> float:
    return float(text.replace(",", "."))
