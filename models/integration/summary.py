"""The three passes in turn, and what they found as plain data."""

from collections.abc import Sequence

import numpy as np

from topicloom.models.core.arrays import Ints
from topicloom.models.integration.expert import Segment
from topicloom.models.integration.method import METHODS, SIMILAR, UNPLACED, Problem
from topicloom.models.integration.problem import Public, pose
from topicloom.models.integration.types import (
    AspectTotals,
    ExpertAspect,
    ExtraAspect,
    Integration,
    Opinion,
)

_LEANINGS = {1: "positive", 0: "neutral", -1: "negative"}


def integrate(public: Public, segments: Sequence[Segment], extra: int, model: str) -> Integration:
    """Every placed sentence supports exactly one opinion."""
    method, (problem, notes) = (
        METHODS[model],
        pose(segments, public.sentences, public.must_links, extra, public.language),
    )
    placed = method.align(problem)

    def opinions(members: Ints) -> list[Opinion]:
        chosen = method.represent(problem, members) if len(members) else members
        found = [
            _opinion(problem, one, members[chosen == one], public.ids) for one in np.unique(chosen)
        ]
        return sorted(found, key=lambda opinion: (opinion["miscellaneous"], -opinion["support"]))

    aspects, others = list[ExpertAspect](), list[ExtraAspect]()
    for aspect, name in enumerate(aspect_names(problem, segments, placed)):
        members = np.flatnonzero(placed == aspect)
        likeness = method.likeness(problem, aspect, members) if len(members) else members
        aspects.append(
            {
                **_totals(name, problem, members),
                "expert": segments[aspect].text,
                "similar": opinions(members[likeness >= SIMILAR]),
                "supplementary": opinions(members[likeness < SIMILAR]),
            }
        )
    for aspect in np.unique(placed[placed >= len(segments)]):
        members = np.flatnonzero(placed == aspect)
        name = _telling_words(problem, members, True)
        others.append({**_totals(name, problem, members), "opinions": opinions(members)})
    return {
        "subject": public.subject,
        "model": model,
        "notes": notes,
        "sentences": len(placed),
        "unplaced": int((placed == UNPLACED).sum()),
        "aspects": aspects,
        "extra": sorted(others, key=lambda aspect: -aspect["support"]),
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


def _totals(name: str, problem: Problem, members: Ints) -> AspectTotals:
    signs = problem.sentences.signs[members]
    positive, negative = int((signs > 0).sum()), int((signs < 0).sum())
    return {"name": name, "support": len(members), "positive": positive, "negative": negative}


def _opinion(problem: Problem, chosen: int, members: Ints, ids: Sequence[str]) -> Opinion:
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
