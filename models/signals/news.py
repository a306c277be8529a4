"""Events that are large for their age, and stories and names that burst."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from topicloom.models.core.arrays import Floats, Ints, starts_of
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.rows import holders, idf, reweighted, unit
from topicloom.models.signals.bursts import (
    WEEK,
    AgedRecords,
    bar,
    pairs,
    rows_with,
    strongest,
    surprise,
    testable,
)
from topicloom.models.signals.types import PARAMS, Detection, Figures, Kind
from topicloom.models.text.article_words import FULL_STOP, like_names, spellings_of, terms_of
from topicloom.models.text.terms import is_one_of

_WORDS, _EVENTS = 0.8, 0.2  # shares of the false alarms
_BUSY = 4  # one day in so many, by its largest event, is a busy one


@dataclass(frozen=True)
class News:
    """Articles that are not copies, in order of time."""

    timeline: AgedRecords
    times: Floats  # in days
    events: Ints  # 0 for none
    chains: Ints
    openings: Corpus  # the first tokens of each, the title's first
    title_lengths: Ints
    names: Sequence[str]  # of each title and opening, with tabs between

    @cached_property
    def terms(self) -> Corpus:
        """Token for token. The empty term is for marks, such as a comma."""
        return self.openings.respell(terms_of(self.openings.vocabulary))

    @cached_property
    def titles(self) -> csr_array:
        """The lead stands for a missing title."""
        return self.table(np.where(self.title_lengths, self.title_lengths, PARAMS.lead))

    def table(self, lengths: Ints | int) -> csr_array:
        """(articles, terms), with a one for each term among so many first tokens."""
        starts, words = self.terms.token_starts, ~is_one_of(self.terms, {""})
        within = np.arange(starts[-1]) < np.repeat(starts[:-1] + lengths, np.diff(starts))
        return csr_array(self.terms.keep_tokens(words & within).counts().sign())


def find_signals(news: News) -> list[Detection]:
    """The strongest first. They have no label yet, which will be the quoted article's title."""
    if min(news.timeline.sizes) < PARAMS.least_records:
        return []
    least = PARAMS.least_share * news.timeline.sizes[0]
    bursts = [f for f in (*_of_words(news), *_of_events(news)) if len(f.figures.records) >= least]
    told: dict[int | None, Detection] = {}
    for group in strongest(bursts):
        if found := _happening(news, group):
            told.setdefault(found.event, found)
    return list(told.values())


def _of_words(news: News) -> Iterator[Detection]:
    """Words of the openings, and pairs of the leads' words."""
    timeline = news.timeline
    alone, leads = csc_array(news.table(PARAMS.opening)), news.table(PARAMS.lead)
    both = pairs(leads, timeline.now, PARAMS.least_records)
    together = surprise(both.n, timeline.sizes[0], both.n_before, timeline.sizes[1])
    singles = np.arange(alone.shape[1])[:, None]
    n, surprises = timeline.surprises(alone)
    # A new footer or prompt to subscribe bursts too, but in no title.
    titled = holders(news.titles[timeline.now]) >= PARAMS.in_titles * n
    for has, things, reached, totals in (
        (alone, singles, surprises, np.diff(alone.indptr)),
        (csc_array(leads), both.columns, together, both.totals),
    ):
        needed = bar(testable(totals), _WORDS / 2)
        for columns in things[(reached >= needed) & titled[things].all(axis=1)].tolist():
            saying = rows_with(has, *columns)
            if (figures := timeline.burst(saying, needed)) and timeline.keeps_to_origins(saying):
                written = tuple(_as_written(news, figures, column) for column in columns)
                yield Detection("story", figures, written, terms=tuple(columns))


def _as_written(news: News, figures: Figures, term: int) -> str:
    """In the burst's articles: the whole name, if it is mostly part of one."""
    own = np.array(figures.records)
    tokens = news.openings.select(own).tokens[news.terms.select(own).tokens == term]
    written = Counter(news.openings.vocabulary[token] for token in tokens.tolist())
    (word,) = spellings_of([written.most_common(1)[0][0]])
    if 2 * sum(like_names(written.elements())) < len(tokens):
        return word.lower()
    names = Counter(n for i in own for n in news.names[i].split("\t") if word in n.split())
    return max((name for name, n in names.items() if 2 * n > len(own)), key=len, default=word)


