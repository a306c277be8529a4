"""What goes on the page of a period."""

import math
from collections import Counter
from collections.abc import Mapping

from topicloom.daemon.advice import rankings
from topicloom.daemon.commands.cuts import theme_shares
from topicloom.daemon.watching import Watcher
from topicloom.knowledge.database import Database
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.news import counts, event_views, views
from topicloom.knowledge.news.counts import Scope
from topicloom.knowledge.news.results import Event, Trend
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.opinions.cuts import ALL, Cut
from topicloom.knowledge.paging import Page
from topicloom.knowledge.ranking.ranks import stored_weighing
from topicloom.knowledge.signals.periods import Period
from topicloom.knowledge.signals.quoting import quoted
from topicloom.knowledge.signals.results import (
    DomainBrief,
    DomainFigures,
    MovedAspect,
    MovedStory,
    MovedTheme,
    NewsBrief,
    Signal,
    ToFix,
)
from topicloom.models.core.praise import too_few
from topicloom.models.opinions import trend

EVENTS, CANDIDATES, STORIES = 10, 60, 5  # listed; weighed for that; listed for each trend
FEWEST_EVENTS = 5
REASONS, THEMES, FIXES = 3, 8, 3
EARLIER_PERIODS = 3  # that a domain's period is compared with


def of_news(
    db: Database, period: Period, signals: list[Signal], trends: Mapping[int, tuple[str, Trend]]
) -> NewsBrief:
    wanted = Filter(period.since, period.until)
    n_articles, n_events, n_sources = counts.totals(db, Scope(wanted))
    events = [_retitled(db, e, signals) for e in _main_events(db, Scope(wanted), signals, trends)]
    moved = {
        way: [chain for chain, (its, _) in trends.items() if its == way][:STORIES]
        for way in ("new", "rising", "fading")
    }
    shown = [event["chain_id"] for event in events if event["chain_id"]]
    shown += [chain for chains in moved.values() for chain in chains]
    labels = {c["id"]: c["label"] for c in views.chains_among(db, shown, wanted)}

    def story(chain: int) -> MovedStory:
        largest, change = _largest(db, Scope(wanted, chain=chain), 1), trends[chain][1]
        return MovedStory(
            chain_id=chain,
            label=labels[chain],
            n_articles=change["n_articles"],
            expected=change["expected"],
            headline=_retitled(db, largest[0], signals)["title"] if largest else None,
        )

    return NewsBrief(
        since=str(period.since),
        until=str(period.until),
        n_articles=n_articles,
        n_events=n_events,
        n_sources=n_sources,
        events=[{**event, "story": labels.get(event["chain_id"] or 0)} for event in events],
        signals=signals,
        new=list(map(story, moved["new"])),
        rising=list(map(story, moved["rising"])),
        fading=list(map(story, moved["fading"])),
        watches=Watcher(db).in_brief(None, period),
    )


def _largest(db: Database, scope: Scope, most: int) -> list[Event]:
    ranked = event_views.ranked_events(db, scope, "largest", Page(most))
    return [event_views.event(db, id_, scope) for id_, *_ in ranked]


def _main_events(
    db: Database, scope: Scope, signals: list[Signal], trends: Mapping[int, tuple[str, Trend]]
) -> list[Event]:
    """By distinct articles and sources, and by how far their signal or story exceeds the usual.

    So news outranks a fixture of the same size. Each further event of a story counts for less.
    """
    excess = {s["event_id"]: s["n"] - s["expected"] for s in signals if s["event_id"]}
    growth = {chain: max(t["n_articles"] - t["expected"], 0) for chain, (_, t) in trends.items()}
    left, chosen, told = _largest(db, scope, CANDIDATES), list[Event](), Counter[int | None]()
    left += [event_views.event(db, id_, scope) for id_ in excess.keys() - {e["id"] for e in left}]

    def importance(event: Event) -> float:
        chain, reach = event["chain_id"], event["n_distinct"] + math.log2(event["n_sources"] or 1)
        repeats = told[chain] if chain else 0
        unusual = max(excess.get(event["id"], 0), 0 if repeats else growth.get(chain or 0, 0))
        return (reach + min(unusual / 2, 2 * reach)) / (1 + repeats / 2)

    while left and len(chosen) < EVENTS:
        left.remove(best := max(left, key=importance))
        if importance(best) <= 1 and len(chosen) >= FEWEST_EVENTS:
            break  # one report, in a story that is not moving, is no main event
        chosen.append(best)
        told[best["chain_id"]] += 1
    return chosen


