"""Stored topics and links, arranged for a reader. Queries use this, so it loads no NumPy."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence, Set


def aspect_senses(word: str, aspects: Sequence[tuple[str, Sequence[str]]]) -> dict[str, str]:
    """Per partner of a word, the sense that they share, from the named aspects that hold the word.

    Aspects are one sense if they share two other words, or a name. A sense goes by its
    commonest name.

    >>> aspect_senses("light", [("weight", ["light", "heavy"]), ("light", ["light", "bulb"]),
    ...                         ("weight", ["light", "slim"]), ("colour", ["light", "blue"])])
    {'heavy': 'weight', 'slim': 'weight', 'bulb': 'light', 'blue': 'colour'}
    """
    groups: list[tuple[Counter[str], Counter[str]]] = []  # each sense's names, and its partners
    for name, words in aspects:
        partners = [other for other in words if other != word]
        same = (g for g in groups if name in g[0] or len(g[1].keys() & set(partners)) >= 2)
        if (group := next(same, None)) is None:
            groups.append(group := (Counter(), Counter()))
        group[0][name] += 1
        group[1].update(partners)
    found, most = {}, Counter[str]()
    for names, partners_of_sense in groups:
        for partner, n in partners_of_sense.items():
            if n > most[partner]:
                found[partner], most[partner] = names.most_common(1)[0][0], n
    return found


def senses(sources_of: Mapping[str, Set[Hashable]]) -> dict[str, str]:
    """Per partner of a word, best supported first, the partner that its sense is named after.

    Partners share a sense if they came from the same topics.

    >>> senses({"river": {1, 2}, "loan": {3}, "water": {2}})
    {'river': 'river', 'loan': 'loan', 'water': 'river'}
    """
    founders: dict[str, Set[Hashable]] = {}
    found = {}
    for partner, sources in sources_of.items():
        if sources:
            nearest = max(founders, key=lambda name: len(founders[name] & sources), default=None)
            if nearest is None or len(founders[nearest] & sources) < len(sources) / 2:
                nearest, founders[partner] = partner, sources
            found[partner] = nearest
    return found


def counterparts(topics: list[list[str]], others: list[list[str]]) -> list[list[str]]:
    """For each topic a different one of the others, the closest pairs first; [] if none is left."""
    ours, theirs = (
        [{word: 1 / (rank + 3) for rank, word in enumerate(words)} for words in side]
        for side in (topics, others)
    )
    pairs = sorted(
        (-sum(weight * other.get(word, 0) for word, weight in topic.items()), i, j)
        for i, topic in enumerate(ours)
        for j, other in enumerate(theirs)
    )
    partners: dict[int, int] = {}
    for _, i, j in pairs:
        if i not in partners and j not in partners.values():
            partners[i] = j
    return [others[partners[i]] if i in partners else [] for i in range(len(topics))]
