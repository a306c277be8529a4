"""The command about who covered the news."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date, datetime
from functools import cache
from typing import Annotated, Unpack

from topicloom.daemon.commands.command import Help, Offset, query
from topicloom.daemon.commands.filters import Filters
from topicloom.daemon.commands.news.reading import InChain, InEvent, InSubject, NewsReading, Words
from topicloom.daemon.render.news import sources_tables
from topicloom.knowledge.news import counts, outlets
from topicloom.knowledge.news.counts import Scope
from topicloom.knowledge.news.headlines import headlines
from topicloom.knowledge.news.results import Coverage, Outlet
from topicloom.knowledge.paging import Page
from topicloom.models.core.changes import Count
from topicloom.models.news.focus import PARAMS

EARLIEST = 5  # outlets whose first articles are shown


class SourceCommands(NewsReading):
    @query("sources", as_rows=sources_tables)
    def sources(
        self,
        *,
        event: InEvent = None,
        chain: InChain = None,
        subject: InSubject = None,
        words: Words = None,
        by: Annotated[str, Help("The field that names the outlet")] = "source",
        limit: Annotated[int, Help("This many outlets, busiest first")] = 20,
        offset: Offset = 0,
        **filters: Unpack[Filters],
    ) -> Coverage:
        """Show who covered a story or all the news, who was first, and what sets each apart."""
        from topicloom.models.news.coverage import attention

        db = self.db
        scope = self._scope(filters, event=event, chain=chain, subject=subject, words=words)
        covered = outlets.covered(db, scope, by)
        n_articles = sum(row.n_articles for row in covered)
        named = sorted((row for row in covered if row.outlet), key=lambda row: row.first_published)
        began = min((row.first_published for row in covered), default="")
        own = {_key(row.outlet): Count(row.n_articles, n_articles) for row in covered}
        days = self._days_of(scope, began) if covered and scope != Scope(scope.filter) else None
        usual = self._usual(days, by, own) if days else {}
        unusual = attention(own, usual)
        firsts = Counter[str]()
        for outlet, n in outlets.firsts(db, scope, by).items():
            firsts[_key(outlet)] += n
        own_words = self._words(scope, days, by) if len(covered) > 1 else {}
        return {
            "n_articles": n_articles,
            "n_sources": len(named),
            "sources": [
                Outlet(
                    source=row.outlet,
                    n_articles=row.n_articles,
                    n_copies=row.n_copies,
                    share=own[key := _key(row.outlet)].share,
                    usual_share=usual[key].share if usual else None,
                    attention=unusual.get(key),
                    first_published=row.first_published,
                    hours_behind=_hours(began, row.first_published),
                    n_first=firsts[key],
                    words=own_words.get(key, []),
                )
                for row in covered[Page.of(limit, offset).span]
            ],
            "first": headlines(db, [row.first_article for row in named[:EARLIEST]]),
        }

    def _days_of(self, story: Scope, began: str) -> Scope:
        """All the news from a story's first day to its last."""
        first, last = (date.fromisoformat(at[:10]) for at in (began, outlets.last(self.db, story)))
        return Scope(replace(story.filter, since=first, until=last))

    def _usual(self, days: Scope, by: str, own: dict[str, Count]) -> dict[str, Count]:
        """Each outlet's part in the other news of those days; empty if there was none."""
        everyone = Counter({_key(name): n for name, n in outlets.volumes(self.db, days, by)})
        everyone.subtract({key: count.n for key, count in own.items()})
        total = everyone.total()
        return {key: Count(everyone[key], total) for key in own} if total else {}

    def _words(self, story: Scope, days: Scope | None, by: str) -> dict[str, list[str]]:
        from topicloom.models.news.coverage import own_words

        db, most = self.db, PARAMS.sampled_for_words

        def by_outlet(keys: list[int]) -> defaultdict[str, list[int]]:
            articles = defaultdict(list)
            for key, outlet in zip(keys, outlets.of_articles(db, keys, by), strict=True):
                articles[_key(outlet)].append(key)
            return articles

        @cache
        def other_news() -> defaultdict[str, list[int]]:
            return by_outlet(
                counts.outside(db, story, counts.sample(db, days, most)) if days else []
            )

        sampled = counts.sample(db, story, most)
        read = outlets.openings(db, sampled)
        return own_words(
            {
                outlet: [read[key] for key in keys]
                for outlet, keys in by_outlet([key for key in sampled if key in read]).items()
            },
            lambda outlet: list(outlets.openings(db, other_news()[outlet]).values()),
        )


def _key(outlet: str | None) -> str:
    """Letter case is folded as the filter folds it, in ASCII alone. No outlet has a NUL."""
    return "\0" if outlet is None else outlet.encode().lower().decode()


def _hours(first: str, later: str) -> float:
    since, until = (datetime.fromisoformat(at[:19]) for at in (first, later))
    return round((until - since).total_seconds() / 3600, 2)
