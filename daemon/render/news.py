"""News results as tables: briefly for a terminal, or whole for CSV, which takes the first."""

from collections.abc import Mapping, Sequence

from topicloom.daemon.render.output import Table, without_empty_columns
from topicloom.knowledge.database import Row
from topicloom.knowledge.news.corrections import Correction
from topicloom.knowledge.news.results import (
    Article,
    Chain,
    Coverage,
    Event,
    EventInFull,
    Headline,
    Story,
    Subject,
    SubjectInFull,
    Timeline,
)

NO_CHAINS = "No chain matches, or nothing is fitted yet: `topicloom slices` shows which."
NO_EVENTS = "No event matches, or no article has been read yet: `topicloom status` shows which."
NO_SUBJECTS = "No subject matches, or nothing is fitted yet: `topicloom slices` shows which."
SHOWN_SLICES = 40  # in a terminal

_CORRECTED = {
    "chain merge": "Chain {moved} is now part of chain {target}, “{target_name}”.",
    "chain split": "Chain {target}, “{target_name}”, is split from chain {moved}.",
    "event move": "The event is now in chain {target}, “{target_name}”.",
    "article move": "The article is now in event {target}, “{target_name}”.",
}


def chains_table(chains: list[Chain], brief: bool) -> Table:
    if not brief:
        return chains
    return without_empty_columns(
        [
            _only(row, "id", "label")
            | {"about_then": None if row.get("about") == row["label"] else row.get("about")}
            | _only(row, "kind", "first_slice", "last_slice", "n_articles")
            | _only(row, "n_in_range", "n_matches")
            | {"trend": _trend(row)}
            for row in chains
        ]
    )


def chain_tables(chain: Story, brief: bool) -> Row | Table:
    if not brief:
        return chain["articles"]
    focus = {shift["starts"]: shift["names"] for shift in reversed(chain["shifts"])}
    timeline = [
        _only(row, "starts", "n_articles", "about") | {"focus_shifts_to": focus.get(row["starts"])}
        for row in chain["timeline"][-SHOWN_SLICES:]
    ]
    size = f"articles {chain['n_in_range']}, events {chain['n_events']}"
    size += f", sources {chain['n_sources']}"
    ranged, peak = chain["n_in_range"] != chain["n_articles"], chain["peak"]
    links = [
        _only(s, "starts", "topic", "earlier_starts", "earlier_topic", "distance")
        for s in chain["shifts"]
    ]
    return _only(chain, "id", "label", "redirected_from", "merged_ids") | {
        "automatic_label": chain["automatic_label"] * (chain["label"] != chain["automatic_label"]),
        "about_then": chain["about"] if ranged else None,
        "subject": chain["subject"] and f"{chain['subject']} ({chain['subject_id']})",
        "kind": chain["kind"],
        "slices": f"{chain['n_slices']}, from {chain['first_slice']} to {chain['last_slice']}",
        "articles_in_all": chain["n_articles"] if ranged else None,
        "size": size,
        "trend": _trend(chain),
        "peak_slice": peak and f"{peak['starts']}, with {peak['n_articles']}",
        "peak_day": peak and f"{peak['day']}, with {peak['n_on_day']}: {peak['event'] or ''}",
        "words": chain["words"],
        "note": f"the last {SHOWN_SLICES} slices are shown; for more, use --until or --json"
        * (len(timeline) < len(chain["timeline"])),
        "key_events": _events(chain["events"], "id", "title"),
        "timeline": without_empty_columns(timeline),
        "topics": chain["topics"],
        "links": links if chain["topics"] else [],
        "groups": chain["groups"],
        "articles": headlines_table(chain["articles"], "event_id"),
    }


def timeline_table(timeline: Timeline, brief: bool) -> Table | str:
    if not brief:
        return [
            {"chain_id": chain["id"], "label": chain["label"], **volume}
            for chain in timeline["chains"]
            for volume in chain["volumes"]
        ]
    days = [row["starts"] for row in timeline["slices"]][-SHOWN_SLICES:]
    rows = []
    for chain in timeline["chains"]:
        counts = {volume["starts"]: volume["n_articles"] for volume in chain["volumes"]}
        drawn = {f"{days[0]} to {days[-1]}": bars([counts.get(d, 0) for d in days])} if days else {}
        rows.append(_only(chain, "id", "label", "kind", "n_in_range") | drawn)
    return rows or NO_CHAINS


def events_table(events: list[Event], brief: bool) -> Table:
    return _events(events, "id", "title", "names", "chain_id") if brief else events


