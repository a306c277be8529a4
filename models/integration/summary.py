"""The three passes in turn, and what they found as plain data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from topicloom.models.core.arrays import Ints
from topicloom.models.integration.expert import Segment
from topicloom.models.integration.method import METHODS, SIMILAR, UNPLACED, Integrator, Problem
from topicloom.models.integration.problem import Public, pose
from topicloom.models.integration.stance import stances
from topicloom.models.integration.types import (
    AspectTotals,
    Difference,
    ExpertAspect,
    ExtraAspect,
    Integration,
    Opinion,
    Point,
    Stance,
)

_LEANINGS = {1: "positive", 0: "neutral", -1: "negative"}
_STANCES: dict[int, Stance] = {1: "agrees", 0: "adds", -1: "disputes"}
_WIDELY, _DOUBT = 0.25, 0.05  # a share of disputes, and the chance that the true one is lower


def integrate(public: Public, segments: Sequence[Segment], extra: int, model: str) -> Integration:
    """Every placed sentence supports exactly one opinion."""
    covered = [segment for segment in segments if segment.kind == "aspect"]
    problem, notes = pose(covered, public, extra)
    method = METHODS[model]
    placed = method.align(problem)
    names = _aspect_names(problem, covered, placed)
    summary = _Summary(method, problem, public.ids)
    aspects = [
        summary.expert_aspect(aspect, name, covered[aspect].text, np.flatnonzero(placed == aspect))
        for aspect, name in enumerate(names)
    ]
    others = [
        summary.extra_aspect(np.flatnonzero(placed == aspect))
        for aspect in np.unique(placed[placed >= len(covered)])
    ]
    given = iter(names)
    return {
        "subject": public.subject,
        "model": model,
        "notes": notes,
        "sentences": len(placed),
        "unplaced": int((placed == UNPLACED).sum()),
        "differences": _differences(aspects),
        "aspects": aspects,
        "extra": sorted(others, key=lambda aspect: -aspect["support"]),
        "parts": [
            {
                "kind": s.kind,
                "name": next(given) if s.kind == "aspect" else s.heading,
                "text": s.text,
            }
            for s in segments
        ],
    }


@dataclass(frozen=True)
class _Summary:
    method: Integrator
    problem: Problem
    ids: Sequence[str]  # of the records

    def expert_aspect(self, aspect: int, name: str, text: str, members: Ints) -> ExpertAspect:
        problem, expert = self.problem, self.problem.expert
        taken = stances(problem, aspect, members)
        likeness = (
            self.method.likeness(problem, aspect, members, taken) if len(members) else members
        )
        sides = np.where(taken.sides < 0, -1, likeness >= SIMILAR)
        points = np.where(sides, taken.points, UNPLACED)
        opinions = [
            opinion
            for point, side in sorted({*zip(points.tolist(), sides.tolist(), strict=True)})
            for opinion in self._opinions(members[(points == point) & (sides == side)], side, point)
        ]
        opinions.sort(key=_prominence)
        return {
            **self._totals(name, members),
            "expert": text,
            "agree": int((sides > 0).sum()),
            "dispute": int((sides < 0).sum()),
            "add": int((sides == 0).sum()),
            "points": [
                {
                    "text": expert.quoted(int(said)),
                    "leaning": _LEANINGS[expert.signs[said]],
                    "agree": int((sides[points == point] > 0).sum()),
                    "dispute": int((sides[points == point] < 0).sum()),
                }
                for point, said in enumerate(np.flatnonzero(expert.records == aspect))
            ],
            "similar": [opinion for opinion in opinions if opinion["stance"] == "agrees"],
            "supplementary": [opinion for opinion in opinions if opinion["stance"] != "agrees"],
        }

    def extra_aspect(self, members: Ints) -> ExtraAspect:
        totals = self._totals(_telling_words(self.problem, members, True), members)
        return {**totals, "opinions": sorted(self._opinions(members, 0, UNPLACED), key=_prominence)}

    def _totals(self, name: str, members: Ints) -> AspectTotals:
        signs = self.problem.sentences.signs[members]
        positive, negative = int((signs > 0).sum()), int((signs < 0).sum())
        return {"name": name, "support": len(members), "positive": positive, "negative": negative}

    def _opinions(self, members: Ints, side: int, point: int) -> Iterator[Opinion]:
        """Sentences that none stands for are listed together, with the first as a sample."""
        sentences, chosen = self.problem.sentences, self.method.represent(self.problem, members)
        for one in np.unique(chosen).tolist():
            alike, miscellaneous = members[chosen == one], one == UNPLACED
            quoted = alike[0] if miscellaneous else one
            records = dict.fromkeys([sentences.records[quoted], *sentences.records[alike].tolist()])
            yield {
                "text": sentences.quoted(quoted),
                "leaning": "mixed" if miscellaneous else _LEANINGS[sentences.signs[quoted]],
                "miscellaneous": miscellaneous,
                "support": len(alike),
                "review_ids": [self.ids[record] for record in records],
                "stance": _STANCES[side],
                "point": None if point == UNPLACED else point,
            }


def _prominence(opinion: Opinion) -> tuple[bool, int]:
    return opinion["miscellaneous"], -opinion["support"]


def _differences(aspects: Sequence[ExpertAspect]) -> list[Difference]:
    """The widely disputed points, by the least share of disputes that their counts allow."""

    def least_share(point: Point) -> float:
        return float(betaincinv(point["dispute"] + 0.5, point["agree"] + 0.5, _DOUBT))

    found: list[Difference] = [
        {**point, "aspect": aspect["name"], "point": number}
        for aspect in aspects
        for number, point in enumerate(aspect["points"])
        if least_share(point) >= _WIDELY
    ]
    return sorted(found, key=lambda point: -least_share(point))


def _aspect_names(problem: Problem, segments: Sequence[Segment], placed: Ints) -> list[str]:
    """All different. A paragraph is named by those of its words that the public uses most."""
    names: list[str] = []
    for i, segment in enumerate(segments):
        members = np.flatnonzero(placed == i)
        name = segment.heading or _telling_words(problem, members, problem.bodies[i] > 0)
        names.append(name if name and name not in names else f"{name or 'paragraph'} {i + 1}")
    return names


def _telling_words(problem: Problem, members: Ints, allowed: np.ndarray | bool) -> str:
    sentences = problem.sentences
    here = sentences.presence[members].sum(axis=0)
    scores = here**2 / (sentences.frequency + 2) * sentences.nouns * sentences.specific * allowed
    best = np.argsort(-scores, kind="stable")[:2]
    return ", ".join(sentences.terms.vocabulary[w] for w in best if scores[w] > scores.max() / 4)
