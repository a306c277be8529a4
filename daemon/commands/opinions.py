"""Commands about aspects and sentiment."""

from collections import defaultdict
from typing import Annotated, Literal

from topicloom.daemon.commands.command import DomainName, Help, Limit, Offset, query, write
from topicloom.daemon.commands.session import Session
from topicloom.daemon.render.opinions import aspect_tables, comparison_tables
from topicloom.errors import UsageError
from topicloom.knowledge import fits
from topicloom.knowledge.domains import ensure_domain, find_domain
from topicloom.knowledge.opinions import OPINIONS, results
from topicloom.knowledge.opinions.codes import WHOLE_REVIEWS
from topicloom.knowledge.opinions.current import CurrentOpinions, read_clauses, tally
from topicloom.knowledge.opinions.quotes import quotes_by_aspect
from topicloom.knowledge.opinions.seeds import SeedKind, load_seeds, save_seeds, seeds_version
from topicloom.knowledge.paging import Page
from topicloom.models.opinions import trend

Sentiment = Annotated[bool, Help("The lists named positive and negative, in place of aspects")]
Item = Annotated[str | None, Help("Only this item's reviews")]
Quotes = Annotated[int, Help("Quotations for and against each aspect")]
Period = Literal["month", "quarter", "year"]

_LONGEST_TEXT = 100_000


