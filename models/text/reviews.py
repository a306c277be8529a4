"""Reviews become sentences, clauses and words."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from topicloom.models.core.arrays import owners
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.clauses import clause_cuts, sentences
from topicloom.models.text.language import English, Language, language_of
from topicloom.models.text.markup import plain_text
from topicloom.models.text.review_text import CLAUSE, ReviewPart, ReviewText
from topicloom.models.text.words import EMOJI, without_pause

_LEFTOVER_ENTITY = re.compile(r"& ?(?:# ?\d{2,4}|quot|amp|lt|gt|nbsp) ?;")

Clause = tuple[int, ReviewPart, int, int]


@dataclass(frozen=True)
class RawReview:
    title: str | None = None
    pros: str | None = None
    cons: str | None = None
    text: str | None = None
    language: str | None = None
    tokens: Sequence[Sequence[str]] | None = None


def tokenise_reviews(reviews: Sequence[RawReview], default_language: str = "en") -> ReviewText:
    texts, clauses, documents = [], [], []
    languages: list[Language | None] = []
    for review in reviews:
        if review.tokens is None:
            parts = (review.title, review.pros, review.cons, review.text)
            sections = [_plain(part or "") for part in parts]
            text = "\n".join(filter(None, sections))
            language = language_of(text, review.language, default_language)
            spans = list(_clauses(sections, language))
            found = [language.punctuated_words(text[start:end]) for *_, start, end in spans]
            languages.append(language)
        else:
            found = [list(sentence) for sentence in review.tokens]
            text, spans = _as_given(found)
            languages.append(None)
        texts.append(text)
        clauses += [span for span, some in zip(spans, found, strict=True) if some]
        documents.append(list(filter(None, found)))
    corpus = Corpus.from_sentences(documents)
    bare = [without_pause(word) or word for word in corpus.vocabulary]
    pauses = np.array([a != b for a, b in zip(bare, corpus.vocabulary, strict=True)], bool)
    words = corpus.respell(bare)
    return ReviewText(
        words,
        *_lemmas(words, languages),
        np.array(clauses, CLAUSE),
        tuple(texts),
        pauses[corpus.tokens],
        np.array([isinstance(language, English) for language in languages], bool),
    )


def _plain(section: str) -> str:
    """Exports often escape an entity twice, or space it out as "& quot ;"."""
    text = plain_text(section)
    return _LEFTOVER_ENTITY.sub(lambda left: html.unescape(left[0].replace(" ", "")), text).strip()


def _as_given(given: list[list[str]]) -> tuple[str, list[Clause]]:
    lines = [" ".join(words) for words in given]
    spans, start = [], 0
    for number, line in enumerate(lines):
        spans.append((number, ReviewPart.TEXT, start, start + len(line)))
        start += len(line) + 1
    return "\n".join(lines), spans


def _clauses(sections: list[str], language: Language) -> Iterator[Clause]:
    offset = number = 0
    for section, text in zip(ReviewPart, sections, strict=True):
        listed = section in (ReviewPart.PROS, ReviewPart.CONS)
        for line in text.split("\n") if text else ():
            for start, end in sentences(line, language.code):
                sentence = line[start:end]
                for left, right in pairwise(clause_cuts(sentence, language.code, listed=listed)):
                    piece = sentence[left:right].lstrip()
                    first = offset + start + right - len(piece)
                    yield number, section, first, first + len(piece.rstrip())
                number += 1
            offset += len(line) + 1


def _lemmas(words: Corpus, languages: list[Language | None]) -> tuple[Corpus, np.ndarray]:
    """Look each word up once per language; with no language it stands as given."""
    distinct = list(dict.fromkeys(languages))
    read_in = np.array([distinct.index(language) for language in languages], np.int64)
    size = len(words.vocabulary)
    forms = read_in[owners(words.token_starts)] * size + words.tokens
    forms, tokens = np.unique(forms, return_inverse=True)
    lemmas, content = [], []
    for form in forms.tolist():
        language, word = distinct[form // size], words.vocabulary[form % size]
        lemmas.append(language.lemma(word) if language else word)
        content.append(not language or language.is_content(word, lemmas[-1]))
        content[-1] &= not EMOJI.match(word)
    unsorted = Corpus(tuple(lemmas), tokens, words.sentence_starts, words.document_starts)
    return unsorted.respell(lemmas), np.array(content, bool)[tokens]
