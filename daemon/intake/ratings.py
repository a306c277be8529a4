"""Ratings as people write them, brought to the scale of 1 to 5."""

import re
import unicodedata
from decimal import Decimal

from topicloom.daemon.fields import NUMBER, parse_number
from topicloom.daemon.intake.entries import UnsettledError, fold_name

STARS = (1.0, 5.0)

_RATING = re.compile(
    rf"(?:rated )?([+-]?{NUMBER})(?:\s*(?:/|out of|of)\s*({NUMBER})|\s*(%))?(?:\s*(?:stars?|★))?",
    re.I,
)
_COUNTED = ("one", "two", "three", "four", "five")
# Folded. These can be nothing but a verdict; the others are one only in a column of ratings.
PLAIN_VERDICTS = {
    **dict.fromkeys(("recommended", "recommend", "thumbsup", "👍"), 5.0),
    **dict.fromkeys(("notrecommended", "donotrecommend", "thumbsdown", "👎"), 1.0),
}
_VERDICTS = {
    **PLAIN_VERDICTS,
    **dict.fromkeys(("true", "yes", "y", "up", "like", "liked", "good", "positive"), 5.0),
    **dict.fromkeys(("false", "no", "n", "down", "dislike", "disliked", "bad", "negative"), 1.0),
    "satisfied": 5.0,
    "neutral": 3.0,
    "dissatisfied": 1.0,
    "unsatisfied": 1.0,
    **{word + unit: n + 1.0 for n, word in enumerate(_COUNTED) for unit in ("", "star", "stars")},
}


def verdict_of(value: object) -> str:
    """Folded, so that it can be looked up among the verdicts."""
    if not isinstance(value, str | bool) or len(text := str(value)) > 40:
        return ""
    return fold_name(text) or text[:1]  # a thumb may be followed by its skin tone


def written_rating(value: object) -> tuple[float, float | None]:
    """The number, and the top of the scale where the value names one, as in "8/10"."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value, None
    if isinstance(value, Decimal):
        return float(value), None
    if isinstance(value, str) and len(value) <= 40:
        if found := _RATING.fullmatch(unicodedata.normalize("NFKC", value)):
            top = parse_number(found[2]) if found[2] else 100 if found[3] else None
            return parse_number(found[1]), top
        stars = value.replace("⭐", "★").replace("\ufe0f", "")
        if "★" in stars and not stars.strip("★☆"):
            return stars.count("★"), len(stars) if "☆" in stars else None
    raise ValueError("is not a rating")


def is_rating(value: object) -> bool:
    try:
        return verdict_of(value) in _VERDICTS or bool(written_rating(value))
    except ValueError:
        return False


def parse_rating(value: object, scale: tuple[float, float] = STARS) -> float:
    """A verdict, such as a thumb, is an end of the scale."""
    try:
        (number, top), (low, high) = written_rating(value), scale
    except ValueError:
        if stars := _VERDICTS.get(verdict_of(value)):
            return stars
        raise
    if not low <= number <= high or top not in (None, high):
        raise UnsettledError(
            f"is not on the scale {low:g}-{high:g}; give another with --rating-scale"
        )
    return round(1 + 4 * (number - low) / (high - low), 6)
