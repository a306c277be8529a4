"""Commands about the specific things that reviews say, and their summary."""

from typing import Annotated, Literal, Unpack

from topicloom.daemon.advice import rankings
from topicloom.daemon.commands.command import DomainName, Help, Limit, Offset, query
from topicloom.daemon.commands.cuts import Aspect, ThemeId, Top, cut_of, praise_movements
from topicloom.daemon.commands.filters import By, ReviewFilters
from topicloom.daemon.commands.session import Session
from topicloom.daemon.render.opinions import theme_table
from topicloom.daemon.render.summaries import Findings, as_prose, statements
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.opinions import results
from topicloom.knowledge.opinions.cuts import ALL, Cut
from topicloom.knowledge.opinions.quotes import aspect_quotes, theme_quotes
from topicloom.knowledge.paging import Page
from topicloom.knowledge.ranking.ranks import stored_weighing
from topicloom.knowledge.signals.results import Signal
from topicloom.knowledge.signals.stored import raised
from topicloom.models.opinions import trend
from topicloom.models.ranking.effects import CountedTheme

_NO_THEMES = "No theme is said in these reviews. A theme takes several that say the same thing."


class ThemeCommands(Session):
    @query("themes", _NO_THEMES, theme_table)
    def themes(
        self,
        domain: DomainName,
        aspect: Aspect = None,
        *,
        theme: ThemeId = None,
        side: Annotated[Literal["positive", "negative"] | None, Help("Only this side")] = None,
        quotes: Annotated[int, Help("Quotations for each theme")] = 1,
        by: By = None,
        top: Top = None,
        limit: Limit = None,
        offset: Offset = 0,
        **filters: Unpack[ReviewFilters],
    ) -> list[results.ThemeRow]:
        """The specific things that reviews say, the most said first, with effect and trend."""
        cut = cut_of(self.db, domain, filters, by, top)
        only = None if theme is None else cut.current.theme_number(theme)
        under = aspect and cut.current.name_of(cut.current.aspect_number(aspect))
        totals = cut.themes()
        listed = [
            (group, said)
            for group, its in totals.items()
            for said in its.themes
            if under in (None, said.aspect or "other")
            and side in (None, results.SIDES[said.side])
            and only in (None, said.number)
        ][Page.of(limit, offset).span]
        moves = {group: _movements(cut, group, totals[group].themes) for group in dict(listed)}
        quoted = theme_quotes(
            cut, {(g, theme.number): theme.reviews for g, theme in listed}, quotes
        )
        return [
            {
                **results.in_group(group),
                **cut.current.themes[theme.number].described,
                "reviews": theme.reviews,
                "share": theme.reviews / totals[group].reviews,
                "rating": theme.effect and theme.effect.rating,
                "effect": theme.effect and theme.effect.change,
                "trend": moves[group][theme.number].line,
                "lately": moves[group][theme.number].lately,
                "quotes": quoted[group, theme.number],
            }
            for group, theme in listed
        ]

    @query("summary", as_rows=as_prose)
    def summary(
        self,
        domain: DomainName,
        aspect: Annotated[str | None, Help("Only this aspect")] = None,
        *,
        quotes: Annotated[int, Help("Quotations for each statement")] = 1,
        **filters: Unpack[ReviewFilters],
    ) -> results.Summary:
        """In a few sentences: what people like, what they dislike, and what has changed."""
        cut = cut_of(self.db, domain, filters)
        current = cut.current
        only = None if aspect is None else current.aspect_number(aspect)
        weighing = stored_weighing(current, cut.only.item)
        ranking = weighing and rankings(cut, weighing).get(ALL)
        themes = cut.themes()[ALL].themes if cut.whole.reviews else []
        findings = Findings(
            current.names,
            cut.whole,
            themes,
            praise_movements(cut),
            _movements(cut, ALL, themes),
            ranking.fix_first if ranking else None,
            _open_signals(cut),
        )
        made = statements(findings, only)
        _add_quotes(cut, made, {theme.id: theme for theme in themes}, only, quotes)
        return {
            "domain": current.domain,
            "item": cut.only.item,
            "aspect": None if only is None else current.name_of(only),
            "reviews": cut.whole.reviews,
            "statements": made,
        }


def _open_signals(cut: Cut) -> list[Signal]:
    """They were sought among all of a domain's or an item's reviews, and in no narrower cut."""
    if cut.only != Filter(item=cut.only.item):
        return []
    signals = raised(cut.current.db, cut.current.domain, None)
    return [signal for signal in signals if cut.only.item in (None, signal["item"])]


def _movements(cut: Cut, group: str, themes: list[CountedTheme]) -> dict[int, trend.Movement]:
    """Give all of the group's themes, so that what is asked for does not change what is clear."""
    numbers = [theme.number for theme in themes]
    return cut.once(
        ("movements", group), lambda: trend.theme_movements(*cut.theme_months(group), numbers)
    )


def _add_quotes(
    cut: Cut,
    made: list[results.Statement],
    themes: dict[int, CountedTheme],
    only: int | None,
    count: int,
) -> None:
    """Of a statement's first theme, or else of its aspect. Nothing is quoted twice."""
    first = [themes[each["themes"][0]] for each in made if each["themes"]]
    of_themes = theme_quotes(cut, {(ALL, t.number): t.reviews for t in first}, 3 * count)
    plain = any(each["aspect"] and each["side"] and not each["themes"] for each in made)
    of_aspects = aspect_quotes(cut, 3 * count * plain, only=only)
    used = set()
    for each in made:
        if each["themes"]:
            offered = of_themes[ALL, themes[each["themes"][0]].number]
        elif each["aspect"]:
            offered = of_aspects[ALL, cut.current.aspect_number(each["aspect"])]
            offered = [quote for quote in offered if quote["side"] == each["side"]]
        else:
            continue
        each["quotes"] = [quote for quote in offered if quote["text"] not in used][:count]
        used |= {quote["text"] for quote in each["quotes"]}
