"""The three passes in turn, and what they found as plain data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from topicloom.models.core.arrays import Ints
from topicloom.models.integration.expert import Segment
from topicloom.models.integration.method import SIMILAR, UNPLACED, Method, Problem

Row = dict[str, Any]

_LEANINGS = {1: "positive", 0: "neutral", -1: "negative"}


def summarise(
    method: Method, problem: Problem, segments: Sequence[Segment], ids: Sequence[str]
) -> Row:
    """Every placed sentence supports exactly one opinion."""
    sentences, placed = problem.sentences, method.align(problem)

    def opinions(members: Ints) -> list[Row]:
        if not len(members):
            return []
        chosen = method.represent(problem, members)
        found = [_opinion(problem, one, members[chosen == one], ids) for one in np.unique(chosen)]
        return sorted(found, key=lambda opinion: (opinion["miscellaneous"], -opinion["support"]))

    aspects, extra = [], []
    for aspect, name in enumerate(aspect_names(problem, segments, placed)):
        members = np.flatnonzero(placed == aspect)
        alike = (
            method.likeness(problem, aspect, members) >= SIMILAR if len(members) else members > 0
        )
        aspects.append(
            {"name": name, "expert": segments[aspect].text}
            | _totals(problem, members)
            | {"similar": opinions(members[alike]), "supplementary": opinions(members[~alike])}
        )
    for aspect in np.unique(placed[placed >= len(segments)]):
        members = np.flatnonzero(placed == aspect)
        name = _telling_words(problem, members, True)
        extra.append({"name": name} | _totals(problem, members) | {"opinions": opinions(members)})
    return {
        "sentences": len(sentences),
        "unplaced": int((placed == UNPLACED).sum()),
        "aspects": aspects,
        "extra": sorted(extra, key=lambda aspect: -aspect["support"]),
    }


def aspect_names(problem: Problem, segments: Sequence[Segment], placed: Ints) -> list[str]:
    """A paragraph is named by those of its words that the public uses most tellingly."""
    return [
        segment.heading
        or _telling_words(problem, np.flatnonzero(placed == i), problem.bodies[i] > 0)
        or f"paragraph {i + 1}"
        for i, segment in enumerate(segments)
    ]


def _telling_words(problem: Problem, members: Ints, allowed: np.ndarray | bool) -> str:
    sentences = problem.sentences
    here = sentences.presence[members].sum(axis=0)
    scores = here**2 / (sentences.frequency + 2) * sentences.nouns * sentences.specific * allowed
    best = np.argsort(-scores, kind="stable")[:2]
    return ", ".join(sentences.terms.vocabulary[w] for w in best if scores[w] > scores.max() / 4)


def _totals(problem: Problem, members: Ints) -> Row:
    signs = problem.sentences.signs[members]
    positive, negative = int((signs > 0).sum()), int((signs < 0).sum())
    return {"support": len(members), "positive": positive, "negative": negative}


def _opinion(problem: Problem, chosen: int, members: Ints, ids: Sequence[str]) -> Row:
    """Sentences that none represents are listed together, with the first as a sample."""
    sentences, miscellaneous = problem.sentences, bool(chosen == UNPLACED)
    chosen = members[0] if miscellaneous else chosen
    records = dict.fromkeys([sentences.records[chosen], *sentences.records[members].tolist()])
    return {
        "text": sentences.texts[chosen],
        "leaning": "mixed" if miscellaneous else _LEANINGS[sentences.signs[chosen]],
        "miscellaneous": miscellaneous,
        "support": len(members),
        "review_ids": [ids[record] for record in records],
    }
