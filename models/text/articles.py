"""Articles become the words that say what they are about, and marks for what lay between them.

An article's tokens depend on that article alone. Phrases, names and spellings need a whole slice
to judge, so each token keeps the evidence: its term, how it was written, and what it touched.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from topicloom.models.core.arrays import Ints, starts_of, take_runs
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.article_words import FULL_STOP, GAP, MARK, reader_for
from topicloom.models.text.chunks import cut_into_chunks
from topicloom.models.text.language import Language, Segmented, language_of
from topicloom.models.text.markup import plain_text
from topicloom.models.text.words import normal_form


@dataclass(frozen=True)
class RawArticle:
    title: str | None = None
    text: str | None = None
    language: str | None = None
    tokens: Sequence[Sequence[str]] | None = None


def tokenise_articles(articles: Sequence[RawArticle], default_language: str = "en") -> Corpus:
    """Each document has two sentences: its title, then its whole body."""
    meanings: list[Sequence[str]] = [(GAP, FULL_STOP)]  # the tokens that each chunk stands for
    chunks: dict[int, Ints] = {}  # of each title and body, by its place
    spaced: dict[Language, dict[int, str]] = defaultdict(dict)

    def add_whole(place: int, tokens: Iterable[str]) -> None:
        chunks[place] = np.array([len(meanings)])
        meanings.append(tuple(tokens))

    for i, article in enumerate(articles):
        if article.tokens is not None:
            add_whole(2 * i + 1, chain.from_iterable(map(_as_given, article.tokens)))
            continue
        parts = [normal_form(plain_text(part or "")) for part in (article.title, article.text)]
        try:
            language = language_of(" ".join(parts), article.language, default_language)
        except ValueError:  # intake took it under other settings or extras: it counts as empty
            continue
        for place, part in enumerate(parts, 2 * i):
            if isinstance(language, Segmented):
                add_whole(place, reader_for(language).segmented(language, part))
            else:  # in capitals throughout, "US" and "TO" cannot be told apart
                spaced[language][place] = part.title() if part.isupper() else part
    for language, texts in spaced.items():
        distinct, numbers, starts = cut_into_chunks(list(texts.values()))
        chunks |= zip(texts, np.split(numbers + len(meanings), starts[1:-1]), strict=True)
        meanings += map(reader_for(language).chunk, distinct)

    none = np.empty(0, np.int32)
    in_order = [chunks.get(place, none) for place in range(2 * len(articles))]
    meant = Corpus.from_sentences([meanings])
    places, chunk_starts = take_runs(meant.sentence_starts, np.concatenate([none, *in_order]))
    starts = chunk_starts[starts_of(list(map(len, in_order)))]
    documents = np.arange(len(articles) + 1) * 2
    return _one_mark(Corpus(meant.vocabulary, meant.tokens[places], starts, documents))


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
