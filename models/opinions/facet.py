"""Facet, the default model: aspects that are true to their names, and polarity learned for life."""

from dataclasses import replace
from math import ceil

import numpy as np
from scipy.sparse import hstack

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.mixture import softmax
from topicloom.models.opinions.aspects import examples
from topicloom.models.opinions.aspects.classifier import Classifier, likeliest, teach
from topicloom.models.opinions.aspects.finding import DomainAspects, find_aspects
from topicloom.models.opinions.aspects.meanings import (
    in_a_plain_place,
    leanings,
    meanings_of,
    pinned,
)
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.aspects.terms import presence, stop_words, terms_in
from topicloom.models.opinions.describe import aspect_words, opinion_words
from topicloom.models.opinions.polarity import Polarity, fit_polarity, read_polarity
from topicloom.models.opinions.seeds import speller
from topicloom.models.opinions.types import (
    Aspect,
    ClauseLabels,
    OpinionFit,
    OpinionInputs,
    OpinionModel,
    Parameters,
    sides,
)
from topicloom.models.text.en.aspect_words import CHEAP
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.reviews import RawReview, tokenise_reviews


def fit(inputs: OpinionInputs) -> OpinionFit:
    text = inputs.text
    spell = speller(text, inputs.language)
    signs = {spell(seed): sign for seed, sign in inputs.sentiment_seeds.items()}
    shown = tokenise_reviews([RawReview(text=e.text) for e in inputs.examples], inputs.language)
    wanted = np.array([example.polarity for example in inputs.examples], float)
    told = (shown, wanted) if np.isfinite(wanted).any() else None
    polarity, parameters = fit_polarity(text, inputs.ratings, inputs.polarity, signs, told)
    found, learned = learn_aspects(inputs)
    labels = _labels(learned, text, polarity)

    words = aspect_words(found, learned["meanings"])
    aspects = tuple(
        Aspect(
            about,
            *said,
            name=group.name if group.seeded else None,
            from_knowledge=brought,
            title=group.name,
        )
        for group, brought, about, said in zip(
            found.aspects,
            found.from_knowledge,
            words,
            opinion_words(text, labels, words),
            strict=True,
        )
    )
    return OpinionFit(
        labels, aspects, {**parameters, **learned}, None, found.evidence, found.checks
    )


def label(parameters: Parameters, text: ReviewText) -> ClauseLabels:
    return _labels(parameters, text, read_polarity(parameters, text))


def learn_aspects(inputs: OpinionInputs) -> tuple[DomainAspects, Parameters]:
    """The aspects, and the arrays with which `read_aspects` recognises them."""
    text = _sample(inputs.text)
    given = [example for example in inputs.examples if example.aspects is not None]
    shown = tokenise_reviews([RawReview(text=example.text) for example in given], inputs.language)
    found = find_aspects(inputs, text)
    vocabulary, small = found.grouping.vocabulary, stop_words(text)
    clauses = hstack([vocabulary.clauses, presence(small, small.vocabulary)], format="csr")
    leaning = leanings(found)
    have_parts = np.array([group.has_parts for group in found.aspects], bool)
    classifier = teach(clauses, text, leaning, meanings_of(found, leaning), have_parts)
    classifier = replace(classifier, meanings=in_a_plain_place(found, classifier.meanings))
    arrays = {
        "terms": np.array(vocabulary.terms, str),
        "stop_words": np.array(small.vocabulary, str),
    }
    if found.aspects:
        if given:
            right = np.array([[g.name in (e.aspects or ()) for g in found.aspects] for e in given])
            classifier = examples.corrected(classifier, vocabulary, shown, right)
            arrays["example_prints"], arrays["example_aspects"] = examples.remembered(shown, right)
        meanings = pinned(classifier.meanings, found.grouping.pins, vocabulary.reviews)
        classifier = replace(classifier, meanings=meanings)
    return found, arrays | {
        "coefficients": _coarse(classifier.coefficients, 1 / 32),
        "meanings": _coarse(classifier.meanings, 1 / 256),
        "hints": classifier.hints,
        "sizes": classifier.sizes,
    }


def read_aspects(
    parameters: Parameters, text: ReviewText, polarity: Polarity
) -> tuple[Ints, Floats, Ints]:
    """`aspects`, `confidence` and `further`, as `ClauseLabels` has them."""
    terms, classifier = parameters["terms"].tolist(), _classifier(parameters)
    is_seed = (classifier.meanings[parameters["terms"] == CHEAP] == 1).any()
    complaints = None if is_seed else sides(polarity.clauses) < 0
    small = presence(stop_words(text), parameters["stop_words"].tolist())
    clauses = hstack([terms_in(text, terms, complaints), small], format="csr")
    chances, mentioned = classifier.chances(clauses, text)
    if "example_prints" in parameters:
        known, prints = parameters["example_prints"], examples.fingerprints(text)
        seen = np.isin(prints, known)
        mentioned[seen] = parameters["example_aspects"][np.searchsorted(known, prints[seen])]
    return likeliest(chances, mentioned)


def _sample(text: ReviewText) -> ReviewText:
    """The English reviews or the others, whichever are more; evenly spaced, if they are many."""
    chosen = np.flatnonzero(text.english == (2 * text.english.sum() > len(text.english)))
    clauses = np.diff(text.words.document_starts)[chosen].sum()
    chosen = chosen[:: max(ceil(clauses / PARAMS.most_clauses), 1)]
    return text.select(chosen) if len(chosen) < len(text.texts) else text


def _coarse(values: Floats, step: float) -> Floats:
    """In whole steps, which compress to a third."""
    return np.asarray(np.round(values / step) * step + 0.0, np.float16)


def _classifier(parameters: Parameters) -> Classifier:
    if "meanings" in parameters:
        floats = (parameters[name].astype(np.float32) for name in ("coefficients", "meanings"))
        coefficients, meanings = floats
        return Classifier(coefficients, meanings, parameters["hints"], parameters["sizes"])
    # A fit of the first release, which stays current in a pruned domain. It had no "other".
    ratios = np.pad(parameters["log_ratios"].astype(np.float32), ((0, 0), (0, 1)))
    sizes = np.append(parameters["prior"], 1).astype(np.float32) / 2 + 1e-9
    shares = softmax(ratios + np.log(sizes))[: len(parameters["terms"]), :-1]
    return Classifier(ratios, (2 * shares).clip(0, 1), np.zeros(shares.shape, bool), sizes)


def _labels(parameters: Parameters, text: ReviewText, polarity: Polarity) -> ClauseLabels:
    aspects, confidence, further = read_aspects(parameters, text, polarity)
    return ClauseLabels(aspects, confidence, polarity.clauses, polarity.reviews, further)


FACET = OpinionModel(fit, label)
