"""People judge topics: whether each is about one thing, and which of its words do not belong."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from string import ascii_uppercase

from topicloom.daemon.evaluation.questionnaires import (
    Answer,
    Question,
    lettered,
    read_answers,
    write_questionnaire,
)
from topicloom.models.evaluation.lifelong_results import JudgedModel
from topicloom.models.lifelong.task import DomainTopics

log = logging.getLogger(__name__)

STUDY = "topics"
SHOWN = 10
ASKED = (
    "Are most of these words about one thing? If not, answer: incoherent. If so, give the letters "
    "of the words that do not belong, or answer: none."
)


def write_questions(sheet: Path, fits: Mapping[str, DomainTopics], seed: int) -> None:
    """Judges see each topic's words in order of spelling, and never its model."""
    questions = []
    for model, fitted in fits.items():
        for topic in fitted.topic_words():
            words = [word for word, _ in topic[:SHOWN]]
            shown = {"question": ASKED} | lettered(sorted(words))
            questions.append(Question(shown=shown, hidden={"model": model, "words": words}))
    written = write_questionnaire(sheet, STUDY, questions, seed)
    log.info(
        "Give each judge a copy of {sheet}, then run `topicloom evaluate topic-answers {key} "
        "SHEET...`.".format_map(written)
    )


def score_answers(key: Path, sheets: Sequence[Path], encoding: str | None) -> list[JudgedModel]:
    """Counts are means over the judges. Precision is over the topics judged coherent."""
    by_model = defaultdict(list)
    for answer in read_answers(key, sheets, [STUDY], encoding)[1]:
        by_model[answer.question.hidden["model"]].append(answer)
    return [_judged(model, answers) for model, answers in sorted(by_model.items())]


def _judged(model: str, answers: Sequence[Answer]) -> JudgedModel:
    n_judges = len({answer.judge for answer in answers})
    coherent = [marks for answer in answers if (marks := _belonging(answer))]
    at_5, at_10 = (fmean(fmean(m[:n]) for m in coherent) if coherent else None for n in (5, SHOWN))
    return JudgedModel(
        model=model,
        judges=n_judges,
        topics_judged=len(answers) / n_judges,
        coherent_topics=len(coherent) / n_judges,
        precision_at_5=at_5,
        precision_at_10=at_10,
    )


def _belonging(answer: Answer) -> list[bool] | None:
    """Whether each word belongs, best first; None for an incoherent topic."""
    words, text = answer.question.hidden["words"], answer.text.lower().rstrip(".")
    if text == "incoherent":
        return None
    named = {word.lower(): word for word in words}
    named |= dict(zip(ascii_uppercase.lower(), sorted(words), strict=False))
    parts = [] if text == "none" else re.split(r"[\s,;]+", text)
    if len(parts) == 1 and text not in named and answer.text.isupper():
        parts = list(text)
    if not named.keys() >= set(parts):
        raise answer.refuse("incoherent, none, or letters such as B D")
    strays = {named[part] for part in parts}
    return [word not in strays for word in words]
