"""Commands that store records, and show what was refused."""

import logging
import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NotRequired, Protocol, cast

from typing_extensions import TypedDict

from topicloom.daemon.commands.command import Help, Limit, Offset, local, query, write, writing
from topicloom.daemon.commands.session import Session
from topicloom.daemon.intake.reports import IntakeReport, SourceReport
from topicloom.errors import NotFoundError, TopicloomError, UsageError
from topicloom.knowledge.mappings import TopicField, topic_fields
from topicloom.knowledge.paging import Page
from topicloom.knowledge.queue import JobsDone
from topicloom.knowledge.rejections import (
    Cause,
    Rejected,
    RejectionFilter,
    dismiss,
    list_causes,
    list_rejections,
    rejection_ids,
)

if TYPE_CHECKING:
    from topicloom.daemon.intake.rules import Rules

log = logging.getLogger(__name__)

Map = Annotated[
    list[str] | None, Help("FIELD=COLUMN; repeat it for more. FIELD= takes it from no column")
]
Domain = Annotated[str | None, Help("Put every review or object in this domain")]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, Help("How to read a date such as 03/04/2025")]
RatingScale = Annotated[str | None, Help("The ratings' scale, such as 1-10; default: 1-5")]
Replace = Annotated[bool, Help("Correct stored records whose content differs")]
Origin = Annotated[str, Help("Only those whose origin holds this text, such as a file or topic")]
RejectionId = Annotated[int | None, Help("Only the rejection with this id")]
Like = Annotated[int | None, Help("Only those with the source and cause of this rejection")]


class Frame(Protocol):
    @property
    def columns(self) -> object: ...


class Dismissed(TypedDict):
    dismissed: int


class IngestReport(SourceReport):
    next: NotRequired[str]  # the command to run next
    jobs: NotRequired[list[JobsDone]]


