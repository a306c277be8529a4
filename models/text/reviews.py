"""Reviews become sentences, clauses and words.

All the reviews of a language are read as one text, and Python looks at each distinct word once.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from topicloom.models.core.arrays import Ints, Mask, starts_of, take_runs
from topicloom.models.text.clauses import clause_starts, sentences_of
from topicloom.models.text.en.words import without_contractions
from topicloom.models.text.language import English, Language, Segmented, language_of
from topicloom.models.text.markup import plain_text
from topicloom.models.text.review_text import (
    CLAUSE,
    ReviewPart,
    ReviewText,
    ReviewTokens,
    WordForms,
)
from topicloom.models.text.words import EMOJI, WORD, without_pause

_LEFTOVER_ENTITY = re.compile(r"& ?(?:# ?\d{2,4}|quot|amp|lt|gt|nbsp) ?;")
_END = "END"  # of a clause, in text that is otherwise in lower case
_NEXT = "x"  # stands for whatever word follows a chunk

Key = TypeVar("Key")


@dataclass(frozen=True)
class RawReview:
    title: str | None = None
    pros: str | None = None
    cons: str | None = None
    text: str | None = None
    language: str | None = None
    tokens: Sequence[Sequence[str]] | None = None


class _Line(NamedTuple):
    review: int
    section: int
    start: int  # in the review's text
    text: str


class _Words(NamedTuple):
    """Of some clauses."""

    vocabulary: list[str]
    tokens: Ints
    pauses: Mask
    lengths: Ints


def tokenise_reviews(reviews: Sequence[RawReview], default_language: str = "en") -> ReviewText:
    return review_tokens(reviews, default_language).text()


def review_tokens(reviews: Sequence[RawReview], default_language: str) -> ReviewTokens:
    texts, english = [], []
    lines: defaultdict[Language | None, list[_Line]] = defaultdict(list, {None: []})
    for number, review in enumerate(reviews):
        text, language, own = _lines(number, review, default_language)
        texts.append(text)
        english.append(isinstance(language, English))
        lines[language] += own

    forms: list[tuple[str, str, bool]] = []
    parts = []
    for language, its in lines.items():
        if language:
            review_of, clauses, said = _clauses(its, language)
            words = _words(said, language)
        else:
            review_of, clauses = _whole_lines(its)
            words = _listed([given for review in reviews for given in review.tokens or ()])
        parts.append((review_of, clauses, words.tokens + len(forms), words.pauses, words.lengths))
        forms += _forms(words.vocabulary, language)

    review_of, clauses, tokens, pauses, lengths = map(np.concatenate, zip(*parts, strict=True))
    kept = np.flatnonzero(lengths)
    kept = kept[np.argsort(review_of[kept], kind="stable")]
    places, starts = take_runs(starts_of(lengths), kept)
    written, lemmas, content = list(zip(*forms, strict=True)) or [()] * 3
    return ReviewTokens(
        WordForms(written, lemmas, np.array(content, bool)),
        tokens[places],
        starts,
        starts_of(np.bincount(review_of[kept], minlength=len(reviews))),
        clauses.take(kept),
        tuple(texts),
        pauses[places],
        np.array(english, bool),
    )


def _lines(
    number: int, review: RawReview, default_language: str
) -> tuple[str, Language | None, list[_Line]]:
    """Its plain text, its language unless its words are given, and its lines."""
    if review.tokens is None:
        sections = enumerate((review.title, review.pros, review.cons, review.text))
        plain = [(section, _plain(text)) for section, text in sections if text]
        found = [(section, line) for section, text in plain if text for line in text.split("\n")]
    else:
        found = [(ReviewPart.TEXT, " ".join(words)) for words in review.tokens]
    lines, start = [], 0
    for section, line in found:
        lines.append(_Line(number, section, start, line))
        start += len(line) + 1
    text = "\n".join(line for _, line in found)
    read = review.tokens is None
    return text, language_of(text, review.language, default_language) if read else None, lines


def _plain(section: str) -> str:
    """Exports often escape an entity twice, or space it out as "& quot ;"."""
    text = plain_text(section)
    if "&" in text:
        text = _LEFTOVER_ENTITY.sub(lambda left: html.unescape(left[0].replace(" ", "")), text)
    return text.strip()


def _whole_lines(lines: Sequence[_Line]) -> tuple[Ints, np.ndarray]:
    """Each line as a sentence of one clause: its review, and its CLAUSE row."""
    review, section, start = _places(lines)
    ends = start + _lengths(line.text for line in lines)
    return review, _clause_rows(_place_in(review), section, start, ends)


def _clauses(lines: Sequence[_Line], language: Language) -> tuple[Ints, np.ndarray, list[str]]:
    """Each clause's review, CLAUSE row and text."""
    review, section, start = _places(lines)
    texts = [line.text for line in lines]
    sentences = sentences_of(list(filter(None, texts)), language.code)
    whole, line_starts = "".join(texts), starts_of(_lengths(texts))
    sentence_starts = starts_of(_lengths(sentences))[:-1]
    line_of = np.searchsorted(line_starts, sentence_starts, "right") - 1
    listed = np.isin(section[line_of], (ReviewPart.PROS, ReviewPart.CONS))
    cuts = clause_starts(sentences, language.code, listed)

    clauses = [whole[a:b].lstrip() for a, b in pairwise(cuts.tolist())]
    sentence = np.searchsorted(sentence_starts, cuts[:-1], "right") - 1
    line = line_of[sentence]
    starts = cuts[1:] - _lengths(clauses) - line_starts[line] + start[line]
    ends = starts + _lengths(map(str.rstrip, clauses))
    numbers = _place_in(review[line_of])[sentence]
    return review[line], _clause_rows(numbers, section[line], starts, ends), clauses


