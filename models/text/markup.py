"""HTML in a record is reduced to its text."""

import html
import re

_BLOCKS = (
    "p|div|br|hr|li|ul|ol|dl|dt|dd|h[1-6]|table|tr|td|th|blockquote|pre|figure|figcaption|section"
    "|article|header|footer|title"
)
_INLINE = "a|b|i|u|s|em|strong|span|font|small|sub|sup|code|img|html|body|script|style|iframe"
# Only HTML's own tags count: "<JAGR.L>" in a wire story and "a <b or c" are text.
_TAG = re.compile(rf"<(?:{_BLOCKS}|{_INLINE})(?:\s*/?|\s[^<>=]*=[^<>]*)>|</\w+>|<!--", re.I)
_BLOCK = re.compile(rf"(?=</?(?:{_BLOCKS})[\s/>])", re.I)
# The parser would take all that follows for their content, tags included. XHTML closes them so.
_SWALLOWING = re.compile(r"<(?:script|style|textarea|title)\b[^<>]*/>|<iframe\b[^<>]*>", re.I)
_ENTITY = re.compile(r"&#?\w+;")
# The parser's time grows with the square of the depth of nesting, so it reads this many at once.
_PIECE = re.compile(r"(?:<[^<]*+|[^<]++){1,20000}+")


def has_markup(text: str) -> bool:
    return bool(("<" in text and _TAG.search(text)) or ("&" in text and _ENTITY.search(text)))


def plain_text(text: str) -> str:
    """Blocks become lines; scripts, styles and comments go; entities become their characters."""
    if "<" in text and _TAG.search(text):
        spaced = _BLOCK.sub("\n", _SWALLOWING.sub("", text))
        lines = "".join(map(_text_of, _PIECE.findall(spaced))).splitlines()
        return "\n".join(filter(None, map(str.strip, lines)))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _text_of(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup)
    page.strip_tags(["script", "style", "noscript", "template", "nav"])
    return page.text(separator="")
