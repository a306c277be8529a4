"""Views that take a file to its results: the choice, how it is read, and the fit."""

from pathlib import PurePath
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.fields import FIELDS
from topicloom.daemon.intake.entries import MAX_BODY_BYTES, MEGABYTE
from topicloom.daemon.intake.reports import Reason
from topicloom.daemon.pages.operations import under_way
from topicloom.daemon.pages.remedies import Remedy
from topicloom.errors import TopicloomError
from topicloom.knowledge.database import Row

Kind = Literal["news", "reviews", "objects"]


class Reading(BaseModel):
    """How a person wants a file read. What is left open is found from the file."""

    file: Annotated[str, Field(max_length=255)]
    kind: Kind | None = None
    map: list[str] = []
    domain: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    rating_scale: str | None = None
    encoding: str | None = None
    replace: bool = False


def load(store: Viewed) -> Row:
    return {"most_megabytes": MAX_BODY_BYTES // MEGABYTE}


def preview(store: Viewed, body: bytes, reading: Reading) -> Row:
    """What loading would store. A file that cannot be loaded yet still shows its columns."""
    from topicloom.daemon.intake.glance import Glance

    shown: Row = {"reading": reading, "glance": None, "report": None, "problem": None}
    shown |= {"refused": [], "lost": [], "domains": [row["name"] for row in store.domains()]}
    try:
        shown["glance"] = glance = Glance.at(body, f"file {reading.file}", reading.encoding)
        reading.kind = kind = reading.kind or glance.likely_kind()
        pairs = (pair.partition("=") for pair in reading.map)
        chosen = {field: column for field, _, column in pairs if field in FIELDS[kind]}
        reading.map = [f"{field}={column}" for field, column in chosen.items()]
        mapping = glance.mapping(kind, chosen)
        needs_domain = kind == "reviews" and "domain" not in mapping
        own_name = PurePath(reading.file.removesuffix(".gz")).stem
        reading.domain = (reading.domain or "").strip() or own_name if needs_domain else None
        shown |= {"fields": FIELDS[kind], "chosen": chosen, "mapping": mapping}
        report = store.add_body(body=body, dry_run=True, **reading.model_dump())
    except TopicloomError as error:
        return shown | {"problem": Remedy.of(str(error), reading.kind or "news")}
    return shown | {
        "report": report,
        "mapping": dict(pair.split("=", 1) for pair in reversed(report["mapping"])),
        "remarks": [Remedy.of(note, kind).cause for note in report.get("notes", ())],
        "refused": _causes(report["reasons"], kind),
        "lost": _causes(report.get("unread_fields", []), kind),
    }


def fitting(store: Viewed, kind: Kind = "news", domain: str | None = None) -> Row:
    return under_way(store) | {"kind": kind, "domain": domain}


def _causes(reasons: list[Reason], kind: Kind) -> list[tuple[str, int]]:
    return [(Remedy.of(each["reason"], kind).cause, each["count"]) for each in reasons]


SECTION = "Operations"
VIEWS = (load, fitting)
