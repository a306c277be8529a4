"""Commands that store records, and show what was refused."""

import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NotRequired, cast

from topicloom.daemon.commands.command import Help, Limit, Offset, local, query, write
from topicloom.daemon.commands.session import Session
from topicloom.daemon.intake.reports import FileReport, IntakeReport
from topicloom.errors import TopicloomError, UsageError
from topicloom.knowledge.paging import Page
from topicloom.knowledge.queue import JobsDone
from topicloom.knowledge.rejections import Rejected, list_rejections

if TYPE_CHECKING:
    from topicloom.daemon.intake.records import Rules

Map = Annotated[
    list[str] | None, Help("FIELD=COLUMN; repeat it for more. FIELD= takes it from no column")
]
Domain = Annotated[str | None, Help("Put every review or object in this domain")]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, Help("How to read a date such as 03/04/2025")]
RatingScale = Annotated[str | None, Help("The ratings' scale, such as 1-10; default: 1-5")]
Replace = Annotated[bool, Help("Correct stored records whose content differs")]
Origin = Annotated[str, Help("Only those whose origin holds this text, such as a file or topic")]


class IngestReport(FileReport):
    next: str  # the command to run next
    jobs: NotRequired[list[JobsDone]]


class IntakeCommands(Session):
    @local("ingest")
    def ingest(
        self,
        kind: Annotated[str, Help("news, reviews or objects")],
        files: Annotated[list[Path], Help("CSV, TSV, xlsx or JSON, gzipped or not; - is stdin")],
        *,
        map: Map = None,
        domain: Domain = None,
        date_order: DateOrder = None,
        rating_scale: RatingScale = None,
        encoding: Annotated[str | None, Help("The files' encoding; default: UTF-8")] = None,
        replace: Replace = False,
        fit: Annotated[bool, Help("Then fit, as `tick --flush` does")] = False,
    ) -> IngestReport:
        """Store records from files, by the same path as Kafka."""
        from topicloom.daemon.intake.files import Ingestion

        rules = _rules(map, domain, date_order, rating_scale)
        ingestion = Ingestion(self.db, self.configured, kind, rules, replace=replace)
        paths = [files] if isinstance(files, str | Path) else files
        ingestion.read_files([Path(path) for path in paths], encoding)
        report = ingestion.report()
        if not any_usable(report):
            reasons = ("{count} like {first}: {reason}".format_map(r) for r in report["reasons"])
            raise TopicloomError(f"no record was usable: {'; '.join(reasons) or 'there were none'}")
        if not fit:
            return cast(IngestReport, {**report, "next": self._command_line("tick --flush")})
        from topicloom.daemon.jobs.one_off import tick_once

        jobs = tick_once(self.db, self.path, self.configured, flush=True)
        listing = "chains" if kind == "news" else "domains"
        return {**report, "next": self._command_line(listing), "jobs": jobs}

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
        self, *, origin: Origin = "", limit: Limit = None, offset: Offset = 0
    ) -> list[Rejected]:
        """What was refused and why, newest first."""
        return list_rejections(self.db, origin, Page.of(limit, offset))

    @write("rejections retry")
    def rejections_retry(
        self,
        *,
        origin: Origin = "",
        map: Map = None,
        domain: Domain = None,
        date_order: DateOrder = None,
        rating_scale: RatingScale = None,
        replace: Replace = False,
    ) -> IntakeReport:
        """Try rejected records again, under their topic's present settings and these options."""
        from topicloom.daemon.intake.retry import retry

        changes = _rules(map, domain, date_order, rating_scale)
        return retry(self.db, self.configured, origin, changes, force=replace)

    def add(
        self,
        kind: str,
        records: Iterable[Mapping[str, object]],
        *,
        map: Map = None,
        domain: Domain = None,
        date_order: DateOrder = None,
        rating_scale: RatingScale = None,
    ) -> IntakeReport:
        """Store records given as dictionaries. New content under a known id is a correction."""
        from topicloom.daemon.intake.admission import Intake
        from topicloom.daemon.intake.entries import Entry

        if isinstance(records, Mapping):
            raise UsageError("give a list of records, not one record")
        rules = _rules(map, domain, date_order, rating_scale)
        intake = Intake(kind, "Python", rules, self.configured)
        entries = (
            Entry(f"Python, item {n}", dict(record) if isinstance(record, Mapping) else record)
            for n, record in enumerate(records, 1)
        )
        intake.admit(self.db, entries)
        return intake.tally.report()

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
    ) -> FileReport:
        """Store the records in a request's body, which may be in any format that a file may."""
        from topicloom.daemon.intake.files import Ingestion

        rules = _rules(map, domain, date_order, rating_scale)
        ingestion = Ingestion(self.db, self.configured, kind, rules, replace=True)
        try:
            ingestion.read_body(body, encoding)
        except TopicloomError as error:
            raise UsageError(str(error)) from None
        return ingestion.report()


def any_usable(report: IntakeReport) -> bool:
    """Whether intake accepted any record, new or not."""
    return bool(report["stored"] + report["unchanged"] + report["corrected"])


def _rules(
    pairs: Sequence[str] | None, domain: Domain, date_order: DateOrder, rating_scale: RatingScale
) -> "Rules":
    from topicloom.daemon.intake.records import Rules

    fields = {}
    for pair in pairs or ():
        field, equals, column = pair.partition("=")
        if not equals:
            raise UsageError(f"--map takes FIELD=COLUMN, such as text=body, not {pair!r}")
        fields[field.strip().lower()] = column.strip()
    if date_order not in (None, "dmy", "mdy"):
        raise UsageError(f"the order of dates is dmy or mdy, not {date_order!r}")
    return Rules(fields, domain and domain.strip(), date_order, rating_scale)
