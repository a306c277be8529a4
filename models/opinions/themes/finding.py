"""Finding themes in reviews, and the clauses that say each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from topicloom.models.core.arrays import Ints
from topicloom.models.opinions.themes.candidates import (
    Candidate,
    aspect_counts,
    candidates,
    usual_aspect,
)
from topicloom.models.opinions.themes.gathering import gather
from topicloom.models.opinions.themes.types import PARAMS, ReadReviews, Theme
from topicloom.models.opinions.themes.wordings import Uses, find_uses
from topicloom.models.opinions.types import NO_ASPECT
from topicloom.models.text.encoder import Encode

_SHORTEST_STEM = 3  # letters


def search(
    read: ReadReviews,
    names: Sequence[str],
    known: Sequence[Theme] = (),
    earlier: Sequence[Theme] = (),
    encode: Encode | None = None,
) -> tuple[list[Theme], Ints]:
    """The themes beyond the `known` ones, the most said first; and `join_themes` of them all.

    `names` are the aspects', and `earlier` an earlier fit's themes, whose ids
    are passed on. Without `encode`, wordings are gathered only by the words that they share.
    """
    uses, english = find_uses(read.text), 2 * read.text.english.sum() > len(read.ratings)
    found = _new_themes(read, uses, names, known, encode if english else None)
    new = _with_earlier_ids(read, uses, found, earlier)
    return new, _joined(read, uses, [*known, *new])


def join_themes(read: ReadReviews, themes: Sequence[Theme]) -> Ints:
    """Rows of review, theme and clause, in that order.

    A review says a theme once at most, by a clause that takes its side and mentions its aspect
    if there is one.
    """
    return _joined(read, find_uses(read.text), themes)


def _new_themes(
    read: ReadReviews,
    uses: Uses,
    names: Sequence[str],
    known: Sequence[Theme],
    encode: Encode | None,
) -> list[Theme]:
    wordings = {wording for theme in known for wording in theme.wordings}
    labels = {theme.label for theme in known}
    _, numbers, clauses = _joined(read, uses, known).T
    taken_clauses = [set(clauses[numbers == number].tolist()) for number in range(len(known))]
    least = max(PARAMS.least_reviews, PARAMS.least_growth * len(read.ratings) ** 0.5)
    if known:  # a few reviews are searched many times, which gives chance more chances
        least *= PARAMS.caution
    groups = gather(candidates(read, uses, " ".join(names).casefold().split()), encode)
    sized = [(len(set(read.reviews[list(group.clauses)].tolist())), group) for group in groups]
    themes, taken = [], Counter[int]()
    for size, group in sorted(sized, key=lambda pair: -pair[0]):
        if size < least:
            break
        first, clauses = group.spokesman, np.array(sorted(group.clauses))
        aspect = usual_aspect(read, clauses)
        own = tuple(member.wording for member in group.members)
        new = wordings.isdisjoint(own) and first.phrase not in labels
        echo = PARAMS.overlap * len(group.clauses)
        new = new and all(len(group.clauses & others) < echo for others in taken_clauses)
        placed = np.sort(aspect_counts(read, clauses))[-2:].sum() >= PARAMS.placed * len(clauses)
        clear = first.plain or (placed and aspect != NO_ASPECT)
        clear = clear and (aspect == NO_ASPECT or not _restates(first, names[aspect]))
        if new and clear and taken[first.side] < PARAMS.most_themes:
            themes.append(Theme(first.phrase, first.side, aspect, own))
            labels.add(first.phrase)
            taken_clauses.append(group.clauses)
            taken[first.side] += 1
    return themes


def _restates(said: Candidate, aspect: str) -> bool:
    """As "noisy" does under noise, and "easy to use" under ease of use."""
    word, *others = said.gist
    stem = word[:-1] if len(word) > _SHORTEST_STEM else word
    return not others and any(part.startswith(stem) for part in aspect.casefold().split())


def _joined(read: ReadReviews, uses: Uses, themes: Sequence[Theme]) -> Ints:
    if not themes:
        return np.zeros((0, 3), np.int64)
    keys = uses.keys_of(wording for theme in themes for wording in theme.wordings)
    numbers = np.repeat(np.arange(len(themes)), [len(theme.wordings) for theme in themes])
    order, said = np.argsort(keys, kind="stable"), np.flatnonzero(np.isin(uses.keys, keys))
    theme = numbers[order[np.searchsorted(keys[order], uses.keys[said])]]
    sides, aspects = np.array([(t.side, t.aspect) for t in themes], int).reshape(-1, 2)[theme].T
    clauses = uses.clauses[said]
    elsewhere = (read.aspects[clauses] != aspects[:, None]).all(1)
    rows = np.column_stack([read.reviews[clauses], theme, clauses])
    order = np.lexsort((clauses, elsewhere, read.sides[clauses] == 0, theme, rows[:, 0]))
    rows = rows[order[uses.counts_for(said, read.sides, sides)[order]]]
    return rows[np.diff(rows[:, :2], axis=0, prepend=-1).any(1)]


def _with_earlier_ids(
    read: ReadReviews, uses: Uses, themes: Sequence[Theme], earlier: Sequence[Theme]
) -> list[Theme]:
    """A theme takes the id of the earlier one that would have gathered most of the same reviews."""
    if not earlier:
        return list(themes)
    now, before = (_reviews_of(read, uses, some) for some in (themes, earlier))
    pairs = [
        (len(a & b) / max(min(len(a), len(b)), 1), len(a & b), i, j)
        for i, a in enumerate(now)
        for j, b in enumerate(before)
        if not set(themes[i].wordings).isdisjoint(earlier[j].wordings)
        and themes[i].side == earlier[j].side
    ]
    named, taken = list(themes), set()
    for share, _, i, j in sorted(pairs, key=lambda pair: -pair[1]):
        if share >= PARAMS.same_theme and named[i].id is None and j not in taken:
            named[i] = replace(themes[i], id=earlier[j].id)
            taken.add(j)
    return named


def _reviews_of(read: ReadReviews, uses: Uses, themes: Sequence[Theme]) -> list[set[int]]:
    reviews, theme, _ = _joined(read, uses, themes).T
    return [set(reviews[theme == number].tolist()) for number in range(len(themes))]
