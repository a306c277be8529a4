"""An expert's text, cut into aspects."""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.token import Token

from topicloom.errors import UsageError
from topicloom.models.text.markup import plain_text

MAX_ASPECTS, MAX_CHARACTERS = 100, 200_000

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)(?:.*\n)*?---\n")
_NAME = r"[^\s.!?:,]+(?: [^\s.!?:,]+){0,4}"
_BARE_HEADING = re.compile(rf"(?:\d+[.)] )?({_NAME}):?")
_LEAD_IN = re.compile(rf"({_NAME}):\s+(.+)", re.S)


@dataclass(frozen=True)
class Segment:
    heading: str  # empty for a plain paragraph
    text: str


@dataclass
class _Passage:
    level: int
    heading: str
    paragraphs: list[str] = field(default_factory=list)


def read_expert(source: str) -> list[Segment]:
    """Each heading starts an aspect; without headings, each paragraph is one.

    A title and an introduction above the sections are left out.

    >>> read_expert("# Our verdict\\n## Lens\\nSharp.\\n## Grip\\nSmall.")
    [Segment(heading='Lens', text='Sharp.'), Segment(heading='Grip', text='Small.')]
    """
    if len(source) > MAX_CHARACTERS:
        raise UsageError(f"the expert text is longer than {MAX_CHARACTERS:,} characters")
    source = re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))
    untitled, *sections = _sections(_FRONT_MATTER.sub("", source))
    if not sections:
        segments = _by_paragraph(untitled.paragraphs)
    elif len(sections) == 1 and len(sections[0].paragraphs) > 2:
        segments = _by_paragraph(sections[0].paragraphs)
    else:
        segments = _by_heading(sections)
    if not segments:
        raise UsageError("the expert text is empty: give it a heading or a paragraph per aspect")
    if len(segments) > MAX_ASPECTS:
        raise UsageError(f"the expert text has {len(segments)} aspects; the limit is {MAX_ASPECTS}")
    return segments


def _sections(source: str) -> list[_Passage]:
    sections, heading_level = [_Passage(0, "")], 0
    for token in MarkdownIt("commonmark").enable("table").parse(source):
        if token.type in ("heading_open", "heading_close"):
            heading_level = int(token.tag[1]) if token.nesting > 0 else 0
        elif text := _words(token).strip():
            if heading_level:
                sections.append(_Passage(heading_level, " ".join(text.split())))
            else:
                sections[-1].paragraphs.append(text)
    return sections


def _words(token: Token) -> str:
    match token.type:
        case "inline":
            return "".join(map(_words, token.children or ()))
        case "text" | "code_inline" | "code_block":  # the last may be just an indented paragraph
            return token.content
        case "html_block":
            return plain_text(f"<div>{token.content}</div>")
    return "\n" if token.type in ("softbreak", "hardbreak") else ""


def _by_heading(sections: list[_Passage]) -> list[Segment]:
    first, *rest = sections
    above_all = len(rest) > 1 and all(section.level > first.level for section in rest)
    only_bare_one = len(rest) > 1 and not first.paragraphs and all(s.paragraphs for s in rest)
    if above_all or only_bare_one:
        sections = rest
    merged: dict[str, list[str]] = {}
    for section, following in zip(sections, [*sections[1:], None], strict=True):
        only_groups = following and following.level > section.level and not section.paragraphs
        if not only_groups:
            merged.setdefault(section.heading, []).extend(section.paragraphs)
    return [_segment(heading, *paragraphs) for heading, paragraphs in merged.items()]


def _by_paragraph(paragraphs: list[str]) -> list[Segment]:
    """Plain text has its own kinds of heading: a short line alone, or "Battery:" in front."""
    if len(paragraphs) == 1:
        lines = paragraphs[0].split("\n")
        if all(line.endswith(tuple(".!?。")) or _BARE_HEADING.fullmatch(line) for line in lines):
            paragraphs = lines
    sections, segments = [], []
    for paragraph in paragraphs:
        line, _, rest = paragraph.partition("\n")
        if (bare := _BARE_HEADING.fullmatch(line.strip())) and not rest[:1].islower():
            sections.append(_Passage(1, bare[1], [rest] if rest else []))
        elif lead_in := _LEAD_IN.fullmatch(paragraph):
            sections.append(_Passage(1, lead_in[1], [lead_in[2]]))
            segments.append(_segment(*lead_in.groups()))
        else:
            segments.append(_segment("", paragraph))
            if sections:
                sections[-1].paragraphs.append(paragraph)
    headed = len(sections) > 1 and 4 * len(sections) >= len(paragraphs)
    return _by_heading(sections) if headed or (sections and not segments) else segments


def _segment(heading: str, *paragraphs: str) -> Segment:
    return Segment(heading, "\n".join(" ".join(paragraph.split()) for paragraph in paragraphs))
