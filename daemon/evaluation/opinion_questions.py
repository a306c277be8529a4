"""The word-intrusion and interleaved-summary studies, as questions to ask and answers to score."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from topicloom.daemon.evaluation.opinion_results import IntrusionScore, SummaryScore
from topicloom.daemon.evaluation.questionnaires import Answer, Question, lettered
from topicloom.errors import TopicloomError
from topicloom.models.evaluation.opinions.intrusion import intrusions
from topicloom.models.evaluation.opinions.summaries import PICKS, interleavings
from topicloom.models.opinions.published.sentences import SeededText
from topicloom.models.opinions.types import OpinionFit, OpinionInputs
from topicloom.models.text.terms import readable

INTRUSION, SUMMARIES = "word-intrusion", "interleaved-summary"


def intrusion_questions(fits: Mapping[str, OpinionFit], n: int, seed: int) -> list[Question]:
    questions = []
    for number, (model, fit) in enumerate(fits.items()):
        # A seed of its own, or each model's intruders would stand in the same places.
        if not (found := intrusions(fit.aspects, n, seed * len(fits) + number)):
            raise TopicloomError(f"{model} found too few aspects or words here to ask about")
        for each in found:
            words = list(map(readable, each.words))
            shown = {"question": "Which two words fit least? Give their letters."} | lettered(words)
            hidden = {"model": model, "same": each.from_same, "other": each.from_other}
            questions.append(Question(shown=shown, hidden=hidden | {"options": words}))
    return questions


def summary_questions(
    fits: Mapping[str, OpinionFit], inputs: OpinionInputs, subjects: Mapping[str, Sequence[bool]]
) -> list[Question]:
    """`subjects` names each thing to summarise, and marks its reviews."""
    sentences, questions = SeededText.of(inputs).sentences, []
    for subject, reviews in subjects.items():
        for each in interleavings(fits, sentences, np.array(reviews), inputs.seed):
            kind = "praise of" if each.sign > 0 else "complaint about"
            asked = f"Which two sentences are the most informative {kind} {each.aspect}?"
            shown = {"about": subject, "question": f"{asked} Give their letters."}
            hidden = {"options": each.sentences, "offered_by": each.models, "models": list(fits)}
            questions.append(Question(shown=shown | lettered(each.sentences), hidden=hidden))
    return questions


def score_intrusion(answers: Sequence[Answer]) -> list[IntrusionScore]:
    """The share of each kind of intruder that was found. Guessing finds a third."""
    found = defaultdict(list)
    for answer in answers:
        hidden = answer.question.hidden
        picks = answer.picks(hidden["options"], 2)
        found[hidden["model"]].append([hidden["other"] in picks, hidden["same"] in picks])
    return [
        {"model": model, "answers": len(hits), "inter_topic": other, "intra_topic": same}
        for model, hits in sorted(found.items())
        for other, same in [np.mean(hits, axis=0).tolist()]
    ]


def score_summaries(answers: Sequence[Answer]) -> list[SummaryScore]:
    """Each model's share of the picks. Models that offered the same sentence split its credit."""
    credit = dict.fromkeys(answers[0].question.hidden["models"], 0.0)
    for answer in answers:
        hidden = answer.question.hidden
        for pick in answer.picks(hidden["options"], PICKS):
            for model in hidden["offered_by"][pick]:
                credit[model] += 1 / len(hidden["offered_by"][pick])
    return [
        {"model": model, "picks": picks, "share": picks / (PICKS * len(answers))}
        for model, picks in credit.items()
    ]
