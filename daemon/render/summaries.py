"""Figures and themes, put into plain sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from textwrap import fill
from typing import Any

from topicloom.knowledge.opinions.codes import OTHER, WHOLE_REVIEWS
from topicloom.knowledge.opinions.cuts import Totals
from topicloom.knowledge.opinions.results import SIDES, Statement, StatementKind, Summary
from topicloom.models.core.praise import LEAST_VOICES, best_and_worst, too_few
from topicloom.models.opinions.trend import Movement
from topicloom.models.ranking.effects import CountedTheme
from topicloom.models.ranking.types import FixFirst

_ASPECTS, _THEMES, _CHANGES = 3, 3, 4  # told of on each side; for each; in all
_WIDTH = 96


@dataclass(frozen=True)
class Findings:
    """Of some reviews. Aspects and themes go by their numbers."""

    names: Sequence[str]
    totals: Totals
    themes: Sequence[CountedTheme]  # the most said first
    praise: Mapping[int, Movement]
    said: Mapping[int, Movement]
    fix_first: FixFirst | None

    def themes_of(self, aspect: str | None, side: int) -> list[CountedTheme]:
        own = (theme for theme in self.themes if (theme.aspect, theme.side) == (aspect, side))
        return [theme for theme in own if theme.reviews >= LEAST_VOICES]


def statements(found: Findings, only: int | None) -> list[Statement]:
    """Of all the reviews, or of one aspect. Their quotations are still to be added."""
    if note := too_few(found.totals.reviews):
        return [_statement("overall", note)]
    told = _of_everything(found) if only is None else _of_aspect(found, only)
    return [*told, *_changes(found, only)]


def _of_everything(found: Findings) -> Iterator[Statement]:
    totals, aspects = found.totals, found.totals.named(found.names)
    stars = f", at {totals.rating:.1f} stars on average" if totals.rating else ""
    yield _statement(
        "overall",
        f"Of {totals.reviews:,} reviews{stars}, {totals.overall.positive:,} read as positive and "
        f"{totals.overall.negative:,} as negative.",
    )
    best, worst = best_and_worst(aspects, totals.reviews)
    liked = [name for name, counts in aspects.items() if counts.liked]
    for name in sorted(liked, key=lambda n: (n != best, -aspects[n].positive))[:_ASPECTS]:
        counts = aspects[name]
        opening = "The best liked aspect is" if name == best else "People like"
        text = f"{opening} {name}, with {counts.positive:,} praises to {counts.negative:,} against."
        yield _with_themes("likes", text, name, 1, found.themes_of(name, 1))
    if not liked and (praised := [theme for theme in found.themes if theme.side > 0]):
        yield _with_themes("likes", "No aspect is clearly liked.", None, 1, praised)
    disliked = [name for name, counts in aspects.items() if counts.disliked]
    for name in sorted(disliked, key=lambda n: (n != worst, -aspects[n].negative))[:_ASPECTS]:
        counts = aspects[name]
        opening = "The least liked aspect is" if name == worst else "People also fault"
        if counts.positive > counts.negative and name != worst:
            opening = "Opinion is divided on"
        text = f"{opening} {name}, with {counts.negative:,} complaints to {counts.positive:,} for."
        yield _with_themes("dislikes", text, name, -1, found.themes_of(name, -1))
    if not disliked and (faults := [theme for theme in found.themes if theme.side < 0]):
        yield _with_themes("dislikes", "No aspect is clearly disliked.", None, -1, faults)
    if found.fix_first:
        yield _advice(found, found.fix_first)


def _of_aspect(found: Findings, aspect: int) -> Iterator[Statement]:
    name = None if aspect == OTHER else found.names[aspect]
    counts, called = found.totals.counts[aspect], name or "other"
    verdict = " People like it." if counts.liked else " It is disliked." if counts.disliked else ""
    if counts.disliked and counts.positive > counts.negative:
        verdict = " Opinion is divided."
    yield _statement(
        "overall",
        f"{counts.reviews:,} of {found.totals.reviews:,} reviews mention {name or 'other things'}, "
        f"with {counts.positive:,} praises and {counts.negative:,} complaints.{verdict}",
        called,
    )
    kinds: tuple[tuple[StatementKind, int, int, str], ...] = (
        ("likes", 1, counts.positive, "praise"),
        ("dislikes", -1, counts.negative, "complaint"),
    )
    for kind, side, n, noun in kinds:
        themes = found.themes_of(name, side)[:_THEMES]
        for theme in themes:
            text = f"{theme.reviews:,} reviews say “{theme.label}”{_rated(theme)}."
            yield _statement(kind, text, called, side, [theme])
        if n and not themes:
            yield _statement(kind, f"No one {noun} is often repeated.", called, side)
    if name and found.fix_first and found.fix_first["aspect"] == name:
        yield _advice(found, found.fix_first)


def _advice(found: Findings, first: FixFirst) -> Statement:
    gain = f"the mean rating could rise by about {first['gain']:.2f} stars"
    if theme := next((theme for theme in found.themes if theme.id == first["theme"]), None):
        text = f"Fix “{theme.label}” first: {theme.reviews:,} reviews say it{_rated(theme)}."
        return _statement("advice", f"{text} Without it {gain}.", theme.aspect, -1, [theme])
    text = (
        f"Fix {first['name']} first: {first['reviews']:,} reviews complain of it, and if they "
        f"praised it {gain}."
    )
    return _statement("advice", text, first["aspect"], -1)


def _changes(found: Findings, only: int | None) -> list[Statement]:
    """What is new comes first, and then the largest moves."""
    name = found.names[only] if only is not None and only >= 0 else None
    moved = [
        ((move.lately != "new", -abs(move.now - move.before)), _theme_change(theme, move))
        for theme in found.themes
        if (move := found.said[theme.number]).lately and (only is None or theme.aspect == name)
    ]
    moved += [
        ((True, -abs(move.now - move.before) * weight), _praise_change(found, aspect, move))
        for aspect, move in found.praise.items()
        if move.lately and only in (None, aspect)
        for weight in [found.totals.counts[aspect].reviews / found.totals.reviews]
    ]
    whole = found.praise[WHOLE_REVIEWS]
    if not moved and whole.line and whole.since:
        return [_statement("changed", f"Nothing has clearly changed since {_month(whole.since)}.")]
    return [told for _, told in sorted(moved, key=lambda pair: pair[0])[:_CHANGES]]


def _theme_change(theme: CountedTheme, move: Movement) -> Statement:
    how = {"new": "is new", "rising": "is said more", "falling": "is said less"}[move.lately or ""]
    text = (
        f"“{theme.label}” {how}: it is in {move.now:.1%} of reviews since "
        f"{_month(move.since or '')}, and was in {move.before:.1%}."
    )
    return _statement("changed", text, theme.aspect, theme.side, [theme])


def _praise_change(found: Findings, aspect: int, move: Movement) -> Statement:
    name = found.names[aspect] if aspect >= 0 else None
    rose = move.lately == "rising"
    text = (
        f"{f'Praise of {name}' if name else 'The share of positive reviews'} has "
        f"{'risen' if rose else 'fallen'} from {move.before:.0%} to {move.now:.0%} since "
        f"{_month(move.since or '')}."
    )
    return _statement("changed", text, name)


def _with_themes(
    kind: StatementKind, text: str, aspect: str | None, side: int, themes: Sequence[CountedTheme]
) -> Statement:
    told = [theme for theme in themes if theme.reviews >= LEAST_VOICES][:_THEMES]
    if told:
        first, *rest = told
        listed = [f"“{first.label}” ({first.reviews:,} reviews)"]
        listed += (f"“{theme.label}” ({theme.reviews:,})" for theme in rest)
        text += f" They say {' and '.join(filter(None, (', '.join(listed[:-1]), listed[-1])))}."
    return _statement(kind, text, aspect, side, told)


def _statement(
    kind: StatementKind,
    text: str,
    aspect: str | None = None,
    side: int | None = None,
    themes: Sequence[CountedTheme] = (),
) -> Statement:
    named = None if side is None else SIDES[side]
    ids = [theme.id for theme in themes]
    return Statement(kind=kind, text=text, aspect=aspect, side=named, themes=ids, quotes=[])


def _rated(theme: CountedTheme) -> str:
    if not theme.effect:
        return ""
    rating, change, _ = theme.effect
    return f", and give {rating:.1f} stars where the others give {rating - change:.1f}"


def _month(month: str) -> str:
    return f"{date.fromisoformat(f'{month}-01'):%B %Y}"


def as_prose(summary: Summary, brief: bool) -> Any:
    """For a terminal, a paragraph for each statement, with what to ask for its mentions."""
    if not brief:
        return summary
    paragraphs = []
    for told in summary["statements"]:
        lines = [fill(told["text"], _WIDTH)]
        for quote in told["quotes"]:
            source = f"review {quote['review_id']}"
            source += f", theme {told['themes'][0]}" if told["themes"] else ""
            said = f"“{quote['text'][:400]}” ({source})"
            lines.append(fill(said, _WIDTH, initial_indent="    ", subsequent_indent="    "))
        paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs)
