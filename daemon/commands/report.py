"""The command that writes a view of the page as one file."""

from pathlib import Path
from typing import Annotated, Unpack

from typing_extensions import TypedDict

from topicloom.daemon.commands.command import Help, local
from topicloom.daemon.commands.filters import Filters, filter_of
from topicloom.daemon.commands.signals import Days
from topicloom.daemon.commands.viewed import Viewed
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.filters import Filter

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
        item: Annotated[str | None, Help("With --domain: only this item's reviews")] = None,
        brief: Annotated[bool, Help("Write the brief of a period")] = False,
        days: Days = None,
        **filters: Unpack[Filters],
    ) -> Report:
        """Write the stories, a domain or a brief as one file that opens without a server."""
        from topicloom.daemon.pages.reports import brief_report, domain_report, stories_report

        file = Path(file)
        if item is not None and domain is None:
            raise UsageError("--item goes with --domain")
        if brief and (item or filter_of(filters).where):
            raise UsageError("a brief is of all the news or a whole domain, for any days")
        if days is not None and not brief:
            raise UsageError("--days goes with --brief")
        if domain is not None and not brief and filter_of(filters) != Filter():
            raise UsageError(
                "--since and --until, --source and --where go with the stories, not with --domain"
            )
        if file.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"a report's name ends in .html, and {file} does not")
        if not file.parent.is_dir():
            raise UsageError(f"there is no folder {file.parent} to write the report in")
        if file.exists() and _MARK not in file.read_bytes():
            raise UsageError(f"{file} exists and is not an earlier report; choose another name")
        if not self.path.exists():
            raise NotFoundError(f"there is no store at {self.path}; name one with --db")
        with self.db.snapshot():
            if brief:
                text = brief_report(self, domain, days, filters)
            elif domain is None:
                text = stories_report(self, filters)
            else:
                text = domain_report(self, domain, item)
        return {"report": str(file), "bytes": file.write_bytes(text.encode())}
