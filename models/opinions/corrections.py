"""What people teach: corrections, which apply to any model's aspects by name, and examples."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

OTHER = "other"  # what people call no aspect

Action = Literal["rename", "merge", "hide", "add"]


class AspectCorrection(NamedTuple):
    action: Action
    aspect: str  # as it was called when the correction was made
    other: str | None = None  # its new name, or the aspect that it joins
    words: tuple[str, ...] = ()  # of an added one


class Example(NamedTuple):
    """A label that the person did not give is None."""

    text: str
    aspects: Sequence[str] | None  # by their names before any correction; empty for "other"
    polarity: int | None  # 1, 0 or -1


def corrected_names(
    names: Iterable[str], corrections: Sequence[AspectCorrection]
) -> dict[str, str | None]:
    """What each aspect is called after the corrections; None if it is hidden.

    Aspects that end with one name, in whatever case, are one aspect.

    >>> made = [AspectCorrection("merge", "a", "b"), AspectCorrection("rename", "b", "c")]
    >>> corrected_names(["a", "b"], made)
    {'a': 'c', 'b': 'c'}
    """
    called: dict[str, str | None] = {name: name for name in names}
    for action, aspect, other, _ in corrections:
        for name, now in called.items():
            if action != "add" and now and other and now.casefold() == other.casefold():
                called[name] = other
            if action != "add" and now and now.casefold() == aspect.casefold():
                called[name] = other
    return called
