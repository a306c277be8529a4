"""The command that searches articles and reviews."""

from collections import Counter
from typing import Annotated, Unpack

from topicloom.daemon.commands.command import Help, Offset, query
from topicloom.daemon.commands.filters import By, ReviewFilters, filter_of
from topicloom.daemon.commands.news.reading import InChain, InEvent, InSubject, NewsReading
from topicloom.daemon.render.search import search_tables
from topicloom.errors import UsageError
from topicloom.knowledge.backlog import Table
from topicloom.knowledge.domains import find_domain
from topicloom.knowledge.filters import PERIODS, Filter
from topicloom.knowledge.news import views
from topicloom.knowledge.news.counts import MOST_GROUPS
from topicloom.knowledge.news.headlines import headlines
from topicloom.knowledge.news.results import Chain
from topicloom.knowledge.paging import Page
from topicloom.knowledge.search import index, matches
from topicloom.knowledge.search.counts import tally_articles, tally_reviews
from topicloom.knowledge.search.results import MatchCount, SearchResult
from topicloom.models.search.types import Query, Term, terms, unmarked

Spelt = dict[Term, list[str]]


class SearchCommands(NewsReading):
    @query("search", as_rows=search_tables)
    def search(
        self,
        words: Annotated[str, Help('Words that must all occur; also "a phrase", OR and -word')],
        *,
        domain: Annotated[str | None, Help("Search this domain's reviews, not the news")] = None,
        event: InEvent = None,
        chain: InChain = None,
        subject: InSubject = None,
        language: Annotated[str | None, Help("Of the words; default: that of the settings")] = None,
        by: By = None,
        top: Annotated[int, Help("This many chains and events, or items")] = 10,
        limit: Annotated[int, Help("This many articles or reviews, newest first")] = 20,
        offset: Offset = 0,
        **filters: Unpack[ReviewFilters],
    ) -> SearchResult:
        """Find articles or reviews by their words, and count them by story, item and day."""
        from topicloom.models.search.excerpts import excerpt, pattern_of

        db, wanted, page = self.db, filter_of(filters), Page.of(limit, offset)
        if top < 0:
            raise UsageError("--top cannot be negative")
        asked = matches.read_query(db, words, language, news=domain is None)
        if domain is None:
            scope = self._scope(filters, event=event, chain=chain, subject=subject)
            newest, counts = tally_articles(db, asked, scope, by, page.span.stop)
        elif event is None and chain is None and subject is None:
            name = find_domain(db, domain)
            newest, counts = tally_reviews(db, asked, name, wanted, by, page.span.stop)
        else:
            raise UsageError("--event, --chain and --subject go with the news, not with --domain")
        table: Table = "articles" if domain is None else "reviews"
        spelt = {
            term: list(map(unmarked, matches.spellings(db, term)))
            for term in terms(asked, every=True)
        }
        sought = dict.fromkeys(one for term in terms(asked) for one in spelt[term])
        spellings = [one for one in sought if not (one.isupper() and one.lower() in sought)]
        keys, pattern = newest[page.span], pattern_of(spellings)
        chains, events, items = (counts.get(name, Counter()) for name in ("chain", "event", "item"))
        n_unchained = chains.pop(None, 0)
        del events[None]
        found = SearchResult(
            indexed=index.holds_any(db, table),
            n_waiting=index.n_waiting(db, table),
            n_matches=counts["day"].total(),
            more_matches=False,
            spellings=spellings,
            days=_listed(counts["day"], "day"),
            groups=_listed(counts["by"], by) if by else [],
            n_chains=len(chains),
            n_unchained=n_unchained,
            chains=[],
            events=matches.found_events(db, [e for e in events.most_common(top) if e[1] > 1]),
            articles=[],
            items=_listed(items, "item")[:top],
            reviews=[],
        )
        if domain is None:
            narrowed = event or chain or subject or wanted.where
            named = [] if narrowed else self._labelled(asked, spelt, wanted)
            found["chains"] = self._found_chains(chains, named, top, wanted)
            texts = zip(headlines(db, keys), matches.article_texts(db, keys), strict=True)
            found["articles"] = [{**row, "excerpt": excerpt(text, pattern)} for row, text in texts]
        else:
            reviews = matches.found_reviews(db, keys)
            found["reviews"] = [r | {"excerpt": excerpt(r["excerpt"], pattern)} for r in reviews]
        return found

    def _labelled(self, asked: Query, spelt: Spelt, wanted: Filter) -> list[int]:
        """The chains whose label matches: it may be a person's, or all that pruning has left."""
        from topicloom.models.search.excerpts import holds, longest_word, pattern_of

        patterns = {term: pattern_of(spellings) for term, spellings in spelt.items()}
        words = {longest_word(each) for term in terms(asked) for each in spelt[term]}
        labelled = views.chains_labelled(self.db, words, wanted)
        return [id_ for id_, label in labelled if holds(label, asked, patterns)]

    def _found_chains(
        self, counts: Counter[int], labelled: list[int], top: int, wanted: Filter
    ) -> list[Chain]:
        """Those with most matches, and then any others whose label matches."""
        most = sorted(counts, key=lambda id_: (-counts[id_], id_))[:top]
        others = sorted((id_ for id_ in labelled if id_ not in most), key=lambda id_: -counts[id_])
        chains = views.chains_among(self.db, most + others[: top // 2])
        rows = self._with_trends(chains, self._trends(wanted)) if chains else []
        return [row | {"n_matches": counts[row["id"]]} for row in rows]


def _listed(counts: Counter[str | None], field: str) -> list[MatchCount]:
    """Periods in order of time, and the values of any other field from the commonest down."""
    spellings, merged = dict[str | None, str | None](), Counter[str | None]()
    for value, n in counts.most_common():  # as in the filter, letter case tells nothing apart
        merged[spellings.setdefault(value and value.lower(), value)] += n
    counts = counts if field == "item" else merged
    ordered = sorted(counts, key=lambda value: (value is None, value))
    if field.lower() not in PERIODS:
        ordered = sorted(ordered, key=lambda value: -counts[value])[:MOST_GROUPS]
    return [MatchCount(value=value, n_matches=counts[value]) for value in ordered]
