"""A batch of would-be records, held by columns: a step over a whole column runs mostly in C."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from topicloom.daemon.intake.columns import Plan
from topicloom.daemon.intake.entries import Entry
from topicloom.knowledge.arrivals import Columns
from topicloom.knowledge.database import Row


class Sheet:
    """A row is an entry's place in each list. Its first fault stands, whatever later steps find."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(entries)
        self.rows = range(len(self.entries))
        self.contents: list[Row] = []
        self.plans: list[Plan] = []
        self.columns: Columns = defaultdict(([None] * len(self.entries)).copy)
        self.extras: dict[int, Row] = defaultdict(dict)  # what no field took
        # The fields that could not be read, each with the reason if it matters.
        self.unread: dict[int, dict[str, str]] = defaultdict(dict)
        # Why a row is no record. None for a deletion.
        self.faults: dict[int, ValueError | None] = {
            row: None for row, entry in enumerate(self.entries) if entry.deletes
        }

    def mapped(
        self, function: Callable[..., Any], *columns: Iterable[Any], default: object = None
    ) -> list[Any]:
        """A result for every row: the default where a ValueError is raised, which is its fault."""
        results: list[Any] = []
        calls = map(function, *columns)
        while True:
            try:
                results.extend(calls)  # which keeps the results before an error
                return results
            except ValueError as error:
                self.fail(len(results), error)
                results.append(default)

    def each(self, step: Callable[[int], None], rows: Iterable[int]) -> None:
        """Take a step for those of the rows that have no fault yet."""
        for row in self.sound(rows):
            try:
                step(row)
            except ValueError as error:
                self.fail(row, error)

    def fail(self, row: int, error: ValueError) -> None:
        self.faults.setdefault(row, error.with_traceback(None))

    def sound(self, rows: Iterable[int]) -> list[int]:
        return [row for row in rows if row not in self.faults]

    def lacking(self, *names: str) -> list[int]:
        """The rows that have none of these fields."""
        rows: Iterable[int] = self.rows
        for column in filter(None, map(self.columns.get, names)):
            rows = [row for row in rows if column[row] is None]
        return list(rows)
