"""The command that writes a view of the page as one file."""

from pathlib import Path
from typing import Annotated, Unpack

from typing_extensions import TypedDict

from topicloom.daemon.commands.command import Help, local
from topicloom.daemon.commands.filters import Filters, ReviewFilters, filter_of
from topicloom.daemon.commands.signals import Days
from topicloom.daemon.commands.viewed import Viewed
from topicloom.errors import UsageError

_MARK = b'<meta name="generator" content="topicloom">'


class Report(TypedDict):
    report: str
    bytes: int


class ReportCommands(Viewed):
    @local("report")
    def report(
        self,
        file: Annotated[Path, Help("Where to write it; the name ends in .html")],
        *,
        domain: Annotated[str | None, Help("Report on this domain, not on the stories")] = None,
        by: Annotated[str | None, Help("With --domain: compare by this field or period")] = None,
        brief: Annotated[bool, Help("Write the brief of a period")] = False,
        days: Days = None,
        **filters: Unpack[ReviewFilters],
    ) -> Report:
        """Write the stories, a domain or a brief as one file that opens without a server."""
        from topicloom.daemon.pages.reports import brief_report, stories_report
        from topicloom.daemon.pages.reviews.report import domain_report

        file = Path(file)
        wanted = filter_of(filters)
        of_reviews = wanted.item or wanted.stars or by
        if of_reviews and domain is None:
            raise UsageError("--item, --stars and --by go with --domain")
        if brief and (of_reviews or wanted.where):
            raise UsageError("a brief is of all the news or a whole domain, for any days")
        if days is not None and not brief:
            raise UsageError("--days goes with --brief")
        if file.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"a report's name ends in .html, and {file} does not")
        if not file.parent.is_dir():
            raise UsageError(f"there is no folder {file.parent} to write the report in")
        if file.is_dir() or (file.exists() and _MARK not in file.read_bytes()):
            raise UsageError(f"{file} exists and is not an earlier report; choose another name")
        self._require_store()
        of_news = Filters(
            since=filters.get("since"),
            until=filters.get("until"),
            source=[value for field, value in wanted.where if field == "source"],
            where=[f"{field}={value}" for field, value in wanted.where if field != "source"],
        )
        with self.db.snapshot():
            if brief:
                text = brief_report(self, domain, days, of_news)
            elif domain is None:
                text = stories_report(self, of_news)
            else:
                text = domain_report(self, domain, filters, by)
        return {"report": str(file), "bytes": file.write_bytes(text.encode())}
