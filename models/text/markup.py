"""HTML in a record is reduced to its text."""

import re

from selectolax.lexbor import LexborHTMLParser

_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|&#?\w+;")


def plain_text(text: str) -> str:
    if not _MARKUP.search(text):
        return text
    page = LexborHTMLParser(text)
    page.strip_tags(["script", "style"])
    return page.text(separator=" ")
