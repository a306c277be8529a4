"""Commands about slices and chains."""

from datetime import date
from typing import Annotated

from topicloom.daemon.commands.command import Help, Limit, Offset, query, write
from topicloom.daemon.commands.session import Session, parse_day
from topicloom.errors import NOTHING_FITTED, UsageError
from topicloom.knowledge.database import Row
from topicloom.knowledge.news import index, summaries, views
from topicloom.knowledge.slicing import find_slice

KINDS = ("perennial subject", "long-running issue", "short event", "incoherent")
TRENDS = ("new", "rising", "fading")
NO_CHAINS = "No chain matches, or nothing is fitted yet: `topicloom slices` shows which."
COUNTED = 5000  # of a search's newest matches, to rank chains by
SHOWN_SLICES = 40  # of a chain, in a terminal

ChainId = Annotated[int, Help("The chain's id; one that was merged leads to its chain")]
Since = Annotated[str | None, Help("From this day, such as 2025-06-01")]
Until = Annotated[str | None, Help("Up to and including this day")]
Kind = Annotated[str | None, Help("Only perennial, long-running, short or incoherent chains")]


def _chains_table(rows: list[Row], brief: bool) -> list[Row]:
    if not brief:
        return rows
    return [
        {name: value for name, value in row.items() if name != "provisional"}
        | {"trend": " ".join(filter(None, [row["trend"], row["provisional"] and "(provisional)"]))}
        for row in rows
    ]


def _chain_tables(chain: Row, brief: bool) -> Row:
    if not brief:
        return {"articles": chain["articles"]} | chain
    timeline = chain["timeline"][-SHOWN_SLICES:]
    cut = len(timeline) < len(chain["timeline"])
    shifts = [
        {
            "slice": f"{shift['starts']} #{shift['topic']}",
            "from": f"{shift['earlier_starts']} #{shift['earlier_topic']}",
            "rising_names": shift["names"],
            "headline": next((article["title"] for article in shift["headlines"]), None),
        }
        for shift in chain["shifts"]
        if shift["starts"] >= timeline[0]["starts"]
    ]
    hidden = {"automatic_label": None} if chain["label"] == chain["automatic_label"] else {}
    return (
        chain
        | hidden
        | {
            "note": f"the last {SHOWN_SLICES} slices are shown; for more, use --until or --json"
            * cut,
            "timeline": timeline,
            "shifts": shifts,
            "articles": _without_links(chain["articles"]),
        }
    )


def _search_tables(found: Row, brief: bool) -> Row | str:
    if brief and not (found["n_matches"] or found["chains"]):
        return "Nothing matches." if found["indexed"] else NOTHING_FITTED
    if not brief:
        return {"articles": found["articles"]} | found
    articles = _without_links(found["articles"])
    return {
        "matches": f"{found['n_matches']}{' or more' * found['more_matches']}",
        "chains": _chains_table(found["chains"], brief),
        "articles": articles,
    }


