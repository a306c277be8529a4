"""How one word of an article becomes a token. Searches read their words the same way."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from topicloom.models.text.en.words import LAST_CLITIC, NEWS_STOP_WORDS
from topicloom.models.text.language import Language, Segmented
from topicloom.models.text.words import WORD, normal_form

# A token is a term alone, TERM + MARK + spelling, or TERM + NAME + spelling. With no term it is a
# mark: a gap, a full stop, or a joint such as " of " that a phrase may span.
MARK, NAME = "\x1f", "\x1e"
GAP, FULL_STOP, HYPHEN = f"{MARK},", f"{MARK}.", f"{MARK}-"

LONGEST_WORD = 48  # longer ones are addresses, hashes or encoded data
_JOINTS = frozenset(["of", "for", "de", "du", "da", "do", "di", "del", "van", "von", "der"])
_PIECES = re.compile(rf"((?:[^\W\d_]\.)+[^\W\d_]\b|[A-Z]+&[A-Z]+\b|{WORD.pattern})|(.)", re.S)
_ADDRESS = re.compile(r"://|w(?<!\ww)ww\.|@(?<=\w@)\w+\.")  # letters first, so that the scan skips
_SENTENCE_ENDS = frozenset(".!?:|。！？：\n")
_ELIDED = re.compile(r"^(?:[cdjlmnst]|qu|\w+qu|(?:a|da|de|ne|su)ll|un)'", re.I)
_ELIDING = ("fr", "it", "ca")


def terms_of(tokens: Iterable[str]) -> list[str]:
    """Empty for a mark.

    >>> tokens = ["wale" + NAME + "Wales", "sheep", GAP]
    >>> terms_of(tokens), spellings_of(tokens), like_names(tokens)
    (['wale', 'sheep', ''], ['Wales', 'sheep', ','], [True, False, False])
    """
    return [token.partition(NAME if NAME in token else MARK)[0] for token in tokens]


def spellings_of(tokens: Iterable[str]) -> list[str]:
    return [token.rpartition(NAME if NAME in token else MARK)[2] for token in tokens]


def like_names(tokens: Iterable[str]) -> list[bool]:
    """Only a user's own tokens begin with a capital."""
    return [NAME in token or token[:1].isupper() for token in tokens]


class ArticleReader:
    def __init__(self, language: Language) -> None:
        self.language = language
        self._empty = NEWS_STOP_WORDS if language.code == "en" else frozenset()
        self._part = lru_cache(2**13)(self._word)  # compounds are mostly of common words

    def segmented(self, language: Segmented, text: str) -> Iterator[str]:
        for word, tag in language.tagged(text):
            term = word.lower()
            if not (
                tag.startswith(language.content_tags)
                and 1 < len(term) <= LONGEST_WORD
                and term[0].isalpha()
                and language.is_content(term, term)
            ):
                yield FULL_STOP if word in _SENTENCE_ENDS else GAP
            else:
                yield _token(term, word, tag.startswith(language.name_tags))

    def chunk(self, chunk: str) -> tuple[str, ...]:
        """The tokens of a word, of punctuation, or of both with no space between."""
        if chunk.isascii() and chunk.isalpha():
            return self._word(chunk)
        chunk = normal_form(chunk)
        if len(chunk) > 10 * LONGEST_WORD or _ADDRESS.search(chunk):
            return (GAP,)
        tokens: list[str] = []
        pieces = _PIECES.findall(chunk)
        for i, (word, mark) in enumerate(pieces, 1):
            if word:
                tokens += self._part(word)
            elif mark == "-" and 1 < i < len(pieces):
                tokens.append(HYPHEN)
            else:
                tokens.append(FULL_STOP if mark in _SENTENCE_ENDS else GAP)
        return tuple(tokens)

    def _word(self, word: str) -> tuple[str, ...]:
        if "'" in word:
            if self.language.code in _ELIDING and (elided := _ELIDED.match(word)):
                return (GAP, *self._word(word[elided.end() :]))
            if self.language.code == "en" and (clitic := LAST_CLITIC.search(word)):
                negated = clitic[0].lower() == "'t"
                return (GAP,) if negated else (*self._part(word[: clitic.start()]), GAP)
        lower = word.lower().replace(".", "")
        if len(lower) > LONGEST_WORD or lower[0].isdigit():
            return (GAP,)
        # Acronyms come before stop words: US, WHO, AI.
        if len(lower) > 1 and ("." in word or (word.isupper() and len(lower) < 5)):
            return (_token(lower, word.upper() + "." * ("." in word), True),)
        if word in _JOINTS and word in self.language.stop_words:
            return (f"{MARK} {word} ",)
        lemma = self.language.lemma(lower)
        capital = word != word.lower()
        if (
            lower in self._empty
            or lemma in self._empty
            or not self.language.is_content(lower, lemma)
        ):
            return (_token(lemma, word, True),) if word == "New" else (GAP,)
        if capital and len(word) <= 3:  # the Fed was not fed, nor the Met met
            lemma = lower
        return (_token(lemma, word, capital and not self._common_noun(word)),)

    def _common_noun(self, word: str) -> bool:
        """German gives every noun a capital, so there only those outside the dictionary count."""
        if self.language.code != "de":
            return False
        from simplemma import is_known

        return is_known(word, "de")


def _token(term: str, spelling: str, like_name: bool) -> str:
    if like_name:
        return term + NAME + spelling
    return term if term == spelling else term + MARK + spelling


reader_for = cache(ArticleReader)
