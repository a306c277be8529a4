"""What the view `review_texts` needs to make a review's plain text from its fields."""

import html
import json
import re
from collections.abc import Iterable
from functools import reduce
from itertools import chain
from typing import NamedTuple

_MARKUP = re.compile(r"&[ #\w]{1,10};|(?:<br ?/?> *)+", re.I)
_REPLACEMENTS = 4  # that the view makes


class PlainText(NamedTuple):
    """At most one of the two. With neither, it is the fields as they stand."""

    whole: str | None = None
    replacements: str | None = None  # JSON: old, new, old, new and so on, filled up with ""


def shortest_form(plain: str, fields: Iterable[str | None]) -> PlainText:
    """`fields` are the title, pros, cons and text. Most that differ do so in a few entities.

    >>> shortest_form('5" & 6"', [None, "5&#34; &amp; 6&#34;"]).replacements
    '["&#34;","\\\\"","&amp;","&","","","",""]'
    """
    joined = "\n".join(field for field in fields if field is not None)
    if joined == plain:
        return PlainText()
    found = sorted(dict.fromkeys(_MARKUP.findall(joined)), key=len, reverse=True)
    pairs = [(old, _meaning(old)) for old in found[:_REPLACEMENTS]]
    if reduce(lambda text, pair: text.replace(*pair), pairs, joined) != plain:
        return PlainText(whole=plain)
    listed = [*chain(*pairs), *["", ""] * (_REPLACEMENTS - len(pairs))]
    return PlainText(replacements=json.dumps(listed, ensure_ascii=False, separators=(",", ":")))


def _meaning(markup: str) -> str:
    """A guess at what the tokeniser made of it."""
    return html.unescape(markup.replace(" ", "")) if markup.startswith("&") else "\n"
