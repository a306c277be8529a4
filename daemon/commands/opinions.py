"""Commands about aspects and sentiment."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Literal, Unpack, get_args

from topicloom.daemon.commands.command import DomainName, Help, Limit, Offset, query
from topicloom.daemon.commands.filters import By, ReviewFilters, filter_of
from topicloom.daemon.commands.session import Session
from topicloom.daemon.commands.teaching import review_language
from topicloom.daemon.render import opinions as render
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Database
from topicloom.knowledge.filters import PERIODS
from topicloom.knowledge.opinions import results
from topicloom.knowledge.opinions.codes import OTHER, WHOLE_REVIEWS
from topicloom.knowledge.opinions.current import CurrentOpinions, tally
from topicloom.knowledge.opinions.cuts import ALL, Cut, Totals
from topicloom.knowledge.opinions.quotes import aspect_quotes, theme_quotes
from topicloom.knowledge.paging import Page
from topicloom.models.core.changes import Count
from topicloom.models.core.praise import best_and_worst, too_few, total
from topicloom.models.opinions import trend

Quotes = Annotated[int, Help("Quotations for and against each aspect")]
Aspect = Annotated[str | None, Help("Only this aspect; `other` for what mentions none")]
Period = Literal["month", "quarter", "year"]

_MOST_CHARACTERS, _MOST_TEXTS = 5_000_000, 20_000  # that one call of `label` reads
_LONGEST_TEXT = 100_000


class OpinionCommands(Session):
    @query("aspects", as_rows=render.aspect_tables)
    def aspects(
        self,
        domain: DomainName,
        *,
        words: Annotated[int, Help("Words of each kind for each aspect")] = 6,
        quotes: Quotes = 1,
        by: By = None,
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
                for group, its in replace(cut, by=by).totals().items()
                for k, counts in sorted(its.counts.items())
                if k >= WHOLE_REVIEWS
            ]
        return found

    @query("items", "None of these reviews names an item, or has been matched to one.")
    def items(
        self,
        domain: DomainName,
        *,
        by: Annotated[str, Help("List the values of this field, such as brand")] = "item",
        limit: Limit = None,
        offset: Offset = 0,
        **filters: Unpack[ReviewFilters],
    ) -> list[results.ItemRow]:
        """Items, the most reviewed first, each with its best and its worst aspect."""
        cut = cut_of(self.db, domain, filters, by)
        return [
            {**_reviewed(cut, item, totals), "rating": totals.rating, "best": best, "worst": worst}
            for item, totals in cut.totals(Page.of(limit, offset)).items()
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
        mentions = {k: total(pair).mentions for k, pair in pairs.items() if k >= 0}
        return {
            "domain": both.current.domain,
            "a": _reviewed(both, a, one.whole) | {"name": _name(both, a) or a},
            "b": _reviewed(both, b, other.whole) | {"name": _name(both, b) or b},
            "better": better.get(WHOLE_REVIEWS),
            "note": note,
            "aspects": [
                {
                    "aspect": both.current.names[k],
                    "a": {**tally(pairs[k][0]), "quotes": of_a[ALL, k]},
                    "b": {**tally(pairs[k][1]), "quotes": of_b[ALL, k]},
                    "better": better.get(k),
                }
                for k in sorted(filter(mentions.get, mentions), key=lambda k: -mentions[k])
            ],
            "themes": [] if note else _differing_themes({a: one, b: other}),
        }

    @query("trends", "None of these reviews has a date.")
    def trends(
        self,
        domain: DomainName,
        *,
        aspect: Aspect = None,
        by: Annotated[str, Help("month, quarter or year; or a field to group by")] = "month",
        period: Annotated[Period, Help("The length of a period, if --by is a field")] = "month",
        limit: Limit = None,
        offset: Offset = 0,
        **filters: Unpack[ReviewFilters],
    ) -> list[results.TrendRow]:
        """Praise and complaint over time, by aspect. A row with no aspect counts whole reviews."""
        by_time = by in PERIODS
        length = by if by_time else period
        cut = cut_of(self.db, domain, filters, by if by not in get_args(Period) else None)
        only = None if aspect is None else cut.current.aspect_number(aspect)
        rows: list[results.TrendRow] = []
        for group, months in cut.months().items():
            periods = defaultdict(list)
            for month, totals in months.items():
                for k, counts in totals.counts.items():
                    if k == only or (only is None and k >= WHOLE_REVIEWS):
                        periods[
                            group if by_time and cut.by else trend.period_of(month, length), k
                        ].append(counts)
            rows += (
                {
                    **results.in_group(None if by_time else group),
                    "period": name,
                    "aspect": cut.current.name_of(k),
                    **tally(total(counts)),
                }
                for (name, k), counts in sorted(periods.items())
            )
        return rows[Page.of(limit, offset).span]

    @query("quotes", "None of these reviews says such a thing, or their text has been pruned.")
    def quotes(
        self,
        domain: DomainName,
        aspect: Annotated[str | None, Help("The aspect; `other` for what mentions none")] = None,
        *,
        theme: Annotated[int | None, Help("The id of a theme, in place of an aspect")] = None,
        side: Annotated[results.Side | None, Help("Only this side")] = None,
        count: Annotated[int, Help("Quotations on each side")] = 10,
        by: By = None,
        **filters: Unpack[ReviewFilters],
    ) -> list[results.Quote]:
        """The clearest opinions of an aspect, or wordings of a theme, among the newest."""
        cut = cut_of(self.db, domain, filters, by)
        if theme is not None:
            number = cut.current.theme_number(theme)
            wanted = {
                (group, number): said.reviews
                for group, totals in cut.themes().items()
                for said in totals.themes
                if said.number == number
            }
            found = theme_quotes(cut, wanted, count)
        elif aspect is not None:
            sides = [k for k, name in results.SIDES.items() if name == side] or [1, -1]
            found = aspect_quotes(cut, count, sides, cut.current.aspect_number(aspect))
        else:
            raise UsageError("name an aspect, or give a theme's id with --theme")
        return [
            {**results.in_group(group), **quote}
            for (group, _), quotes in sorted(found.items())
            for quote in quotes
            if side in (None, quote["side"])
        ]

    @query("review")
    def review(
        self, domain: DomainName, id: Annotated[str, Help("The review's id")]
    ) -> results.ReadReview:
        """One review, clause by clause, with each clause's aspect and polarity."""
        return CurrentOpinions.of(self.db, domain).review(id)

    @query("transitions", "No review of this domain goes from one aspect to another.")
    def transitions(self, domain: DomainName, *, limit: Limit = None) -> list[results.Transition]:
        """Which aspect reviewers turn to next, and what share of the source's turns that is."""
        return CurrentOpinions.of(self.db, domain).transitions(Page.of(limit))

    @query("label", as_rows=render.clause_table, computes=True)
    def label(
        self,
        domain: DomainName,
        text: Annotated[str | None, Help("A review's text")] = None,
        *,
        texts: Annotated[list[str] | None, Help("Many texts, for a list of results")] = None,
        lines: Annotated[
            str | None, Help("A file with a text on each line", from_file=True)
        ] = None,
    ) -> results.ReadText | list[results.ReadText]:
        """Read any text, or many, with a domain's current model, and store nothing."""
        from topicloom.daemon.jobs.opinions.labelling import label_reviews
        from topicloom.daemon.jobs.opinions.themes import themes_said
        from topicloom.knowledge.opinions.fitted import packed_parameters
        from topicloom.knowledge.opinions.themes import load_themes
        from topicloom.models.text.reviews import RawReview, tokenise_reviews

        given = _texts(text, texts, lines)
        current = CurrentOpinions.of(self.db, domain)
        try:
            read = tokenise_reviews([RawReview(text=t) for t in given], review_language(self))
        except ValueError as error:  # a script that cannot be segmented
            raise UsageError(str(error)) from None
        labelled = label_reviews(current.model, packed_parameters(self.db, current.fit), read)
        said = themes_said(read, labelled, load_themes(self.db, current.fit))
        found = [
            results.ReadText(
                model=current.model,
                polarity=polarity,
                clauses=current.clauses(clauses, themes, plain),
            )
            for (polarity, _, clauses, _), themes, plain in zip(
                labelled, said, read.texts, strict=True
            )
        ]
        return found[0] if isinstance(text, str) else found


