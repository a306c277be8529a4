"""The query language: words, "phrases", OR, -word and brackets."""

import re
from collections import deque
from dataclasses import dataclass
from functools import cache

from topicloom.models.search.types import MARK, AllOf, AnyOf, Query, Term
from topicloom.models.text.article_words import reader_for, terms_of
from topicloom.models.text.language import Language, Segmented
from topicloom.models.text.words import WORD, normal_form

LONGEST, DEEPEST = 500, 10  # characters, and brackets within brackets

# A quotation mark that opens no phrase, as in 55", is punctuation like any other.
_PIECE = re.compile(r'-(?=["“„«(]|[^\s)>-]?\w)|["“„«][^"“”«»]*["“”»]|[()]|[^\s()]+')
_PHRASE = re.compile(r'["“„«].*["“”»]', re.S)
_UNREADABLE = re.compile(rf"[\0\ud800-\udfff{MARK}]|(?<!\S)-(?!\S)")  # and a dash alone
_NOT = ("-", "NOT")
# The nouns and verbs of the English stop lists, inflected.
_INFLECTED_STOP_WORDS = """adds added adding asks asked asking backs backed backing becomes became
becoming comes came coming days does did doing done gets got gotten getting goes went gone going has
had having hundreds includes included including is am are was were been being lets letting likes
liked liking makes made making millions billions months puts putting says said saying takes took
taken taking tells told telling thousands times uses used using wants wanted wanting ways weeks
years"""


def parse(text: str, language: Language, *, acronyms: bool = True) -> Query:
    """Read a query, or raise ValueError with what is wrong. OR binds closer than a space.

    With `acronyms`, a stop word in capitals is an acronym, so WHO does not find "who".

    >>> from topicloom.models.text.language import language_named
    >>> query = parse('"7 October" gaza OR israel -hostages', language_named("en"))
    >>> query.parts[0], len(query.parts[1].parts), query.without[0].lemmas
    (Term(spellings=('7 October',), lemmas=()), 2, ('hostage',))
    """
    if len(text) > LONGEST:
        raise ValueError(f"a search has at most {LONGEST} characters")
    pieces = _PIECE.findall(_UNREADABLE.sub(" ", normal_form(text)))
    meant = [piece for piece in pieces if piece in ("-", "(", ")") or _has_word(piece)]
    if not (query := _Parser(deque(meant), language, acronyms).all_of(0)):
        raise ValueError("give at least one word to search for")
    return query


@dataclass(frozen=True)
class _Parser:
    pieces: deque[str]
    language: Language
    acronyms: bool

    def all_of(self, depth: int) -> Query | None:
        if depth > DEEPEST:
            raise ValueError(f"a search has at most {DEEPEST} brackets within one another")
        parts: list[Query] = []
        without: list[Query] = []
        while self.pieces and not (depth and self._take(")")):
            if self._take(*_NOT):
                without += filter(None, [self._one(depth)])
            elif not self._take("AND"):
                parts += filter(None, [self._any_of(depth)])
        if without and not parts:
            raise ValueError("give a word to search for, besides those to leave out")
        return AllOf(tuple(parts), tuple(without)) if parts else None

    def _any_of(self, depth: int) -> Query | None:
        parts = [self._one(depth)]
        while self._take("OR"):
            parts.append(self._one(depth))
        if len(parts) == 1:
            return parts[0]
        if None in parts:
            raise ValueError("OR goes between two words or phrases")
        return AnyOf(tuple(filter(None, parts)))

    def _one(self, depth: int) -> Query | None:
        if not self.pieces or (depth and self.pieces[0] == ")"):
            return None
        piece = self.pieces.popleft()
        if piece in ("OR", *_NOT):
            raise ValueError(
                "OR goes between two words or phrases that are wanted, and a minus before one "
                'that is not; to search for OR itself, write "OR"'
            )
        if piece in "()":
            return self.all_of(depth + 1) if piece == "(" else None
        if isinstance(self.language, Segmented):
            return _segmented(piece, self.language)
        return Term((piece[1:-1],)) if _PHRASE.fullmatch(piece) else self._bare(piece)

    def _take(self, *pieces: str) -> bool:
        return bool(self.pieces and self.pieces[0] in pieces and self.pieces.popleft())

    def _bare(self, piece: str) -> Query:
        """Israel-Hamas is two words, while 9/11 and F-35 are phrases."""
        words = WORD.findall(piece)
        terms = tuple(filter(None, terms_of(reader_for(self.language).chunk(piece))))
        if len(words) > 1 and all(len(word) > 1 and word.isalpha() for word in words):
            return AllOf(tuple(map(self._bare, words)))
        if len(words) != 1 and terms != ("".join(words).lower(),):  # unless it is like U.S.
            return Term((piece,))
        word = piece.lower() if len(words) > 1 else words[0].lower()
        marked = tuple(MARK + term for term in terms or (word,))
        in_capitals = self.acronyms and piece.isupper() and word.isascii()
        if in_capitals and terms and terms[0] in self.language.stop_words:
            return Term(marked)
        lemmas = terms or (word if "'" in word else self.language.lemma(word),)
        inflected = () if terms else _stop_word_forms(self.language).get(lemmas[0], ())
        return Term(tuple(dict.fromkeys((word, *lemmas, *inflected, *marked))), lemmas)


def _segmented(piece: str, language: Segmented) -> Query:
    words = language.clause_words(piece)
    if _PHRASE.fullmatch(piece):
        return Term((" ".join(words),))
    # A segmenter may cut the endings and particles of a query otherwise than those of a text.
    named = [term for term in terms_of(reader_for(language).segmented(language, piece)) if term]
    wanted = [*named, *filter(str.isdigit, words)] if named else words or [piece]
    return AllOf(tuple(Term((word,)) for word in wanted))


@cache
def _stop_word_forms(language: Language) -> dict[str, list[str]]:
    """An article's tokens leave these out, so the store does not know their inflections."""
    listed = _INFLECTED_STOP_WORDS.split() if language.code == "en" else language.stop_words
    forms: dict[str, list[str]] = {}
    for word in sorted(listed):
        forms.setdefault(language.lemma(word), []).append(word)
    return forms


def _has_word(piece: str) -> bool:
    return any(map(str.isalnum, piece))