def event_tables(event: EventInFull, brief: bool) -> Row | Table:
    if not brief:
        return event["articles"]
    return _only(event, "id", "title", "redirected_from", "names", "groups") | {
        "chain": event["chain"] and f"{event['chain']} ({event['chain_id']})",
        "span": f"{_minute(event['first_published'])} to {_minute(event['last_published'])}",
        "size": f"articles {event['n_articles']}, sources {event['n_sources']}",
        "articles_in_all": event["n_in_all"] if event["n_in_all"] != event["n_articles"] else None,
        "articles": headlines_table(event["articles"]),
    }


def article_tables(article: Article, brief: bool) -> Row | str:
    """A terminal gets the whole text, which a cell of a table would cut short."""
    if not brief:
        return {**article, "copies": [copy["id"] for copy in article["copies"]]}
    facts = _only(article, "id", "published", "source", "url", "language", "copy_of") | {
        "event": article["event"] and f"{article['event']} ({article['event_id']})",
        "chain": article["chain"] and f"{article['chain']} ({article['chain_id']})",
        "copies": ", ".join(copy["id"] for copy in article["copies"]),
    }
    lines = [f"{name.replace('_', ' ')}: {value}" for name, value in facts.items() if value]
    lines += [f"{name}: {value}" for name, value in article["metadata"].items()]
    return "\n\n".join(filter(None, [article["title"], "\n".join(lines), article["text"]]))


def subjects_table(subjects: list[Subject], brief: bool) -> Table:
    if not brief:
        return subjects
    shown = ("id", "label", "n_articles", "n_chains", "largest_chain")
    return [_only(row, *shown) | {"last": str(row["last_published"])[:10]} for row in subjects]


def subject_tables(subject: SubjectInFull, brief: bool) -> Row | Table:
    if not brief:
        return subject["chains"]
    first, last = subject["first_published"], subject["last_published"]
    return _only(subject, "id", "label", "redirected_from", "groups") | {
        "size": f"articles {subject['n_articles']}, chains {subject['n_chains']}",
        "span": first and last and f"{first[:10]} to {last[:10]}",
        "chains": chains_table(subject["chains"], brief),
        "key_events": _events(subject["events"], "id", "title", "chain_id"),
    }


def sources_tables(coverage: Coverage, brief: bool) -> Row | Table | str:
    if not brief:
        return coverage["sources"]
    if not coverage["n_articles"]:
        return "No article matches, or none has been read yet: `topicloom status` shows which."
    sources = [
        {
            **row,
            "share": f"{row['share']:.1%}",
            "usual_share": None if row["usual_share"] is None else f"{row['usual_share']:.1%}",
            "first_published": _minute(row["first_published"]),
        }
        for row in coverage["sources"]
    ]
    return {
        "size": f"articles {coverage['n_articles']}, sources {coverage['n_sources']}",
        "sources": without_empty_columns(sources),
        "first": headlines_table(coverage["first"]),
    }


def correction_made(made: Correction, brief: bool) -> Correction | str:
    if not brief:
        return made
    told = _CORRECTED[made["kind"]].format_map(made)
    return f"{told}\n`topicloom corrections undo {made['id']}` takes it back."


def correction_undone(undone: Correction, brief: bool) -> Correction | str:
    return f"The {undone['kind']}, correction {undone['id']}, is taken back." if brief else undone


def headlines_table(articles: Sequence[Headline], *more: str) -> Table:
    return without_empty_columns(
        [
            {"published": _minute(row["published"])}
            | _only(row, "source", "title", *more)
            | {"copies": row["n_copies"] or None, "id": row["id"]}
            for row in articles
        ]
    )


def bars(counts: Sequence[int]) -> str:
    """
    >>> bars([0, 1, 50, 100])
    '·▁▄█'
    """
    most = max([1, *counts])
    return "".join("·▁▂▃▄▅▆▇█"[-(-8 * count // most)] for count in counts)


def _events(events: list[Event], *names: str) -> Table:
    if any(row["n_sources"] > 1 for row in events):
        names = ("n_sources", *names)
    return without_empty_columns(
        [
            {"began": row["first_published"][:10]} | _only(row, "n_articles", *names)
            for row in events
        ]
    )


def _trend(chain: Chain) -> str:
    change = chain["change"]
    told = (
        change and f"{chain['trend']}: {change['n_articles']} for {change['expected']:.0f} expected"
    )
    return " ".join(filter(None, [told, chain["provisional"] * "(provisional)"]))


def _minute(published: str) -> str:
    return published[:16].replace("T", " ").removesuffix(" 00:00")


def _only(row: Mapping[str, object], *names: str) -> Row:
    return {name: row[name] for name in names if name in row}
