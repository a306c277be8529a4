"""RSS and Atom files."""

import io
from collections.abc import Iterator
from typing import Any

from topicloom.daemon.intake.entries import Entry, Lookout
from topicloom.errors import TopicloomError


def read_feed(content: bytes, name: str, lookout: Lookout) -> Iterator[Entry]:
    import feedparser

    # Given bytes or text, feedparser would take them for a path or an address if it could.
    stream = io.BytesIO(content)
    try:
        parsed = feedparser.parse(stream, sanitize_html=False, resolve_relative_uris=False)
    except (ValueError, ArithmeticError, LookupError, AssertionError) as error:
        raise TopicloomError(f"{name} cannot be read as RSS or Atom: {error}") from None
    if not parsed.get("version"):
        raise TopicloomError(f"{name} is XML, but not RSS or Atom: save it as CSV or JSON")
    if parsed.bozo:
        lookout.note(f"{name} is not well-formed XML, so some of it may be missing")
    for number, item in enumerate(parsed.entries, 1):
        record = _record(dict(item), parsed.feed.get("title"))
        origin, size = f"{name}, item {number}", len(record.get("text", ""))
        yield Entry(origin, record, size=size, within=parsed.feed.get("title"))


def _record(item: dict[str, Any], feed_title: str | None) -> dict[str, Any]:
    bodies = [part.get("value", "") for part in item.get("content", ())]
    record = {
        "id": item.get("id") or item.get("link"),
        "published": item.get("published") or item.get("updated"),
        "title": item.get("title"),
        "text": max([*bodies, item.get("summary", "")], key=len),
        "source": item.get("source", {}).get("title") or feed_title,
        "url": item.get("link"),
        "author": item.get("author"),
        "tags": [tag["term"] for tag in item.get("tags", ())],
    }
    # Extensions such as im:rating come as im_rating.
    extensions = {key: value for key, value in item.items() if "_" in key and type(value) is str}
    return {field: value for field, value in (record | extensions).items() if value}
