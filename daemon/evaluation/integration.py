"""Ways of integrating opinions, scored against a person's table of labels."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from topicloom.daemon.intake.tables import read_rows
from topicloom.errors import UsageError
from topicloom.knowledge.database import Row
from topicloom.knowledge.domains import fold
from topicloom.models.evaluation.integration import EXTRA, TaskLabels, score_tasks
from topicloom.models.integration.expert import Segment
from topicloom.models.integration.method import METHODS
from topicloom.models.integration.problem import Public, pose
from topicloom.models.integration.sentences import Remarks
from topicloom.models.integration.types import IntegrationScores

_YES = {"yes", "y", "true", "1", "x", "similar"}
_NO = {"no", "n", "false", "0", "", "supplementary"}


def evaluate(
    found: Public, segments: list[Segment], extra: int, file: Path
) -> list[IntegrationScores]:
    rows = read_rows(Path(file), columns=["text", "aspect", "similar"])
    segments = [segment for segment in segments if segment.kind == "aspect"]
    sentences, labels = _labelled(found, segments, rows)
    problem, _ = pose(segments, replace(found, sentences=sentences), extra)
    return [score_tasks(model, problem, labels) for model in METHODS]


def _labelled(
    found: Public, segments: list[Segment], rows: list[Row]
) -> tuple[Remarks, TaskLabels]:
    """The sentences, with those labelled ones added that the store lacks."""
    rows = [row for row in rows if str(row.get("text") or "").strip()]
    if not any("aspect" in row for row in rows):
        raise UsageError("the labels need the columns `text` and `aspect`, and at least one row")
    texts = [" ".join(str(row["text"]).split()) for row in rows]
    places = {" ".join(found.sentences.quoted(i).split()): i for i in range(len(found.sentences))}
    new = [text for text in dict.fromkeys(texts) if text not in places]
    added = found.remarks(new)
    for at in sorted(range(len(added)), key=lambda at: len(added.texts[at])):
        places[new[added.records[at]]] = len(found.sentences) + at  # the longest speaks for a label
    kept = [(places[text], row) for text, row in zip(texts, rows, strict=True) if text in places]
    return found.sentences.followed_by(added), TaskLabels(
        np.array([place for place, _ in kept], int),
        np.array([_aspect(row, segments) for _, row in kept], int),
        np.array([_similar(row) for _, row in kept], bool),
    )


def _aspect(row: Row, segments: list[Segment]) -> int:
    names = [segment.heading or str(i + 1) for i, segment in enumerate(segments)]
    known = {"": EXTRA, "extra": EXTRA} | {fold(name): i for i, name in enumerate(names)}
    said = str(row.get("aspect") or "")
    if fold(said) not in known:
        raise UsageError(f"the label {said!r} is not one of {', '.join(names)} or extra")
    return known[fold(said)]


def _similar(row: Row) -> bool:
    said = fold(str(row.get("similar") or ""))
    if said not in _YES | _NO:
        raise UsageError(f"`similar` must be yes or no, and not {row['similar']!r}")
    return said in _YES
