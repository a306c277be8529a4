"""Evidence as a file of JSON lines: a header, then a line for each domain."""

import codecs
import gzip
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from topicloom.daemon.intake.seed_files import MOST_ASPECTS
from topicloom.errors import NOTHING_FITTED, TopicloomError
from topicloom.knowledge.database import Database
from topicloom.knowledge.domains import ensure_domain, fold
from topicloom.knowledge.fits import current_fit
from topicloom.knowledge.lifelong import evidence as stored
from topicloom.knowledge.lifelong.aspect_links import count_aspect_links
from topicloom.knowledge.opinions import OPINIONS
from topicloom.knowledge.opinions import evidence as aspects
from topicloom.knowledge.opinions.polarity import export_polarity, import_polarity
from topicloom.knowledge.vocabulary import to_blob
from topicloom.models.lifelong import LONGEST_WORD, TOPIC_LIMIT
from topicloom.models.lifelong.evidence import COUNT, MOST_SENTENCES, MOST_WORDS, Evidence
from topicloom.models.lifelong.task import LISTED
from topicloom.models.opinions.types import KnownAspect

MOST_DOMAINS = 10_000
LONGEST_LINE, LARGEST_FILE = 32 << 20, 2 << 30  # bytes, uncompressed

_Word = Annotated[str, Field(max_length=LONGEST_WORD)]
_Chance = Annotated[float, Field(ge=0, le=1)]
_Topic = Annotated[list[tuple[_Word, _Chance]], Field(max_length=LISTED)]
_Name = Annotated[str, Field(max_length=3 * LONGEST_WORD, pattern=r"^[^\p{C}]*\S$")]
_Words = Annotated[tuple[Annotated[str, Field(max_length=1000)], ...], Field(max_length=LISTED)]


class _Header(BaseModel):
    format: Literal["topicloom knowledge"]
    version: Literal[1]
    domains: int = Field(ge=1, le=MOST_DOMAINS)


class _Domain(BaseModel):
    """The arrays are little-endian uint16, as in `Evidence`."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str = Field(max_length=1000, pattern=r"\S")
    n_reviews: int = Field(ge=0, lt=2**40)
    n_sentences: int = Field(ge=1, le=MOST_SENTENCES)
    topics: list[_Topic] = Field(max_length=TOPIC_LIMIT)
    words: list[_Word] = Field(max_length=MOST_WORDS)
    frequencies: bytes
    links: bytes = Field(max_length=3 * COUNT.itemsize * TOPIC_LIMIT * LISTED**2)
    pairs: bytes = Field(max_length=3 * COUNT.itemsize * MOST_WORDS**2 // 2)
    polarity: str | None = None
    aspects: list[tuple[_Name, _Words, bool, bool]] = Field([], max_length=2 * MOST_ASPECTS)

    def evidence(self) -> Evidence:
        frequencies, links, pairs = (
            np.frombuffer(blob, COUNT) for blob in (self.frequencies, self.links, self.pairs)
        )
        counts = frequencies, links.reshape(-1, 3), pairs.reshape(-1, 3)
        return Evidence(self.n_reviews, self.n_sentences, self.topics, self.words, *counts)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        evidence = self.evidence()
        if self.words != sorted(set(self.words)) or len(evidence.frequencies) != len(self.words):
            raise ValueError("the words are not distinct, in order, and each with a frequency")
        for rows in (evidence.links, evidence.pairs):
            if np.any((rows[:, 0] >= rows[:, 1]) | (rows[:, 1] >= len(self.words))):
                raise ValueError("a pair is not of two of the words, in order")
        if not evidence.pairs[:, 2].all():
            raise ValueError("a pair has no count")
        return self


def export_file(db: Database, file: Path, only: Collection[str]) -> int:
    """Return the number of domains written."""
    names = [name for name in stored.domains_with_evidence(db) if not only or name in only]
    if not names:
        raise TopicloomError(f"There is no evidence to export. {NOTHING_FITTED}")
    header = _Header(format="topicloom knowledge", version=1, domains=len(names))
    with gzip.open(file, "wb", 3) if file.suffix == ".gz" else file.open("wb") as lines:
        lines.write(header.model_dump_json().encode() + b"\n")
        for name in names:
            evidence = stored.load_evidence(db, name)
            common = set(evidence.words)  # a rarer word could give a review away
            topics = [[pair for pair in topic if pair[0] in common] for topic in evidence.topics]
            line = _Domain(
                name=name,
                n_reviews=evidence.n_reviews,
                n_sentences=evidence.n_sentences,
                topics=topics,
                words=list(evidence.words),
                frequencies=to_blob(evidence.frequencies, COUNT),
                links=to_blob(evidence.links, COUNT),
                pairs=to_blob(evidence.pairs, COUNT),
                polarity=export_polarity(db, name),
                aspects=list(aspects.load_evidence(db, name, current_fit(db, OPINIONS, name))),
            )
            lines.write(line.model_dump_json().encode() + b"\n")
    return len(names)


def import_file(db: Database, file: Path, prefix: str) -> list[tuple[str, int, str]]:
    """Each domain's name, reviews and outcome. It needs a transaction: a fault may show last."""
    rows = []
    for line in _domains(file):
        name, evidence = prefix + line.name, line.evidence()
        holder = stored.holder_of(db, evidence)
        if holder is not None and fold(holder) != fold(name):
            outcome = f"skipped: it is already here as {holder}"
        elif not stored.has_own_reviews(db, name):
            name = ensure_domain(db, name)
            stored.import_evidence(db, name, evidence)
            import_polarity(db, name, line.polarity)
            aspects.save_evidence(db, name, None, map(KnownAspect._make, line.aspects))
            count_aspect_links(db, name, None)
            outcome = "imported" if holder is None else "unchanged"
        elif holder is None:
            outcome = "skipped: you have reviews of that name; --prefix keeps both"
        else:
            outcome = "unchanged"
        rows.append((name, line.n_reviews, outcome))
    return rows


def _domains(file: Path) -> Iterator[_Domain]:
    number, expected = 0, 0
    try:
        for number, line in enumerate(_lines(file)):
            if number == 0:
                expected = _Header.model_validate_json(line).domains
            elif number > expected:
                break
            else:
                yield _Domain.model_validate_json(line)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        reason = ": ".join([*map(str, problem["loc"][:1]), problem["msg"]])
        fault = f"is damaged at line {number + 1}" if number else "is not a knowledge file"
        raise _refusal(file, f"{fault} ({reason})") from None
    if not expected or number != expected:
        raise _refusal(file, "does not hold the domains that its first line should announce")


def _lines(file: Path) -> Iterator[bytes]:
    with file.open("rb") as raw:
        lines, size = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw, 0
        try:
            while line := lines.readline(LONGEST_LINE + 1):
                size += len(line)
                if len(line) > LONGEST_LINE or size > LARGEST_FILE:
                    limits = f"{LONGEST_LINE >> 20} MB a line and {LARGEST_FILE >> 30} GB in all"
                    raise _refusal(file, f"is past the limit of {limits}")
                if not line.isspace():
                    yield line.removeprefix(codecs.BOM_UTF8)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise _refusal(file, f"is cut short or damaged ({error})") from None


def _refusal(file: Path, fault: str) -> TopicloomError:
    remedy = "Nothing was imported; give an unedited file from `topicloom knowledge export`."
    return TopicloomError(f"{file} {fault}. {remedy}")
