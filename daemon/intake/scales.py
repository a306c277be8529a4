"""The scale of a source's ratings and the order of its dates, judged on all of them together."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from topicloom.daemon.intake.dates import DateOrder, possible_orders
from topicloom.daemon.intake.ratings import STARS, written_rating
from topicloom.daemon.intake.rules import Surveyed
from topicloom.daemon.intake.values import present

_ENOUGH = 10  # ratings, before the lack of any above 1 says anything


def with_scale(
    found: Surveyed, ratings: Counter[object], earlier: str | None, *, is_file: bool
) -> tuple[Surveyed, str]:
    """What the ratings show, and a note on it, which may be empty.

    On a scale of ten, rejecting the high ratings would still store the low ones wrongly. A few
    high ones are mistakes, and are rejected alone.
    """
    numbers: Counter[float] = Counter()
    tops = set()
    for rating, count in ratings.items():
        with suppress(ValueError):
            number, top = written_rating(present(rating))
            numbers[number] += count
            tops.add(top)
    if not numbers or found.rating_scale:
        return found, ""
    n, low, high = numbers.total(), min(numbers), max(numbers)
    above = {number: count for number, count in numbers.items() if number > STARS[1]}
    n_above = sum(above.values())
    often = 3 * n_above > n and (is_file or n_above >= 3)
    if tops == {100}:
        scale = "0-100"
    elif often or (n_above >= 5 and 50 * n_above > n and (is_file or len(above) > 1)):
        if not (0 <= low < 1 and 9 < _usual_top(numbers) <= 10):
            likely = "0-100" if _usual_top(numbers) > 10 else "1-10"
            doubt = (
                "many ratings above 5, off the scale 1-5: declare the scale, as in "
                f"--rating-scale {likely}, or leave them out with --map rating="
            )
            return replace(found, scale_doubt=doubt), ""
        scale = "0-10"
    elif 0 <= low <= high <= 1 and (earlier == "0-1" or (n >= _ENOUGH and low < high)):
        scale = "0-1"
    elif is_file and numbers[0] and high > 1:
        note = "a rating of 0 is taken for none; if it is the lowest, give --rating-scale 0-5"
        return replace(found, zero_is_unrated=True), note
    else:
        return found, ""
    return replace(found, rating_scale=scale), f"ratings are read on the scale {scale}"


def proven_order(dates: Iterable[object]) -> DateOrder | None:
    """One date such as 25/03/2025 settles the order for all, unless another gainsays it."""
    proven = {min(orders) for text in dates if len(orders := possible_orders(text)) == 1}
    return proven.pop() if len(proven) == 1 else None


def _usual_top(numbers: Counter[float]) -> float:
    """The highest, but for one in a hundred."""
    spare = numbers.total() // 100
    for number in sorted(numbers, reverse=True):
        if (spare := spare - numbers[number]) < 0:
            break
    return number
