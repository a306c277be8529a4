"""An integrated summary: as rows, as text for a terminal, or as Markdown."""

from collections.abc import Iterator, Sequence
from textwrap import fill, shorten
from typing import Any, NamedTuple

from topicloom.daemon.render.output import for_markdown, markdown_table
from topicloom.models.integration.types import (
    AspectTotals,
    ExpertAspect,
    Integration,
    Opinion,
    Part,
    Point,
)

_WIDTH, _QUOTED = 100, 300  # characters of a line, and of a quotation, in a terminal
_DIFFERENCES = 5
_SHOWN_IDS = 3


class Block(NamedTuple):
    """A sentence of the report, and the opinions quoted under it."""

    text: str
    quoted: Sequence[Opinion] = ()


def outline(summary: Integration, n_quoted: int) -> Iterator[tuple[str, list[Block]]]:
    """The report's headings, each with what stands under it. The most disputed come first."""
    aspects = {aspect["name"]: aspect for aspect in summary["aspects"]}
    placed = summary["sentences"] - summary["unplaced"]
    overview = f"{placed:,} of {summary['sentences']:,} sentences speak of an aspect below."
    yield f"Opinions on {summary['subject']}", [*map(Block, summary["notes"]), Block(overview)]
    differences = [
        Block(
            f"{found['aspect']}: {_tally(found)}",
            _answers(aspects[found["aspect"]], found["point"], "disputes")[:1],
        )
        for found in summary["differences"][:_DIFFERENCES]
    ]
    yield "Where they differ most", differences or [Block("No point is widely disputed.")]
    for aspect in by_difference(summary):
        blocks = [
            Block(
                _tally(point),
                [
                    o
                    for stance in ("disputes", "agrees")
                    for o in _answers(aspect, i, stance)[:n_quoted]
                ],
            )
            for i, point in sorted(
                enumerate(aspect["points"]), key=lambda each: -each[1]["dispute"]
            )
        ]
        for stance, count in (
            ("agrees", aspect["agree"] - sum(p["agree"] for p in aspect["points"])),
            ("adds", aspect["add"]),
        ):
            if count:
                said = (
                    f"{count:,} {'add something else' if stance == 'adds' else 'agree in general'}."
                )
                blocks.append(Block(said, _answers(aspect, None, stance)[: 2 * n_quoted + 1]))
        counts = f"{aspect['agree']:,} agree, {aspect['dispute']:,} dispute, {aspect['add']:,} add"
        yield f"{aspect['name']}: {counts if aspect['support'] else 'nobody speaks of it'}", blocks
    for extra in summary["extra"]:
        quoted = [opinion for opinion in extra["opinions"] if not opinion["miscellaneous"]]
        yield (
            f"Not in the expert's text: {extra['name']}",
            [Block(_balance(extra), quoted[: 2 * n_quoted + 1])],
        )
    yield "How the expert's text was cut", [Block(_cut(part)) for part in summary["parts"]]


def _cut(part: Part) -> str:
    taken = "Aspect" if part["kind"] == "aspect" else f"Left out as the {part['kind']}"
    name = f" “{part['name']}”" if part["name"] else ""
    return f"{taken}{name}: {shorten(part['text'], 60, placeholder='…')}"


def by_difference(summary: Integration) -> list[ExpertAspect]:
    """Those with a disputed point first, and the others in the expert's order."""
    order = [found["aspect"] for found in summary["differences"]]
    return sorted(
        summary["aspects"], key=lambda aspect: [*order, aspect["name"]].index(aspect["name"])
    )


def _answers(aspect: ExpertAspect, point: int | None, stance: str) -> list[Opinion]:
    return [
        opinion
        for opinion in aspect["similar"] + aspect["supplementary"]
        if (opinion["point"], opinion["stance"], opinion["miscellaneous"]) == (point, stance, False)
    ]


def _tally(point: Point) -> str:
    if point["agree"] or point["dispute"]:
        return f"“{point['text']}” {point['dispute']:,} dispute it and {point['agree']:,} agree."
    neutral = point["leaning"] == "neutral"
    return f"“{point['text']}” {'No verdict was read in it.' if neutral else 'Nobody answers it.'}"


def _balance(aspect: AspectTotals) -> str:
    sides = f"{aspect['positive']:,} praise, {aspect['negative']:,} complain"
    return f"{aspect['support']:,} in all: {sides}."


def _label(opinion: Opinion) -> str:
    return opinion["leaning"] if opinion["stance"] == "adds" else opinion["stance"]


def as_rows(summary: Integration, brief: bool) -> Any:
    """One for each opinion; or if brief, the report as text."""
    if brief:
        return "\n\n".join(_section(*each) for each in outline(summary, 1))
    blocks = [
        (aspect, kind, aspect["points"], opinions)
        for aspect in summary["aspects"]
        for kind, opinions in (
            ("similar", aspect["similar"]),
            ("supplementary", aspect["supplementary"]),
        )
    ]
    return [
        {"aspect": aspect["name"], "aspect_support": aspect["support"], "kind": kind, **opinion}
        | {"point": None if opinion["point"] is None else points[opinion["point"]]["text"]}
        for aspect, kind, points, opinions in [
            *blocks,
            *((e, "extra", [], e["opinions"]) for e in summary["extra"]),
        ]
        for opinion in opinions
    ]


def _section(heading: str, blocks: list[Block]) -> str:
    lines = [heading]
    for block in blocks:
        lines.append(fill(block.text, _WIDTH, initial_indent="  ", subsequent_indent="  "))
        for opinion in block.quoted:
            text = shorten(opinion["text"], _QUOTED, placeholder="…")
            said = (
                f"{_label(opinion):<9}{opinion['support']:>5,}  {text} ({opinion['review_ids'][0]})"
            )
            lines.append(fill(said, _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 20))
    return "\n".join(lines)


def as_markdown(summary: Integration) -> str:
    lines: list[str] = []
    for heading, blocks in outline(summary, 2):
        lines.append(f"{'##' if lines else '#'} {for_markdown(heading)}")
        for block in blocks:
            lines.append(for_markdown(block.text))
            if block.quoted:
                headings = ["", "Opinion", "Support", "Records"]
                lines.append(markdown_table(headings, map(_cells, block.quoted)))
    return "\n\n".join(lines)


def _cells(opinion: Opinion) -> list[str]:
    ids = opinion["review_ids"]
    more = f" and {len(ids) - _SHOWN_IDS:,} more" if len(ids) > _SHOWN_IDS else ""
    records = ", ".join(ids[:_SHOWN_IDS]) + more
    return [_label(opinion), opinion["text"], f"{opinion['support']:,}", records]