class OpinionCommands(Session):
    @query("aspects", as_rows=aspect_tables)
    def aspects(
        self,
        domain: DomainName,
        *,
        item: Item = None,
        words: Annotated[int, Help("Words of each kind for each aspect")] = 6,
        quotes: Quotes = 1,
    ) -> results.Aspects:
        """What reviews praise and fault: each aspect's mentions, trend, words and quotations."""
        current = CurrentOpinions.of(self.db, domain)
        totals, listed, seeded = current.totals(item), current.words(words), current.seeded()
        quoted, trends = quotes_by_aspect(current, item, quotes), _trends(current, item)
        rows: list[results.AspectRow] = [
            {
                "aspect": name,
                "seeded": name in seeded,
                **totals[k],
                "trend": trend.sparkline(trends[k]),
                "lately": trend.direction(trends[k]),
                "words": listed[k, "words"],
                "praise": listed[k, "praise"],
                "complaint": listed[k, "complaint"],
                "sentiment": listed[k, "sentiment"],
                "from_knowledge": listed[k, "from_knowledge"],
                "quotes": quoted[k],
            }
            for k, name in enumerate(current.names)
        ]
        return {
            "domain": current.domain,
            "item": item,
            "model": current.model,
            "reviews": totals[WHOLE_REVIEWS]["mentions"],
            "share_positive": totals[WHOLE_REVIEWS]["share_positive"],
            "absent_seeds": current.absent_seeds(),
            "aspects": sorted(rows, key=lambda row: -row["mentions"]),
        }

    @query("items", "No review of this domain names an item, or has been matched to one.")
    def items(
        self, domain: DomainName, *, limit: Limit = None, offset: Offset = 0
    ) -> list[results.ItemRow]:
        """Items, the most reviewed first, and where each does best and worst beside the others."""
        current = CurrentOpinions.of(self.db, domain)

        def sided(item: str | None) -> dict[str, trend.Counts]:
            return {current.names[k]: _sided(t) for k, t in current.totals(item).items() if k >= 0}

        usual, rows = sided(None), list[results.ItemRow]()
        for row in current.items(Page.of(limit, offset)):
            best, worst = trend.best_and_worst(sided(row["item"]), usual)
            rows.append({**row, "best": best, "worst": worst})
        return rows

    @query("compare", as_rows=comparison_tables)
    def compare(
        self,
        domain: DomainName,
        a: Annotated[str, Help("An item")],
        b: Annotated[str, Help("Another item")],
        *,
        quotes: Quotes = 1,
    ) -> results.Comparison:
        """Two items side by side, aspect by aspect, for and against."""
        if a == b:
            raise UsageError("name two different items")
        current = CurrentOpinions.of(self.db, domain)
        totals = {item: current.totals(item) for item in (a, b)}
        quoted = {item: quotes_by_aspect(current, item, quotes) for item in (a, b)}

        def better(k: int) -> str | None:
            return {1: a, -1: b}.get(trend.clearly_ahead(*(_sided(totals[i][k]) for i in (a, b))))

        def overall(item: str) -> results.Reviewed:
            whole = totals[item][WHOLE_REVIEWS]
            return {
                "item": item,
                "name": current.item_name(item),
                "reviews": whole["mentions"],
                "share_positive": whole["share_positive"],
            }

        mentions = {k: sum(t[k]["mentions"] for t in totals.values()) for k in totals[a] if k >= 0}
        return {
            "domain": current.domain,
            "a": overall(a),
            "b": overall(b),
            "better": better(WHOLE_REVIEWS),
            "aspects": [
                {
                    "aspect": current.names[k],
                    "a": {**totals[a][k], "quotes": quoted[a][k]},
                    "b": {**totals[b][k], "quotes": quoted[b][k]},
                    "better": better(k),
                }
                for k in sorted(filter(mentions.get, mentions), key=lambda k: -mentions[k])
            ],
        }

    @query("trends", "These reviews have no dates.")
    def trends(
        self,
        domain: DomainName,
        *,
        item: Item = None,
        aspect: Annotated[str | None, Help("Only this aspect")] = None,
        by: Annotated[Period, Help("The length of a period")] = "month",
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[results.TrendRow]:
        """Praise and complaint over time, by aspect. A row with no aspect counts whole reviews."""
        current = CurrentOpinions.of(self.db, domain)
        current.totals(item)
        only = None if aspect is None else current.aspect_number(aspect)
        periods = defaultdict(list)
        for month, k, *counts in current.months(item):
            if only in (None, k):
                periods[trend.period_of(month, by), k].append(counts)
        return [
            {
                "period": period,
                "aspect": current.names[k] if k >= 0 else None,
                **tally(*map(sum, zip(*counts, strict=True))),
            }
            for (period, k), counts in sorted(periods.items())[Page.of(limit, offset).span]
        ]

    @query("quotes", "No recent review has such an opinion, or their text has been pruned.")
    def quotes(
        self,
        domain: DomainName,
        aspect: Annotated[str, Help("The aspect")],
        *,
        item: Item = None,
        side: Annotated[Literal["positive", "negative"] | None, Help("Only this side")] = None,
        count: Annotated[int, Help("Quotations on each side")] = 10,
    ) -> list[results.Quote]:
        """The clearest opinions of an aspect in the newest 1,000 reviews."""
        current = CurrentOpinions.of(self.db, domain)
        current.totals(item)
        number = current.aspect_number(aspect)
        found = quotes_by_aspect(current, item, count, only=number)[number]
        return [quote for quote in found if side in (None, quote["side"])]

    @query("review")
    def review(
        self, domain: DomainName, id: Annotated[str, Help("The review's id")]
    ) -> results.ReadReview:
        """One review, clause by clause, with each clause's aspect and polarity."""
        return CurrentOpinions.of(self.db, domain).review(id)

    @query("transitions", "No review of this domain goes from one aspect to another.")
    def transitions(self, domain: DomainName, *, limit: Limit = None) -> list[results.Transition]:
        """Which aspect reviewers turn to next, and what share of the source's turns that is."""
        return CurrentOpinions.of(self.db, domain).transitions(Page.of(limit))

    @write("seeds set")
    def seeds_set(
        self,
        domain: DomainName,
        file: Annotated[str, Help("JSON or TOML: each aspect's list of words", from_file=True)],
        *,
        sentiment: Sentiment = False,
    ) -> results.SeedsSet:
        """Name a domain's aspects, each by a few words or phrases. It may have no reviews yet."""
        from topicloom.daemon.intake.seed_files import read_seeds
        from topicloom.models.opinions.seeds import speller
        from topicloom.models.text.reviews import tokenise_reviews

        spell = speller(tokenise_reviews([]), self._review_language())
        seeds = read_seeds(file, spell, sentiment=sentiment)
        with self.db.transaction():
            return self._replace_seeds(ensure_domain(self.db, domain), seeds, sentiment)

    @write("seeds clear")
    def seeds_clear(self, domain: DomainName, *, sentiment: Sentiment = False) -> results.SeedsSet:
        """Remove a domain's seeds, so that its aspects are found from its reviews alone."""
        with self.db.transaction():
            return self._replace_seeds(find_domain(self.db, domain), {}, sentiment)

    @query("seeds show", "This domain has no seeds. `topicloom seeds set` gives it some.")
    def seeds_show(self, domain: DomainName) -> list[results.ShownSeeds]:
        """A domain's seeds, and once it is fitted with them, those that no review uses."""
        name = find_domain(self.db, domain)
        fitted = fits.current_fit(self.db, OPINIONS, name) and not seeds_version(self.db, name)
        absent = CurrentOpinions.of(self.db, name).absent_seeds() if fitted else None
        kinds: tuple[SeedKind, ...] = ("aspect", "sentiment")
        return [
            {
                "kind": kind,
                "name": group,
                "words": words,
                "absent": absent and [word for word in words if word in absent],
            }
            for kind in kinds
            for group, words in load_seeds(self.db, name, kind).items()
        ]

    @query("label")
    def label(
        self, domain: DomainName, text: Annotated[str, Help("A review's text")]
    ) -> results.ReadText:
        """Read any text with a domain's current model, and store nothing."""
        from topicloom.daemon.jobs.opinions.labelling import label_reviews
        from topicloom.knowledge.opinions.fitted import packed_parameters
        from topicloom.models.text.reviews import RawReview, tokenise_reviews

        if len(text) > _LONGEST_TEXT:
            raise UsageError(f"`label` reads at most {_LONGEST_TEXT:,} characters; ingest the rest")
        current = CurrentOpinions.of(self.db, domain)
        try:
            review = tokenise_reviews([RawReview(text=text)], self._review_language())
        except ValueError as error:  # a script that cannot be segmented
            raise UsageError(str(error)) from None
        parameters = packed_parameters(self.db, current.fit)
        ((polarity, _, clauses, _),) = label_reviews(current.model, parameters, review)
        rows = read_clauses(clauses, review.texts[0], current.names)
        return {"model": current.model, "polarity": polarity, "clauses": rows}

    def _review_language(self) -> str:
        """The one that the store's reviews were read in, if any have been."""
        stored = self.db.fact("layout", {}).get("reviews.language")
        return str(stored or self.configured.reviews.language)

    def _replace_seeds(
        self, domain: str, seeds: dict[str, list[str]], sentiment: bool
    ) -> results.SeedsSet:
        if fits.changes(self.db, "domain", domain) is None:
            raise UsageError(f"{domain!r} was pruned, so it has no text to fit with other seeds")
        changed = save_seeds(self.db, domain, "sentiment" if sentiment else "aspect", seeds)
        return {
            "domain": domain,
            "next": "The next tick that has its reviews will use this."
            if changed
            else "No change.",
            "seeds": [{"name": name, "words": words} for name, words in seeds.items()],
        }


def _sided(counted: results.Tally) -> trend.Counts:
    return counted["positive"], counted["negative"]


def _trends(current: CurrentOpinions, item: str | None) -> dict[int, list[trend.Counts]]:
    months = current.months(item)
    span_of = trend.spans({month: n for month, k, n, *_ in months if k == WHOLE_REVIEWS})
    series = {k: [(0, 0)] * len(set(span_of.values())) for k in range(-1, len(current.names))}
    for month, k, _, positive, negative in months:
        good, bad = series[k][span_of[month]]
        series[k][span_of[month]] = good + positive, bad + negative
    return series