class IntakeCommands(Session):
    @local("ingest")
    @writing
    def ingest(
        self,
        kind: Annotated[str, Help("news, reviews or objects")],
        files: Annotated[list[Path], Help("Tables, JSON, feeds or folders of them; - is stdin")],
        *,
        map: Map = None,
        domain: Domain = None,
        date_order: DateOrder = None,
        rating_scale: RatingScale = None,
        encoding: Annotated[str | None, Help("The files' encoding; default: UTF-8")] = None,
        replace: Replace = False,
        dry_run: Annotated[bool, Help("Store nothing; show the mapping and first records")] = False,
        fit: Annotated[bool, Help("Then fit, as `tick --flush` does")] = False,
    ) -> IngestReport:
        """Store records from files, by the same path as Kafka."""
        from topicloom.daemon.intake.files import Ingestion

        rules = _rules(map, domain, date_order, rating_scale)
        ingestion = Ingestion(self.db, self.configured, kind, rules, replace, dry_run)
        paths = [files] if isinstance(files, str | Path) else files
        report = ingestion.read_files([Path(path) for path in paths], encoding)
        if dry_run:
            log.info("This is a dry run, so nothing is stored.")
            return cast(IngestReport, report)
        if not any_usable(report):
            reasons = ("{count} like {first}: {reason}".format_map(r) for r in report["reasons"])
            raise TopicloomError(f"no record was usable: {'; '.join(reasons) or 'there were none'}")
        if not fit:
            return cast(IngestReport, {**report, "next": self._command_line("tick --flush")})
        from topicloom.daemon.jobs.one_off import tick_once

        jobs = tick_once(self.db, self.path, lambda: self.configured, flush=True)
        listing = "chains" if kind == "news" else "domains"
        return cast(IngestReport, {**report, "next": self._command_line(listing), "jobs": jobs})

    def _command_line(self, command: str) -> str:
        """With the options that aim it at this store."""
        words = ["topicloom", *command.split()]
        if self.path != Path(os.environ.get("TOPICLOOM_DB", "topicloom.db")):
            words += ["--db", str(self.path)]
        if self.config and str(self.config) != os.environ.get("TOPICLOOM_CONFIG"):
            words += ["--config", str(self.config)]
        return shlex.join(words)

    @query("rejections", when_empty="Nothing was rejected.")
    def rejections(
        self, *, origin: Origin = "", like: Like = None, limit: Limit = None, offset: Offset = 0
    ) -> list[Rejected]:
        """What was refused and why, newest first."""
        return list_rejections(self.db, RejectionFilter(origin, like=like), Page.of(limit, offset))

    @query("rejections causes", when_empty="Nothing was rejected.")
    def rejections_causes(
        self, *, origin: Origin = "", limit: Limit = None, offset: Offset = 0
    ) -> list[Cause]:
        """Rejections counted by source and cause, the commonest first, each with its newest."""
        return list_causes(self.db, origin, Page.of(limit, offset))

    @write("rejections retry")
    @writing
    def rejections_retry(
        self,
        *,
        id: RejectionId = None,
        origin: Origin = "",
        like: Like = None,
        map: Map = None,
        domain: Domain = None,
        date_order: DateOrder = None,
        rating_scale: RatingScale = None,
        replace: Replace = False,
        value: Annotated[list[str] | None, Help("FIELD=VALUE, in place of what they hold")] = None,
        record: Annotated[str | None, Help("With --id: the whole record, mended, as JSON")] = None,
    ) -> IntakeReport:
        """Try rejected records again, under their topic's present settings and these options."""
        from topicloom.daemon.intake.retry import Mending, retry

        if record is not None and id is None:
            raise UsageError("--record goes with --id")
        values = _by_field(value, "--value takes FIELD=VALUE, such as published=2025-06-30")
        mending = Mending(_rules(map, domain, date_order, rating_scale), values, record)
        ids = self._rejection_ids(RejectionFilter(origin, id, like))
        return retry(self.db, self.configured, ids, mending, force=replace)

    @write("rejections dismiss")
    def rejections_dismiss(
        self, *, id: RejectionId = None, origin: Origin = "", like: Like = None
    ) -> Dismissed:
        """Delete one rejection, or those of one origin or cause, for good."""
        if (wanted := RejectionFilter(origin, id, like)) == RejectionFilter():
            raise UsageError("say which to dismiss, by its id or by an origin")
        with self.db.transaction():
            dismiss(self.db, ids := self._rejection_ids(wanted))
        return {"dismissed": len(ids)}

    def _rejection_ids(self, wanted: RejectionFilter) -> list[int]:
        id = wanted.like if wanted.id is None else wanted.id
        ids = rejection_ids(self.db, wanted) if abs(id or 0) < 2**63 else []
        if id is not None and not ids:
            raise NotFoundError(f"There is no rejection {id}. `topicloom rejections` lists them.")
        return ids

    @query("mappings", when_empty="No message has been read from Kafka.")
    def mappings(self) -> list[TopicField]:
        """For each Kafka topic, the key of its messages that gives each field."""
        return topic_fields(self.db)

    @writing
    def add(
        self,
        kind: str,
        records: Iterable[Mapping[str, object]] | Frame,
        *,
        map: Map = None,
        domain: Domain = None,
        date_order: DateOrder = None,
        rating_scale: RatingScale = None,
        dry_run: bool = False,
    ) -> SourceReport:
        """Store dictionaries, or the rows of a pandas, Polars or Arrow table.

        New content under a known id is a correction.
        """
        from topicloom.daemon.intake.files import Ingestion

        rules = _rules(map, domain, date_order, rating_scale)
        return Ingestion(self.db, self.configured, kind, rules, True, dry_run).read_records(records)

    @writing
    def add_body(
        self,
        kind: str,
        body: bytes,
        *,
        map: Map = None,
        domain: Domain = None,
        date_order: DateOrder = None,
        rating_scale: RatingScale = None,
        encoding: str | None = None,
        replace: bool = True,
        dry_run: bool = False,
        file: str | None = None,
    ) -> SourceReport:
        """Store the records in a request's body, which may be in any format that a file may.

        Given the name of its `file`, it is judged as `ingest` would: a doubt stops all of it.
        """
        from topicloom.daemon.intake.files import Ingestion

        rules = _rules(map, domain, date_order, rating_scale)
        ingestion = Ingestion(self.db, self.configured, kind, rules, replace, dry_run)
        return ingestion.read_body(body, encoding, file)


def any_usable(report: SourceReport) -> bool:
    """Whether intake accepted any record, new or not."""
    accepted = ("stored", "unchanged", "corrected", "forgotten", "usable")
    return any(map(report.get, accepted))


def _rules(
    pairs: Sequence[str] | None, domain: Domain, date_order: DateOrder, rating_scale: RatingScale
) -> "Rules":
    from topicloom.daemon.intake.rules import Rules

    fields = _by_field(pairs, "--map takes FIELD=COLUMN, such as text=body")
    if date_order not in (None, "dmy", "mdy"):
        raise UsageError(f"the order of dates is dmy or mdy, not {date_order!r}")
    return Rules(fields, domain and domain.strip(), date_order, rating_scale)


def _by_field(pairs: Sequence[str] | None, usage: str) -> dict[str, str]:
    fields = {}
    for pair in [pairs] if isinstance(pairs, str) else pairs or ():
        field, equals, given = pair.partition("=")
        if not equals:
            raise UsageError(f"{usage}, not {pair!r}")
        fields[field.strip().lower()] = given.strip()
    return fields
