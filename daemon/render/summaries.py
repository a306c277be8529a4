"""Figures and themes, put into plain sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from textwrap import fill
from typing import Any

from topicloom.daemon.render.output import counted
from topicloom.knowledge.opinions.codes import OTHER, WHOLE_REVIEWS
from topicloom.knowledge.opinions.cuts import Totals
from topicloom.knowledge.opinions.results import SIDES, Statement, StatementKind, Summary
from topicloom.knowledge.signals.results import Signal
from topicloom.models.core.praise import LEAST_VOICES, MentionCounts, best_and_worst, too_few
from topicloom.models.opinions.trend import Movement
from topicloom.models.ranking.effects import CountedTheme, costly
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
    signals: Sequence[Signal]  # those that are open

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
    yield from _and_the_rest(found, "likes", 1, list(_likes(found, aspects, best)))
    yield from _and_the_rest(found, "dislikes", -1, list(_dislikes(found, aspects, worst)))
    if found.fix_first:
        yield _advice(found, found.fix_first)


def _likes(
    found: Findings, aspects: Mapping[str, MentionCounts], best: str | None
) -> Iterator[Statement]:
    liked = [name for name, counts in aspects.items() if counts.liked]
    for name in sorted(liked, key=lambda n: (n != best, -aspects[n].positive))[:_ASPECTS]:
        opening = "The best liked aspect is" if name == best else "People like"
        themes = found.themes_of(name, 1)[:_THEMES]
        text = f"{opening} {name}, with {_score(aspects[name])}.{_listed('They say', themes)}"
        yield _statement("likes", text, name, 1, themes)


def _dislikes(
    found: Findings, aspects: Mapping[str, MentionCounts], worst: str | None
) -> Iterator[Statement]:
    """After the worst, those with many complaints and a low share of praise."""
    disliked = {name: c.negative**2 / c.opinions for name, c in aspects.items() if c.disliked}
    for name in sorted(disliked, key=lambda n: (n != worst, -disliked[n]))[:_ASPECTS]:
        counts, themes = aspects[name], found.themes_of(name, -1)[:_THEMES]
        opening = "Opinion is divided on" if counts.positive > counts.negative else "People fault"
        opening = "The least liked aspect is" if name == worst else opening
        text = f"{opening} {name}, with {_score(counts)}.{_listed('The complaints say', themes)}"
        yield _statement("dislikes", text, name, -1, themes)


def _and_the_rest(
    found: Findings, kind: StatementKind, side: int, told: list[Statement]
) -> list[Statement]:
    """The commonest themes of a side may be under no aspect, or under one that was not told of."""
    common = [t for t in found.themes if t.side == side and t.reviews >= LEAST_VOICES]
    ids = {id_ for each in told for id_ in each["themes"]}
    rest = [theme for theme in common[: 2 * _THEMES] if theme.id not in ids][:_THEMES]
    none = "" if told else f"No aspect is clearly {'liked' if side > 0 else 'disliked'}."
    opening = f"{'Other c' if told else 'C'}ommon {'praises' if side > 0 else 'complaints'} say"
    text = (none + _listed(opening, rest)).strip()
    return [*told, _statement(kind, text, None, side, rest)] if text else told


def _of_aspect(found: Findings, aspect: int) -> Iterator[Statement]:
    name = None if aspect == OTHER else found.names[aspect]
    counts, called = found.totals.counts[aspect], name or "other"
    verdict = " People like it." if counts.liked else " It is disliked." if counts.disliked else ""
    if counts.disliked and counts.positive > counts.negative:
        verdict = " Opinion is divided."
    yield _statement(
        "overall",
        f"{counts.reviews:,} of {found.totals.reviews:,} reviews mention {name or 'other things'}, "
        f"with {_score(counts)}.{verdict}",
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
        text = f"Fix “{theme.label}” first: {_saying(theme)}."
        return _statement("advice", f"{text} Without it {gain}.", theme.aspect, -1, [theme])
    text = (
        f"Fix {first['name']} first: {first['reviews']:,} reviews complain of it, and if they "
        f"praised it {gain}."
    )
    costliest = costly(found.themes_of(first["aspect"], -1))[:1]
    for theme in costliest:
        text += f" Its costliest complaint is “{theme.label}”: {_saying(theme)}."
    return _statement("advice", text, first["aspect"], -1, costliest)


def _changes(found: Findings, only: int | None) -> list[Statement]:
    """Open signals and what is new come first, and then the largest moves."""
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
    raised = [_raised(s) for s in found.signals if only is None or s["aspect"] == name][:_CHANGES]
    if not (moved or raised) and whole.line and whole.since:
        return [_statement("changed", f"Nothing has clearly changed since {_month(whole.since)}.")]
    return raised + [told for _, told in sorted(moved, key=lambda pair: pair[0])[:_CHANGES]]


def _raised(signal: Signal) -> Statement:
    of_item = f" of {signal['item']}" if signal["item"] else ""
    text = (
        f"A signal is open: “{signal['label']}”, in {signal['n']:,} of {signal['n_of']:,} "
        f"reviews{of_item} from {signal['since']} to {signal['until']}."
    )
    return _statement("changed", text)


def _theme_change(theme: CountedTheme, move: Movement) -> Statement:
    how = {"new": "is new", "rising": "is said more", "falling": "is said less"}[move.lately or ""]
    text = (
        f"“{theme.label}” {how}: it is in {move.now:.1%} of reviews since "
        f"{_month(move.since or '')}, and was in {move.before:.1%}."
    )
    return _statement("changed", text, theme.aspect, theme.side, [theme], move.since)


def _praise_change(found: Findings, aspect: int, move: Movement) -> Statement:
    name = found.names[aspect] if aspect >= 0 else None
    rose = move.lately == "rising"
    text = (
        f"{f'Praise of {name}' if name else 'The share of positive reviews'} has "
        f"{'risen' if rose else 'fallen'} from {move.before:.0%} to {move.now:.0%} since "
        f"{_month(move.since or '')}."
    )
    return _statement("changed", text, name, since=move.since)


def _score(counts: MentionCounts) -> str:
    return f"{counted(counts.positive, 'praise')} and {counted(counts.negative, 'complaint')}"


def _listed(opening: str, themes: Sequence[CountedTheme]) -> str:
    """A sentence with a space before it, or nothing."""
    if not themes:
        return ""
    first, *rest = themes
    listed = [f"“{first.label}” ({first.reviews:,} reviews)"]
    listed += (f"“{theme.label}” ({theme.reviews:,})" for theme in rest)
    return f" {opening} {' and '.join(filter(None, (', '.join(listed[:-1]), listed[-1])))}."


def _statement(
    kind: StatementKind,
    text: str,
    aspect: str | None = None,
    side: int | None = None,
    themes: Sequence[CountedTheme] = (),
    since: str | None = None,
) -> Statement:
    named = None if side is None else SIDES[side]
    ids = [theme.id for theme in themes]
    day = since and f"{since}-01"
    return Statement(
        kind=kind, text=text, aspect=aspect, side=named, themes=ids, since=day, quotes=[]
    )


def _saying(theme: CountedTheme) -> str:
    return f"{theme.reviews:,} reviews say it{_rated(theme)}"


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
