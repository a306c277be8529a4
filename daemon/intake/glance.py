"""A file's first records as they stand, before any column is given a field."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Literal, Self

from topicloom.daemon.fields import FIELDS
from topicloom.daemon.intake.columns import known_names, plan_for
from topicloom.daemon.intake.entries import MAX_BODY_BYTES, Lookout
from topicloom.daemon.intake.samples import Column, add_cell, is_date
from topicloom.daemon.intake.tables import read_table
from topicloom.errors import TopicloomError

_RECORDS = 200
_ONLY_OF_REVIEWS = ("rating", "pros", "cons")


@dataclass(frozen=True)
class Glance:
    name: str
    columns: list[Column]  # those that hold anything

    @classmethod
    def at(cls, body: bytes, name: str, encoding: str | None) -> Self:
        known = set().union(*(known_names(kind, {}) for kind in FIELDS))
        lookout = Lookout(known, encoding, MAX_BODY_BYTES, note=lambda note: None)
        entries = list(islice(read_table(io.BytesIO(body), name, lookout).entries, _RECORDS))
        columns: dict[tuple[str, ...], Column] = {}
        for row, entry in enumerate(e for e in entries if isinstance(e.content, dict)):
            add_cell(columns, (), row, entry.content)
        if not columns:
            faults = (f"{entry.origin}: {entry.fault}" for entry in entries if entry.fault)
            raise TopicloomError(next(faults, f"{name} holds no records"))
        return cls(name, list(columns.values()))

    def mapping(self, kind: str, chosen: Mapping[str, str]) -> dict[str, str]:
        """The column of each field, as far as names and a person's choices tell."""
        return plan_for(kind, [column.name for column in self.columns], chosen).fields

    def likely_kind(self) -> Literal["news", "reviews"]:
        """Articles have dates, and nothing that only reviews have."""
        words = " ".join([self.name.lower(), *(column.words for column in self.columns)])
        rated = any(c.suggests(field) > 0 for c in self.columns for field in _ONLY_OF_REVIEWS)
        named = self.mapping("reviews", {}).keys() & {*_ONLY_OF_REVIEWS, "item"}
        dated = any(column.mostly(is_date) for column in self.columns)
        return "news" if dated and not (rated or named or "review" in words) else "reviews"
