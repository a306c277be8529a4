"""What intake says that it did."""

from collections import Counter

from typing_extensions import TypedDict

REASONS_SHOWN = 10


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


class FileReport(IntakeReport):
    mapping: list[str]  # FIELD=COLUMN
    unused_columns: list[str]


class IntakeTally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.reasons: dict[str, Reason] = {}

    def reject(self, origin: str, reason: str) -> None:
        self.counts["rejected"] += 1
        alike = reason.partition(":")[0] + reason[-25:]  # the value at fault is in the middle
        if alike in self.reasons or len(self.reasons) < REASONS_SHOWN:
            first = Reason(count=0, first=origin, reason=reason)
            self.reasons.setdefault(alike, first)["count"] += 1

    def report(self) -> IntakeReport:
        return IntakeReport(
            stored=self.counts["stored"],
            unchanged=self.counts["unchanged"],
            corrected=self.counts["corrected"],
            rejected=self.counts["rejected"],
            reasons=sorted(self.reasons.values(), key=lambda reason: -reason["count"]),
        )
