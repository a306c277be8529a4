"""Ratings as people write them, brought to the scale of 1 to 5."""

import re

from topicloom.daemon.fields import NUMBER, parse_number

STARS = (1.0, 5.0)

_RATING = re.compile(
    rf"([+-]?{NUMBER})(?:\s*(?:/|out of|of)\s*({NUMBER})|\s*(%))?(?:\s*(?:stars?|★))?", re.I
)


def written_rating(value: object) -> tuple[float, float | None]:
    """The number, and the top of the scale where the value names one, as in "8/10"."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value, None
    if isinstance(value, str) and len(value) <= 40:
        if found := _RATING.fullmatch(value):
            top = parse_number(found[2]) if found[2] else 100 if found[3] else None
            return parse_number(found[1]), top
        if "★" in value and not value.strip("★☆"):
            return value.count("★"), len(value) if "☆" in value else None
    raise ValueError("is not a rating")


def parse_rating(value: object, scale: tuple[float, float] = STARS) -> float:
    (number, top), (low, high) = written_rating(value), scale
    if not low <= number <= high or top not in (None, high):
        raise ValueError(f"is not on the scale {low:g}-{high:g}; give another with --rating-scale")
    return round(1 + 4 * (number - low) / (high - low), 6)
