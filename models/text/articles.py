"""Articles become the words that say what they are about, and marks for what lay between them.

An article's tokens depend on that article alone. Phrases, names and spellings need a whole slice
to judge, so each token keeps the evidence: its term, how it was written, and what it touched.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise

import numpy as np

from topicloom.models.arrays import Ints, starts_of, take_runs
from topicloom.models.corpus import Corpus
from topicloom.models.text.article_words import (
    FULL_STOP,
    GAP,
    MARK,
    ArticleReader,
    parse_token,
    reader_for,
)
from topicloom.models.text.language import Segmented, language_of, normal_form
from topicloom.models.text.markup import plain_text


@dataclass(frozen=True)
class RawArticle:
    title: str | None = None
    text: str | None = None
    language: str | None = None
    tokens: Sequence[Sequence[str]] | None = None


def tokenise_articles(articles: Sequence[RawArticle], default_language: str = "en") -> Corpus:
    """Each document has two sentences: its title, then its whole body."""
    chunks = _Chunks()
    parts = [part for article in articles for part in chunks.of(article, default_language)]
    meanings = Corpus.from_documents(chunks.tokens)
    places, chunk_starts = take_runs(meanings.token_starts, np.concatenate([_NONE, *parts]))
    part_starts = chunk_starts[starts_of([len(part) for part in parts])]
    documents = np.arange(len(articles) + 1) * 2
    return _one_mark(Corpus(meanings.vocabulary, meanings.tokens[places], part_starts, documents))


def distinct_terms(articles: Corpus) -> list[str]:
    """Each tokenised article's terms, once each, with spaces between."""
    terms = articles.respell([parse_token(token).term for token in articles.vocabulary])
    counts = terms.counts()
    held = np.array(terms.vocabulary, object)[counts.indices].tolist()
    return [" ".join(held[start:end]) for start, end in pairwise(counts.indptr.tolist())]


_NONE = np.empty(0, np.int32)


class _Numbers(dict[str, int]):
    """Numbers each distinct chunk when it is first met, and reads it then."""

    def __init__(self, reader: ArticleReader, tokens: list[tuple[str, ...]]) -> None:
        self._read, self._tokens = reader.chunk, tokens

    def __missing__(self, chunk: str) -> int:
        number = self[chunk] = len(self._tokens)
        self._tokens.append(self._read(chunk))
        return number


class _Chunks:
    """Text is cut at spaces alone, which is ten times faster than any pattern."""

    def __init__(self) -> None:
        self.tokens: list[tuple[str, ...]] = [(GAP, FULL_STOP)]  # what each chunk stands for
        self._numbers = cache(lambda reader: _Numbers(reader, self.tokens))

    def of(self, article: RawArticle, default_language: str) -> Iterator[Ints]:
        """The chunks of the title, then those of the body."""
        if article.tokens is not None:
            yield _NONE
            yield self._whole(chain.from_iterable(map(_as_given, article.tokens)))
            return
        title, body = (plain_text(part or "") for part in (article.title, article.text))
        try:
            language = language_of(f"{title} {body}", article.language, default_language)
        except ValueError:  # intake took it under other settings or extras: it counts as empty
            yield from (_NONE, _NONE)
            return
        reader = reader_for(language)
        for part in map(normal_form, (title, body)):
            if isinstance(language, Segmented):
                yield self._whole(reader.segmented(language, part))
                continue
            # In capitals throughout, "US" and "TO" cannot be told apart.
            cut = (part.lower() if part.isupper() else part).replace("\n", " . ").split()
            yield np.fromiter(map(self._numbers(reader).__getitem__, cut), np.int32, len(cut))

    def _whole(self, tokens: Iterator[str]) -> Ints:
        self.tokens.append(tuple(tokens))
        return np.array([len(self.tokens) - 1], np.int32)


def _as_given(sentence: Sequence[str]) -> Iterator[str]:
    """Gaps keep a user's own tokens from being joined into phrases."""
    for word in filter(None, sentence):
        yield re.sub("[\0\x1e\x1f]", " ", word)
        yield GAP
    yield FULL_STOP


def _one_mark(text: Corpus) -> Corpus:
    """Each run of marks becomes one: a full stop if it held one, else a gap."""
    gap, full_stop = map(text.vocabulary.index, (GAP, FULL_STOP))
    is_mark = np.array([word.startswith(MARK) for word in text.vocabulary])[text.tokens]
    kept = np.ones(len(is_mark) + 1, bool)
    kept[1:-1] = ~(is_mark[1:] & is_mark[:-1])
    kept[text.sentence_starts] = True
    runs = np.flatnonzero(kept)
    tokens = np.where(np.diff(runs) > 1, np.int32(gap), text.tokens[runs[:-1]])
    tokens[np.searchsorted(runs, np.flatnonzero(text.tokens == full_stop), "right") - 1] = full_stop
    starts = np.searchsorted(runs, text.sentence_starts)
    return Corpus(text.vocabulary, tokens, starts, text.document_starts)