def _retitled(db: Database, event: Event, signals: list[Signal]) -> Event:
    """By its signal's headline, which was chosen as that of what is new."""
    ids = [s["quoted_id"] for s in signals if s["quoted_id"] and s["event_id"] == event["id"]]
    for article in quoted(db, None, ids):
        if article["event_id"] == event["id"]:
            return event | {"title": article["text"], "article_id": article["id"]}
    return event


def of_domain(current: CurrentOpinions, period: Period, signals: list[Signal]) -> DomainBrief:
    periods = period, period.before(EARLIER_PERIODS * period.days)
    now, before = (Cut(current, Filter(days.since, days.until)) for days in periods)
    note = too_few(now.whole.reviews)
    moved, themes = ([], []) if note or too_few(before.whole.reviews) else _moves(now, before)
    return {
        "domain": current.domain,
        **_figures(now),
        "before": _figures(before),
        "note": note,
        "signals": signals,
        "moved": moved,
        "themes": themes[:THEMES],
        "to_fix": [] if note else _to_fix(now)[:FIXES],
        "watches": Watcher(current.db).in_brief(current.domain, period),
    }


def _figures(cut: Cut) -> DomainFigures:
    (since, until), whole = cut.only.days, cut.whole
    return DomainFigures(
        since=since,
        until=until,
        reviews=whole.reviews,
        rating=whole.rating,
        share_positive=whole.overall.share,
    )


def _moves(now: Cut, before: Cut) -> tuple[list[MovedAspect], list[MovedTheme]]:
    """Only what is beyond chance, the clearest first."""
    current, shares = now.current, theme_shares(now, before)
    themes: dict[int, MovedTheme] = {
        k: {**current.themes[k].described, "reviews": a.n, "expected": round(b.share * a.of, 1)}
        for k, (a, b) in shares.items()
    }

    def reasons(aspect: str, way: int) -> list[MovedTheme]:
        pushes = {
            k: way * current.themes[k].side * (theme["reviews"] - theme["expected"])
            for k, theme in themes.items()
            if theme["aspect"] == aspect
        }
        notable = [k for k in pushes if pushes[k] > 1 + math.sqrt(themes[k]["expected"])]
        return [themes[k] for k in sorted(notable, key=lambda k: -pushes[k])[:REASONS]]

    pairs = {k: (now.whole.counts[k], before.whole.counts[k]) for k in range(len(current.names))}
    aspects = [
        MovedAspect(
            aspect=current.names[k],
            share_positive=pairs[k][0].share,
            share_before=pairs[k][1].share,
            why=reasons(current.names[k], way),
        )
        for k, way in trend.clearly_better(pairs).items()
    ]
    return aspects, [themes[k] for k in trend.clearly_commoner(shares)]


def _to_fix(cut: Cut) -> list[ToFix]:
    """As `rank` advises for these days."""
    weighing = stored_weighing(cut.current, None)
    if not (weighing and (ranking := rankings(cut, weighing).get(ALL))):
        return []
    fixes = [
        ToFix(
            name=line["aspect"],
            aspect=line["aspect"],
            theme=None,
            reviews=line["complaints"],
            gain=line["gain"],
            complaint=line["theme"],
        )
        for line in sorted(ranking.lines, key=lambda line: -line["gain"])
        if line["advice"].startswith("fix")
    ]
    first = ranking.fix_first
    return [{**first, "complaint": None}, *fixes] if first and first["theme"] else fixes
