"""What is indexed of records, beside their text as it is stored."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from topicloom.models.core.arrays import Ints, Mask, starts_of
from topicloom.models.search.types import MARK, Entries
from topicloom.models.text.article_lexicon import Lexicon, borrowed_lexicon
from topicloom.models.text.article_text import RawArticle
from topicloom.models.text.articles import token_numbers
from topicloom.models.text.language import Segmented, language_of
from topicloom.models.text.markup import has_markup, plain_text
from topicloom.models.text.words import normal_form

Record = Mapping[str, Any]  # a record's columns

_ACRONYM = re.compile(r"[A-Z]{2,4}|(?:[A-Z]\.){2,}")


def article_entries(articles: Iterable[RawArticle], language: str) -> Entries:
    """An article is marked with its acronyms."""
    listed = list(articles)
    with borrowed_lexicon() as lexicon:
        parts = token_numbers(lexicon, listed, language)
        used = np.zeros(len(lexicon.tokens), bool)
        used[tokens := np.concatenate([np.empty(0, np.uint32), *parts])] = True
        starts = starts_of(list(map(len, parts)))[::2]
        marks, forms = _acronyms(lexicon, used, tokens, starts), _inflections(lexicon, used)
    texts = (_texts(article[:2], article.tokens, article.language, language) for article in listed)
    return Entries([[*own, mark] for own, mark in zip(texts, marks, strict=True)], forms)


def review_entries(reviews: Sequence[Record], language: str) -> Entries:
    """Their inflections were stored with their tokens."""
    return Entries([_review_texts(review, language) for review in reviews], ())


def _acronyms(lexicon: Lexicon, used: Mask, tokens: Ints, starts: Ints) -> list[str]:
    names, is_acronym = np.flatnonzero(used & lexicon.traits["like_name"]), np.zeros_like(used)
    names = names[np.fromiter(map(str.isupper, lexicon.spellings.take(names)), bool)]
    found = [i for i in names.tolist() if _ACRONYM.fullmatch(lexicon.spellings[i])]
    is_acronym[found] = True
    mark_of = {i: MARK + lexicon.terms[i].lower() for i in found}
    at = np.flatnonzero(is_acronym.take(tokens))
    marks = list(map(mark_of.__getitem__, tokens[at].tolist()))
    runs = pairwise(np.searchsorted(at, starts).tolist())
    return [" ".join(sorted(set(marks[a:b]))) for a, b in runs]


def _inflections(lexicon: Lexicon, used: Mask) -> list[tuple[str, str]]:
    is_inflected = lexicon.traits["inflected"] & ~lexicon.traits["is_mark"]
    inflected = lexicon.by_spelling(np.flatnonzero(used & is_inflected))
    forms = map(str.lower, lexicon.spellings.take(inflected).tolist())
    return list(dict.fromkeys(zip(lexicon.terms.take(inflected).tolist(), forms, strict=True)))


def _review_texts(review: Record, language: str) -> list[str | None]:
    fields = [review[field] for field in ("title", "pros", "cons", "text")]
    return _texts(
        fields, review["tokens"] and json.loads(review["tokens"]), review["language"], language
    )


def _as_read(text: str) -> str:
    """The index reads either apostrophe as a space, and few texts differ in anything else."""
    if not has_markup(text) and "\xad" not in text and unicodedata.is_normalized("NFC", text):
        return text
    return normal_form(plain_text(text))


def _texts(
    fields: Sequence[str | None],
    tokens: Sequence[Sequence[str]] | None,
    declared: str | None,
    default_language: str,
) -> list[str | None]:
    """Each field as the index should read it, or None where that is as it is stored."""
    stored = [text or "" for text in fields]
    texts = list(map(_as_read, stored))
    if tokens is not None:
        texts[-1] = " ".join(chain.from_iterable(tokens))
    else:
        try:
            language = language_of(" ".join(texts), declared, default_language)
        except ValueError:  # it cannot be cut into words, but what spaces it has still count
            language = None
        if isinstance(language, Segmented):
            texts = [" ".join(language.clause_words(text)) for text in texts]
    return [None if text == own else text for text, own in zip(texts, stored, strict=True)]
