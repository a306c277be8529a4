"""Numbers, dates and messages as people read them."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from markupsafe import Markup, escape

from topicloom.daemon.render.output import counted

NOTHING = "–"


def number(value: float | None) -> str:
    return NOTHING if value is None else f"{value:,.0f}"


def decimal(value: float | None, places: int = 2, sign: str = "") -> str:
    return NOTHING if value is None else f"{value:{sign}z.{places}f}".replace("-", "−")


def percent(share: float | None) -> str:
    return NOTHING if share is None else f"{share:.0%}"


def day(moment: str | None) -> str:
    if not moment:
        return NOTHING
    read = date.fromisoformat(moment[:10])
    return f"{read.day} {read:%b} {read.year}"


def minute(moment: str | None) -> str:
    return f"{day(moment)}, {moment[11:16]}" if moment else NOTHING


def last_day(ends: str) -> str:
    """A slice ends before its `ends`."""
    return (date.fromisoformat(ends) - timedelta(1)).isoformat()


def days(first: str, last: str) -> str:
    """Says a shared month or year once."""
    if first == last:
        return day(last)
    parts = 1 if first[:7] == last[:7] else 2 if first[:4] == last[:4] else 3
    return f"{' '.join(day(first).split()[:parts])} – {day(last)}"


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def message(text: str) -> Markup:
    """One of the product's messages, with its `commands` set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(clipped(text, 1000)))))


def web_link(url: object) -> str | None:
    """Only http and https: a record's `javascript:` address must not become a link."""
    return url if isinstance(url, str) and re.match("https?://", url, re.IGNORECASE) else None


FILTERS: dict[str, Callable[..., object]] = {
    each.__name__: each
    for each in (
        *(number, decimal, percent, counted),
        *(day, minute, last_day, days),
        *(clipped, message, web_link),
    )
}
