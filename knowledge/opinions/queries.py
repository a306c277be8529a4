"""What people praise and fault, read from the store."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any, Literal

from topicloom.daemon.commands.command import Commands, DomainName, Help, Limit, Offset, query
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Row
from topicloom.knowledge.opinions import trend
from topicloom.knowledge.opinions.current import SIDES, WHOLE_REVIEWS, Reading, clause_rows, tally

Item = Annotated[str | None, Help("Only this item's reviews")]
AspectName = Annotated[str | None, Help("Only this aspect")]
Quotes = Annotated[int, Help("Quotations for and against each aspect")]

_ROLES = ("words", "praise", "complaint", "sentiment", "from_knowledge")
_NAMING_WORDS, _PUT_OFF = 3, 15
_ENOUGH_TO_RANK = 5  # opinions of an aspect, to call it an item's best or worst


def _aspect_tables(result: Row, brief: bool) -> Row:
    """For a terminal: figures, words and quotations apart, each table narrow enough to read."""
    aspects = [{k: v for k, v in row.items() if k != "quotes"} for row in result["aspects"]]
    if not brief:
        return result | {"aspects": aspects}
    shown = [role for role in _ROLES if any(row[role] for row in aspects)]
    return result | {
        "aspects": [{k: v for k, v in row.items() if k not in _ROLES} for row in aspects],
        "words": [{k: row[k] for k in ("aspect", *shown)} for row in aspects],
        "quotations": [
            {"aspect": row["aspect"]} | {k: quote[k] for k in ("side", "text", "review_id")}
            for row in result["aspects"]
            for quote in row["quotes"]
        ],
    }


def _comparison_tables(result: Row, brief: bool) -> Row:
    def figures(letter: str, side: Row) -> Row:
        names = ("mentions", "share_positive") if brief else tally()
        return {f"{letter}_{name}": side[name] for name in names}

    def heading(side: Row) -> str:
        name = side["item"] if side["name"] == side["item"] else f"{side['name']} ({side['item']})"
        share = "" if side["share_positive"] is None else f", {side['share_positive']:.0%} positive"
        return f"{name}, {side['reviews']} reviews{share}"

    return result | {
        "a": heading(result["a"]),
        "b": heading(result["b"]),
        "aspects": [
            {"aspect": row["aspect"], **figures("a", row["a"]), **figures("b", row["b"])}
            | {"better": row["better"]}
            for row in result["aspects"]
        ],
        "quotations": [
            {"aspect": row["aspect"]} | {k: quote[k] for k in ("item", "side", "text", "review_id")}
            for row in result["aspects"]
            for quote in row["a"]["quotes"] + row["b"]["quotes"]
        ],
    }


class OpinionQueries(Commands):
    @query("aspects", as_rows=_aspect_tables)
    def aspects(
        self,
        domain: DomainName,
        *,
        item: Item = None,
        words: Annotated[int, Help("Words of each kind for each aspect")] = 6,
        quotes: Quotes = 1,
    ) -> Row:
        """What reviews praise and fault: each aspect's mentions, trend, words and quotations."""
        reading = Reading.of(self.db, domain)
        totals, listed = reading.totals(item), reading.words(words)
        quoted, trends = _quotes(reading, item, quotes), _trends(reading, item)
        sql = "SELECT seeded FROM fitted_aspects WHERE fit = ? ORDER BY aspect"
        rows = [
            {"aspect": reading.names[k], "seeded": bool(seeded), **totals[k]}
            | {"trend": trend.sparkline(trends[k]), "lately": trend.direction(trends[k])}
            | {role: listed[k, role] for role in _ROLES}
            | {"quotes": quoted[k]}
            for k, seeded in enumerate(self.db.column(sql, reading.fit))
        ]
        return {
            "domain": reading.domain,
            "item": item,
            "model": reading.model,
            "reviews": totals[WHOLE_REVIEWS]["mentions"],
            "share_positive": totals[WHOLE_REVIEWS]["share_positive"],
            "absent_seeds": reading.absent_seeds(),
            "aspects": sorted(rows, key=lambda row: -row["mentions"]),
        }

    @query("items", "No review of this domain names an item, or has been matched to one.")
    def items(self, domain: DomainName, *, limit: Limit = None, offset: Offset = 0) -> list[Row]:
        """Items, the most reviewed first, and where each does best and worst beside the others."""
        reading = Reading.of(self.db, domain)
        rows = self.db.rows(
            """SELECT item, (SELECT name FROM objects WHERE id = item) AS name, mentions AS reviews,
                stars / nullif(rated, 0) AS rating,
                1.0 * positive / nullif(positive + negative, 0) AS share_positive
            FROM opinion_tallies INDEXED BY items_by_reviews
            WHERE fit = ? AND month = '' AND aspect = -1 AND item != ''
            ORDER BY mentions DESC, item LIMIT ifnull(?, -1) OFFSET ?""",
            reading.fit,
            limit,
            offset,
        )
        usual = reading.totals(None)
        return [row | _best_and_worst(reading, row["item"], usual) for row in rows]

    @query("compare", as_rows=_comparison_tables)
    def compare(
        self,
        domain: DomainName,
        a: Annotated[str, Help("An item")],
        b: Annotated[str, Help("Another item")],
        *,
        quotes: Quotes = 1,
    ) -> Row:
        """Two items side by side, aspect by aspect, for and against."""
        if a == b:
            raise UsageError("name two different items")
        reading = Reading.of(self.db, domain)
        totals = {item: reading.totals(item) for item in (a, b)}
        quoted = {item: _quotes(reading, item, quotes) for item in (a, b)}

        def better(k: int) -> str | None:
            counts = ((totals[i][k]["positive"], totals[i][k]["negative"]) for i in (a, b))
            return {1: a, -1: b}.get(trend.clearly_ahead(*counts))

        def overall(item: str) -> Row:
            whole = totals[item][WHOLE_REVIEWS]
            name = self.db.value("SELECT name FROM objects WHERE id = ?", item)
            return {
                "item": item,
                "name": name or item,
                "reviews": whole["mentions"],
                "share_positive": whole["share_positive"],
            }

        mentions = {k: sum(t[k]["mentions"] for t in totals.values()) for k in totals[a] if k >= 0}
        return {
            "domain": reading.domain,
            "a": overall(a),
            "b": overall(b),
            "better": better(WHOLE_REVIEWS),
            "aspects": [
                {
                    "aspect": reading.names[k],
                    "a": totals[a][k] | {"quotes": quoted[a][k]},
                    "b": totals[b][k] | {"quotes": quoted[b][k]},
                    "better": better(k),
                }
                for k, n in Counter(mentions).most_common()
                if n
            ],
        }

    @query("trends", "These reviews have no dates.")
    def trends(
        self,
        domain: DomainName,
        *,
        item: Item = None,
        aspect: AspectName = None,
        by: Annotated[
            Literal["month", "quarter", "year"], Help("The length of a period")
        ] = "month",
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[Row]:
        """Praise and complaint over time, by aspect. A row with no aspect counts whole reviews."""
        reading = Reading.of(self.db, domain)
        reading.totals(item)
        only = None if aspect is None else reading.aspect_number(aspect)
        periods: defaultdict[tuple[str, int], list[Any]] = defaultdict(list)
        for month, k, *counts in reading.months(item):
            if only in (None, k):
                periods[trend.period_of(month, by), k].append(counts)
        return [
            {"period": period, "aspect": reading.names[k] if k >= 0 else None}
            | tally(*map(sum, zip(*counts, strict=True)))
            for (period, k), counts in sorted(periods.items())[offset:][:limit]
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
    ) -> list[Row]:
        """The clearest opinions of an aspect in the newest 1,000 reviews."""
        reading = Reading.of(self.db, domain)
        reading.totals(item)
        number = reading.aspect_number(aspect)
        found = _quotes(reading, item, count, only=number)[number]
        return [quote for quote in found if side in (None, quote["side"])]

    @query("review")
    def review(self, domain: DomainName, id: Annotated[str, Help("The review's id")]) -> Row:
        """One review, clause by clause, with each clause's aspect and polarity."""
        reading = Reading.of(self.db, domain)
        row = self.db.row(
            """SELECT reviews.id AS review_id, domain, labelled.item, published, reviews.rating,
                polarity, plain, labelled.clauses
            FROM reviews LEFT JOIN review_tokens ON review_tokens.review = key
            LEFT JOIN review_opinions AS labelled ON labelled.review = key AND fit = ?
            WHERE domain = ? AND reviews.id = ?""",
            reading.fit,
            reading.domain,
            id,
        )
        if row is None:
            raise NotFoundError(f"There is no review {id!r} in {reading.domain!r}.")
        if row["clauses"] is None:
            raise NotFoundError(
                f"Review {id!r} has not been read yet. It will be at the next tick."
            )
        plain = row.pop("plain")
        return row | {"clauses": clause_rows(row["clauses"], plain, reading.names)}

    @query("transitions", "No review of this domain goes from one aspect to another.")
    def transitions(self, domain: DomainName, *, limit: Limit = None) -> list[Row]:
        """Which aspect reviewers turn to next, and what share of the source's turns that is."""
        reading = Reading.of(self.db, domain)
        rows = self.db.execute(
            """SELECT source, target, count, count / sum(count) OVER (PARTITION BY source)
            FROM aspect_transitions WHERE fit = ? AND source != target
            ORDER BY count DESC, source, target LIMIT ifnull(?, -1)""",
            [reading.fit, limit],
        )
        names = reading.names
        return [
            {"source": names[source], "target": names[target], "count": round(n), "share": share}
            for source, target, n, share in rows
        ]


def _quotes(
    reading: Reading, item: str | None, count: int, only: int | None = None
) -> defaultdict[int, list[Row]]:
    """By aspect: praise, then complaint."""
    quotes: defaultdict[int, list[Row]] = defaultdict(list)
    quotable = reading.quotable(item) if count > 0 else {}
    words = reading.words(_NAMING_WORDS)
    for k, side in sorted(quotable, reverse=True):
        if only in (None, k):
            stems = [word.rstrip("ey") or word for word in words[k, "words"]]
            best = islice(_naming_first(reading.quotations(quotable[k, side]), stems), count)
            quotes[k] += ({"side": SIDES[side], **row} for row in best)
    return quotes


def _naming_first(quotes: Iterator[Row], stems: list[str]) -> Iterator[Row]:
    """Put off a few quotations that do not name their aspect, in favour of those that do."""
    put_off: list[Row] = []
    for quote in quotes:
        if len(put_off) == _PUT_OFF or any(stem in quote["text"].lower() for stem in stems):
            yield quote
        else:
            put_off.append(quote)
    yield from put_off


def _trends(reading: Reading, item: str | None) -> dict[int, list[trend.Counts]]:
    months = reading.months(item)
    span_of = trend.spans({month: n for month, k, n, *_ in months if k == WHOLE_REVIEWS})
    series = {k: [(0, 0)] * len(set(span_of.values())) for k in range(-1, len(reading.names))}
    for month, k, _, positive, negative in months:
        good, bad = series[k][span_of[month]]
        series[k][span_of[month]] = good + positive, bad + negative
    return series


def _best_and_worst(reading: Reading, item: str, usual: dict[int, Row]) -> Row:
    """By share of praise against the domain's, since some aspects draw complaints everywhere."""
    leads = {
        reading.names[k]: (row["positive"] - sided * usual[k]["share_positive"]) / (sided + 4)
        for k, row in reading.totals(item).items()
        if k >= 0 and (sided := row["positive"] + row["negative"]) >= _ENOUGH_TO_RANK
    }
    ranked = sorted(leads, key=leads.__getitem__)
    differ = len(ranked) > 1 and leads[ranked[-1]] - leads[ranked[0]] > 1e-9
    return {"best": ranked[-1] if differ else None, "worst": ranked[0] if differ else None}
