"""Which of the chains found anew is the one that people knew by an id."""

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


def inherit_ids(
    votes: Iterable[tuple[int, int, int]], listed: Collection[int], ends: Mapping[int, int]
) -> tuple[dict[int, int], dict[int, int]]:
    """The id that each new strand inherits, and the strand that each id left over leads to.

    A vote is an id, a strand, and how many of the id's anchors lie in it. New strands are negative,
    and `ends` says which chain a merged strand is part of. Ids that were `listed` as chains choose
    first, and among whole chains, so that they stay in view.
    """
    by_strand: dict[int, Counter[int]] = defaultdict(Counter)
    by_chain: dict[int, Counter[int]] = defaultdict(Counter)
    for id_, strand, n in votes:
        by_strand[id_][strand] += n
        by_chain[id_][ends.get(strand, strand)] += n
    ids: dict[int, int] = {}
    free = set(by_strand)
    for choices in ({id_: by_chain[id_] for id_ in free if id_ in listed}, by_strand):
        claims = [
            (-n, id_, -strand)
            for id_, counts in choices.items()
            for least in [CLAIM * max(counts.values())]
            for strand, n in counts.items()
            if strand < 0 and n >= least
        ]
        for _, id_, number in sorted(claims):
            if id_ in free and -number not in ids:
                ids[-number] = id_
                free.remove(id_)
    return ids, {id_: max(by_chain[id_].items(), key=lambda item: item[::-1])[0] for id_ in free}
