"""Questions go to judges as a CSV sheet, and the key stays behind in a file of its own."""

import hashlib
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from pydantic import BaseModel, ValidationError

from topicloom.daemon.evaluation.opinion_results import Questionnaire
from topicloom.daemon.intake.tables import read_rows
from topicloom.daemon.render.output import write_csv
from topicloom.errors import TopicloomError, UsageError


class Question(BaseModel):
    shown: dict[str, Any]  # the sheet's columns, between `id` and `answer`
    hidden: dict[str, Any]  # plain JSON: what scoring needs, and judges must not see


class _Key(BaseModel):
    study: str
    questions: dict[str, Question]


@dataclass(frozen=True)
class Answer:
    judge: str  # the sheet's path
    id: str
    question: Question
    text: str  # never blank

    def refuse(self, wanted: str) -> TopicloomError:
        return TopicloomError(f"{self.judge}, question {self.id}: {self.text!r} is not {wanted}")

    def picks(self, options: Sequence[str], n: int) -> list[int]:
        """The n options chosen, by letter ("B D", "b,d", "BD") or spelled out."""
        letters, wanted = ascii_uppercase[: len(options)], self.text.upper()
        names = {option.upper(): i for i, option in enumerate(options)}
        names |= {letter: i for i, letter in enumerate(letters)}
        readings = re.split(r"\s*[,;]\s*", wanted), re.findall(r"\w+", wanted), list(wanted)
        for parts in readings:
            if len(parts) == n == len(chosen := {names[part] for part in parts if part in names}):
                return sorted(chosen)
        raise self.refuse(f"{n} different letters from A to {letters[-1]}")


def lettered(options: Sequence[str]) -> dict[str, str]:
    """Options as columns A, B, C: a spreadsheet would turn the answer "1-2" into a date."""
    return dict(zip(ascii_uppercase[: len(options)], options, strict=True))


def write_questionnaire(
    sheet: Path, study: str, questions: Sequence[Question], seed: int
) -> Questionnaire:
    """Write the questions, shuffled, to NAME.csv and their key to NAME.key.json."""
    key_path = check_free(sheet)
    if not questions:
        raise TopicloomError("there is too little in the store to ask any question about")
    shuffled = random.Random(seed).sample(questions, len(questions))
    # The ids carry a digest, so that answers cannot be scored against another export's key.
    digest = hashlib.sha256("".join(q.model_dump_json() for q in shuffled).encode()).hexdigest()
    key = _Key(study=study, questions={f"q{digest[:6]}-{i}": q for i, q in enumerate(shuffled, 1)})
    columns = dict.fromkeys((name for question in questions for name in question.shown), "")
    rows = [{"id": id_} | columns | q.shown | {"answer": ""} for id_, q in key.questions.items()]
    with sheet.open("x", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark
        write_csv(rows, file)
    key_path.write_text(key.model_dump_json(indent=1), "utf-8")
    return {"questions": len(rows), "sheet": str(sheet), "key": str(key_path)}


def check_free(sheet: Path) -> Path:
    """The key's path. Call this before long work: neither file may exist, or answers are lost."""
    if sheet.suffix.lower() != ".csv":
        raise UsageError(f"a questionnaire is written as CSV: name it {sheet}.csv")
    if not sheet.parent.is_dir():
        raise UsageError(f"there is no folder {sheet.parent}")
    key_path = sheet.with_suffix(".key.json")
    for path in (sheet, key_path):
        if path.exists():
            raise TopicloomError(f"{path} exists; choose another name or move it away")
    return key_path


def read_answers(
    key_path: Path, sheets: Sequence[Path], studies: Sequence[str], encoding: str | None = None
) -> tuple[str, list[Answer]]:
    """Which of these studies the key is for, and the answers given. Each sheet is one judge's."""
    try:
        key = _Key.model_validate_json(key_path.read_bytes())
    except ValidationError:
        raise UsageError(f"{key_path} is not a key: give the .key.json file first") from None
    if key.study not in studies:
        raise UsageError(f"{key_path} is for the {key.study} study, not {' or '.join(studies)}")
    read = (_read_sheet(sheet, key, encoding) for sheet in dict.fromkeys(sheets))
    return key.study, [answer for answers in read for answer in answers]


def _read_sheet(sheet: Path, key: _Key, encoding: str | None) -> list[Answer]:
    answers: dict[str, Answer] = {}
    for row in read_rows(sheet, ["id", "answer"], encoding=encoding):
        if not {"id", "answer"} <= row.keys():
            raise TopicloomError(f"{sheet} needs the columns id and answer")
        id_, text = (
            "" if row[name] is None else str(row[name]).strip() for name in ("id", "answer")
        )
        if not text:
            continue
        if (question := key.questions.get(id_.lower())) is None:
            raise TopicloomError(f"{sheet}: question {id_!r} is not in this key")
        answer = Answer(str(sheet), id_.lower(), question, text)
        if answers.setdefault(answer.id, answer) != answer:
            raise TopicloomError(f"{sheet}: question {id_} has two different answers")
    if not answers:
        raise TopicloomError(f"{sheet} holds no answers: fill in its answer column")
    return list(answers.values())
