"""What is indexed of records, beside their text as it is stored."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from topicloom.models.search.types import MARK, Entries, domain_mark
from topicloom.models.text.language import Segmented, language_of
from topicloom.models.text.markup import plain_text
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.words import normal_form

Record = Mapping[str, Any]  # a record's columns

# It looks behind only after its first letters, so that the scan can skip to a capital.
_ACRONYM = re.compile(r"[A-Z](?=[A-Z.])(?<!\w.)(?:[A-Z]{1,3}|(?:\.[A-Z])+)(?!\w)")


def article_entries(articles: Sequence[Record], language: str) -> Entries:
    """An article is marked with its acronyms. Its inflections are in the store's vocabulary."""
    fields = ("title", "text")
    texts = [_texts(article, fields, language) for article in articles]
    marks = [
        _acronyms(own or article[field] or "" for field, own in zip(fields, held, strict=True))
        for article, held in zip(articles, texts, strict=True)
    ]
    return Entries(marks, texts, ())


def review_entries(reviews: Sequence[Record], text: ReviewText, language: str) -> Entries:
    """`text` has a document for each review. A review is marked with its domain."""
    lemma_of = np.zeros(len(text.words.vocabulary), np.int32)
    lemma_of[text.words.tokens] = text.lemmas.tokens
    lemmas = map(text.lemmas.vocabulary.__getitem__, lemma_of.tolist())
    pairs = zip(lemmas, text.words.vocabulary, strict=True)
    return Entries(
        [domain_mark(review["domain"]) for review in reviews],
        [_texts(review, ("title", "pros", "cons", "text"), language) for review in reviews],
        [(lemma, word) for lemma, word in pairs if lemma != word and word.isalpha()],
    )


def _acronyms(texts: Iterable[str]) -> str:
    """In a text that is all capitals, "US" and "TO" cannot be told apart."""
    found = {word for text in texts if not text.isupper() for word in _ACRONYM.findall(text)}
    return " ".join(sorted({MARK + word.replace(".", "").lower() for word in found}))


def _texts(record: Record, fields: Sequence[str], default_language: str) -> list[str | None]:
    """Each field as the index should read it, or None where that is as it is stored."""
    stored = [record[field] or "" for field in fields]
    # The index reads either apostrophe as a space, and few texts differ in anything else.
    stored = [text.replace("’", "'") for text in stored]
    texts = [normal_form(plain_text(text)) for text in stored]
    if record["tokens"]:
        texts[-1] = " ".join(chain.from_iterable(json.loads(record["tokens"])))
    else:
        try:
            language = language_of(" ".join(texts), record["language"], default_language)
        except ValueError:  # it cannot be cut into words, but what spaces it has still count
            language = None
        if isinstance(language, Segmented):
            texts = [" ".join(language.clause_words(text)) for text in texts]
    return [None if text == own else text for text, own in zip(texts, stored, strict=True)]
