"""Articles as the models read them: each word's term, its spelling, and how it meets the next."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import eq
from typing import Self

import numpy as np

from topicloom.models.core.arrays import Ints, Mask, owners, runs_of, starts_of, take_runs
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.article_lexicon import FULL_STOP_NUMBER, GAP_NUMBER, borrowed_lexicon
from topicloom.models.text.article_text import WHOLE, RawArticle
from topicloom.models.text.articles import tokenised_with

APART, SPACE = 0, 1  # the first two joints
OWN_SPELLING = 4  # uses of another spelling that one use of the term itself is worth
NAME_SHARE = 0.75  # of its telling uses, for a term to count as a name

WORD = np.dtype(
    [
        ("spelling", np.int32),
        ("joint", np.int8),  # to the next word
        ("capital", np.int8),  # 1 written as a name, -1 not, 0 where anything has a capital
        ("in_title", np.bool_),
        ("opens", np.bool_),  # a sentence
    ]
)


@dataclass(frozen=True)
class Prose:
    terms: Corpus  # one sentence to a document
    words: np.ndarray  # WORD, one for each token of `terms`
    spellings: np.ndarray  # of strings
    joints: tuple[str, ...]

    @classmethod
    def read(cls, raw: Iterable[RawArticle], language: str = "en", longest: int = WHOLE) -> Self:
        """The first so many tokens of each article, marks included."""
        with borrowed_lexicon() as lexicon:
            numbers, tokens, parts = tokenised_with(lexicon, raw, language, longest)
            traits = lexicon.traits.take(numbers)
            of_one_term = runs_of(traits["term"])  # a token begins with its term
            terms = tuple(lexicon.terms.take(numbers[of_one_term[:-1]]).tolist())
            spellings = lexicon.spellings.take(numbers)
        is_word, stops = ~traits["is_mark"], numbers == FULL_STOP_NUMBER
        spans = np.flatnonzero(~is_word & ~stops & (numbers != GAP_NUMBER))
        joint_of = is_word.astype(np.int8) * SPACE
        joint_of[spans] = np.arange(len(spans)) + SPACE + 1

        at = np.flatnonzero(is_word.take(tokens))
        starts = np.searchsorted(at, parts)
        words = np.zeros(len(at), WORD)
        words["spelling"] = spelled = tokens[at]
        words["opens"] = stops.take(tokens[at - 1])
        words["opens"][starts[starts < len(at)]] = True
        words["joint"][:-1] = joint_of.take(tokens[at[:-1] + 1]) * ~words["opens"][1:]
        words["in_title"] = owners(starts) % 2 == 0
        capitals = traits["like_name"].take(spelled)
        words["capital"] = (2 * capitals.astype(np.int8) - 1) * _telling(capitals, words["opens"])

        numbered = owners(of_one_term).take(spelled)
        text = Corpus(terms, numbered, starts[::2], np.arange(len(parts[::2])))
        joints = ("", " ", *spellings[spans])
        return cls(text, words, spellings, joints)

    def select(self, documents: Ints) -> Self:
        if np.array_equal(documents, np.arange(self.terms.n_documents)):
            return self
        taken, _ = take_runs(self.terms.token_starts, documents)
        return replace(self, terms=self.terms.select(documents), words=self.words.take(taken))

    def without(self, dropped: Mask) -> Self:
        """Each dropped word leaves a gap."""
        words = self.words.compress(~dropped)
        words["joint"][np.append(dropped[1:], False)[~dropped]] = APART
        return replace(self, terms=self.terms.keep_tokens(~dropped), words=words)

    def stemmed(self, letters: int) -> Self:
        """Terms that begin with the same letters become the first of them."""
        terms = self.terms
        alike = runs_of(np.array(terms.vocabulary, f"U{letters}"))
        firsts = tuple(map(terms.vocabulary.__getitem__, alike[:-1].tolist()))
        stems = replace(terms, vocabulary=firsts, tokens=owners(alike).take(terms.tokens))
        return replace(self, terms=stems)

    def sentence_starts(self) -> Ints:
        return np.append(np.flatnonzero(self.words["opens"]), len(self.words))

    def names(self) -> Mask:
        """The terms that are written as names, where a capital means something."""
        uses = 3 * self.terms.tokens + self.words["capital"] + 1
        plain, _, named = np.bincount(uses, None, 3 * len(self.terms.vocabulary)).reshape(-1, 3).T
        return np.asarray(named > NAME_SHARE * (named + plain))

    def shown(self, wanted: Mask) -> np.ndarray:
        """These terms in use, each in its own spelling if that is fairly common, else the usual."""
        term_of = np.zeros(len(self.spellings), np.int32)
        term_of[self.words["spelling"]] = self.terms.tokens
        votes = np.where(self.words["capital"] == 0, 0.01, 1)
        uses = np.bincount(self.words["spelling"], votes, len(self.spellings))
        used = np.flatnonzero(uses * wanted[term_of])
        best = np.full(len(wanted), -1)
        best[term_of[used]] = used
        # Most terms are written one way, and only the others' spellings need be read.
        rivals = used[np.bincount(term_of[used])[term_of[used]] > 1]
        lowered = map(str.lower, self.spellings.take(rivals).tolist())
        terms = map(self.terms.vocabulary.__getitem__, term_of[rivals].tolist())
        uses[rivals[np.fromiter(map(eq, lowered, terms), bool)]] *= OWN_SPELLING
        rising = rivals[::-1][np.argsort(uses[rivals[::-1]], kind="stable")]
        best[term_of[rising]] = rising
        return self.spellings.take(best[wanted])


def _telling(capitals: Mask, opens: Mask) -> Mask:
    """A capital tells nothing at a sentence's start, nor in a Headline Written Like This."""
    starts = np.append(np.flatnonzero(opens), len(opens))
    lengths = np.diff(starts)
    throughout = (np.diff(starts_of(capitals)[starts]) == lengths) & (lengths > 3)
    telling: Mask = ~(capitals & (opens | np.repeat(throughout, lengths)))
    return telling
