"""What exports put around a value, or in the place of one."""

import math
import re
from collections.abc import Sequence
from typing import Any
from uuid import UUID

_VOID = {  # no value, as databases, data frames and spreadsheets write it
    *("-", "–", "—", "n/a", "na", "nan", "nat", "none", "null", "\\n", "<na>"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
_LONGEST_VOID = max(map(len, _VOID))
_NO_TEXT = _VOID - {"none"}  # which a person may have written
_STOCK_TEXT = re.compile(
    r"""[\[(<]\s*(?:removed|deleted|redacted|empty|blank|untitled|no\ \w+(?:\ \w+)?)\s*[\])>]
    | no\ (?:negative|positive|comments?|title|text|content|description|review(?:\ text)?)
        (?:\ (?:available|provided|given))?\.?
    | there\ (?:are|is)\ no\ comments?\ available\ for\ this\ review\.?
    | (?:this|the)\ (?:guest|user|customer|reviewer)\ (?:did\ not|didn't)\ (?:leave|write)
        \ an?y?\ (?:comment|review)s?\.?(?:,?\ and\ has\ left\ just\ a\ rating\.?)?
    | only\ available\ in\ [\w ]+\ plans""",
    re.I | re.X,
)
_LONGEST_STOCK_TEXT = 70
_CUT_ENDINGS = ("]", "ore", "ORE", "ing...", "ing…", "ore...", "ore…", "»", "→")
_CUT_MARK = re.compile(
    r"""(?:(?<!\S)\S*(?:…|\.\.\.)\s*|\s)\[\+?\d+\ (?:chars|characters|symbols)\]$
    | \s*\[(?:…|\.\.\.|&\#8230;|&hellip;)\]$
    | (?:…|\.\.\.)\s*(?:Read\ [Mm]ore|READ\ MORE|More|See\ [Mm]ore|Show\ [Mm]ore)$
    | (?:READ\ MORE|Continue\ reading|Read\ [Mm]ore)\s*(?:…|\.\.\.|»|→)$
    | READ\ MORE$""",
    re.X,
)
WRAPPER_KEYS = (
    *("label", "value", "rendered", "#text", "$t", "$date", "$oid", "$numberLong"),
    *("text", "content", "main", "ratingValue", "name", "displayName"),
)


def present(value: Any) -> Any:
    """None if it is blank. Spreadsheets and data frames turn the id 17 into 17.0."""
    if isinstance(value, str):
        return (value.replace("\0", " ") if "\0" in value else value).strip() or None
    if isinstance(value, float):
        return None if math.isnan(value) else int(value) if value.is_integer() else value
    return str(value) if type(value) is UUID else value


def is_void(value: object) -> bool:
    return isinstance(value, str) and len(value) <= _LONGEST_VOID and value.lower() in _VOID


def unwrapped(value: Any) -> Any:
    """The value in a wrapper such as `{"label": "5"}` or `{"string": "Fine"}`."""
    for _ in range(3):
        if not isinstance(value, dict) or not value:
            break
        keys = [key for key in WRAPPER_KEYS if key in value] if len(value) > 1 else list(value)
        if not keys:
            break
        value = value[keys[0]]
    return present(value)


def value_at(content: Any, path: Sequence[str]) -> Any:
    """None if the path is empty, or leads nowhere."""
    for key in path:
        content = content.get(key) if isinstance(content, dict) else None
    return present(content) if path else None


def own_text(text: str) -> str:
    """Without the mark that an API leaves where it cut a text. Empty for a stock placeholder.

    >>> own_text("Rail staff voted to str… [+4354 chars]"), own_text("No Negative")
    ('Rail staff voted to', '')
    """
    if len(text) <= _LONGEST_STOCK_TEXT and _STOCK_TEXT.fullmatch(text):
        return ""
    if len(text) <= _LONGEST_VOID and text.lower() in _NO_TEXT:
        return ""
    if text.endswith(_CUT_ENDINGS) and (mark := _CUT_MARK.search(text, max(len(text) - 80, 0))):
        return text[: mark.start()].rstrip()
    return text
