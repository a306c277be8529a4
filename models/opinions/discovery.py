"""Seeds for aspects that nobody seeded: the things that reviewers pass judgement on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask, owners
from topicloom.models.core.links import VerifiedLinks, WordLink, link_arrays
from topicloom.models.core.synonyms import context_cosines
from topicloom.models.opinions.seeds import SeededTerms
from topicloom.models.opinions.types import OpinionInputs, Weighted
from topicloom.models.text.en.lexicon import sentiment_words
from topicloom.models.text.en.vague import VAGUE
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.terms import distance_from, is_one_of

_CANDIDATES_PER_ASPECT = 6
_CONTEXT_WORDS = 1500
_ALIKE = 0.3  # cosine of two words' contexts
_LINKED = 0.2  # added to it by a must-link
_SAME = 2.0  # above any cosine: for pins
_ENGLISH = 0.01  # with fewer subjects a clause than this, frequency must decide
_DETERMINERS = {"the", "its", "their"}
_COPULAS = {"is", "was", "are", "were", "seems", "feels", "looks", "works"}


@dataclass(frozen=True)
class Nucleus:
    title: str
    words: tuple[str, ...]
    linked: frozenset[str]  # the words that a must-link ties to the first

    def title_for(self, found: Weighted) -> str | None:
        """None if the aspect that grew from the nucleus has left its words behind."""
        return self.title if any(word in self.words for word, _ in found[:2]) else None


def find_nuclei(
    inputs: OpinionInputs, seeded: SeededTerms, clauses: csr_array, taken: Mask
) -> list[Nucleus]:
    """Groups of alike words, unlike the seeded aspects. `taken` terms are no candidates."""
    text, links, n = inputs.text, inputs.links, inputs.n_aspects - len(seeded.aspects)
    vocabulary = seeded.corpus.vocabulary
    index = {word: i for i, word in enumerate(vocabulary)}
    groups = [[index[word] for word in seeds] for seeds in seeded.aspects.values() if seeds]
    seeds = [word for group in groups for word in group]
    judged = _judged(text, seeded) * ~taken
    judged[seeds] = 0
    order = np.argsort(-judged, kind="stable")[: n * _CANDIDATES_PER_ASPECT]
    words = np.array([*seeds, *order[judged[order] > 0]], int)
    modifiers = _modifiers(seeded, words)
    alike = _context_cosines(clauses, words)
    _overrule(alike, [vocabulary[word] for word in words], modifiers, links)
    members = [np.flatnonzero(np.isin(words, group)).tolist() for group in groups]
    heads = [list(group) for group in members]
    for candidate, row in enumerate(alike[len(seeds) :], len(seeds)):
        nearness = [
            _nearness(row[head], row[all_]) for head, all_ in zip(heads, members, strict=True)
        ]
        if max(nearness, default=0) >= _ALIKE:
            members[int(np.argmax(nearness))].append(candidate)
        elif len(members) < len(groups) + n:
            heads.append([candidate])
            members.append([candidate])
    must = {frozenset((link.word_a, link.word_b)) for link in links.must}
    nuclei = []
    for group in members[len(groups) :]:
        spelled = tuple(vocabulary[word] for word in words[group])
        linked = frozenset(word for word in spelled if {word, spelled[0]} in must)
        title = "_".join(filter(None, (modifiers[group[0]], spelled[0])))
        nuclei.append(Nucleus(title, spelled, linked))
    return nuclei


def _nearness(to_heads: Floats, to_members: Floats) -> float:
    """A pin or cannot-link to any member decides; otherwise only the heads count."""
    if to_members.max() >= _SAME:
        return float(to_members.max())
    return -1 if to_members.min() < 0 else float(to_heads.max())


def _judged(text: ReviewText, seeded: SeededTerms) -> Floats:
    """Per term, how often and how typically it stands as in "the X is" or "great X"."""
    words, corpus = text.words, seeded.corpus
    size = len(corpus.vocabulary)

    def count(where: Mask) -> Floats:
        return np.bincount(corpus.tokens, where[seeded.positions], size).astype(float)

    determined = distance_from(words, is_one_of(words, _DETERMINERS))
    opening = np.arange(len(words.tokens)) - words.sentence_starts[owners(words.sentence_starts)]
    subject = np.roll(is_one_of(words, _COPULAS), -1) & text.content
    subject &= (determined > 0) & (determined <= 3) | (opening <= 1)
    after_praise = distance_from(words, sentiment_words(words.vocabulary)[words.tokens]) == 1
    heads, counts = count(subject), corpus.word_counts()
    # Other places count only for a word that is known to be a noun.
    elsewhere = count(np.roll(subject, -1)) + 0.3 * count(after_praise)
    judged = heads + np.minimum(elsewhere, 2 * heads)
    if heads.sum() < len(text.clauses) * _ENGLISH:
        judged += counts / 100
    else:
        judged *= heads >= min(2, heads.max(initial=0))
    usable = np.array([word not in VAGUE for word in corpus.vocabulary], bool)
    usable &= ~sentiment_words(corpus.vocabulary) & (counts >= min(3, counts.max(initial=0)))
    return np.asarray(judged * usable * (judged / np.maximum(counts, 1)) ** 0.25)


def _context_cosines(clauses: csr_array, words: Ints) -> Floats:
    """A word's context is itself, and the words that share its clauses beyond chance."""
    spread = np.bincount(clauses.indices, minlength=clauses.shape[1]).astype(float)
    ranked = np.argsort(-spread, kind="stable")
    context = np.union1d(ranked[:_CONTEXT_WORDS], words)
    together = (clauses[:, words].T @ clauses[:, context]).toarray()
    own = np.searchsorted(context, words)
    together[np.arange(len(words)), own] = 0
    return context_cosines(together, spread[context], 0.8, own)


def _overrule(
    alike: Floats, words: list[str], modifiers: list[str | None], links: VerifiedLinks
) -> None:
    """Apply links. One that names "battery" holds for "battery life" too."""
    rows = {name: i for names in (modifiers, words) for i, name in enumerate(names) if name}

    def cells(some: Sequence[WordLink]) -> tuple[Ints, Ints]:
        pairs = np.array([*rows.values()], int)[link_arrays(some, list(rows))[0]]
        return pairs, pairs[:, ::-1]

    alike[cells(links.must)] += _LINKED
    alike[cells(links.cannot)] = -1
    alike[cells([link for link in links.must if link.pinned])] = _SAME
    alike[cells([link for link in links.cannot if link.pinned])] = -1


def _modifiers(seeded: SeededTerms, words: Ints) -> list[str | None]:
    """For each word, the one that mostly stands before it, if any: "battery" for "life"."""
    corpus = seeded.corpus
    joined = (np.diff(seeded.positions) == 1) & (np.diff(owners(corpus.sentence_starts)) == 0)
    joined &= ~sentiment_words(corpus.vocabulary)[corpus.tokens[:-1]]
    before, after = corpus.tokens[:-1][joined], corpus.tokens[1:][joined]
    found = []
    for word, count in zip(words, corpus.word_counts()[words], strict=True):
        counts = np.bincount(before[after == word], minlength=1)
        found.append(
            corpus.vocabulary[counts.argmax()] if counts.max() > max(count / 2, 2) else None
        )
    return found
