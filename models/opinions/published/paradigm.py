"""The sentiment seeds of Jo and Oh (2011). PARADIGM is Turney and Littman's list."""

from collections.abc import Mapping


def _seeds(positive: str, negative: str) -> dict[str, int]:
    return dict.fromkeys(positive.split(", "), 1) | dict.fromkeys(negative.split(", "), -1)


_PARADIGM = _seeds(
    "good, nice, excellent, positive, fortunate, correct, superior",
    "bad, nasty, poor, negative, unfortunate, wrong, inferior",
)
_ADDED = _seeds(
    "amazing, attractive, awesome, best, comfortable, enjoy, fantastic, favorite, fun, glad, "
    "great, happy, impressive, love, perfect, recommend, satisfied, thank, worth",
    "annoying, complain, disappointed, hate, junk, mess, not good, not like, not recommend, "
    "not worth, problem, regret, sorry, terrible, trouble, unacceptable, upset, waste, worst, "
    "worthless",
)

SEED_LISTS: Mapping[str, Mapping[str, int]] = {
    "paradigm": _PARADIGM,
    "paradigm+": _PARADIGM | _ADDED,
}