def _of_events(news: News) -> Iterator[Detection]:
    """Each against the largest event of a busy day, and of its weekday, when that was as old.

    Any event is a cluster in time, so to set it against no event at all would prove nothing.
    """
    timeline, times = news.timeline, news.times
    ids, first, event = np.unique(news.events, return_index=True, return_inverse=True)
    born, day = times[first], timeline.ages[first]
    young = np.flatnonzero((ids > 0) & (day < timeline.length))
    needed = bar(len(young) * len(PARAMS.ages), _EVENTS)
    for age in PARAMS.ages:
        counted = times <= born[event] + age
        n = np.bincount(event[counted], minlength=len(ids)) * (ids > 0)
        n_of = np.searchsorted(times, born + age, "right") - first
        by_size = np.argsort(-n, kind="stable")
        largest = by_size[np.unique(day[by_size], return_index=True)[1]]
        largest = largest[day[largest] >= timeline.length]
        busy = largest[np.argsort(-n[largest], kind="stable")[: len(largest) // _BUSY]]
        for i in young[n[young] >= PARAMS.least_records] if len(largest) >= WEEK else ():
            weekday = largest[(day[largest] - day[i]) % WEEK == 0]
            usual = max(n[days].sum() / max(n_of[days].sum(), 1) for days in (busy, weekday))
            before_of = n_of[largest].sum()
            strength = float(surprise(n[i], n_of[i], usual * before_of, before_of))
            own = np.flatnonzero(event == i)
            large = n[i] >= PARAMS.least_factor * usual * n_of[i]
            if strength >= needed and large and timeline.keeps_to_origins(own):
                volumes = tuple(np.bincount(timeline.ages).tolist())
                figures = Figures(tuple(own.tolist()), int(day[i]) + 1, usual, volumes, strength)
                yield Detection("event", figures, ())


def _happening(news: News, group: Sequence[Detection]) -> Detection | None:
    """None for a lone word that many unrelated articles happen to use."""
    records = np.array(group[0].figures.records)
    (event, in_event), (chain, in_chain) = (_usual(c[records]) for c in (news.events, news.chains))
    words = _distinct(word for found in group for word in found.words)
    names = [word for word in words if not word.islower()]
    if not (in_event or in_chain or names or len(words) > 1):
        return None
    kind: Kind = "event" if in_event else "name" if names and not in_chain else "story"
    own = records[news.events[records] == event] if in_event else records
    return replace(
        group[0],
        kind=kind,
        words=tuple(dict.fromkeys([*names[:1], *words]))[: PARAMS.n_words],
        quoted=_headline(news, own, event, group[0].terms),
        event=event,
        chain=chain if in_chain else None,
    )


def _headline(news: News, records: Ints, event: int | None, terms: Sequence[int]) -> int:
    """The most typical title of those with a term that burst.

    By preference it is of the main event, and no question or "Live: ...".
    """
    if (telling := news.titles[records][:, list(terms)].sum(axis=1) > 0).any():
        records = records[telling]
    titles = unit(reweighted(news.titles, idf(len(news.times), holders(news.titles)))[records])
    stops, starts = starts_of(is_one_of(news.openings, {FULL_STOP})), news.openings.token_starts
    plain = stops[starts[records] + news.title_lengths[records]] == stops[starts[records]]
    typical = titles @ titles.sum(axis=0) * (1 + (news.events[records] == event)) * (1 + plain)
    return int(records[typical.argmax()])


def _distinct(words: Iterable[str]) -> list[str]:
    """In order, less those that are part of another.

    >>> _distinct(["Francis", "funeral", "Pope Francis", "pope"])
    ['funeral', 'Pope Francis']
    """
    parts = {frozenset(word.casefold().split()): word for word in words}
    return [word for own, word in parts.items() if not any(own < other for other in parts)]


def _usual(ids: Ints) -> tuple[int | None, bool]:
    """The commonest, and whether it has most of them."""
    for id_, n in Counter(ids[ids > 0].tolist()).most_common(1):
        return id_, n >= PARAMS.one_event * len(ids)
    return None, False
