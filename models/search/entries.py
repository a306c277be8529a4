"""What is indexed of tokenised records, beside their text as it is stored."""

import json
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from topicloom.models.core.corpus import Corpus
from topicloom.models.search.types import MARK, Entries, domain_mark
from topicloom.models.text.article_words import spellings_of, terms_of
from topicloom.models.text.language import Segmented, language_of
from topicloom.models.text.markup import plain_text
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.words import normal_form

Record = Mapping[str, Any]  # a record's columns


def article_entries(articles: Sequence[Record], tokens: Corpus, language: str) -> Entries:
    """`tokens` has a document for each article. An article is marked with its acronyms."""
    terms, spellings = terms_of(tokens.vocabulary), spellings_of(tokens.vocabulary)
    is_acronym = np.array([len(word) > 1 and word.isupper() for word in spellings], bool)
    acronyms = tokens.keep_tokens(is_acronym[tokens.tokens])
    marks = [
        " ".join(sorted({MARK + terms[word] for word in acronyms.tokens[start:end].tolist()}))
        for start, end in pairwise(acronyms.token_starts.tolist())
    ]
    texts = [_texts(article, ("title", "text"), language) for article in articles]
    return Entries(marks, texts, _inflections(terms, spellings))


def review_entries(reviews: Sequence[Record], text: ReviewText, language: str) -> Entries:
    """`text` has a document for each review. A review is marked with its domain."""
    lemma_of = np.zeros(len(text.words.vocabulary), np.int32)
    lemma_of[text.words.tokens] = text.lemmas.tokens
    lemmas = [text.lemmas.vocabulary[lemma] for lemma in lemma_of.tolist()]
    return Entries(
        [domain_mark(review["domain"]) for review in reviews],
        [_texts(review, ("title", "pros", "cons", "text"), language) for review in reviews],
        _inflections(lemmas, text.words.vocabulary),
    )


def _inflections(lemmas: Sequence[str], spellings: Sequence[str]) -> list[tuple[str, str]]:
    pairs = set(zip(lemmas, map(str.lower, spellings), strict=True))
    return sorted(
        (lemma, form) for lemma, form in pairs if lemma != form and lemma and form.isalpha()
    )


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