def _words(clauses: list[str], language: Language) -> _Words:
    """A chunk is what stands between spaces. Only a pause carries from one to the next."""
    if isinstance(language, Segmented):
        return _listed([language.punctuated_words(clause.rstrip()) for clause in clauses])
    text = "\n".join([*clauses, ""]).lower()
    if isinstance(language, English):
        text = without_contractions(text)
    # A clause at a time, so that each chunk is looked up while it is still in the cache.
    ended = text.replace("\n", f" {_END}\n").split("\n")
    chunks, numbers = _numbered(chain.from_iterable(map(str.split, ended)))
    found: list[Sequence[str]] = list(zip(chunks))
    is_end = np.array(chunks, object) == _END
    ends_in_pause, opens_with_word = np.zeros(len(chunks), bool), ~is_end
    for number, chunk in enumerate(chunks):
        if chunk == _END:
            found[number] = ()
        elif not (chunk.isascii() and chunk.isalnum()):
            *found[number], following = language.punctuated_words(f"{chunk} {_NEXT}")
            ends_in_pause[number], opens_with_word[number] = following != _NEXT, WORD.match(chunk)

    vocabulary, tokens, pauses, lengths = _listed(found)
    places, starts = take_runs(starts_of(lengths), numbers)
    paused = np.flatnonzero(ends_in_pause.take(numbers)) + 1
    pauses = pauses[places]
    pauses[starts[paused[opens_with_word[numbers[paused]]]]] = True
    ends = starts[:-1].compress(is_end.take(numbers))
    return _Words(vocabulary, tokens[places], pauses, np.diff(ends, prepend=0))


def _listed(clauses: Sequence[Sequence[str]]) -> _Words:
    """From words that each have any pause in front."""
    punctuated, numbers = _numbered(chain.from_iterable(clauses))
    bare = [word if word.isalnum() else without_pause(word) or word for word in punctuated]
    vocabulary, words = _numbered(bare)
    pauses = _lengths(bare) != _lengths(punctuated)
    return _Words(vocabulary, words[numbers], pauses[numbers], _lengths(clauses))


def _forms(words: Sequence[str], language: Language | None) -> Iterator[tuple[str, str, bool]]:
    """Each with its lemma, and whether it has content. With no language it stands as given."""
    lemmas = map(language.lemma, words) if language else words
    for word, lemma in zip(words, lemmas, strict=True):
        content = not language or language.is_content(word, lemma)
        yield word, lemma, content and not EMOJI.match(word)


def _numbered(keys: Iterable[Key]) -> tuple[list[Key], Ints]:
    """The distinct ones, and the number of each in turn."""
    numbers: defaultdict[Key, int] = defaultdict(count().__next__)
    found = np.fromiter(map(numbers.__getitem__, keys), np.int32)
    return list(numbers), found


def _places(lines: Sequence[_Line]) -> Ints:
    """(3, lines): review, section and start."""
    return np.array([line[:3] for line in lines], np.int64).reshape(-1, 3).T


def _place_in(reviews: Ints) -> Ints:
    """Each one's number from 0 among those of its review."""
    return np.arange(len(reviews)) - np.searchsorted(reviews, reviews)


def _lengths(pieces: Iterable[Sequence[object]]) -> Ints:
    return np.fromiter(map(len, pieces), np.int64)


def _clause_rows(*columns: Ints) -> np.ndarray:
    return np.column_stack(columns).astype("<i4").view(CLAUSE).ravel()
