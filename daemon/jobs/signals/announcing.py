"""Whether an alert is of today's business, and its line in the log."""

import logging
from datetime import UTC, date, datetime

from topicloom.daemon.jobs.stage import Tick

log = logging.getLogger(__name__)


def today(tick: Tick) -> date:
    return datetime.fromtimestamp(tick.now, UTC).date()


def is_timely(tick: Tick, last_day: str) -> bool:
    return (today(tick) - date.fromisoformat(last_day)).days <= tick.settings.alerts.max_age_days


def announce(what: str, *, timely: bool) -> None:
    """A log outlives a forgetting, so give it none of the records' words."""
    log.info("%s%s", what, "" if timely else "; older than alerts.max_age_days, so not sent on")
