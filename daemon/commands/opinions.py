"""Commands about aspects and sentiment."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Annotated, Literal, Unpack, get_args

from topicloom.daemon.commands.command import DomainName, Help, Limit, Offset, query
from topicloom.daemon.commands.cuts import (
    Aspect,
    ThemeId,
    Top,
    cut_of,
    grouping,
    praise_movements,
    theme_shares,
)
from topicloom.daemon.commands.examples import ExampleCommands
from topicloom.daemon.commands.filters import By, ReviewFilters
from topicloom.daemon.commands.mentions import MentionCommands
from topicloom.daemon.render import opinions as render
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.filters import PERIODS
from topicloom.knowledge.opinions import results
from topicloom.knowledge.opinions.codes import OTHER, WHOLE_REVIEWS
from topicloom.knowledge.opinions.current import CurrentOpinions, tally
from topicloom.knowledge.opinions.cuts import ALL, Cut, Totals
from topicloom.knowledge.opinions.quotes import aspect_quotes
from topicloom.knowledge.opinions.seeds import seeds_version
from topicloom.knowledge.paging import Page
from topicloom.models.core.praise import MentionCounts, best_and_worst, too_few, total
from topicloom.models.opinions import trend
from topicloom.models.ranking.effects import CountedTheme

Quotes = Annotated[int, Help("Quotations for and against each aspect")]
Period = Literal["month", "quarter", "year"]

_PENDING = "These figures do not yet show the latest corrections. The next tick applies them."
_COMPARED_THEMES = 2  # of each side of an aspect


class OpinionCommands(MentionCommands, ExampleCommands):
    @query("aspects", as_rows=render.aspect_tables)
    def aspects(
        self,
        domain: DomainName,
        *,
        words: Annotated[int, Help("Words of each kind for each aspect")] = 6,
        quotes: Quotes = 1,
        by: By = None,
        top: Top = None,
        **filters: Unpack[ReviewFilters],
    ) -> results.Aspects:
        """What reviews praise and fault: each aspect's mentions, trend, words and quotations."""
        cut = cut_of(self.db, domain, filters)
        current, totals = cut.current, cut.whole
        listed, seeded = current.words(words), current.seeded()
        quoted, moves = aspect_quotes(cut, quotes), praise_movements(cut)
        rows: list[results.AspectRow] = [
            {
                "aspect": name,
                "seeded": name in seeded,
                **tally(totals.counts[k]),
                "trend": moves[k].line,
                "lately": moves[k].lately,
                "words": listed[k, "words"],
                "praise": listed[k, "praise"],
                "complaint": listed[k, "complaint"],
                "sentiment": listed[k, "sentiment"],
                "from_knowledge": listed[k, "from_knowledge"],
                "quotes": quoted[ALL, k],
            }
            for k, name in enumerate(current.names)
        ]
        best, worst = best_and_worst(totals.named(current.names), totals.reviews)
        found: results.Aspects = {
            "domain": current.domain,
            "item": cut.only.item,
            "model": current.model,
            "reviews": totals.reviews,
            "share_positive": totals.overall.share,
            "note": too_few(totals.reviews),
            "pending": _PENDING if seeds_version(self.db, current.domain) else None,
            "best": best,
            "worst": worst,
            "other": tally(totals.counts[OTHER]),
            "share_other": totals.share_other,
            "absent_seeds": current.absent_seeds(),
            "aspects": sorted(rows, key=lambda row: -row["mentions"]),
        }
        if by:
            found["groups"] = [
                {"group": group, "aspect": current.name_of(k), **tally(counts)}
                for group, its in cut_of(self.db, domain, filters, by, top).totals().items()
                for k, counts in sorted(its.counts.items())
                if k >= WHOLE_REVIEWS
            ]
        return found

    @query("items", "None of these reviews names such an item, or has been matched to one.")
    def items(
        self,
        domain: DomainName,
        *,
        by: Annotated[str, Help("List the values of this field, such as brand")] = "item",
        name: Annotated[str | None, Help("Only those whose name or id has these words")] = None,
        limit: Limit = None,
        offset: Offset = 0,
        **filters: Unpack[ReviewFilters],
    ) -> list[results.ItemRow]:
        """Items, the most reviewed first, each with its best and its worst aspect."""
        cut = cut_of(self.db, domain, filters, by)
        among = _named(cut, name) if name else None
        return [
            {**_reviewed(cut, item, totals), "rating": totals.rating, "best": best, "worst": worst}
            for item, totals in cut.totals(Page.of(limit, offset), among).items()
            for best, worst in [best_and_worst(totals.named(cut.current.names), totals.reviews)]
        ]

    @query("compare", as_rows=render.comparison_tables)
    def compare(
        self,
        domain: DomainName,
        a: Annotated[str, Help("An item, or with --by a value of that field")],
        b: Annotated[str, Help("Another")],
        *,
        by: Annotated[str, Help("What A and B are: a field, or month, quarter or year")] = "item",
        quotes: Quotes = 1,
        **filters: Unpack[ReviewFilters],
    ) -> results.Comparison:
        """Two items, brands or periods side by side: by aspect, with the themes that differ."""
        if a == b:
            raise UsageError(f"name two different values of {by}")
        both = cut_of(self.db, domain, filters, by)
        one, other = (_narrowed(both, value) for value in (a, b))
        pairs = {
            k: (one.whole.counts[k], other.whole.counts[k])
            for k in range(WHOLE_REVIEWS, len(both.current.names))
        }
        note = too_few(min(one.whole.reviews, other.whole.reviews))
        better = {
            k: a if way > 0 else b for k, way in trend.clearly_better(pairs).items() if not note
        }
        of_a, of_b = (aspect_quotes(cut, quotes) for cut in (one, other))
        said_a, said_b = (cut.themes()[ALL].themes for cut in (one, other))
        mentions = {k: total(pair).mentions for k, pair in pairs.items() if k >= 0}
        return {
            "domain": both.current.domain,
            "a": _reviewed(both, a, one.whole) | {"name": _name(both, a) or a},
            "b": _reviewed(both, b, other.whole) | {"name": _name(both, b) or b},
            "better": better.get(WHOLE_REVIEWS),
            "note": note,
            "aspects": [
                {
                    "aspect": (name := both.current.names[k]),
                    "a": _compared(pairs[k][0], of_a[ALL, k], said_a, name),
                    "b": _compared(pairs[k][1], of_b[ALL, k], said_b, name),
                    "better": better.get(k),
                }
                for k in sorted(filter(mentions.get, mentions), key=lambda k: -mentions[k])
            ],
            "themes": [] if note else _differing_themes({a: one, b: other}),
        }

    @query("trends", "No review that has a date matches.")
    def trends(
        self,
        domain: DomainName,
        *,
        aspect: Aspect = None,
        theme: ThemeId = None,
        by: Annotated[str, Help("month, quarter or year; or a field to group by")] = "month",
        period: Annotated[Period, Help("The length of a period, if --by is a field")] = "month",
        top: Top = None,
        limit: Limit = None,
        offset: Offset = 0,
        **filters: Unpack[ReviewFilters],
    ) -> list[results.TrendRow]:
        """Praise and complaint over time, by aspect. A row with no aspect counts whole reviews."""
        if aspect is not None and theme is not None:
            raise UsageError("name an aspect or a theme, not both")
        by = grouping(by)
        of_months = by in get_args(Period) and top is None  # an ungrouped cut has those already
        cut = cut_of(self.db, domain, filters, None if of_months else by, top)
        by_time, rows = by in PERIODS, list[results.TrendRow]()
        length = by if by_time else period
        for group, months in cut.months().items():
            periods, sizes = defaultdict(list), Counter[str]()
            for month, counted in _over_months(cut, group, months, aspect, theme).items():
                name = group if by_time and cut.by else trend.period_of(month, length)
                sizes[name] += months[month].reviews
                for k, counts in counted.items():
                    periods[name, k].append(counts)
            rows += (
                {
                    **results.in_group(None if by_time else group),
                    "period": name,
                    "aspect": cut.current.name_of(k),
                    **tally(total(counts)),
                    "of_reviews": sizes[name],
                }
                for (name, k), counts in sorted(periods.items())
            )
        return rows[Page.of(limit, offset).span]

    @query("transitions", "No review of this domain goes from one aspect to another.")
    def transitions(self, domain: DomainName, *, limit: Limit = None) -> list[results.Transition]:
        """Which aspect reviewers turn to next, and what share of the source's turns that is."""
        return CurrentOpinions.of(self.db, domain).transitions(Page.of(limit))


