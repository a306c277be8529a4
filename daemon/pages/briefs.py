"""The front page: what happened in a period, what is unusual and what needs attention."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.news.reading import labels_of
from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Row
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.signals.periods import Period, latest_day

SECTION = "Brief"
LISTED = 5  # of each kind of thing that needs attention
LISTED_DOMAINS = 40
_SEARCHED_ALERTS = 100  # for those that a watch raised
_LENGTHS = {1: "A day", 3: "3 days", 7: "A week", 30: "30 days", 90: "90 days", 365: "A year"}
_NEWS_LENGTHS, _REVIEW_LENGTHS = (1, 3, 7, 30), (7, 30, 90, 365)


def brief(
    store: Viewed,
    domain: str | None = None,
    since: str | None = None,
    until: str | None = None,
    search: bool = False,
) -> Row:
    """Of the news or of a domain. A store with no news leads with its largest domain.

    Searching reviews for the signals of other days takes seconds, so it waits to be asked for.
    """
    status = store.status()
    fitted = [row for row in store.domains() if row["fitted_at"]]
    domains = [row["name"] for row in sorted(fitted, key=lambda row: -row["n_reviews"])]
    name = domain if domain or status["articles"] else _first_with_aspects(store, domains)
    if not (name or status["articles"]):
        return {"brief": None, "status": status}
    shown = period_of(store, name, since, until, raised=bool(name) and not search)
    elsewhere = [] if domain else store.signals(everywhere=True, since=since, until=until)
    elsewhere = [row for row in elsewhere if row["domain"] not in (None, name)][:LISTED]
    alerts = store.alerts(domain=domain, since=since, until=until, limit=_SEARCHED_ALERTS)
    return shown | {
        "status": status,
        "problems": [] if domain else status["problems"][:LISTED],
        "n_rejected": 0 if domain else status["rejections"],
        "unsearched": bool(name and (since or until) and not search),
        "domains": sorted(domains[:LISTED_DOMAINS], key=str.casefold),
        "more_domains": len(domains) > LISTED_DOMAINS,
        "elsewhere": with_item_names(store, elsewhere),
        "domain_name": shown["domain"],
        "alerts": [row for row in alerts if row["watch"]][:LISTED],
        **_other_periods(store, shown["domain"], shown["period"]),
    }


def period_of(
    store: Viewed, domain: str | None, since: str | None, until: str | None, **options: Any
) -> Row:
    """What a brief's view and its report both show."""
    told: Any = store.brief(domain=domain, since=since, until=until, **options)
    first, last = (date.fromisoformat(told[end]) for end in ("since", "until"))
    period = Period(last, (last - first).days + 1)
    shown = {
        "brief": told,
        "domain": told.get("domain"),
        "period": period,
        "has_history": bool(latest_day(store.db, told.get("domain"), period.before(1).until)),
        "signals": with_item_names(store, told["signals"]),
    }
    if domain:
        changes = [*told["moved"], *told["themes"]]
        return shown | {"changes": changes, "to_fix": told["to_fix"]}
    trends = [{"trend": way, **row} for way in ("new", "rising", "fading") for row in told[way]]
    labels = labels_of(store, told["events"])
    return shown | {"events": told["events"], "trends": trends, "labels": labels}


def with_item_names(store: Viewed, rows: Iterable[Any], domain: str | None = None) -> list[Row]:
    """Signals, or the records of one domain."""

    def name(row: Row) -> str | None:
        item, its_domain = row["item"], domain or row.get("domain")
        return its_domain and item and CurrentOpinions.of(store.db, its_domain).item_name(item)

    return [row | {"item_name": name(row) or row["item"]} for row in rows]


def _first_with_aspects(store: Viewed, domains: list[str]) -> str | None:
    for domain in domains:
        with suppress(NotFoundError):
            return CurrentOpinions.of(store.db, domain).domain
    return None


def _other_periods(store: Viewed, domain: str | None, period: Period) -> Row:
    """Those before and after it, and those of other lengths that end with it."""
    latest = latest_day(store.db, domain, datetime.now(UTC).date()) or period.until
    ends = min(period.until.toordinal() + period.days, latest.toordinal())
    return {
        "earlier": period.before(period.days),
        "later": Period(date.fromordinal(ends), period.days) if period.until < latest else None,
        "lengths": {
            _LENGTHS[days]: Period(period.until, days)
            for days in (_REVIEW_LENGTHS if domain else _NEWS_LENGTHS)
        },
    }


VIEWS = (brief,)
