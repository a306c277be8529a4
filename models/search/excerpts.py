"""A query is matched against text in hand: to show why a record matched, and to try a label."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from topicloom.models.search.types import AllOf, Query, Term
from topicloom.models.text.markup import plain_text
from topicloom.models.text.words import UNSPACED

BEFORE, LENGTH = 80, 240  # characters

_LETTER = rf"[^\W_{UNSPACED}]"
_RUN = re.compile(r"[^\W_]+")
_ACCENTED = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")  # the index ignores only Latin's accents


def pattern_of(spellings: Iterable[str]) -> re.Pattern[str]:
    """Finds the words and phrases of a search in a text. One in capitals is an acronym.

    >>> pattern_of(["WHO", "9 11", "flu"]).findall("Who told the WHO of Flu, or fluid, on 9/11?")
    ['WHO', 'Flu', '9/11']
    """
    forms = dict.fromkeys(form for each in spellings for form in (each, unaccented(each)))
    choices = [
        r"\.?".join(form)
        if form.isupper() and form.isalpha()
        else "(?i:" + r"[\W_]*".join(_RUN.findall(form)) + ")"
        for form in sorted(forms, key=len, reverse=True)
    ]
    return re.compile(f"(?<!{_LETTER})(?:{'|'.join(choices)})(?!{_LETTER})")


def longest_word(spelling: str) -> str:
    return max(_RUN.findall(spelling), key=len, default="")


def holds(text: str, query: Query, patterns: Mapping[Term, re.Pattern[str]]) -> bool:
    if isinstance(query, Term):
        return bool(patterns[query].search(unaccented(text)))
    held = (holds(text, part, patterns) for part in query.parts)
    if isinstance(query, AllOf):
        return all(held) and not any(holds(text, part, patterns) for part in query.without)
    return any(held)


def excerpt(text: str, pattern: re.Pattern[str]) -> str:
    """Around the first match, or else the opening; cut between words where there are spaces."""
    text = " ".join(plain_text(text).split())
    start = 0
    if (found := pattern.search(unaccented(text))) and found.end() > LENGTH - BEFORE:
        start = max(found.start() - BEFORE, 0)
        start = text.find(" ", start, found.start()) + 1 or start
    shown = text[start : start + LENGTH]
    if start + LENGTH < len(text):
        shown = shown[: max(shown.rfind(" "), LENGTH - BEFORE // 2)] + "…"
    return "…" * bool(start) + shown


def unaccented(text: str, letters: re.Pattern[str] = _ACCENTED) -> str:
    """Letter for letter, so that offsets hold."""
    return letters.sub(lambda letter: unicodedata.normalize("NFD", letter[0])[0], text)
