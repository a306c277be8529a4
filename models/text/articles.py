"""Articles become the words that say what they are about, and marks for what lay between them.

An article's tokens depend on that article alone. Phrases, names and spellings need a whole slice
to judge, so each token keeps the evidence: its term, how it was written, and what it touched.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from topicloom.models.core.arrays import Ints, Mask, starts_of
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.jit import kernel
from topicloom.models.text.article_lexicon import (
    FULL_STOP_NUMBER,
    GAP_NUMBER,
    Lexicon,
    borrowed_lexicon,
)
from topicloom.models.text.article_text import WHOLE, RawArticle
from topicloom.models.text.article_words import FULL_STOP, GAP, reader_for
from topicloom.models.text.language import Language, Segmented, language_of
from topicloom.models.text.markup import plain_text
from topicloom.models.text.words import normal_form

_NONE = np.empty(0, np.uint32)


def tokenise_articles(
    articles: Iterable[RawArticle], default_language: str = "en", longest: int = WHOLE
) -> Corpus:
    """Each document has two sentences, its title and its body, and at most `longest` tokens."""
    with borrowed_lexicon() as lexicon:
        numbers, tokens, starts = tokenised_with(lexicon, articles, default_language, longest)
        vocabulary = tuple(lexicon.tokens.take(numbers).tolist())
    return Corpus(vocabulary, tokens, starts, np.arange(0, len(starts), 2))


def tokenised_with(
    lexicon: Lexicon, articles: Iterable[RawArticle], default_language: str, longest: int
) -> tuple[Ints, Ints, Ints]:
    """The vocabulary as numbers of the lexicon, the tokens as places in it, and their offsets."""
    parts = token_numbers(lexicon, articles, default_language, longest)
    tokens, starts = np.concatenate([_NONE, *parts]), starts_of(list(map(len, parts)))
    used = _shorten(tokens, starts, lexicon.traits["is_mark"].copy(), longest)
    numbers = lexicon.by_spelling(np.flatnonzero(used))
    places = np.empty(len(used), np.int32)
    places[numbers] = np.arange(len(numbers))
    return numbers, places.take(tokens[: starts[-1]]), starts


def token_numbers(
    lexicon: Lexicon, articles: Iterable[RawArticle], default_language: str, enough: int = WHOLE
) -> list[Ints]:
    """Of each article's title and then its body, with every mark."""
    numbers: list[Ints] = []
    spaced: dict[Language, dict[int, str]] = defaultdict(dict)
    for i, (title, text, declared, tokens) in enumerate(articles):
        numbers += _NONE, _NONE
        if tokens is not None:
            given = islice(chain.from_iterable(map(_as_given, tokens)), 2 * enough)
            numbers[2 * i + 1] = lexicon.numbered(list(given))
            continue
        parts = plain_text(title or ""), plain_text(text or "")
        try:
            language = language_of(" ".join(parts), declared, default_language)
        except ValueError:  # intake took it under other settings or extras: it counts as empty
            continue
        texts = spaced[language]
        for place, part in enumerate(parts, 2 * i):
            if isinstance(language, Segmented):
                cut = reader_for(language).segmented(language, normal_form(part))
                numbers[place] = lexicon.numbered(list(cut))
            elif part:  # in capitals throughout, "US" and "TO" cannot be told apart
                texts[place] = normal_form(part).title() if part.isupper() else part
    for language, texts in spaced.items():
        for place, own in zip(texts, lexicon.read(language, list(texts.values())), strict=True):
            numbers[place] = own
    lexicon.describe_new()
    return numbers


def _as_given(sentence: Sequence[str]) -> Iterator[str]:
    """Gaps keep a user's own tokens from being joined into phrases."""
    for word in filter(None, sentence):
        yield re.sub("[\0-\x1f]", " ", word)
        yield GAP
    yield FULL_STOP


@kernel
def _shorten(tokens: Ints, starts: Ints, is_mark: Mask, longest: int) -> Mask:
    """In place, each run of marks becomes one: a full stop if it held one, else a gap.

    Each article is cut to its first tokens. Returns which of the lexicon's are left.
    """
    used = np.zeros(len(is_mark), np.bool_)
    n = first = limit = 0
    for part in range(len(starts) - 1):
        limit, after_mark = n + longest if part % 2 == 0 else limit, False
        for token in tokens[first : starts[part + 1]]:
            if after_mark and is_mark[token]:
                stops = token == FULL_STOP_NUMBER or tokens[n - 1] == FULL_STOP_NUMBER
                tokens[n - 1] = FULL_STOP_NUMBER if stops else GAP_NUMBER
            elif n == limit:
                break
            else:
                tokens[n], after_mark = token, is_mark[token]
                n += 1
        first, starts[part + 1] = starts[part + 1], n
    for token in tokens[:n]:
        used[token] = True
    return used
