"""Signals as a table, and a brief as the same page for a terminal, Markdown and a report."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from topicloom.daemon.render.output import (
    Table,
    counted,
    for_markdown,
    markdown_table,
    without_empty_columns,
)
from topicloom.knowledge.database import Row
from topicloom.knowledge.signals.results import (
    DomainBrief,
    DomainFigures,
    MovedStory,
    MovedTheme,
    NewsBrief,
    Signal,
    SignalInFull,
    Watched,
)

NO_SIGNALS = "No signal was found: nothing is known to be new or bursting beyond chance."
_SIGNALS = 10  # on a brief's page


class Section(NamedTuple):
    heading: str
    rows: Table
    when_empty: str = ""  # if nothing, an empty section is left out


class BriefPage(NamedTuple):
    title: str
    summary: str
    sections: list[Section]


def signals_table(signals: Sequence[Signal], brief: bool) -> Table:
    if not brief:
        return signals
    closed = any(signal["state"] == "closed" for signal in signals)
    mixed = len({signal["domain"] for signal in signals}) > 1
    return without_empty_columns(
        [
            {
                "id": signal["id"],
                "state": signal["state"] if closed else None,
                "in": (signal["domain"] or "the news") if mixed else None,
                "kind": signal["kind"],
                "what": signal["label"],
                "words": ", ".join(signal["words"]) or None,
                "item": signal["item"],
                "since": signal["since"],
                "n": signal["n"],
                "of": signal["n_of"],
                "expected": round(signal["expected"], 1),
            }
            for signal in signals
        ]
    )


def signal_in_full(signal: SignalInFull, brief: bool) -> Mapping[str, object]:
    if not brief:
        return signal
    shown = {"record_ids": None, "dismissed": signal["dismissed"] or None}
    return {**signal, **shown, "records": without_empty_columns(signal["records"])}


def one_signal(signal: Signal, brief: bool) -> Mapping[str, object]:
    return {**signals_table([signal], brief)[0], "dismissed": signal["dismissed"]}


def page_of(brief: Any) -> BriefPage:
    title, summary, sections = _of_domain(brief) if "domain" in brief else _of_news(brief)
    days = brief["since"] + f" to {brief['until']}" * (brief["since"] != brief["until"])
    return BriefPage(f"{title}, {days}", summary, [s for s in sections if s.rows or s.when_empty])


def brief_tables(result: Any, brief: bool) -> Any:
    if not brief:
        return result["signals" if "domain" in result else "events"]
    title, summary, sections = page_of(result)
    tables: Row = {s.heading.lower(): s.rows or s.when_empty for s in sections}
    return {"brief": title, "summary": summary} | tables


def as_markdown(brief: NewsBrief | DomainBrief) -> str:
    title, summary, sections = page_of(brief)
    blocks = [f"# {for_markdown(title)}", summary]
    for heading, rows, when_empty in sections:
        names = [name.capitalize() for name in rows[0]] if rows else []
        table = markdown_table(names, (row.values() for row in rows))
        blocks += [f"## {heading}", table if rows else when_empty]
    return "\n\n".join(blocks)


def _of_news(brief: NewsBrief) -> BriefPage:
    def stories(moved: list[MovedStory]) -> Table:
        return without_empty_columns(
            [
                {"chain": row["chain_id"], "story": row["label"], "headline": row["headline"]}
                | {"articles": row["n_articles"], "expected": row["expected"]}
                for row in moved
            ]
        )

    events: list[Row] = [
        {
            "event": row["id"],
            "title": row["title"],
            "story": row["story"] if row["story"] != row["title"] else None,
        }
        | {"began": row["first_published"][:10], "articles": row["n_articles"]}
        | {"sources": row["n_sources"] if brief["n_sources"] > 1 else None}
        for row in brief["events"]
    ]
    summary = f"{counted(brief['n_articles'], 'article')} on {counted(brief['n_events'], 'event')}"
    summary += f", from {brief['n_sources']:,} sources." if brief["n_sources"] > 1 else "."
    sections = [
        Section("Main events", without_empty_columns(events)),
        _signals(brief["signals"]),
        Section("New stories", stories(brief["new"])),
        Section("Rising", stories(brief["rising"])),
        Section("Fading", stories(brief["fading"])),
        _watches(brief["watches"]),
    ]
    return BriefPage("The news", summary, sections)


def _of_domain(brief: DomainBrief) -> BriefPage:
    before, compared = brief["before"], not brief["note"] and brief["before"]["reviews"]
    summary = f"{_figures(brief)}."
    if before["reviews"]:
        summary += f" From {before['since']} to {before['until']}: {_figures(before)}."
    moved: list[Row] = [
        {"aspect": row["aspect"], "praise": f"{row['share_positive']:.0%}"}
        | {"before": f"{row['share_before']:.0%}", "why": "; ".join(map(_why, row["why"])) or None}
        for row in brief["moved"]
    ]
    themes: list[Row] = [
        {"theme": row["label"], "side": row["side"], "aspect": row["aspect"]}
        | {"reviews": row["reviews"], "expected": row["expected"]}
        for row in brief["themes"]
    ]
    fixes: list[Row] = [
        {"fix": row["name"], "costliest complaint": row["complaint"]}
        | {"complaining": row["reviews"], "stars to gain": round(row["gain"], 2)}
        for row in brief["to_fix"]
    ]
    steady = "No aspect's praise has clearly changed." if compared else ""
    sections = [
        _signals(brief["signals"]),
        Section("What moved", without_empty_columns(moved), steady),
        Section("Said more or less", without_empty_columns(themes)),
        Section(
            "What to fix", without_empty_columns(fixes), brief["note"] or "Nothing stands out."
        ),
        _watches(brief["watches"]),
    ]
    return BriefPage(brief["domain"], summary, sections)


def _signals(signals: list[Signal]) -> Section:
    heading = "Signals" if len(signals) <= _SIGNALS else f"Signals, {_SIGNALS} of {len(signals)}"
    rows = signals_table(signals[:_SIGNALS], True)
    if any(signal["state"] == "unraised" for signal in signals):  # whose long ids would distract
        rows = [{name: cell for name, cell in row.items() if name != "id"} for row in rows]
    return Section(heading, rows, NO_SIGNALS)


def _watches(watches: list[Watched]) -> Section:
    rows: list[Row] = [
        {"watch": row["name"], "matches": row["n_matches"], "expected": row["expected"]}
        | {"burst": "yes" if row["bursting"] else None, "for example": row["label"]}
        for row in watches
    ]
    return Section("Watches", without_empty_columns(rows))


def _figures(figures: DomainFigures) -> str:
    told = counted(figures["reviews"], "review")
    told += f" at {figures['rating']:.2f} stars" if figures["rating"] else ""
    share = figures["share_positive"]
    return told if share is None else f"{told}, {share:.0%} positive"


def _why(theme: MovedTheme) -> str:
    return f"“{theme['label']}” in {theme['reviews']} reviews, {theme['expected']:g} expected"
