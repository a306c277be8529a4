"""Numbers, dates and messages as people read them."""

import json
import re
from collections.abc import Callable, Iterable
from datetime import date, timedelta

from markupsafe import Markup, escape

from topicloom.daemon.render.output import counted
from topicloom.models.search.excerpts import longest_word, pattern_of, unaccented

NOTHING = "–"
FIELD_NAMES = {
    "q": "Search",
    "since": "From",
    "until": "To",
    "source": "Source",
    "where": "Field",
    "item": "Item",
    "stars": "Stars",
    "by": "Compare by",
}
_OPTION = re.compile(rf"(?<![\w-])--({'|'.join(FIELD_NAMES)})\b(?![^`]*`(?:[^`]*`[^`]*`)*[^`]*$)")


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


def duration(seconds: float | None) -> str:
    """
    >>> duration(45), duration(9000)
    ('45 seconds', '2 hours')
    """
    if seconds is None:
        return NOTHING
    units = (("day", 86400), ("hour", 3600), ("minute", 60))
    unit, size = next((each for each in units if seconds >= each[1]), ("second", 1))
    return counted(int(seconds // size), unit)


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


def field_value(value: object) -> str:
    """One of a record's own fields.

    >>> field_value(["café", 2, True])
    'café, 2, true'
    """
    if isinstance(value, list):
        return ", ".join(map(field_value, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def message(text: str) -> Markup:
    """One of the product's messages, with `commands` set as code and options named as fields.

    >>> message("--since 2025-06-02 is after --until 2025-06-01")
    Markup('From 2025-06-02 is after To 2025-06-01')
    """
    worded = _OPTION.sub(lambda found: FIELD_NAMES[found[1]], clipped(text, 1000))
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(worded))))


def sentence(text: str) -> str:
    """Messages are written to follow "error:" in a terminal."""
    return f"{text[:1].upper()}{text[1:]}{'' if text.endswith(('.', '?', '…')) else '.'}"


def marked(text: str, spellings: Iterable[str]) -> Markup:
    """The text, with those words and phrases marked wherever they stand whole.

    >>> marked("<Café> or cafés", ["cafe"])
    Markup('&lt;<mark>Café</mark>&gt; or cafés')
    """
    wanted = list(filter(longest_word, spellings))
    parts, end = [], 0
    for found in pattern_of(wanted).finditer(unaccented(text)) if wanted else ():
        match = Markup("<mark>{}</mark>").format(text[found.start() : found.end()])
        parts += [text[end : found.start()], match]
        end = found.end()
    return Markup().join([*parts, text[end:]])


def web_link(url: object) -> str | None:
    """Only http and https: a record's `javascript:` address must not become a link."""
    return url if isinstance(url, str) and re.match("https?://", url, re.IGNORECASE) else None


FILTERS: dict[str, Callable[..., object]] = {
    each.__name__: each
    for each in (
        *(number, decimal, percent, counted),
        *(day, minute, duration, last_day, days),
        *(clipped, field_value, message, sentence, marked, web_link),
    )
}