def _over_months(
    cut: Cut, group: str, months: dict[str, Totals], aspect: str | None, theme: int | None
) -> dict[str, dict[int, MentionCounts]]:
    """By month and aspect, the counts that were asked for. A theme's are of whole reviews."""
    if theme is None:
        only = None if aspect is None else cut.current.aspect_number(aspect)
        return {
            month: {
                k: counts
                for k, counts in totals.counts.items()
                if counts.mentions and (k >= WHOLE_REVIEWS if only is None else k == only)
            }
            for month, totals in months.items()
        }
    number = cut.current.theme_number(theme)
    praise = cut.current.themes[number].side > 0
    return {
        month: {WHOLE_REVIEWS: MentionCounts(n, n * praise, n * (not praise))}
        for month, said in cut.theme_months(group)[0].items()
        for n in [said.get(number, 0)]
    }


def _compared(
    counts: MentionCounts, quotes: list[results.Quote], themes: list[CountedTheme], aspect: str
) -> results.ComparedSide:
    most_said = [
        results.SaidTheme(
            id=theme.id, label=theme.label, side=results.SIDES[side], reviews=theme.reviews
        )
        for side in (1, -1)
        for theme in [t for t in themes if (t.aspect, t.side) == (aspect, side)][:_COMPARED_THEMES]
    ]
    return {**tally(counts), "quotes": quotes, "themes": most_said}


def _named(cut: Cut, typed: str) -> set[str]:
    if cut.by == "item":
        return set(cut.current.items_named(typed))
    words = typed.casefold().split()
    return {group for group in cut.groups if all(word in group.casefold() for word in words)}


def _name(cut: Cut, value: str) -> str | None:
    return cut.current.item_name(value) if cut.by == "item" else None


def _reviewed(cut: Cut, value: str, totals: Totals) -> results.Reviewed:
    return {
        "item": value,
        "name": _name(cut, value),
        "reviews": totals.reviews,
        "share_positive": totals.overall.share,
    }


def _narrowed(cut: Cut, value: str) -> Cut:
    """To one of its groups."""
    by = cut.by or "item"
    only = replace(cut.only, item=value) if by == "item" else cut.only.narrowed(by, value)
    if not (narrowed := Cut(cut.current, only)).whole.reviews:
        known = ", ".join(map(repr, cut.totals(Page(limit=8)))) or "none"
        raise NotFoundError(f"None of these reviews has {value!r} for its {by}. Some have {known}.")
    return narrowed


def _differing_themes(cuts: dict[str, Cut]) -> list[results.ComparedTheme]:
    """The clearest differences first."""
    (a, one), (b, other) = cuts.items()
    pairs = theme_shares(one, other)
    return [
        {
            **one.current.themes[k].described,
            "a": pairs[k][0].n,
            "b": pairs[k][1].n,
            "commoner": a if way > 0 else b,
        }
        for k, way in trend.clearly_commoner(pairs).items()
    ]
