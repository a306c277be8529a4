"""The language of a record that declares none, found by CLD2."""

import re
from functools import lru_cache

import pycld2

from topicloom.models.text.language import language_named, language_of
from topicloom.models.text.markup import plain_text

SAMPLE_CHARACTERS = 300
_SURE_WORDS = 12  # fewer cannot show that a text is in a language with no list of function words
# Letters of function words: to bear CLD2 out in text with no accents, and to decide without it.
_SLIGHT_LEAD, _CLEAR_LEAD = 4, 6
_WIDESPREAD = ("es", "de", "fr", "pt", "it", "nl")  # CLD2 often takes a few such words for others
_ONLY_ENGLISH = re.compile(
    " (?:the|and|with|from|after|that|says|said|this|his|its|their|they|have|were|who|what|when"
    "|which|about|could|would) "
)
_ALSO_ENGLISH = re.compile(" (?:to|for|is|on|as|it|at|by|has|are) ")
_UNDECLARED = ("und", "unknown", "auto", "mul")
_CODES = {name.lower(): code for name, code in pycld2.LANGUAGES}
_RENAMED = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}  # CLD2's older codes
_WORD = re.compile(r"[^\W\d_]{2,}")
_LATIN = re.compile("[a-zA-Z]")


class UnreadableLanguageError(ValueError):
    def __init__(self, reason: str, language: str) -> None:
        super().__init__(reason)
        self.language = language


def language_to_store(text: str, declared: str | None, default: str) -> str | None:
    """The tag that the tokeniser needs with this text: None where the default will do.

    Raises UnreadableLanguageError if no tokeniser can read it.
    """
    # One character is found ten times sooner than two.
    if ("&" in text and "&#" in text) or ("<" in text and not text.isascii()):
        text = plain_text(text)  # as the tokeniser will see it
    tag = declared
    if declared is None or declared.lower() in _UNDECLARED:
        found = detect(text, default)
        tag = declared if found in (None, default) else found
    elif not _is_known(declared):
        tag = _CODES.get(declared.lower()) or detect(text, default) or declared
    if tag is None and text.isascii():
        return None
    try:
        language_of(text, tag, default)
    except ValueError as error:
        raise UnreadableLanguageError(str(error), tag or "und") from None
    return tag


def detect(text: str, default: str) -> str | None:
    """An ISO 639-1 code, or None if the text is too short or too mixed to tell."""
    sample = text[:SAMPLE_CHARACTERS]
    if _is_plainly_english(sample):
        return "en"
    if "<" in sample:
        sample = plain_text(text[: 20 * SAMPLE_CHARACTERS])[:SAMPLE_CHARACTERS]
    if not sample.isprintable():  # CLD2 refuses control characters
        sample = " ".join(_WORD.findall(sample))
    try:
        sure, _, ((_, code, _, _), *_) = pycld2.detect(sample, isPlainText=True, bestEffort=True)
    except pycld2.error:
        return None
    code = _RENAMED.get(code, code)
    if code in (default, "un"):
        return default if code == default else None
    words = set(_WORD.findall(sample.lower()))
    if 2 * sum(not _LATIN.search(word) for word in words) > len(words):
        return str(code)  # its script tells
    if sure and len(words) >= _SURE_WORDS and not _is_known(code):
        # The record would be set aside, so more of it is read: it may only begin with noise.
        more = set(_WORD.findall(text[: 4 * SAMPLE_CHARACTERS].lower()))
        usual = language_named(default).stop_words
        return None if words & usual or len(more & usual) >= _SURE_WORDS else code
    # Names, jargon and lists of nouns look foreign to any detector. Function words do not.
    leads = {other: _lead(words, other, default) for other in (code, *_WIDESPREAD)}
    if (
        sure
        and code in _WIDESPREAD
        and len(words) > 1
        and leads[code] >= (_SLIGHT_LEAD if sample.isascii() else 1)
    ):
        return str(code)
    best = max(leads, key=leads.__getitem__)
    return best if leads[best] >= _CLEAR_LEAD else None


def _is_plainly_english(text: str) -> bool:
    """True of most English text, at a tenth of CLD2's cost. A title such as "Lord of the Rings"
    in another language's text is not enough."""
    return bool(_ONLY_ENGLISH.search(text) and _ALSO_ENGLISH.search(text))


def _lead(words: set[str], code: str, default: str) -> int:
    """By how many letters one language's function words outweigh the default's."""
    if not _is_known(code):
        return 0
    own, usual = (words & language_named(each).stop_words for each in (code, default))
    return sum(map(len, own - usual)) - 2 * sum(map(len, usual - own))


@lru_cache(1024)
def _is_known(tag: str) -> bool:
    try:
        return bool(language_named(tag))
    except ValueError:
        return False
