"""What stands out in a story: its key events, and its shifts of focus.

Queries use it, so it needs no NumPy.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain
from typing import NamedTuple, TypeVar

from topicloom.models.core.changes import Count, compare, discoveries

Key = TypeVar("Key", bound=Hashable)
# By each article's key, the names in its title and opening; the most typical article is first.
Named = Mapping[int, Sequence[str]]


@dataclass(frozen=True)
class Params:
    least_articles: int = 3  # that must have a name or word for it to stand out
    least_share: float = 0.1  # of a slice's or an outlet's articles, likewise
    least_factor: float = 2.0  # times its share of the articles that they are compared with
    sampled_for_names: int = 150  # articles of each slice
    earlier_slices: int = 3  # of the chain, that a slice is compared with
    sampled_for_words: int = 2000  # articles; more let smaller outlets' words be told
    shown: int = 5  # names for a slice, or words for an outlet
    false_discovery_rate: float = 0.05  # within a slice, or over all outlets


PARAMS = Params()


class Risen(NamedTuple):
    name: str
    rise: float  # in its share of the articles
    article: int  # the most typical that has it


def key_events(events: Sequence[tuple[int, int, str]], most: int) -> list[int]:
    """Of (id, articles, first time), largest first: the ids of some that tell the story, in order.

    Each choice discounts the events near it, so that one busy week does not take every place.

    >>> key_events([(1, 9, "2025-06-01"), (2, 8, "2025-06-02"), (3, 5, "2025-05-01")], 2)
    [3, 1]
    """
    days = {id_: date.fromisoformat(first[:10]).toordinal() for id_, _, first in events}
    reach = (max(days.values(), default=0) - min(days.values(), default=0) + 1) / max(most, 1)
    crowding, chosen = dict.fromkeys(days, 1.0), []
    for _ in range(min(most, len(events))):
        best, _, first = max(
            (event for event in events if event[0] in crowding),
            key=lambda event: event[1] / crowding[event[0]],
        )
        chosen.append((first, best))
        del crowding[best]
        for id_ in crowding:
            crowding[id_] += max(0.0, 1 - abs(days[id_] - days[best]) / reach)
    return [id_ for _, id_ in sorted(chosen)]


def risen_names(
    slices: Mapping[str, Named], elsewhere: Callable[[str], Named], params: Params = PARAMS
) -> dict[str, list[Risen]]:
    """For each slice of a chain, in order: the names that far more articles have than before.

    `elsewhere` gives a slice's other news. A name as common there, such as one in a feed's
    boilerplate, is not this story's.
    """
    full = _full_names(chain.from_iterable(chain(*(held.values() for held in slices.values()))))
    history: list[tuple[Counter[str], int]] = []
    found: dict[str, list[Risen]] = {}
    for starts, held in slices.items():
        named = {key: set(map(full.__getitem__, names)) for key, names in held.items()}
        counts, before = Counter(chain(*named.values())), Counter[str]()
        for earlier, _ in history:
            before.update(earlier)
        n_before = sum(n for _, n in history)
        history = [*history, (counts, len(held))][-params.earlier_slices :]
        pairs = {
            name: (Count(n, len(held)), Count(before[name], n_before))
            for name, n in common(counts, len(held), params)
        }
        n_tests = sum(
            n + before.get(name, 0) >= params.least_articles for name, n in counts.items()
        )
        if not (risen := standing_out(pairs, n_tests, params)):
            continue
        others = elsewhere(starts).values()
        usual = Counter(chain(*(set(map(full.get, names)) for names in others)))
        found[starts] = [
            Risen(
                name,
                round(pairs[name][0].share - pairs[name][1].share, 5),
                next(key for key, names in named.items() if name in names),
            )
            for name in risen
            if pairs[name][0].share >= params.least_factor * Count(usual[name], len(others)).share
        ][: params.shown]
    return found


def common(counts: Mapping[str, int], n_articles: int, params: Params) -> list[tuple[str, int]]:
    """The names or words that enough of the articles have to be worth testing, by spelling."""
    return sorted(
        (word, n)
        for word, n in counts.items()
        if n >= params.least_articles and n / n_articles >= params.least_share
    )


def standing_out(
    pairs: Mapping[Key, tuple[Count, Count]], n_tests: int, params: Params
) -> list[Key]:
    """The keys whose first share is well above their second, the surest first."""
    changes = {
        key: compare(own, other, mid_p=True)
        for key, (own, other) in pairs.items()
        if own.share >= params.least_factor * other.share
    }
    return discoveries(changes, params.false_discovery_rate, n_tests)


def _full_names(names: Iterable[str]) -> dict[str, str]:
    """One spelling for each: "Mandelson" and "Lord Mandelson" may both be "Peter Mandelson".

    >>> _full_names(["Peter Mandelson", "Mandelson", "North Korea", "South Korea", "IRAN", "Iran"])
    ... # doctest: +NORMALIZE_WHITESPACE
    {'Peter Mandelson': 'Peter Mandelson', 'Mandelson': 'Peter Mandelson',
     'North Korea': 'North Korea', 'South Korea': 'South Korea', 'IRAN': 'Iran', 'Iran': 'Iran'}
    """
    counts = Counter(names)
    commonest: dict[str, str] = {}  # by the name in lower case, and by a longer one's last word
    ranked = sorted(counts, key=lambda name: (" " not in name, -counts[name], name.isupper(), name))
    for name in ranked:
        commonest.setdefault(name.lower().rpartition(" ")[2], name)
        commonest.setdefault(name.lower(), name)
    return {name: commonest[name.lower()] for name in counts}
