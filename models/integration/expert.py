"""An expert's text, cut into aspects: from Markdown, HTML, or plain text as people paste it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from topicloom.errors import UsageError
from topicloom.models.integration.types import PartKind
from topicloom.models.text.en import headings
from topicloom.models.text.markup import plain_text

MAX_ASPECTS, MAX_CHARACTERS = 100, 200_000

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)(?:.*\n)*?---\n")
_HTML = re.compile(r"<(?:h[1-6]|p|br|div|html)[\s/>]", re.I)
# A form's parts, and not the form itself, in which some sites wrap the whole page.
_FURNITURE = re.compile(
    r"(?<=<)(/?)(?:title|footer|aside|figcaption|fieldset|label|select|textarea|button)\b", re.I
)
_LEAD_IN = re.compile(r"([^\s.!?:,]+(?: [^\s.!?:,]+){0,4}):\s+(.+)", re.S)
_NUMBERING = re.compile(r"^\d+[.)] ")
_ENDED = re.compile(r"[.!?。！？…][\"'”’)\]]*$")
_NAME = re.compile(r"(?<=\S )[A-Z][\w-]+|\b\w*\d\w*")
_HEADING_WORDS, _BYLINE_WORDS = 7, 16  # at most
_WRAPPED = 50  # characters that a line must have, to have been broken for its width
_UNMARKED = 7  # the level of a heading that only its shape gives away


@dataclass(frozen=True)
class Segment:
    heading: str  # empty for a plain paragraph
    text: str
    kind: PartKind = "aspect"


@dataclass
class _Passage:
    level: int
    heading: str
    paragraphs: list[str] = field(default_factory=list)


def read_expert(source: str) -> list[Segment]:
    """Every part, in order. Each heading starts an aspect; with none, each paragraph is one.

    >>> parts = read_expert("Lumo review\\nBy A. Critic\\nLens\\nSharp.\\nGrip\\nSmall.")
    >>> [part.kind for part in parts]
    ['title', 'byline', 'aspect', 'aspect']
    """
    if len(source) > MAX_CHARACTERS:
        raise UsageError(f"the expert text is longer than {MAX_CHARACTERS:,} characters")
    source = _FRONT_MATTER.sub("", re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff")))
    passages, bylines = _passages(list(_blocks(_from_html(source))))
    segments = _segments(passages, bylines)
    n_aspects = sum(segment.kind == "aspect" for segment in segments)
    if not n_aspects:
        raise UsageError("the expert text is empty: give it a heading or a paragraph per aspect")
    if n_aspects > MAX_ASPECTS:
        raise UsageError(f"the expert text has {n_aspects} aspects; the limit is {MAX_ASPECTS}")
    return segments


def _from_html(source: str) -> str:
    """As Markdown, without a page's menus, captions and footers."""
    if not _HTML.search(source) or re.search("^#+ ", source, re.M):
        return source
    marked = re.sub(r"(?i)<h([1-6])\b[^<>]*>\s*", lambda tag: f"<p>{'#' * int(tag[1])} ", source)
    marked = re.sub(r"(?i)</h[1-6]>", "</p>", _FURNITURE.sub(r"\1nav", marked))
    return plain_text(" ".join(marked.split())).replace("\n", "\n\n")


def _blocks(source: str) -> Iterator[tuple[int, str, bool]]:
    """Markdown's headings with their levels, and its paragraphs with level 0; and if bulleted."""
    level = lists = 0
    for token in MarkdownIt("commonmark").enable("table").parse(source):
        if token.type in ("heading_open", "heading_close"):
            level = int(token.tag[1]) if token.nesting > 0 else 0
        elif token.type in ("bullet_list_open", "bullet_list_close"):
            lists += token.nesting
        elif text := _words(token).strip():
            yield level, text, lists > 0


def _words(token: Token) -> str:
    match token.type:
        case "inline":
            return "".join(map(_words, token.children or ()))
        case "text" | "code_inline" | "code_block":  # the last may be just an indented paragraph
            return token.content
        case "html_block":
            return plain_text(f"<div>{token.content}</div>")
    return "\n" if token.type in ("softbreak", "hardbreak") else ""


