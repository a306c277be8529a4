"""What the tokenisers need to know about a language."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from topicloom.models.text.en.lemmas import listed_lemma
from topicloom.models.text.en.words import (
    MISREAD_LEMMAS,
    OLD_SPELLING,
    STOP_WORDS,
    without_contractions,
)
from topicloom.models.text.markup import plain_text
from topicloom.models.text.words import (
    CLAUSE_WORD,
    EMOJI,
    HANGUL,
    KANA,
    OTHER_UNSPACED,
    UNSPACED,
    normal_form,
    without_pause,
)

_JAMO = "\u1100-\u11ff"  # Korean syllables, decomposed
_NEEDS_SEGMENTING = re.compile(f"[{UNSPACED}{HANGUL}{_JAMO}]+")
_ANY_TO_SEGMENT = re.compile(_NEEDS_SEGMENTING.pattern[:-1])  # twice as quick as a run
_SPACED_WORD = re.compile(rf"[^\W\d_{UNSPACED}{HANGUL}]+")

SAMPLED = 128  # characters, spread over a text, that are checked for those scripts

_OTHER_NAMES = {
    "en": "eng english", "de": "deu ger german deutsch", "fr": "fra fre french français",
    "es": "spa spanish español", "it": "ita italian", "pt": "por portuguese", "nl": "nld dut dutch",
    "ru": "rus russian", "pl": "pol polish", "sv": "swe swedish", "no": "nb nor norwegian",
    "zh": "zho chi cmn chinese", "ko": "kor korean", "ja": "jpn japanese",
}  # fmt: skip
_ALIASES = {name: code for code, names in _OTHER_NAMES.items() for name in names.split()}
_DICTIONARIES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}
_STOP_LISTS = {"nn": "no", "sr": "hr", "bs": "hr", "hbs": "hr"}
_UNDECLARED = ("", "und", "unknown", "auto", "mul")
_OWN_TOKENS = "send its words in the `tokens` field"


@dataclass(frozen=True)
class Language:
    code: str
    stop_words: frozenset[str]
    dictionary: str | None = None  # simplemma's name for it

    def clause_words(self, clause: str) -> list[str]:
        """A review's words and emoji, in lower case; in English, with "n't" spelled "not"."""
        return list(map(without_pause, self.punctuated_words(clause)))

    def punctuated_words(self, clause: str) -> list[str]:
        """The same, each with any comma, dash or bracket in front of it."""
        return CLAUSE_WORD.findall(normal_form(clause.lower()))

    def lemma(self, word: str) -> str:
        """The dictionary form of a lower-case word."""
        return _frugal_lemma(word, self.dictionary) if self.dictionary and word else word

    def is_content(self, word: str, lemma: str) -> bool:
        """Whether a lower-case word can say what a text is about."""
        stopped = word in self.stop_words or lemma in self.stop_words
        return not stopped and len(lemma) > 1 and not lemma.isdigit()


class English(Language):
    def punctuated_words(self, clause: str) -> list[str]:
        return CLAUSE_WORD.findall(normal_form(without_contractions(clause.lower())))

    def lemma(self, word: str) -> str:
        """The dictionary spells abbreviations out, as "cf" to "californium": those stay."""
        lemma = MISREAD_LEMMAS.get(word) or listed_lemma(word) or super().lemma(word)
        if lemma == word or len(lemma) > len(word) + 1 or lemma in word[:1] or not lemma.isalpha():
            return word
        inflected = lemma[-1] == "e" != word[-1] and OLD_SPELLING.fullmatch(lemma)
        return lemma[:-1] if inflected else lemma


@lru_cache(2**16)
def _frugal_lemma(word: str, dictionary: str) -> str:
    """Most languages' dictionaries are too large to hold whole."""
    import simplemma

    return simplemma.lemmatize(word, dictionary, low_memory=True).lower()