def cut_of(db: Database, domain: str, filters: ReviewFilters, by: str | None = None) -> Cut:
    return Cut(CurrentOpinions.of(db, domain), filter_of(filters), by or None)


def praise_movements(cut: Cut) -> dict[int, trend.Movement]:
    """By aspect, with whole reviews."""
    months = cut.months().get(ALL, {})
    return trend.praise_movements(
        {month: totals.counts for month, totals in months.items()},
        {month: totals.reviews for month, totals in months.items()},
        range(WHOLE_REVIEWS, len(cut.current.names)),
    )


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
    said = [{t.number: t.reviews for t in cut.themes()[ALL].themes} for cut in (one, other)]
    pairs = {
        k: (
            Count(said[0].get(k, 0), one.whole.reviews),
            Count(said[1].get(k, 0), other.whole.reviews),
        )
        for k in sorted(said[0] | said[1])
    }
    return [
        {
            **one.current.themes[k].described,
            "a": pairs[k][0].n,
            "b": pairs[k][1].n,
            "commoner": a if way > 0 else b,
        }
        for k, way in trend.clearly_commoner(pairs).items()
    ]


def _texts(text: str | None, texts: Iterable[str] | None, lines: str | None) -> list[str]:
    """In Python, a list or a column may stand in the place of the one text."""
    given = [each for each in (text, texts, lines and lines.splitlines()) if each is not None]
    if len(given) != 1:
        raise UsageError("give a text, or --texts, or --lines with a file")
    listed = [text] if isinstance(text, str) else list(given[0])
    if not all(isinstance(each, str) for each in listed):
        raise UsageError("`label` reads only text; leave out the missing values")
    sizes = list(map(len, listed))
    if (
        max(sizes, default=0) > _LONGEST_TEXT
        or sum(sizes) > _MOST_CHARACTERS
        or len(sizes) > _MOST_TEXTS
    ):
        raise UsageError(
            f"`label` reads at most {_LONGEST_TEXT:,} characters in a text, and {_MOST_TEXTS:,} "
            f"texts or {_MOST_CHARACTERS:,} characters at once; ingest the rest"
        )
    return listed
