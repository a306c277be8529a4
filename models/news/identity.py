"""Which of the events, chains or subjects found anew is the one that people knew by an id."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

CLAIM = 0.5  # an id may take a chain with this much of what its best one holds of its anchors


def roots(leads: Mapping[int, int]) -> dict[int, int]:
    """Where each ends up, by following the leads.

    >>> roots({1: 2, 2: 3})
    {1: 3, 2: 3}
    """
    ends = dict(leads)
    for start in leads:
        while ends[start] in ends:
            ends[start] = ends[ends[start]]
    return ends


def pass_on(votes: Mapping[tuple[int, int], int]) -> tuple[dict[int, int], dict[int, int]]:
    """The id that each group inherits, and the group that each id left over leads to.

    A vote says how many of an id's articles lie in a group. An id goes where most of them are, and
    of several ids that go to one group, the one that brings most carries on.

    >>> pass_on({(7, 0): 5, (7, 1): 2, (8, 0): 3})
    ({0: 7}, {8: 0})
    """
    homes: dict[int, int] = {}
    ids: dict[int, int] = {}
    for id_, group in sorted(votes, key=lambda vote: (-votes[vote], vote)):
        if id_ not in homes:
            homes[id_] = group
            ids.setdefault(group, id_)
    return ids, {id_: group for id_, group in homes.items() if ids[group] != id_}


def inherit_ids(
    votes: Iterable[tuple[int, int, int]],
    listed: Collection[int],
    replaced: Collection[int],
    ends: Mapping[int, int],
) -> tuple[dict[int, int], dict[int, int]]:
    """The id that each new strand inherits, and the strand that each id left over leads to.

    A vote is an id, a strand, and how many of the id's anchors lie in it. New strands are negative,
    and `ends` says which chain a merged strand is part of. Ids that were `listed` as chains choose
    first, and among whole chains, so that they stay in view. So does an id that a re-fit had
    `replaced`, against a younger one.
    """
    by_strand: dict[int, Counter[int]] = defaultdict(Counter)
    by_chain: dict[int, Counter[int]] = defaultdict(Counter)
    for id_, strand, n in votes:
        by_strand[id_][strand] += n
        by_chain[id_][ends.get(strand, strand)] += n
    homes = {id_: _best(counts) for id_, counts in by_chain.items()}
    reclaimed = {home for id_, home in homes.items() if id_ not in listed}
    youngest = {homes[id_]: id_ for id_ in sorted(homes) if id_ in listed}
    first = {
        id_: by_chain[id_]
        for id_, home in homes.items()
        if id_ in listed or (id_ in replaced and id_ < youngest.get(home, 0))
    }
    ids: dict[int, int] = {}
    for choices in (first, by_strand):
        claims = []
        for id_, counts in choices.items():
            fair = {strand for strand, n in counts.items() if n >= CLAIM * max(counts.values())}
            # When a merged chain parts, the ids that it had absorbed get their own parts back.
            wanted = (fair - reclaimed or fair) if id_ in listed else fair
            claims += [(-counts[strand], id_, -strand) for strand in wanted if strand < 0]
        for _, id_, number in sorted(claims):
            if id_ in homes and -number not in ids:
                ids[-number] = id_
                del homes[id_]
    return ids, homes


def _best(counts: Counter[int]) -> int:
    return max(counts, key=lambda strand: (counts[strand], strand))