class Segmented(Language):
    """A language whose words spaces do not mark, read by a library from an optional extra."""

    library: str
    content_tags: tuple[str, ...]  # how the parts of speech that can name a subject begin
    name_tags: tuple[str, ...]

    def tagged(self, text: str) -> Iterable[tuple[str, str]]:
        """Each word or mark of punctuation, and its part of speech."""
        raise NotImplementedError

    def punctuated_words(self, clause: str) -> list[str]:
        words = [word for word, _ in self.tagged(clause.lower()) if word[0].isalnum()]
        return words + EMOJI.findall(clause)

    def is_content(self, word: str, lemma: str) -> bool:
        return word not in self.stop_words and not word.isdigit()


class Chinese(Segmented):
    library = "rjieba"
    content_tags = ("n", "v", "j", "l", "i", "an", "eng", "x")
    name_tags = ("nr", "ns", "nt")

    def tagged(self, text: str) -> Iterable[tuple[str, str]]:
        return list(import_module(self.library).tag(text))


class Korean(Segmented):
    library = "kiwipiepy"
    content_tags = ("NNG", "NNP", "SL", "SH", "XR")
    name_tags = ("NNP",)

    def tagged(self, text: str) -> Iterable[tuple[str, str]]:
        return ((token.form, token.tag) for token in _kiwi().tokenize(text))


_SEGMENTED: dict[str, type[Segmented]] = {"zh": Chinese, "ko": Korean}


@cache
def _kiwi() -> Any:
    return import_module("kiwipiepy").Kiwi(num_workers=1)


@cache
def language_named(tag: str) -> Language:
    """From a tag such as `en`, `en-GB` or `pt_BR`. Raises ValueError with the remedy."""
    code = re.split("[-_]", tag.strip().lower())[0]
    code = _ALIASES.get(code, code)
    if code != tag:
        return language_named(code)
    if code == "en":
        return English(code, STOP_WORDS, code)
    import stopwordsiso
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    stop_words = frozenset(stopwordsiso.stopwords(_STOP_LISTS.get(code, code)))
    if segmented := _SEGMENTED.get(code):
        if not find_spec(segmented.library):
            raise ValueError(
                f"{segmented.__name__} text needs a segmenter: "
                f"install the `{segmented.__name__.lower()}` extra "
                f"(`pip install {segmented.library}`), or {_OWN_TOKENS}"
            )
        return segmented(code, stop_words)
    if code in ("ja", "th"):
        raise ValueError(f"text in {code!r} cannot be segmented into words: {_OWN_TOKENS}")
    dictionary = _DICTIONARIES.get(code, code)
    if not stop_words and dictionary not in SUPPORTED_LANGUAGES:
        raise ValueError(
            f"the language {code!r} is not known: give an ISO 639-1 code such as 'en' or 'de', "
            f"or {_OWN_TOKENS}"
        )
    return Language(code, stop_words, dictionary if dictionary in SUPPORTED_LANGUAGES else None)


def language_of(text: str, declared: str | None, default: str) -> Language:
    """The language to read a record in. Raises ValueError, with the remedy, if none can.

    Text that is mostly in a script that needs segmenting is read by its script, whatever it says.
    """
    tag = default if declared is None or declared.lower() in _UNDECLARED else declared
    language = language_named(tag)
    if text.isascii() or not _ANY_TO_SEGMENT.search(text[:: len(text) // SAMPLED | 1]):
        return language
    text = normal_form(plain_text(text))
    letters = "".join(_NEEDS_SEGMENTING.findall(text))
    if len(letters) <= len(_SPACED_WORD.findall(text)):
        return language

    def share(script: str) -> float:
        return 1 - len(re.sub(f"[{script}]+", "", letters)) / len(letters)

    if share(KANA + OTHER_UNSPACED) > 0.1:
        script = "Japanese" if share(KANA) else "text in this script"
        raise ValueError(f"{script} cannot be segmented into words: {_OWN_TOKENS}")
    return language_named("ko" if share(HANGUL) > 0.3 else "zh")
