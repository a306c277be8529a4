"""Documents in any form that a topic model takes become one corpus."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_array, issparse

from topicloom.errors import UsageError
from topicloom.models.core.arrays import Floats, owners, starts_of
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.encoder import Encode
from topicloom.models.text.encoder_files import EncoderOnFirstUse
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.reviews import RawReview, tokenise_reviews

MOST_TOKENS = 2**31 - 1

Form = Literal["texts", "words", "sentences", "pairs", "counts"]


def form_of(documents: Any) -> tuple[Form, Any]:
    """Which form the documents have, and the documents, as a list unless they are a table."""
    if issparse(documents) or hasattr(documents, "columns"):
        return "counts", documents
    if isinstance(documents, str | bytes | Mapping):
        raise UsageError(f"give a list of documents, not one {type(documents).__name__}")
    if hasattr(documents, "__array__") and not _holds_documents(np.asarray(documents)):
        return "counts", documents
    listed = [list(one.items()) if isinstance(one, Mapping) else one for one in documents]
    if all(isinstance(one, str) for one in listed):
        return "texts", listed
    for place, one in enumerate(listed):
        if not isinstance(one, Iterable):
            raise UsageError(f"document {place} is {one!r:.40}; leave it out, or make it empty")
    for place, one in enumerate(listed):
        if isinstance(one, str | bytes):
            raise UsageError(
                f"document {place} is {one!r:.40}, unlike others: give all as texts or all as lists"
            )
    listed = [one if isinstance(one, list) else list(one) for one in listed]
    return _form_of_parts(listed), listed


def _holds_documents(array: np.ndarray) -> bool:
    return isinstance(next(array.flat, None), str) or (array.ndim, array.dtype.kind) == (1, "O")


def _form_of_parts(documents: list[list[Any]]) -> Form:
    first = next(chain.from_iterable(documents), "")
    if isinstance(first, str):
        return "words"
    if isinstance(first, Real):
        if all(isinstance(number, Integral) for number in chain.from_iterable(documents)):
            raise UsageError(
                "lists of whole numbers may be counts or the ids of words: give counts as "
                "numpy.array(rows), and words as strings"
            )
        return "counts"
    parts = (part for part in chain.from_iterable(documents) if len(part))
    return "sentences" if isinstance(next(parts, [""])[-1], str) else "pairs"


def corpus_of(form: Form, documents: list[Any], language: str) -> Corpus:
    """From texts, which become sentences of lemmas without stop words, or from lists of words."""
    if form not in ("words", "sentences"):
        text = reviews_of(form, documents, language)
        return text.whole_sentences(text.terms()).compact()
    try:
        return (Corpus.from_documents if form == "words" else Corpus.from_sentences)(documents)
    except TypeError:  # words of several types cannot be put in order
        raise UsageError("each word must be a string") from None


def reviews_of(form: Form, documents: list[Any], language: str) -> ReviewText:
    if form in ("counts", "pairs"):
        raise UsageError("this needs the words in their order: give texts, or lists of words")
    reviews = [
        RawReview(text=one)
        if form == "texts"
        else RawReview(tokens=[one] if form == "words" else one)
        for one in documents
    ]
    try:
        return tokenise_reviews(reviews, language)
    except ValueError as error:  # a language that cannot be read
        raise UsageError(str(error)) from None


def ratings_of(ratings: Iterable[float] | None, n_reviews: int) -> Floats:
    if ratings is None:
        return np.full(n_reviews, np.nan)
    wanted = f"give {n_reviews} ratings, each from 1 to 5, or NaN for none"
    try:  # a column turns its own kind of missing value into NaN
        stars = np.array(ratings if hasattr(ratings, "__array__") else list(ratings), float)
    except (TypeError, ValueError) as error:
        raise UsageError(f"{wanted}: {error}") from None
    if stars.shape != (n_reviews,) or ((stars < 1) | (stars > 5)).any():
        raise UsageError(wanted)
    return stars


def encoder_of(encoder: bool | Encode) -> Encode | None:
    if callable(encoder):
        return lambda texts: np.array(encoder(texts), np.float32)
    if encoder not in (True, False, None):  # a folder must not pass for True, which fetches
        raise UsageError(f"encoder is True, False or a function of texts, not {encoder!r:.60}")
    return EncoderOnFirstUse(None) if encoder else None


def counts_of(pairs: list[list[Any]], words: Sequence[str] | None) -> tuple[csr_array, list[str]]:
    """From each document's (word, count) pairs, or (id, count) as gensim has them, to a matrix.

    With `words`, those are its columns and others are left out.
    """
    keys = [key for key, _ in chain.from_iterable(pairs)]
    numbered = all(isinstance(key, Integral) and int(key) >= 0 for key in keys)
    if not numbered and not all(isinstance(key, str) for key in keys):
        raise UsageError("each pair must be a word or its id from 0, and then its count")
    if words is None:
        words = column_names(max(keys, default=-1) + 1) if numbered else sorted(set(keys))
    index = {word: place for place, word in enumerate(words)}
    columns = np.array(keys if numbered else [index.get(key, len(words)) for key in keys], np.int64)
    rows = owners(starts_of(list(map(len, pairs))))
    counts = np.array([count for _, count in chain.from_iterable(pairs)], float)
    known = columns < len(words)
    shape = len(pairs), len(words)
    return csr_array((counts[known], (rows[known], columns[known])), shape), list(words)


def column_names(n: int) -> list[str]:
    if n > MOST_TOKENS // 100:
        raise UsageError(f"word ids must be numbered from 0 without large gaps; one is {n - 1:,}")
    return list(map(str, range(n)))


def unit_of(counts: csr_array) -> float:
    """The weight that counts as one use of a word: 1, or of fractional weights their median."""
    weights = counts.data[counts.data > 0]
    return 1.0 if np.array_equal(weights, np.round(weights)) else float(np.median(weights))


def spelled_out(counts: csr_array, words: Sequence[str], unit: float) -> Corpus:
    """A corpus with those counts, over the words in their given order."""
    if len(words) != counts.shape[1]:
        raise UsageError(f"there are {counts.shape[1]} columns, and {len(words)} words for them")
    if len(set(words)) < len(words):
        raise UsageError(f"the vocabulary has {Counter(words).most_common(1)[0][0]!r} twice")
    times = np.maximum(np.round(counts.data / unit), counts.data > 0)
    if times.sum() > MOST_TOKENS:
        raise UsageError(f"the counts add up to {times.sum():.3g}; the most is {MOST_TOKENS:,}")
    times = times.astype(np.int64)
    tokens = np.repeat(counts.indices.astype(np.int32), times)
    starts = starts_of(times)[counts.indptr]
    return Corpus(tuple(words), tokens, starts, np.arange(len(starts)))


def shuffled(corpus: Corpus) -> Corpus:
    """Counts have no order, and that of their columns must not pass for one."""
    noise = np.random.default_rng(0).random(len(corpus.tokens))
    order = np.argsort(owners(corpus.token_starts) + noise)
    return Corpus(
        corpus.vocabulary, corpus.tokens[order], corpus.sentence_starts, corpus.document_starts
    )
