"""What is indexed of records, beside their text as it is stored."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from topicloom.models.search.types import MARK, Entries, domain_mark
from topicloom.models.text.article_lexicon import borrowed_lexicon
from topicloom.models.text.article_text import RawArticle
from topicloom.models.text.articles import token_numbers
from topicloom.models.text.language import Segmented, language_of
from topicloom.models.text.markup import plain_text
from topicloom.models.text.words import normal_form

Record = Mapping[str, Any]  # a record's columns

_ACRONYM = re.compile(r"[A-Z]{2,4}|(?:[A-Z]\.){2,}")


def article_entries(articles: Sequence[RawArticle], language: str) -> Entries:
    """An article is marked with its acronyms."""
    with borrowed_lexicon() as lexicon:
        parts = token_numbers(lexicon, articles, language)
        used, acronyms = np.zeros(len(lexicon.tokens), bool), np.zeros(len(lexicon.tokens), bool)
        for part in parts:
            used[part] = True
        terms, spellings = lexicon.terms, lexicon.spellings
        names = np.flatnonzero(used & lexicon.like_names()).tolist()
        acronyms[
            [i for i in names if spellings[i].isupper() and _ACRONYM.fullmatch(spellings[i])]
        ] = True
        found = (part[acronyms.take(part)].tolist() for part in parts)
        marks = [
            " ".join(sorted({MARK + terms[i].lower() for i in {*in_title, *in_body}}))
            for in_title, in_body in zip(found, found, strict=True)
        ]
        words = np.flatnonzero(used & ~lexicon.marks()).tolist()
        forms = {
            (terms[i], form)
            for i in words
            if spellings[i] != terms[i] != (form := spellings[i].lower())
        }
    texts = [
        _texts(article[:2], article.tokens, article.language, language) for article in articles
    ]
    return Entries(marks, texts, sorted(forms))


def review_entries(reviews: Sequence[Record], language: str) -> Entries:
    """A review is marked with its domain. Its inflections were stored with its tokens."""
    return Entries(
        [domain_mark(review["domain"]) for review in reviews],
        [_review_texts(review, language) for review in reviews],
        (),
    )


def _review_texts(review: Record, language: str) -> list[str | None]:
    fields = [review[field] for field in ("title", "pros", "cons", "text")]
    return _texts(
        fields, review["tokens"] and json.loads(review["tokens"]), review["language"], language
    )


def _texts(
    fields: Sequence[str | None],
    tokens: Sequence[Sequence[str]] | None,
    declared: str | None,
    default_language: str,
) -> list[str | None]:
    """Each field as the index should read it, or None where that is as it is stored."""
    # The index reads either apostrophe as a space, and few texts differ in anything else.
    stored = [(text or "").replace("’", "'") for text in fields]
    texts = [normal_form(plain_text(text)) for text in stored]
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
