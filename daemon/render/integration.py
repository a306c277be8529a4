"""An integrated summary, as rows or as Markdown."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from topicloom.models.integration.types import AspectTotals, Integration, Opinion

Row = dict[str, Any]

_BRIEF = 3  # opinions of each block, in a table for the terminal
_SHOWN, _SHOWN_IDS = 5, 3  # in a report
_MARKUP = re.compile(r"[\\`*_\[\]<>|#&~!$]|^[-+=]|(?<=^\d)[.)]|:(?=//)")


def _blocks(summary: Integration) -> Iterator[tuple[AspectTotals, str, list[Opinion]]]:
    for aspect in summary["aspects"]:
        yield aspect, "similar", aspect["similar"]
        yield aspect, "supplementary", aspect["supplementary"]
    yield from ((aspect, "extra", aspect["opinions"]) for aspect in summary["extra"])


def as_rows(summary: Integration, brief: bool) -> list[Row]:
    """One for each opinion. If brief, only the leading ones, under their aspect's total."""
    rows = []
    for aspect, kind, opinions in _blocks(summary):
        if not brief:
            place = {"aspect": aspect["name"], "aspect_support": aspect["support"], "kind": kind}
            rows += [{**place, **opinion} for opinion in opinions]
            continue
        if kind != "supplementary":
            total = {"aspect": aspect["name"], "kind": "", "support": aspect["support"]}
            rows.append(total | {"opinion": _balance(aspect), "from": ""})
        rows += [
            {
                "kind": kind,
                "support": o["support"],
                "opinion": o["text"],
                "from": o["review_ids"][0],
            }
            for o in opinions[:_BRIEF]
            if not o["miscellaneous"]
        ]
    return rows


def as_markdown(summary: Integration) -> str:
    placed = summary["sentences"] - summary["unplaced"]
    lines = [
        f"# Opinions on {_literal(summary['subject'])}",
        *map(_literal, summary["notes"]),
        f"{placed:,} of {summary['sentences']:,} sentences speak of an aspect below.",
        _table(
            ["Aspect", "Support", "Positive", "Negative"],
            [
                [_literal(a["name"]) + mark, a["support"], a["positive"], a["negative"]]
                for part, mark in ((summary["aspects"], ""), (summary["extra"], " (extra)"))
                for a in part
            ],
        ),
    ]
    for aspect, kind, opinions in _blocks(summary):
        if kind != "supplementary":
            lines.append(f"## {'Extra: ' * (kind == 'extra')}{_literal(aspect['name'])}")
        if kind == "similar" and aspect.get("expert"):
            lines.append(f"> {_literal(str(aspect.get('expert')))}")
        if opinions:
            title = "Opinion" if kind == "extra" else f"{kind.capitalize()} opinion"
            lines.append(_table([title, "Support", "Records"], _opinion_cells(opinions)))
    return "\n\n".join(lines)


def _opinion_cells(opinions: list[Opinion]) -> list[list[object]]:
    cells: list[list[object]] = []
    shown = [opinion for opinion in opinions[:_SHOWN] if not opinion["miscellaneous"]]
    for opinion in shown:
        ids = opinion["review_ids"]
        more = f" and {len(ids) - _SHOWN_IDS} more" if len(ids) > _SHOWN_IDS else ""
        records = _literal(", ".join(ids[:_SHOWN_IDS])) + more
        cells.append([_literal(opinion["text"]), opinion["support"], records])
    if rest := opinions[len(shown) :]:
        cells.append(["*Others*", sum(opinion["support"] for opinion in rest), ""])
    return cells


def _balance(aspect: AspectTotals) -> str:
    return f"in all: {aspect['positive']} positive, {aspect['negative']} negative"


def _table(head: list[str], rows: list[list[object]]) -> str:
    lines: list[Sequence[object]] = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _literal(text: str) -> str:
    """On one line, and with nothing that Markdown would act on."""
    return _MARKUP.sub(lambda found: f"\\{found[0]}", " ".join(text.split()))
