"""The days that are searched."""

from datetime import date
from typing import NamedTuple

from topicloom.knowledge.database import Database
from topicloom.models.signals.types import PARAMS


class Period(NamedTuple):
    until: date
    days: int

    @property
    def since(self) -> date:
        return self.last(self.days)

    @property
    def ends(self) -> tuple[str, str]:
        return str(self.since), str(self.until)

    def last(self, n_days: int) -> date:
        """The first of its last so many days."""
        return date.fromordinal(max(self.until.toordinal() - n_days + 1, 1))

    def before(self, n_days: int) -> "Period":
        return Period(self.last(self.days + 1), n_days)


def usual_days(domain: str | None) -> int:
    return PARAMS.news_days if domain is None else PARAMS.review_days


def history_of(domain: str | None, period: Period) -> Period:
    """The days that the period is compared with."""
    usual = PARAMS.news_history if domain is None else PARAMS.review_history
    return period.before(max(usual, 4 * period.days))


def latest_day(db: Database, domain: str | None, today: date) -> date | None:
    """Of the news or of a domain's reviews. A record that is dated in the future does not count."""
    sql = "SELECT max(published) FROM filings WHERE published < :today || '~'"
    if domain is not None:
        sql = """SELECT max(day) FROM review_opinions WHERE day <= :today AND fit = (
            SELECT id FROM fits WHERE current AND kind = 'opinions' AND target = :domain)"""
    latest = db.value(sql, today=str(today), domain=domain)
    return date.fromisoformat(latest[:10]) if latest else None
