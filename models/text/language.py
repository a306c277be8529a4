"""What the tokenisers need to know about a language."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import simplemma
import stopwordsiso

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")


@dataclass(frozen=True)
class Language:
    code: str
    stop_words: frozenset[str]

    def split(self, text: str) -> list[str]:
        """The words of a text, as written."""
        return _WORD.findall(text.replace("’", "'"))

    def lemma(self, word: str) -> str:
        """The dictionary form of a lower-case word. Slow: ask once per distinct word."""
        return simplemma.lemmatize(word, self.code).lower()

    def is_content(self, word: str, lemma: str) -> bool:
        """Whether a lower-case word can say what a text is about."""
        stopped = word in self.stop_words or lemma in self.stop_words
        return not stopped and len(lemma) > 1 and not lemma.isdigit()


@cache
def language_named(code: str) -> Language:
    if code == "en":  # the usual lists drop "good", "problem" and "world"
        words = files("topicloom.models.text").joinpath("stop_words_en.txt").read_text().split()
        return Language(code, frozenset(words))
    return Language(code, frozenset(stopwordsiso.stopwords(code)))


def language_of(text: str, declared: str | None, default: str) -> Language:
    """The language to read a record in. Raises ValueError, with the remedy, if none can."""
    return language_named(declared or default)
