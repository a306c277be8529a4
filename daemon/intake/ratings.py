"""Ratings as people write them, brought to the scale of 1 to 5."""

import re

STARS = (1.0, 5.0)

_NUMBER = r"\d+(?:[.,]\d+)?(?:[eE][+-]?\d\d?)?"
_SCALE = re.compile(rf"(-?{_NUMBER}) *(?:-|–|\.\.|:|to) *({_NUMBER})")
_RATING = re.compile(
    rf"([+-]?{_NUMBER})(?:\s*(?:/|out of|of)\s*({_NUMBER})|\s*(%))?(?:\s*(?:stars?|★))?", re.I
)


def parse_scale(text: str) -> tuple[float, float]:
    found = _SCALE.fullmatch(text.strip())
    if not found or _number(found[1]) >= _number(found[2]):
        raise ValueError(f"{text!r} is not a rating scale such as 1-10 or 0-100")
    return _number(found[1]), _number(found[2])


def written_rating(value: object) -> tuple[float, float | None]:
    """The number, and the top of the scale where the value names one, as in "8/10"."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value, None
    if isinstance(value, str) and len(value) <= 40:
        if found := _RATING.fullmatch(value):
            return _number(found[1]), _number(found[2]) if found[2] else 100 if found[3] else None
        if "★" in value and not value.strip("★☆"):
            return value.count("★"), len(value) if "☆" in value else None
    raise ValueError("is not a rating")


def parse_rating(value: object, scale: tuple[float, float] = STARS) -> float:
    (number, top), (low, high) = written_rating(value), scale
    if not low <= number <= high or top not in (None, high):
        raise ValueError(f"is not on the scale {low:g}-{high:g}; give another with --rating-scale")
    return round(1 + 4 * (number - low) / (high - low), 6)


def _number(text: str) -> float:
    return float(text.replace(",", "."))
