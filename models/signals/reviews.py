"""New and growing complaints, and aspects whose praise falls, in a domain or on one item."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack

from topicloom.models.core.arrays import Ints, Mask
from topicloom.models.core.ratings import rating_signs
from topicloom.models.core.rows import summed
from topicloom.models.opinions.themes.types import ReadReviews
from topicloom.models.signals.bursts import (
    AgedRecords,
    bar,
    pairs,
    rows_with,
    strongest,
    surprise,
    testable,
)
from topicloom.models.signals.likeness import Likeness
from topicloom.models.signals.sentences import Sentences
from topicloom.models.signals.types import PARAMS, Detection, Figures
from topicloom.models.signals.walks import Walker
from topicloom.models.text.encoder import Encode

# Shares of the false alarms.
_WALKS, _WORDS, _ON_ITEMS, _ASPECTS = 0.55, 0.15, 0.15, 0.15
_LEAST_TO_START = 2  # reviews of the period with a word or pair, for a walk to start from it


@dataclass(frozen=True)
class PeriodReviews:
    timeline: AgedRecords
    read: ReadReviews
    items: Sequence[str | None]  # the timeline's origins
    aspects: Sequence[str]
    themes: Sequence[str]
    complaints: Ints  # rows of a theme of complaint and a clause that says it


def find_signals(reviews: PeriodReviews, encode: Encode | None = None) -> list[Detection]:
    """The strongest first. Without `encode`, wordings are joined only by the words they share."""
    if min(reviews.timeline.sizes) < PARAMS.least_records:
        return []
    if not len((sentences := Sentences.of(reviews.read)).reviews):
        return []
    english = 2 * reviews.read.text.english.sum() > len(reviews.read.ratings)
    search = _Search(reviews, sentences, encode if english else None)
    complaints = [*search.by_walks(), *search.by_words(), *search.on_items()]
    # A specific complaint tells more than the fall in praise that it causes.
    groups = strongest(complaints, list(search.falling_praise()))
    return sorted(map(_fullest, groups), key=lambda found: -found.figures.surprise)


def _fullest(group: Sequence[Detection]) -> Detection:
    """The complaint with the most reviews beyond those expected, as sure as the surest."""
    complaints = [found for found in group if found.kind != "falling praise"] or group[:1]
    best = max(complaints, key=lambda found: len(found.figures.records) - found.figures.expected)
    return replace(best, figures=best.figures._replace(surprise=group[0].figures.surprise))


class _Search:
    def __init__(self, reviews: PeriodReviews, sentences: Sentences, encode: Encode | None) -> None:
        self.reviews, self.timeline, self.sentences = reviews, reviews.timeline, sentences
        self.likeness = Likeness(sentences, encode)
        self.now = self.timeline.now[sentences.reviews]
        numbers, clauses = reviews.complaints.T
        themes = sentences.table(clauses, numbers, len(reviews.themes))
        words = csr_array(sentences.has * self.likeness.faultlike[:, None])
        words.eliminate_zeros()
        self.has = csc_array(hstack([words, themes]))  # (sentences, words and themes)
        self.pairs = pairs(words, self.now, _LEAST_TO_START)
        by_review = summed(csr_array(self.has), sentences.reviews, len(self.timeline.ages))
        self.says = csr_array(by_review.sign())

    def by_walks(self) -> Iterator[Detection]:
        walker = Walker(self.likeness, self.timeline)
        needed, starts = bar(len(walker.starts), _WALKS), dict[int, None]()
        for columns, _ in self._likeliest():
            own = rows_with(self.has, *columns)
            starts[self.likeness.central(own[self.now[own]])] = None
            if len(starts) == PARAMS.n_scouts:
                break
        taken, n_walks = set[int](), 0
        for scout in sorted(walker.scout(list(starts)), key=lambda walk: -walk.surprise):
            if n_walks == PARAMS.n_walks or scout.surprise < PARAMS.worth_a_walk:
                return
            if scout.path[0] not in taken and self._may_tell_of_fault(scout.path):
                path, reached = walker.explore(scout.path[0])
                taken.update(scout.path.tolist(), path.tolist())
                n_walks += 1
                if reached >= needed and (found := self._complaint(path, needed)):
                    yield replace(found, figures=found.figures._replace(surprise=reached))

    def by_words(self) -> Iterator[Detection]:
        """Words, pairs and themes. They find what the history says too often for a walk."""
        needed = bar(testable(np.diff(self.has.indptr)) + testable(self.pairs.totals), _WORDS)
        for columns, reached in self._likeliest():
            if reached < needed:
                return
            if found := self._in_these_words(columns, rows_with(self.has, *columns), needed):
                yield found

    def on_items(self) -> Iterator[Detection]:
        """Words and themes, against the item's own history."""
        origins, now = self.timeline.origins, self.timeline.now
        n_of, total_of = np.bincount(origins, now), np.bincount(origins)
        tested = self._items_with_history[origins]
        totals = summed(self.says, np.where(tested, origins, -1), len(n_of))
        counts = summed(self.says, np.where(tested & now, origins, -1), len(n_of)).tocoo()
        needed = bar(testable(totals.data), _ON_ITEMS)
        for item, column, n in zip(counts.row, counts.col, counts.data, strict=True):
            if n < PARAMS.least_records:
                continue
            before = totals[item, column] - n, total_of[item] - n_of[item]
            if surprise(n, n_of[item], *before) >= needed:
                own = rows_with(self.has, column)
                own = own[origins[self.sentences.reviews[own]] == item]
                if found := self._in_these_words([column], own, needed, origins == item):
                    yield found

    def falling_praise(self) -> Iterator[Detection]:
        """Of the reviews that take a side on an aspect, more fault it."""
        read, origins = self.reviews.read, self.timeline.origins
        balance = np.zeros((len(origins), len(self.reviews.aspects) + 1), int)  # the last is none
        np.add.at(balance, (read.reviews[:, None], read.aspects), read.sides[:, None])
        places = [None, *np.flatnonzero(self._items_with_history).tolist()]
        for aspect, name in enumerate(self.reviews.aspects):
            for item in places:
                among = (balance[:, aspect] != 0) & (item is None or origins == item)
                saying = np.flatnonzero(among & (balance[:, aspect] < 0))
                if self.timeline.now[saying].sum() < PARAMS.least_records:
                    continue
                n_tests = len(self.reviews.aspects) * (1 if item is None else len(places) - 1)
                needed = bar(n_tests, _ASPECTS / 2)
                figures = self.timeline.burst(saying, needed, among, PARAMS.praise_factor)
                if figures and self.timeline.keeps_to_origins(saying, among):
                    label, place = f"less praise for {name}", self._item_of(figures)
                    faulting = (read.aspects == aspect).any(axis=1) & (read.sides < 0)
                    own = self.sentences.of_clause[faulting]
                    quotes = self.sentences.quotations(own[own >= 0], figures.records)
                    yield Detection("falling praise", figures, (), label, None, quotes, place, name)

    def _likeliest(self) -> Iterator[tuple[list[int], float]]:
        """Words, themes and pairs of words, as columns of `has`; the most surprising first."""
        n, alone = self.timeline.surprises(csc_array(self.says))
        n_of, before_of = self.timeline.sizes
        counts = np.minimum(self.pairs.n, n_of)  # of sentences, which is near enough to sort by
        together = surprise(counts, n_of, self.pairs.n_before, before_of)
        surprises = np.concatenate([alone * (n >= _LEAST_TO_START), together])
        for i in np.argsort(-surprises, kind="stable")[: np.sum(surprises > PARAMS.worth_a_walk)]:
            yield ([i] if i < len(n) else self.pairs.columns[i - len(n)].tolist()), surprises[i]

    def _in_these_words(
        self, columns: Sequence[int], own: Ints, needed: float, among: Mask | None = None
    ) -> Detection | None:
        """A word is a complaint only if it is seldom anything else, unlike "Christmas"."""
        theme = columns[0] - len(self.sentences.words)
        complaining = np.mean(self.sentences.sides[own[self.now[own]]] < 0)
        if theme < 0 and complaining < PARAMS.complaint_word:
            return None
        found = self._complaint(own, needed, among)
        return found if theme < 0 or not found else replace(found, label=self.reviews.themes[theme])

    def _complaint(self, own: Ints, needed: float, among: Mask | None = None) -> Detection | None:
        timeline, sentences = self.timeline, self.sentences
        saying = np.unique(sentences.reviews[own])
        figures = timeline.burst(saying, needed, among)
        if not figures or not (timeline.keeps_to_origins(saying) or self._bad_launch(figures)):
            return None
        own = own[np.isin(sentences.reviews[own], figures.records)]
        if not self.likeness.complain(own):
            return None
        new = len(figures.records) >= PARAMS.new_factor * figures.expected
        quoted, aspect = self.likeness.central(own), sentences.usual_aspect(own)
        return Detection(
            "new complaint" if new else "growing complaint",
            figures,
            self.likeness.telling_words(own),
            sentences.quotation(quoted),
            int(sentences.reviews[quoted]),
            sentences.quotations(own, figures.records),
            self._item_of(figures),
            None if aspect is None else self.reviews.aspects[aspect],
        )

    def _may_tell_of_fault(self, own: Ints) -> bool:
        return bool(self.likeness.faultlike[own[self.now[own]]].mean() >= PARAMS.faultlike)

    def _bad_launch(self, figures: Figures) -> bool:
        """A new item brings words of its own. They matter if it is also unusually disliked."""
        if (item := self._item_of(figures)) is None:
            return False
        read = self.reviews.read
        by_text = np.bincount(read.reviews, read.sides, len(read.ratings))
        unhappy = np.where(np.isnan(read.ratings), by_text, rating_signs(read.ratings)) < 0
        own = self.timeline.origins == self.reviews.items.index(item)
        counts = [(unhappy[side].sum(), side.sum()) for side in (own & self.timeline.now, ~own)]
        return bool(surprise(*counts[0], *counts[1]) >= -math.log(PARAMS.launch))

    def _item_of(self, figures: Figures) -> str | None:
        counts = np.bincount(self.timeline.origins[list(figures.records)])
        most = counts.max() >= PARAMS.one_item * counts.sum()
        return self.reviews.items[int(counts.argmax())] if most else None

    @cached_property
    def _items_with_history(self) -> Mask:
        origins, now = self.timeline.origins, self.timeline.now
        fewest = np.minimum(np.bincount(origins, now), np.bincount(origins, ~now))
        named = np.array([item is not None for item in self.reviews.items])
        return np.asarray(named & (fewest >= PARAMS.least_records))
