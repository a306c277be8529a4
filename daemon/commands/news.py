"""Commands about slices and chains."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Annotated

from topicloom.daemon.commands.command import Help, Limit, Offset, query, write
from topicloom.daemon.commands.session import Session, parse_day
from topicloom.daemon.render import news as render
from topicloom.errors import UsageError
from topicloom.knowledge.news import index, summaries, views
from topicloom.knowledge.news.ids import find_chain
from topicloom.knowledge.news.results import (
    Chain,
    ChainTopic,
    Found,
    Shift,
    Slice,
    SliceTopic,
    Story,
    Timeline,
)
from topicloom.knowledge.paging import Page
from topicloom.knowledge.slicing import find_slice
from topicloom.models.news.describe import risen_names

KINDS = ("perennial subject", "long-running issue", "short event", "incoherent")
TRENDS = ("new", "rising", "fading")
COUNTED = 5000  # of a search's newest matches, to rank chains by

ChainId = Annotated[int, Help("The chain's id; one that was merged leads to its chain")]
Since = Annotated[str | None, Help("From this day, such as 2025-06-01")]
Until = Annotated[str | None, Help("Up to and including this day")]
Kind = Annotated[str | None, Help("Only perennial, long-running, short or incoherent chains")]


class NewsCommands(Session):
    @query("slices", "There are no articles yet, and nothing is fitted yet.")
    def slices(
        self, *, since: Since = None, until: Until = None, limit: Limit = None, offset: Offset = 0
    ) -> list[Slice]:
        """List the slices of time, newest first."""
        return views.slices(self.db, _days(since, until), Page.of(limit, offset))

    @query("slice", "This slice has no topics: it is thin, or not fitted yet.")
    def slice(self, day: Annotated[str, Help("A day in the slice")]) -> list[SliceTopic]:
        """List one slice's topics, and the chain that each belongs to."""
        return views.slice_topics(self.db, find_slice(self.db, parse_day(day)))

    @query("chains", render.NO_CHAINS, render.chains_table)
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
    ) -> list[Chain]:
        """List the stories, largest first."""
        days = _days(since, until) if since or until else None
        kind, trend = choice("kind", kind, KINDS), choice("trend", trend, TRENDS)
        return views.chains(self.db, days, kind, trend, Page.of(limit, offset))

    @query("timeline", as_rows=render.timeline_table)
    def timeline(
        self,
        *,
        kind: Kind = None,
        since: Since = None,
        until: Until = None,
        chain: Annotated[list[int] | None, Help("Only this chain; may be repeated")] = None,
        limit: Annotated[int, Help("This many chains")] = 30,
        offset: Offset = 0,
    ) -> Timeline:
        """Show the largest chains of a period, with their volume in each slice."""
        days = _days(since, until)
        if chain:
            ids = list(dict.fromkeys(find_chain(self.db, id_) for id_ in chain))
            chains = views.chains_among(self.db, ids)
        else:
            chains = self.chains(
                kind=kind, since=days[0], until=days[1], limit=limit, offset=offset
            )
        for row in chains:
            volumes = views.volumes(self.db, row["id"], days)
            row |= {"n_in_range": sum(one["n_articles"] for one in volumes), "volumes": volumes}
        return {"slices": views.slices(self.db, days, Page())[::-1], "chains": chains}

    @query("chain", as_rows=render.chain_tables)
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
    ) -> Story:
        """Show a story: its timeline, its words, how its focus shifted, and its articles."""
        db, days = self.db, _days(since, until)
        if label is not None:
            db.commit()  # leave the query's snapshot, which cannot write
            self.label_chain(id, label)
        found = find_chain(db, id)
        topics = views.chain_topics(db, found, days, every=links)
        words = {topic["starts"]: topic["words"] for topic in reversed(topics)}
        return {
            **views.chains_among(db, [found])[0],
            "automatic_label": views.automatic_label(db, found),
            "words": list(summaries.keywords(db, found))[:15],
            "merged_ids": views.merged_ids(db, found),
            "redirected_from": None if found == id else id,
            "timeline": [
                row | {"words": words[row["starts"]]} for row in views.volumes(db, found, days)
            ],
            "topics": topics if links else [],
            "shifts": [one for topic in topics for one in self._shifts(topic, every=links)],
            "articles": views.chain_articles(db, found, days, Page.of(limit, offset)),
        }

    def _shifts(self, topic: ChainTopic, *, every: bool) -> Iterator[Shift]:
        """Along every link into a topic, or along the closest."""
        links = views.links_into(self.db, topic)
        for starts, earlier, distance, now, before in links if every else links[:1]:
            risen = risen_names(json.loads(now), json.loads(before))
            yield Shift(
                starts=topic["starts"],
                topic=topic["topic"],
                earlier_starts=starts,
                earlier_topic=earlier,
                distance=distance,
                names=[name for name, *_ in risen],
                rises=[round(rise, 5) for _, rise, _ in risen],
                headlines=views.headlines(self.db, list({key: None for *_, key in risen})),
            )

    @write("chain label")
    def label_chain(
        self, id: ChainId, label: Annotated[str, Help("The label; empty for the automatic one")]
    ) -> Chain:
        """Name a chain. The label outlives late articles, re-fits and merges."""
        with self.db.transaction():
            found = find_chain(self.db, id)
            summaries.set_label(self.db, found, label)
            return views.chains_among(self.db, [found])[0]

    @query("search", as_rows=render.search_tables)
    def search(
        self,
        words: Annotated[str, Help("Words that must all occur, in any inflection")],
        *,
        since: Since = None,
        until: Until = None,
        language: Annotated[str | None, Help("Of the words; default: news.language")] = None,
        limit: Annotated[int, Help("This many articles, newest first")] = 20,
        offset: Offset = 0,
    ) -> Found:
        """Find chains and articles by their words and dates."""
        db, days, page = self.db, _days(since, until), Page.of(limit, offset)
        if not any(map(str.isalnum, words)):
            raise UsageError("give at least one word to search for")
        first, last = map(date.fromisoformat, days)
        keys = index.find_articles(db, words, max(COUNTED, page.span.stop), first, last, language)
        chain_of = views.chains_of(db, keys)
        counts = Counter(chain_of.values())
        listed = zip(keys[page.span], views.headlines(db, keys[page.span]), strict=True)
        written = words.lower().split()
        scores = dict(counts) | {
            id_: 2 * counts[id_] + 1.5
            for id_, label in views.chains_labelled(db, written, days)
            if set(written) <= set(label.lower().replace(",", " ").split())
        }
        chains = views.chains_among(db, sorted(scores, key=lambda id_: (-scores[id_], id_))[:10])
        return {
            "indexed": bool(keys) or index.holds_any(db),
            "n_matches": len(keys),
            "more_matches": len(keys) >= COUNTED,
            "chains": [row | {"n_matches": counts[row["id"]]} for row in chains],
            "articles": [row | {"chain_id": chain_of.get(key)} for key, row in listed],
        }


def _days(since: str | None, until: str | None) -> views.Days:
    first, last = parse_day(since) if since else date.min, parse_day(until) if until else date.max
    if first > last:
        raise UsageError(f"--since {first} is after --until {last}")
    return first.isoformat(), last.isoformat()


def choice(name: str, given: str | None, choices: tuple[str, ...]) -> str | None:
    """The choice that begins as given."""
    found = [choice for choice in choices if choice.startswith(given or "")]
    if given and len(found) != 1:
        raise UsageError(f"--{name} {given!r} is not one of {', '.join(choices)}")
    return found[0] if given else None
