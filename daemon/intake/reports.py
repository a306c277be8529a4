"""What intake says that it did."""

from collections import Counter
from typing import NotRequired

from typing_extensions import TypedDict

from topicloom.knowledge.database import Row

REASONS_SHOWN = 10
NOTES_SHOWN = 20


class Reason(TypedDict):
    count: int
    first: str  # the origin of the first record that it applied to
    reason: str


class IntakeReport(TypedDict):
    stored: int
    unchanged: int
    corrected: int
    rejected: int
    reasons: list[Reason]
    forgotten: NotRequired[int]  # passed over, as someone had them erased
    unread_fields: NotRequired[list[Reason]]  # their records were stored without them
    detected_languages: NotRequired[dict[str, int]]  # other than the default
    notes: NotRequired[list[str]]


class SourceReport(IntakeReport):
    mapping: list[str]  # FIELD=COLUMN
    unused_columns: list[str]
    origin: NotRequired[str]  # of a request's rejections
    usable: NotRequired[int]  # in a dry run
    first_records: NotRequired[list[Row]]  # in a dry run


class IntakeTally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.reasons: dict[str, Reason] = {}
        self.unread: dict[str, Reason] = {}
        self.languages: Counter[str] = Counter()
        self.notes: dict[str, None] = {}

    def reject(self, origin: str, reason: str) -> None:
        self.counts["rejected"] += 1
        _count(self.reasons, origin, reason)

    def lose_field(self, origin: str, reason: str) -> None:
        _count(self.unread, origin, reason)

    def note(self, note: str) -> None:
        if note and len(self.notes) < NOTES_SHOWN:
            self.notes[note] = None

    def report(self) -> IntakeReport:
        report = IntakeReport(
            stored=self.counts["stored"],
            unchanged=self.counts["unchanged"] + self.counts["superseded"],
            corrected=self.counts["corrected"],
            rejected=self.counts["rejected"],
            reasons=_commonest_first(self.reasons),
        )
        if self.counts["forgotten"]:
            report["forgotten"] = self.counts["forgotten"]
        if self.unread:
            report["unread_fields"] = _commonest_first(self.unread)
        if self.languages:
            report["detected_languages"] = dict(self.languages.most_common())
        if self.notes:
            report["notes"] = list(self.notes)
        return report


def _count(reasons: dict[str, Reason], origin: str, reason: str) -> None:
    alike = reason.partition(":")[0] + reason[-15:]  # the value at fault is in the middle
    if alike in reasons or len(reasons) < REASONS_SHOWN:
        reasons.setdefault(alike, Reason(count=0, first=origin, reason=reason))["count"] += 1


def _commonest_first(reasons: dict[str, Reason]) -> list[Reason]:
    return sorted(reasons.values(), key=lambda reason: -reason["count"])
