"""Facet, the default model: seeded aspects by clause, and polarity that is learned for life."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, hstack

from topicloom.models.core.arrays import Floats
from topicloom.models.core.corpus import Corpus
from topicloom.models.opinions.describe import aspect_words, opinion_words
from topicloom.models.opinions.discovery import Nucleus, find_nuclei
from topicloom.models.opinions.guidance import corrected, guide_by
from topicloom.models.opinions.mixture import (
    Assignment,
    Mixture,
    assign,
    claimed_words,
    fit_mixture,
)
from topicloom.models.opinions.polarity import Polarity, fit_polarity, read_polarity
from topicloom.models.opinions.seeds import seeded_terms, speller
from topicloom.models.opinions.types import (
    NO_ASPECT,
    Aspect,
    ClauseLabels,
    OpinionFit,
    OpinionInputs,
    OpinionModel,
    Parameters,
)
from topicloom.models.text.en.lexicon import sentiment_words
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.terms import is_wordlike, opinion_terms

_SAME_SENTENCE, _SAME_REVIEW = 0.8, 0.3
_TELLING = 0.8  # confidence that sentiment words alone must reach, as "Delicious!" may


def fit(inputs: OpinionInputs) -> OpinionFit:
    text, links = inputs.text, inputs.links
    spell = speller(text, inputs.language)
    signs = {spell(seed): sign for seed, sign in inputs.sentiment_seeds.items()}
    polarity, parameters = fit_polarity(text, inputs.ratings, inputs.polarity, signs)

    seeded = seeded_terms(replace(inputs, sentiment_seeds={}), negate=False)
    terms, stop_words = seeded.corpus, _stop_words(text)
    present = _present(terms)
    clauses, sticky = hstack([present, _present(stop_words)], format="csr"), _stickiness(text)
    nuclei, guide = [], guide_by(seeded, [], links, len(stop_words.vocabulary))
    if inputs.n_aspects > len(seeded.aspects):
        taken = claimed_words(clauses, sticky, guide)[: len(terms.vocabulary)]
        nuclei = find_nuclei(inputs, seeded, present, taken)
        guide = guide_by(seeded, nuclei, links, len(stop_words.vocabulary))
    mixture, assignment = fit_mixture(clauses, sticky, guide)
    words = aspect_words(present, assignment, terms, guide)
    if mended := corrected(guide, words, mixture.log_ratios, terms, inputs):
        guide = mended
        mixture, assignment = fit_mixture(clauses, sticky, guide)
        words = aspect_words(present, assignment, terms, guide)

    labels = _labels(text, terms, mixture, assignment, polarity)
    names = [*seeded.aspects, *[None] * len(nuclei)]
    titles = [None] * len(seeded.aspects) + list(
        map(Nucleus.title_for, nuclei, words[len(seeded.aspects) :])
    )
    aspects = tuple(
        Aspect(words[k], *said, (), names[k], guide.from_knowledge[k], titles[k])
        for k, said in enumerate(opinion_words(text, labels, words))
    )
    arrays = {
        "terms": np.array(terms.vocabulary, str),
        "stop_words": np.array(stop_words.vocabulary, str),
        "log_ratios": mixture.log_ratios.astype(np.float16),
        "seeds": mixture.seeds.astype(np.float16),
        "prior": mixture.prior,
    }
    return OpinionFit(labels, aspects, {**parameters, **arrays})


def label(parameters: Parameters, text: ReviewText) -> ClauseLabels:
    vocabulary = parameters["terms"].tolist()
    terms = opinion_terms(text, vocabulary, negate=False).onto(vocabulary)
    stop_words = _stop_words(text).onto(parameters["stop_words"].tolist())
    clauses = hstack([_present(terms), _present(stop_words)], format="csr")
    arrays = (parameters[name].astype(np.float32) for name in ("log_ratios", "seeds", "prior"))
    mixture = Mixture(*arrays)
    assignment = assign(mixture, clauses, _stickiness(text))
    return _labels(text, terms, mixture, assignment, read_polarity(parameters, text))


def _stop_words(text: ReviewText) -> Corpus:
    return text.lemmas.keep_tokens(~text.content & is_wordlike(text.lemmas)).compact()


def _present(corpus: Corpus) -> csr_array:
    clauses = corpus.by_sentence().counts()
    clauses.data[:] = 1
    return clauses


def _stickiness(text: ReviewText) -> Floats:
    """Per boundary between clauses, the chance of staying with the neighbour's aspect."""
    sticky = np.full(len(text.clauses) + 1, _SAME_SENTENCE, np.float32)
    sticky[text.sentence_starts()] = _SAME_REVIEW
    sticky[text.words.document_starts] = 0
    return sticky[1:-1, None]


def _labels(
    text: ReviewText, terms: Corpus, mixture: Mixture, assigned: Assignment, polarity: Polarity
) -> ClauseLabels:
    """A sentence with no known term has no aspect, and a bare "Great!" mentions none."""
    n_terms = np.diff(text.whole_sentences(terms).sentence_starts)
    seeds = mixture.seeds[: len(terms.vocabulary)] > 0
    topical = terms.keep_tokens((~sentiment_words(terms.vocabulary) | seeds)[terms.tokens])
    bare = (np.diff(topical.sentence_starts) == 0) & (assigned.confidence < _TELLING)
    placed = np.repeat(n_terms > 0, np.diff(text.sentence_starts())) & (assigned.confidence > 0)
    aspects = np.where(placed, assigned.aspects, NO_ASPECT)
    return ClauseLabels(
        aspects, assigned.confidence * placed / (1 + 2 * bare), polarity.clauses, polarity.reviews
    )


FACET = OpinionModel(fit, label)
