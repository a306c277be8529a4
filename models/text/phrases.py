"""Many phrases are found in a text at once, by walking a trie of them from every word.

A phrase is words with spaces between. A word also matches its inflections. `a|b` is either, `a?` is
optional, `*` is any word, and `@name` is a class of words. Words in brackets at either end must be
there, and are left for other phrases. `^` and `$` are a clause's ends, or punctuation within it.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise, product, repeat
from typing import NamedTuple

import numpy as np

from topicloom.models.core.arrays import Ints, Mask, starts_of, take_runs
from topicloom.models.text.review_text import ReviewText

_BLOCK = 2**15  # tokens at once, so that a walk stays in the cache


class PhraseMatches(NamedTuple):
    """No two overlap."""

    phrases: Ints
    starts: Ints  # into the text's tokens
    ends: Ints

    def covered(self, n_tokens: int) -> Mask:
        """Per token, whether it is part of one."""
        edges = np.zeros(n_tokens + 1, np.int8)
        edges[self.starts] += 1
        edges[self.ends] -= 1
        return edges.cumsum()[:-1] > 0


class PhraseFinder:
    """`classes` names the classes that `find` is given. A phrase cannot open with one."""

    def __init__(self, phrases: Sequence[str], classes: Sequence[str]) -> None:
        self._words: dict[str, int] = {"": 0}
        steps: dict[tuple[int, str], int] = {(-1, ""): 0}  # (node, slot) to the next node
        endings = []
        for number, phrase in enumerate(phrases):
            slots = [slot for slot in phrase.split() if slot not in ("^", "$")]
            choices = [(slot[:-1], "") if slot[-1] == "?" else (slot,) for slot in slots]
            for chosen in product(*choices):
                node, kept = 0, list(filter(None, chosen))
                for slot in kept:
                    node = steps.setdefault((node, slot.strip("()")), len(steps))
                own = [place for place, slot in enumerate(kept) if slot[0] != "("]
                endings.append(
                    (node, number, own[0], own[-1] + 1, phrase[0] == "^", phrase[-1] == "$")
                )
        self._endings = np.array(sorted(endings))
        self._ending_starts = starts_of(np.bincount(self._endings[:, 0], minlength=len(steps)))
        self._is_ending = np.diff(self._ending_starts) > 0

        parents = np.array([node for node, _ in steps][1:])
        self._children = np.argsort(parents, kind="stable") + 1
        self._child_starts = starts_of(np.bincount(parents, minlength=len(steps)))
        bits = {f"@{name}": 2 << bit for bit, name in enumerate(classes)} | {"*": 1}
        options = [slot.split("|") for _, slot in steps]
        self._classes = np.array([sum(bits.get(each, 0) for each in set(some)) for some in options])
        pairs = [
            (self._words.setdefault(word, len(self._words)), node)
            for node, some in enumerate(options)
            for word in some
            if word and word not in bits
        ]
        self._takes = np.zeros((len(self._words), len(steps)), bool)  # (word, node)
        self._takes[tuple(np.transpose(pairs))] = True
        # What any child of a node takes: most walks end without a look at each child.
        self._next_takes, self._next_classes = np.zeros_like(self._takes), 0 * self._classes
        taken, nodes = np.transpose(pairs)
        self._next_takes[taken, parents[nodes - 1]] = True
        np.bitwise_or.at(self._next_classes, parents, self._classes[1:])
        opening, first = np.nonzero(self._takes[:, self._children[: self._child_starts[1]]])
        self._openings = self._children[first]
        self._opening_starts = starts_of(np.bincount(opening, minlength=len(self._words)))
        # The same for each opening word, whatever phrase it opens. After a whole one, any will do.
        self._second_takes = np.zeros((len(self._words),) * 2, bool)
        self._second_classes = np.zeros(len(self._words), int)
        for word, node in zip(opening.tolist(), self._openings.tolist(), strict=True):
            self._second_takes[:, word] |= self._next_takes[:, node]
            self._second_classes[word] |= self._next_classes[node] | self._is_ending[node]

    def find(self, text: ReviewText, classes: Mapping[str, Mask]) -> PhraseMatches:
        """`classes` are masks of the text's words. Of overlapping phrases, the longest is kept."""
        as_word, as_lemma = (
            np.fromiter(map(self._words.get, view.vocabulary, repeat(0)), int)
            for view in (text.words, text.lemmas)
        )
        bits = (mask * (2 << bit) for bit, mask in enumerate(classes.values()))
        kinds = sum(bits, np.ones_like(as_word))
        clauses, breaks = text.words.sentence_starts, np.append(text.pauses, True)
        breaks[clauses] = True
        firsts = clauses[np.searchsorted(clauses, range(0, clauses[-1] + 1, _BLOCK))]
        found = []
        for a, b in pairwise([*firsts.tolist(), clauses[-1]]):
            words, lemmas = text.words.tokens[a:b], text.lemmas.tokens[a:b]
            phrases, starts, ends = self._walk(
                as_word.take(words), as_lemma.take(lemmas), kinds.take(words), breaks[a : b + 1]
            )
            found.append((phrases, starts + a, ends + a))
        return PhraseMatches._make(map(np.concatenate, zip(*found, strict=True)))

    def _walk(self, words: Ints, lemmas: Ints, kinds: Ints, breaks: Mask) -> PhraseMatches:
        """Per token of some whole clauses; `breaks` has one more, for their end."""

        def fit(takes: Mask, taken_classes: Ints, nodes: Ints, at: Ints) -> Mask:
            width = takes.shape[1]
            as_word, as_lemma = (takes.take(of.take(at) * width + nodes) for of in (words, lemmas))
            return np.asarray(as_word | as_lemma | (taken_classes.take(nodes) & kinds.take(at) > 0))

        own, inflected = np.flatnonzero(words > 0), np.flatnonzero(lemmas != words)
        starts: Ints = np.append(own, inflected)
        opening = np.append(words[own], lemmas[inflected])
        second = (starts + 1).clip(max=len(words) - 1)
        hopeful = np.flatnonzero(fit(self._second_takes, self._second_classes, opening, second))
        places, starts = _each(self._opening_starts, opening[hopeful], starts[hopeful])
        nodes, length, found = self._openings[places], 1, [np.zeros((4, 0), int)]
        while len(nodes):
            ending = np.flatnonzero(self._is_ending.take(nodes))
            places, first = _each(self._ending_starts, nodes[ending], starts[ending])
            _, phrase, begins, ends, opens, closes = self._endings.take(places, axis=0).T
            fits = (breaks[first] >= opens) & (breaks[first + length] >= closes)
            rank = 8 * (ends - begins) + length + opens + closes
            found.append(np.stack([phrase, first + begins, first + ends, rank]).compress(fits, 1))

            at = (starts + length).clip(max=len(words) - 1)
            goes_on = np.flatnonzero(
                fit(self._next_takes, self._next_classes, nodes, at) & ~breaks[starts + length]
            )
            places, starts = _each(self._child_starts, nodes[goes_on], starts[goes_on])
            nodes = self._children[places]
            taken = np.flatnonzero(fit(self._takes, self._classes, nodes, starts + length))
            nodes, starts, length = nodes[taken], starts[taken], length + 1
        return _without_overlaps(np.concatenate(found, axis=1), len(words))


def _each(run_starts: Ints, runs: Ints, labels: Ints) -> tuple[Ints, Ints]:
    """The elements of these runs, and for each the label of its run."""
    places, offsets = take_runs(run_starts, runs)
    return places, np.repeat(labels, np.diff(offsets))


def _without_overlaps(found: Ints, n_tokens: int) -> PhraseMatches:
    """Higher ranks win, and then the phrases that were listed first."""
    phrases, starts, ends, _ = found[:, np.lexsort((-found[0], found[3]))]
    match = np.repeat(np.arange(len(starts)), ends - starts)
    tokens = starts[match] + np.arange(len(match)) - starts_of(ends - starts)[match]
    winner = np.zeros(n_tokens, int)
    np.maximum.at(winner, tokens, match)
    kept = np.bincount(match, winner[tokens] != match, len(starts)) == 0
    return PhraseMatches(phrases[kept], starts[kept], ends[kept])