def _timeline_table(timeline: Row, brief: bool) -> list[Row] | str:
    if not brief:
        return [
            {"chain_id": chain["id"], "label": chain["label"]} | volume
            for chain in timeline["chains"]
            for volume in chain["volumes"]
        ]
    if not timeline["chains"]:
        return NO_CHAINS
    days = [row["starts"] for row in timeline["slices"]][-SHOWN_SLICES:]
    rows = []
    for chain in timeline["chains"]:
        counts = {volume["starts"]: volume["n_articles"] for volume in chain["volumes"]}
        most = max([1, *counts.values()])
        bars = "".join("·▁▂▃▄▅▆▇█"[-(-8 * counts.get(day, 0) // most)] for day in days)
        shown = {name: chain[name] for name in ("id", "label", "kind", "n_in_range")}
        rows.append(shown | ({f"{days[0]} to {days[-1]}": bars} if days else {}))
    return rows


def _without_links(articles: list[Row]) -> list[Row]:
    return [{k: v for k, v in row.items() if k not in ("url", "source")} for row in articles]


class NewsCommands(Session):
    @query("slices", "There are no articles yet, and nothing is fitted yet.")
    def slices(
        self, *, since: Since = None, until: Until = None, limit: Limit = None, offset: Offset = 0
    ) -> list[Row]:
        """List the slices of time, newest first."""
        return views.slices(self.db, *_days(since, until), *_page(limit, offset))

    @query("slice", "This slice has no topics: it is thin, or not fitted yet.")
    def slice(self, day: Annotated[str, Help("A day in the slice")]) -> list[Row]:
        """List one slice's topics, and the chain that each belongs to."""
        return views.slice_topics(self.db, find_slice(self.db, parse_day(day)))

    @query("chains", NO_CHAINS, _chains_table)
    def chains(
        self,
        *,
        trend: Annotated[
            str | None, Help("Only those new, rising or fading in the latest slice")
        ] = None,
        kind: Kind = None,
        since: Since = None,
        until: Until = None,
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[Row]:
        """List the stories, largest first."""
        days = _days(since, until) if since or until else None
        limit, offset = _page(limit, offset)
        kind, trend = choice("kind", kind, KINDS), choice("trend", trend, TRENDS)
        return views.chains(self.db, days, kind=kind, trend=trend, limit=limit, offset=offset)

    @query("timeline", as_rows=_timeline_table)
    def timeline(
        self,
        *,
        kind: Kind = None,
        since: Since = None,
        until: Until = None,
        chain: Annotated[list[int] | None, Help("Only this chain; may be repeated")] = None,
        limit: Annotated[int, Help("This many chains")] = 30,
        offset: Offset = 0,
    ) -> Row:
        """Show the largest chains of a period, with their volume in each slice."""
        days = _days(since, until)
        if chain:
            ids = list(dict.fromkeys(summaries.find_chain(self.db, id_) for id_ in chain))
            chains = views.chains_among(self.db, ids)
        else:
            chains = self.chains(
                kind=kind, since=days[0], until=days[1], limit=limit, offset=offset
            )
        for row in chains:
            volumes = views.volumes(self.db, row["id"], *days)
            row |= {"n_in_range": sum(one["n_articles"] for one in volumes), "volumes": volumes}
        return {"slices": views.slices(self.db, *days, -1, 0)[::-1], "chains": chains}

    @query("chain", as_rows=_chain_tables)
    def chain(
        self,
        id: ChainId,
        *,
        since: Since = None,
        until: Until = None,
        links: Annotated[
            bool, Help("Show every topic and link, not each slice's main one")
        ] = False,
        limit: Annotated[int, Help("This many articles, from the newest slice back")] = 20,
        offset: Offset = 0,
        label: Annotated[str | None, Help("First give it this label", local=True)] = None,
    ) -> Row:
        """Show a story: its timeline, its words, how its focus shifted, and its articles."""
        db, days = self.db, _days(since, until)
        if label is not None:
            db.commit()  # leave the query's snapshot, which cannot write
            self.label_chain(id, label)
        found = summaries.find_chain(db, id)
        topics = views.chain_topics(db, found, *days, every=links)
        words = {topic["starts"]: topic["words"] for topic in reversed(topics)}
        shown = ("starts", "topic", "n_articles", "words")
        return views.chain(db, found) | {
            "redirected_from": None if found == id else id,
            "timeline": [
                row | {"words": words[row["starts"]]} for row in views.volumes(db, found, *days)
            ],
            "topics": [{name: topic[name] for name in shown} for topic in topics if links],
            "shifts": views.shifts(db, topics, every=links),
            "articles": views.chain_articles(db, found, *days, *_page(limit, offset)),
        }

    @write("chain label")
    def label_chain(
        self, id: ChainId, label: Annotated[str, Help("The label; empty for the automatic one")]
    ) -> Row:
        """Name a chain. The label outlives late articles, re-fits and merges."""
        with self.db.transaction():
            found = summaries.find_chain(self.db, id)
            summaries.set_label(self.db, found, label)
            return views.chains_among(self.db, [found])[0]

    @query("search", as_rows=_search_tables)
    def search(
        self,
        words: Annotated[str, Help("Words that must all occur, in any inflection")],
        *,
        since: Since = None,
        until: Until = None,
        language: Annotated[str | None, Help("Of the words; default: news.language")] = None,
        limit: Annotated[int, Help("This many articles, newest first")] = 20,
        offset: Offset = 0,
    ) -> Row:
        """Find chains and articles by their words and dates."""
        db, days, (limit, offset) = self.db, _days(since, until), _page(limit, offset)
        if not (written := views.label_words(words)):
            raise UsageError("give at least one word to search for")
        first, last = map(date.fromisoformat, days)
        keys = index.find_articles(db, words, max(COUNTED, offset + limit), first, last, language)
        hits = views.search_hits(db, keys, limit, offset)
        labelled = views.chains_labelled(db, written, *days)
        scores = {id_: 2 * hits["chains"][id_] + 1.5 for id_ in labelled}
        best = sorted((dict(hits["chains"]) | scores).items(), key=lambda item: (-item[1], item[0]))
        chains = views.chains_among(db, [id_ for id_, _ in best[:10]])
        return {
            "indexed": bool(keys) or index.holds_any(db),
            "n_matches": len(keys),
            "more_matches": len(keys) >= COUNTED,
            "chains": [row | {"n_matches": hits["chains"][row["id"]]} for row in chains],
            "articles": hits["articles"],
        }


def _days(since: str | None, until: str | None) -> tuple[str, str]:
    first, last = parse_day(since) if since else date.min, parse_day(until) if until else date.max
    if first > last:
        raise UsageError(f"--since {first} is after --until {last}")
    return first.isoformat(), last.isoformat()


def _page(limit: int | None, offset: int) -> tuple[int, int]:
    if min(limit or 0, offset) < 0:
        raise UsageError("--limit and --offset cannot be negative")
    return 2**40 if limit is None else min(limit, 2**40), min(offset, 2**40)


def choice(name: str, given: str | None, choices: tuple[str, ...]) -> str | None:
    """The choice that begins as given."""
    found = [choice for choice in choices if choice.startswith(given or "")]
    if given and len(found) != 1:
        raise UsageError(f"--{name} {given!r} is not one of {', '.join(choices)}")
    return found[0] if given else None
