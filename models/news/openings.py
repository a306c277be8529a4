"""What an article's title and opening say happened: its words, names and numbers."""

import re
import zlib
from collections.abc import Sequence
from itertools import chain, islice, pairwise

import numpy as np
from scipy.sparse import hstack

from topicloom.models.core.arrays import Ints, Mask, owners
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.rows import holders
from topicloom.models.news.params import EVENTS
from topicloom.models.news.prose import APART, Prose
from topicloom.models.news.repeats import boilerplate
from topicloom.models.news.types import TERM
from topicloom.models.news.weighting import term_counts
from topicloom.models.text.article_text import RawArticle
from topicloom.models.text.article_words import LONGEST_WORD
from topicloom.models.text.en.words import NEWS_STOP_WORDS

_NUMBER = re.compile(r"\d\d*(?:[.,]\d+)*")  # a lone class first, so that the scan can skip
LETTERS_IN_WORD = 8
LONGEST_NAME = 80
FEWEST_FOR_FURNITURE = 10


def read_openings(
    articles: Sequence[RawArticle], language: str
) -> tuple[list[bytes], list[list[str]]]:
    """Each plain-text article's terms, as the bytes of a TERM array, and its names."""
    if not articles:
        return [], []
    openings = [_opening(article) for article in articles]
    prose = Prose.read(openings, language)
    prose = prose.without(boilerplate(prose))
    prose = prose.without(_furniture(prose)[prose.terms.tokens])
    numbers = Corpus.from_documents(
        _NUMBER.findall(f"{opening.title or ''} {opening.text or ''}") for opening in openings
    )
    counts = hstack(
        [term_counts(prose, EVENTS.weighting), numbers.counts().sign().log1p()], format="csr"
    )
    vocabulary = (*prose.terms.vocabulary, *(n.replace(",", "") for n in numbers.vocabulary))
    votes = _name_votes(prose)
    terms = np.empty(counts.nnz, TERM)
    terms["hash"] = np.fromiter(map(zlib.crc32, map(str.encode, vocabulary)), "u4")[counts.indices]
    terms["weight"] = counts.data
    terms["name"] = np.pad(votes, (0, len(numbers.vocabulary)))[counts.indices]
    return [terms[a:b].tobytes() for a, b in pairwise(counts.indptr.tolist())], _names(prose, votes)


def _opening(article: RawArticle) -> RawArticle:
    if article.tokens is not None:
        most = EVENTS.opening // LETTERS_IN_WORD
        return article._replace(tokens=[list(islice(chain.from_iterable(article.tokens), most))])
    text = article.text or ""
    space = text.find(" ", EVENTS.opening, EVENTS.opening + LONGEST_WORD)
    return RawArticle(article.title, text[: max(space, EVENTS.opening)], article.language)


def _name_votes(prose: Prose) -> Ints:
    """Per term: 1 for a name, -1 for another word, and 0 if its every capital opens a sentence."""
    terms, words = prose.terms, prose.words
    told = np.bincount(terms.tokens, words["capital"] != 0, len(terms.vocabulary)) > 0
    return np.where(prose.names(), 1, -1) * told


def _furniture(prose: Prose) -> Mask:
    """Terms that many texts have and hardly a title: an agency's credit, a prompt to subscribe."""
    in_title = prose.words["in_title"]
    titles, texts = (holders(prose.terms.keep_tokens(m).counts()) for m in (in_title, ~in_title))
    many = max(EVENTS.furniture * prose.terms.n_documents, FEWEST_FOR_FURNITURE)
    rare = (texts >= many) & (titles < EVENTS.furniture * texts)
    # Titles leave out a first name too, but they have the surname that follows it.
    tokens, touches = prose.terms.tokens, prose.words["joint"] != APART
    leads = touches & (titles[np.roll(tokens, -1)] >= EVENTS.furniture * texts[tokens])
    first_name = np.bincount(tokens, leads, len(texts)) > prose.terms.word_counts() / 2
    titled = np.diff(prose.terms.keep_tokens(in_title).token_starts) > 0
    return np.asarray(rare & ~first_name & (titled.mean() > 0.5))


def _names(prose: Prose, votes: Ints) -> list[list[str]]:
    """Runs of words written as names. Where a capital tells nothing, the term's other uses do."""
    words, vote = prose.words, votes[prose.terms.tokens]
    touches = words["joint"] != APART
    inside = (words["capital"] > 0) | (words["capital"] == 0) & (vote > 0)
    inside |= (words["capital"] == 0) & (vote == 0) & touches & np.roll(words["capital"] > 0, -1)
    goes_on = inside & np.roll(inside, -1) & touches
    at = np.flatnonzero(inside)
    columns = owners(prose.terms.token_starts)[at], prose.spellings[words["spelling"][at]]
    joints = np.array(prose.joints, object)[words["joint"][at] * goes_on[at]]
    found: list[dict[str, None]] = [{} for _ in range(prose.terms.n_documents)]
    name = ""
    for article, spelling, joint in zip(*(c.tolist() for c in (*columns, joints)), strict=True):
        name += spelling + joint
        if not joint:
            if len(name) <= LONGEST_NAME and name.lower() not in NEWS_STOP_WORDS:
                found[article][" ".join(name.split())] = None
            name = ""
    return [list(names)[: EVENTS.names] for names in found]
