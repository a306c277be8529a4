"""What an article's title and opening say happened: its words, names and numbers."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise

import numpy as np
from scipy.sparse import hstack

from topicloom.models.core.arrays import Mask, owners
from topicloom.models.core.corpus import Corpus
from topicloom.models.news.params import EVENTS
from topicloom.models.news.prose import APART, Prose
from topicloom.models.news.repeats import boilerplate
from topicloom.models.news.types import TERM
from topicloom.models.news.weighting import term_counts
from topicloom.models.text.articles import RawArticle, tokenise_articles

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_LAST_WORD = re.compile(r"\s\S{0,40}$")
LETTERS_IN_WORD = 8
LONGEST_NAME = 80


def read_openings(
    articles: Sequence[RawArticle], language: str
) -> tuple[list[bytes], list[list[str]]]:
    """Each plain-text article's terms, as the bytes of a TERM array, and its names."""
    openings = [_opening(article) for article in articles]
    prose = Prose.from_tokens(tokenise_articles(openings, language))
    prose = prose.without(boilerplate(prose))
    numbers = Corpus.from_documents(
        _NUMBER.findall(f"{opening.title or ''} {opening.text or ''}") for opening in openings
    )
    counts = hstack(
        [term_counts(prose, EVENTS.weighting), numbers.counts().sign().log1p()], format="csr"
    )
    vocabulary = (*prose.terms.vocabulary, *(n.replace(",", "") for n in numbers.vocabulary))
    named = prose.names()
    told = np.bincount(prose.terms.tokens, prose.words["capital"] != 0, len(named)) > 0
    terms = np.empty(counts.nnz, TERM)
    terms["hash"] = np.array([zlib.crc32(term.encode()) for term in vocabulary])[counts.indices]
    terms["weight"] = counts.data
    votes = np.append(np.where(named, 1, -1) * told, np.zeros(len(numbers.vocabulary), int))
    terms["name"] = votes[counts.indices]
    return [terms[a:b].tobytes() for a, b in pairwise(counts.indptr.tolist())], _names(prose, named)


def _opening(article: RawArticle) -> RawArticle:
    if article.tokens is not None:
        most = EVENTS.opening // LETTERS_IN_WORD
        return replace(article, tokens=[list(islice(chain.from_iterable(article.tokens), most))])
    text = article.text or ""
    cut = _LAST_WORD.sub("", text[: EVENTS.opening]) if len(text) > EVENTS.opening else text
    return replace(article, text=cut)


def _names(prose: Prose, named: Mask) -> list[list[str]]:
    """Runs of words written as names. Where a capital tells nothing, the term's other uses do."""
    words = prose.words
    inside = (words["capital"] > 0) | (words["capital"] == 0) & named[prose.terms.tokens]
    goes_on = inside & np.roll(inside, -1) & (words["joint"] != APART)
    at = np.flatnonzero(inside)
    columns = owners(prose.terms.token_starts), words["spelling"], words["joint"], goes_on
    found: list[dict[str, None]] = [{} for _ in range(prose.terms.n_documents)]
    name = ""
    for article, spelling, joint, more in zip(*(c[at].tolist() for c in columns), strict=True):
        name += prose.spellings[spelling]
        if more:
            name += prose.joints[joint]
            continue
        if len(name) <= LONGEST_NAME:
            found[article][" ".join(name.split())] = None
        name = ""
    return [list(names)[: EVENTS.names] for names in found]
