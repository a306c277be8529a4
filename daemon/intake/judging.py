"""Decides what holds for a whole source, before any of it is stored."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain

from topicloom.daemon.intake.columns import REQUIRED, Plan, missing
from topicloom.daemon.intake.dates import is_ambiguous
from topicloom.daemon.intake.entries import Entry
from topicloom.daemon.intake.records import Validator
from topicloom.daemon.intake.reports import IntakeTally
from topicloom.daemon.intake.rules import Rules, Surveyed
from topicloom.daemon.intake.scales import proven_order, with_scale
from topicloom.daemon.intake.survey import Survey, long_text_column
from topicloom.daemon.intake.values import unwrapped, value_at
from topicloom.errors import TopicloomError, UsageError
from topicloom.knowledge.database import Row

_SCALARS = (str, int, float, Decimal)
_DISTINCT_RATINGS = 10_000  # more are not counted


@dataclass
class Judge:
    """A doubt stops a file, which can be read again with an option. From any other source it
    costs the records in doubt, which are kept as rejections."""

    kind: str
    rules: Rules
    name: str
    tally: IntakeTally
    find_items: bool  # not beside a catalogue, where a review with no item is matched to one
    is_file: bool = False
    is_saved: bool = False  # whether it is in a file's format, as a request's body is
    earlier_scale: str | None = None  # of the last file with the same columns

    def judge(self, sample: list[Entry], rest: Iterable[list[Entry]], known: Surveyed) -> Surveyed:
        """`rest` is read only if the sample leaves the scale or the order of dates open."""
        validator = self._validator(replace(known, long_text=None))
        planned = [validator.plan(e.content) for e in sample if isinstance(e.content, dict)]
        if not planned:
            return known
        self._check_mapping(planned)
        survey = Survey(self.kind, self.rules, planned, known)
        found = survey.run(find_items=self.find_items)
        if self.is_saved:
            found = self._with_long_text(found, planned)
        if survey.doubt and self.is_file:
            raise TopicloomError(f"{self.name} has {survey.doubt}")
        for note in (*survey.notes, survey.doubt or ""):
            self.tally.note(note)
        if self.is_file and self.rules.from_cells:
            self._check_required(found, max((plan for plan, _ in planned), key=_width))
        return self._with_scale_and_order(found, sample, rest)

    def _validator(self, found: Surveyed) -> Validator:
        return Validator(self.kind, self.rules, found, "", IntakeTally())

    def _check_mapping(self, planned: list[tuple[Plan, Row]]) -> None:
        given = {field for plan, _ in planned for field in plan.fields}
        for field, column in self.rules.fields.items():
            if column and field not in given and self.is_saved:
                absent = f"{self.name} has no column {column!r}; it has {list(planned[0][1])[:50]}"
                if self.rules.from_cells:
                    raise UsageError(absent)
                self.tally.note(absent)  # in JSON, a later record may have it

    def _with_long_text(self, found: Surveyed, planned: list[tuple[Plan, Row]]) -> Surveyed:
        named = "text" in self.rules.fields or any("text" in plan.fields for plan, _ in planned)
        if self.kind == "objects" or named or not (column := long_text_column(planned)):
            return found
        return replace(found, long_text=column, paths={"text": [], **found.paths})

    def _check_required(self, found: Surveyed, plan: Plan) -> None:
        mapped = self._validator(found).columns_of(plan)
        for group in REQUIRED[self.kind]:
            if mapped.keys().isdisjoint(group) and not (self.rules.domain and "domain" in group):
                hint = ("text", *group[1:]) if "pros" in group else group
                raise TopicloomError(f"{self.name} has {missing(hint, mapped, plan)}")

    def _with_scale_and_order(
        self, found: Surveyed, sample: list[Entry], rest: Iterable[list[Entry]]
    ) -> Surveyed:
        validator = self._validator(found)

        def values_of(field: str, entries: Iterable[Entry]) -> Iterator[tuple[object, Entry]]:
            """The column is looked for once in each run of records with the same keys."""
            keys, path = None, found.paths.get(field, ())
            for entry in entries:
                if type(content := entry.content) is not dict:
                    continue
                if self.rules.fields or (field not in found.paths and content.keys() != keys):
                    keys, (plan, content) = content.keys(), validator.plan(content)
                    path = found.paths.get(field, [plan.fields.get(field, "")])
                value = content.get(path[0]) if len(path) == 1 else value_at(content, path)
                yield (unwrapped(value) if type(value) is dict else value), entry

        dates = {d: e.origin for d, e in values_of("published", sample[::-1]) if type(d) is str}
        dates = {text.strip(): origin for text, origin in dates.items() if not text[:4].isdigit()}
        order = self.rules.date_order or found.date_order or proven_order(dates)
        ambiguous = None if order else next(filter(is_ambiguous, reversed(dates)), None)
        ratings: Counter[object] = Counter()
        for batch in chain([sample], rest):
            if ambiguous and not order:
                order = proven_order([*dates, *(d for d, _ in values_of("published", batch))])
            if self.kind == "reviews" and not self.rules.rating_scale:
                given = (r for r, _ in values_of("rating", batch) if isinstance(r, _SCALARS))
                ratings.update(given if len(ratings) < _DISTINCT_RATINGS else ())
            if not ratings and (order or not ambiguous):
                break
        found = replace(found, date_order=order)
        found, note = with_scale(found, ratings, self.earlier_scale, is_file=self.is_file)
        self.tally.note(note)
        if found.scale_doubt and self.is_file:
            raise TopicloomError(f"{self.name} has {found.scale_doubt}")
        if found.scale_doubt and found.paths.get("rating"):  # a guess is worth no rejections
            self.tally.note(f"{'.'.join(found.paths['rating'])!r} has {found.scale_doubt}")
            return replace(found, paths={**found.paths, "rating": []}, scale_doubt=None)
        if ambiguous and not order and self.is_file:
            raise TopicloomError(
                f"{dates[ambiguous]}: {ambiguous!r} may have the day or the month first; "
                "give --date-order dmy or --date-order mdy"
            )
        return found


def _width(plan: Plan) -> int:
    return len(plan.fields) + len(plan.unused)
