"""Which chains are new, rising or fading. Queries use it, so it needs no NumPy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from topicloom.models.core.changes import Change, Count, compare, discoveries, dispersion, pooled


@dataclass(frozen=True)
class Params:
    earlier_spans: int = 3  # that make a chain's usual share; more are steadier, and staler
    least_factor: float = 1.5  # a smaller change of share is no trend, however sure
    least_articles: int = 6  # in the spans compared; fewer prove nothing, and so are not tested
    strays: float = 0.2  # a chain is new if it had less than this share of its articles before
    false_discovery_rate: float = 0.1  # over all the chains tested


class Span(NamedTuple):
    """Articles on some days, less copies: each count is of the odd days and of the even ones."""

    total: tuple[int, int]  # with those of no chain
    chains: Mapping[int, tuple[int, int]]

    def of(self, chain: int) -> Count:
        return Count(sum(self.chains.get(chain, ())), sum(self.total))


class Recent(NamedTuple):
    since: str  # the first and last day of the latest span
    until: str
    spans: Sequence[Span]  # in order of time
    earlier: Mapping[int, int]  # of the latest span's chains: all their articles before it


PARAMS = Params()


def find_trends(recent: Recent | None, params: Params = PARAMS) -> dict[int, tuple[str, Change]]:
    """Each chain that has a trend, the strongest first. Shares are compared, never bare counts.

    A chain rises above its usual share, and not while it falls from the span before. It fades from
    the span before, so that one which has long been over does not. Articles come in clumps, so
    chance is measured by how chains' shares differ between a span's odd and even days.

    >>> earlier = Span((200, 200), {1: (150, 150), 2: (20, 20)})
    >>> now = Span((100, 100), {1: (75, 75), 2: (1, 1), 3: (10, 10)})
    >>> trends = find_trends(Recent("2025-06-01", "2025-06-10", [earlier, now], {1: 300, 2: 40}))
    >>> {chain: trend for chain, (trend, _) in trends.items()}
    {3: 'new', 2: 'fading'}
    """
    spans = [span for span in recent.spans if span.chains] if recent else []
    if recent is None or len(spans) < 2 or not recent.spans[-1].chains:
        return {}
    usual = dispersion(
        list(map(Count, halves, span.total)) for span in spans for halves in span.chains.values()
    )
    changes, trends = {}, {}
    for chain in sorted({*spans[-1].chains, *spans[-2].chains}):
        *earlier, now = (span.of(chain) for span in spans)
        falling = now.share < earlier[-1].share
        before = earlier[-1] if falling else pooled(earlier)
        if now.n + before.n < params.least_articles:
            continue
        changes[chain] = compare(now, before, usual, mid_p=True)
        low, high = (now, before) if falling else (before, now)
        if high.share >= params.least_factor * low.share:
            new = recent.earlier.get(chain, 0) < params.strays * now.n
            trends[chain] = "fading" if falling else "new" if new else "rising"
    found = discoveries(changes, params.false_discovery_rate)
    return {chain: (trends[chain], changes[chain]) for chain in found if chain in trends}