def _passages(blocks: list[tuple[int, str, bool]]) -> tuple[list[_Passage], list[str]]:
    """What stands under each heading, after what stands under none; and the bylines."""
    marked = sum(level > 0 for level, _, _ in blocks) > 1
    passages, bylines = [_Passage(0, "")], list[str]()
    # One list may be an outline. Several hold the points of the plain headings above them.
    lists, listing = sum(b[2] and not a[2] for a, b in pairwise(blocks)), False
    for level, block, bulleted in blocks:
        for line in [" ".join(block.split())] if level else _unwrapped(block):
            first = len(passages) == 1 and not passages[0].paragraphs and not bylines
            words, ended = len(line.split()), _ENDED.search(line)
            lead_in = _LEAD_IN.fullmatch(line)
            if level:
                passages.append(_Passage(level, line))
            elif _is_byline(line):
                bylines.append(line)
            elif marked or (bulleted and listing and not lead_in):
                passages[-1].paragraphs.append(line)
            elif first and not ended and headings.TITLE_WORD.search(line):
                passages.append(_Passage(1, line))
            elif lead_in and (ended or not first):
                passages.append(_Passage(_UNMARKED, lead_in[1], [lead_in[2]]))
            elif words <= _HEADING_WORDS and not ended and line.strip(":"):
                passages.append(_Passage(_UNMARKED, _NUMBERING.sub("", line).rstrip(":")))
            elif first and not ended and (len(blocks) > 1 or line != " ".join(block.split())):
                passages.append(_Passage(1, line))
            else:
                passages[-1].paragraphs.append(line)
        if not bulleted:
            listing = lists > 1 and passages[-1].level == _UNMARKED
    return passages, bylines


def _is_byline(line: str) -> bool:
    words = line.split()
    sentence = _ENDED.search(line) and len(words) > 4
    return bool(headings.BYLINE.match(line)) and len(words) <= _BYLINE_WORDS and not sentence


def _unwrapped(block: str) -> list[str]:
    """Its lines, with those joined that were broken only for their width."""
    lines = [" ".join(line.split()) for line in block.split("\n") if line.strip()]
    pairs = list(pairwise(lines))
    wrapped = any(after[0].islower() and not _ENDED.search(line) for line, after in pairs)
    width = max(_WRAPPED, 0.75 * max(map(len, lines)))
    joined = [[lines[0]]]
    for line, after in pairs:
        heading_next = len(after.split()) <= _HEADING_WORDS and not _ENDED.search(after)
        full = wrapped and len(line) >= width and not heading_next and not _is_byline(after)
        if full or (after[0].islower() and not _ENDED.search(line)):
            joined[-1].append(after)
        else:
            joined.append([after])
    return [" ".join(parts) for parts in joined]


def _segments(passages: list[_Passage], bylines: list[str]) -> list[Segment]:
    untitled, *sections = passages
    opening, title = untitled.paragraphs, ""
    if sections and not opening and _is_title(sections, bool(bylines)):
        title, opening = sections[0].heading, sections.pop(0).paragraphs
    under_headings = sum(len(section.paragraphs) for section in sections)
    if sections and (not opening or (len(sections) > 1 and 2 * under_headings >= len(opening))):
        body = _by_heading(sections)
    else:
        names = set(_NAME.findall(f"a {title}"))
        introduces = len(opening) > 2 and any(name in opening[0].split() for name in names)
        body = [Segment("", paragraph) for paragraph in opening[introduces:]] + _by_heading(
            sections
        )
        opening = opening[:introduces]
    named = [replace(segment, kind=_kind(segment.heading)) for segment in body]
    front = [
        Segment("", title, "title"),
        Segment("", "\n".join(bylines), "byline"),
        Segment("", "\n".join(opening), "introduction"),
    ]
    body = named if any(segment.kind == "aspect" for segment in named) else body
    return [segment for segment in front if segment.text] + body


def _is_title(sections: list[_Passage], signed: bool) -> bool:
    first, *rest = sections
    if len(rest) < 2 and len(first.paragraphs) < 3:
        return bool(headings.TITLE_WORD.search(first.heading) and (rest or first.paragraphs))
    return bool(
        all(section.level > first.level for section in rest)
        or (not first.paragraphs and all(section.paragraphs for section in rest))
        or headings.TITLE_WORD.search(first.heading)
        or (first.level == _UNMARKED and (signed or re.search(r"\d", first.heading)))
    )


def _by_heading(sections: list[_Passage]) -> list[Segment]:
    merged: dict[str, list[str]] = {}
    for section, following in zip(sections, [*sections[1:], None], strict=False):
        only_groups = following and following.level > section.level and not section.paragraphs
        if not only_groups:
            merged.setdefault(section.heading, []).extend(section.paragraphs)
    return [Segment(heading, "\n".join(paragraphs)) for heading, paragraphs in merged.items()]


def _kind(heading: str) -> PartKind:
    if headings.INTRODUCTION.fullmatch(heading):
        return "introduction"
    return "conclusion" if headings.CONCLUSION.fullmatch(heading) else "aspect"
