"""How praise and themes move over time, and where two sets of reviews differ. Needs no NumPy."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from topicloom.models.core.changes import Count, Key, compare, discoveries
from topicloom.models.core.praise import LEAST_VOICES, MentionCounts, total

_BARS = "▁▂▃▄▅▆▇█"
_SPANS = 8
_NOTABLE = 0.05  # a smaller gap in praise is of no interest, however many reviews show it
_TIMES = 1.5  # as common, for a theme to be notably commoner
_NEW = 10  # times as common lately, for it to be new
_WAYS = {1: "rising", -1: "falling"}


def period_of(month: str, length: str) -> str:
    quarter = f"{month[:4]}-Q{(int(month[5:]) + 2) // 3}"
    return {"month": month, "quarter": quarter, "year": month[:4]}[length]


class MonthSpans(NamedTuple):
    """Months in order, dealt into a few spans of about equal numbers of reviews."""

    spans: list[list[str]]

    @classmethod
    def of(cls, reviews: Mapping[str, int]) -> Self:
        dealt, whole, before = defaultdict(list), sum(reviews.values()), 0
        for month, n in sorted(reviews.items()):
            dealt[int((before + n / 2) * _SPANS / whole)].append(month)
            before += n
        return cls(list(dealt.values()))

    @property
    def parts(self) -> tuple[list[str], list[str]]:
        """The months of the last third of the spans, and those before them."""
        cut = len(self.spans) - max(len(self.spans) // 3, 1)
        lately, then = (
            [month for span in part for month in span]
            for part in (self.spans[cut:], self.spans[:cut])
        )
        return lately, then


def praise_line(series: Sequence[MentionCounts]) -> str | None:
    """A bar per span, as high as its share of praise; a dot where there is too little."""
    return _bars([c.share if c.opinions >= LEAST_VOICES else None for c in series])


def theme_line(series: Sequence[Count]) -> str | None:
    """A bar per span, for the share of its reviews that say the theme. The highest is full."""
    highest = max((count.share for count in series), default=0)
    return _bars([count.share / highest for count in series]) if highest else None


def _bars(heights: Sequence[float | None]) -> str | None:
    bars = "".join("·" if h is None else _BARS[round(h * (len(_BARS) - 1))] for h in heights)
    return bars if len(bars.replace("·", "")) > 1 else None


def clearly_better(pairs: Mapping[Key, tuple[MentionCounts, MentionCounts]]) -> dict[Key, int]:
    """1 where the first's share of praise is clearly higher, and -1 where the second's is."""

    def trials(
        counts: MentionCounts,
    ) -> Count:  # a review's mentions of one aspect are seldom independent
        n = min(counts.opinions, counts.reviews)
        return Count(round(n * (counts.share or 0)), n)

    shares = {key: (trials(a), trials(b)) for key, (a, b) in pairs.items()}
    return {
        key: way
        for key, way in _beyond_chance(shares).items()
        if abs(shares[key][0].share - shares[key][1].share) >= _NOTABLE
    }


def clearly_commoner(pairs: Mapping[Key, tuple[Count, Count]]) -> dict[Key, int]:
    """1 where a theme is clearly commoner in the first, and -1 where it is in the second."""
    return {
        key: way
        for key, way in _beyond_chance(pairs).items()
        if max(c.share for c in pairs[key]) >= _TIMES * min(c.share for c in pairs[key])
    }


def _beyond_chance(pairs: Mapping[Key, tuple[Count, Count]]) -> dict[Key, int]:
    """The strongest first, with false discoveries held to a twentieth."""
    changes = {k: compare(a, b) for k, (a, b) in pairs.items() if min(a.of, b.of) >= LEAST_VOICES}
    return {key: 1 if changes[key].deviations > 0 else -1 for key in discoveries(changes)}


class Movement(NamedTuple):
    """Of an aspect's share of praise, or of the share of reviews that say a theme."""

    line: str | None
    lately: str | None  # "rising", "falling", "new", or None for no clear change
    since: str | None  # the first month of "lately"
    now: float
    before: float


def praise_movements(
    months: Mapping[str, Mapping[Key, MentionCounts]],
    reviews: Mapping[str, int],
    keys: Sequence[Key],
) -> dict[Key, Movement]:
    """From each month's counts by key, and its number of reviews."""
    timeline = MonthSpans.of(reviews)

    def over(some: Sequence[str], key: Key) -> MentionCounts:
        return total(months[month][key] for month in some)

    lately, then = timeline.parts
    pairs = {key: (over(lately, key), over(then, key)) for key in keys}
    ways = clearly_better(pairs)
    return {
        key: Movement(
            praise_line([over(span, key) for span in timeline.spans]),
            _WAYS.get(ways.get(key, 0)),
            min(lately, default=None),
            *(counts.share or 0.0 for counts in pair),
        )
        for key, pair in pairs.items()
    }


def theme_movements(
    months: Mapping[str, Mapping[Key, int]], reviews: Mapping[str, int], keys: Sequence[Key]
) -> dict[Key, Movement]:
    """From how many of each month's reviews say each theme, and its number of reviews."""
    timeline = MonthSpans.of(reviews)

    def over(some: Sequence[str]) -> dict[Key, Count]:
        said, n_reviews = Counter[Key](), sum(reviews[month] for month in some)
        for month in some:
            said.update(months[month])
        return {key: Count(said[key], n_reviews) for key in keys}

    lately, _ = timeline.parts
    *spans, recent, earlier = map(over, [*timeline.spans, *timeline.parts])
    pairs = {key: (recent[key], earlier[key]) for key in keys}
    ways = clearly_commoner(pairs)
    return {
        key: Movement(
            theme_line([span[key] for span in spans]),
            "new"
            if key in ways and now.share >= _NEW * before.share
            else _WAYS.get(ways.get(key, 0)),
            min(lately, default=None),
            now.share,
            before.share,
        )
        for key, (now, before) in pairs.items()
    }
