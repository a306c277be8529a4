"""Finds the fields that no column's name gives, by what the columns hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from statistics import StatisticsError, correlation, fmean, pvariance

from topicloom.daemon.fields import FIELDS
from topicloom.daemon.intake import samples
from topicloom.daemon.intake.columns import NAMES, Plan, is_prose
from topicloom.daemon.intake.dates import parse_date
from topicloom.daemon.intake.entries import fold_name
from topicloom.daemon.intake.hints import COLLECTION_TIME, NEVER
from topicloom.daemon.intake.ratings import (
    PLAIN_VERDICTS,
    is_rating,
    parse_rating,
    verdict_of,
    written_rating,
)
from topicloom.daemon.intake.rules import Rules, Surveyed
from topicloom.daemon.intake.samples import Column, add_cell, as_sampled, is_blank
from topicloom.daemon.intake.values import WRAPPER_KEYS, unwrapped
from topicloom.knowledge.database import Row

SAMPLE_RECORDS = 500

_RULED_OUT = NEVER // 2
_TEXT_WORDS, _HEADLINE_WORDS = 4, 25  # on average: the least of a text, and the most of a headline
_VAGUE_DATES = ("date", "datetime", "timestamp", "time", "createdat", "created")
_PUBLICATION = 3  # only a name that says published, posted or reviewed suggests more


class Survey:
    """`planned` holds each record with the plan that its columns' names give."""

    def __init__(
        self, kind: str, rules: Rules, planned: list[tuple[Plan, Row]], known: Surveyed
    ) -> None:
        self.kind, self.rules, self.known = kind, rules, known
        self.notes: list[str] = []
        self.doubt: str | None = None  # why the text cannot be chosen
        self.chosen: dict[str, Column | None] = {}
        self._named: dict[str, Column] = {}
        self._outranked: set[str] = set()
        self._thumbs = False
        free: dict[tuple[str, ...], Column] = {}
        for row, (plan, content) in enumerate(planned[:SAMPLE_RECORDS]):
            for field, name in plan.fields.items():
                value = unwrapped(content[name])
                if not is_blank(value) and (not isinstance(value, dict) or field == "attributes"):
                    self._named.setdefault(field, Column((name,))).cells[row] = as_sampled(value)
                if isinstance(content[name], dict) and field != "attributes":
                    inner = {k: v for k, v in content[name].items() if k not in WRAPPER_KEYS}
                    add_cell(free, (name,), row, inner)
            for name in plan.unused:
                add_cell(free, (name,), row, content[name])
            self._outranked.update(plan.outranked)
        self._free = [free[path] for path in sorted(free) if list(path) not in known.paths.values()]

    def column(self, field: str) -> Column | None:
        return self.chosen.get(field, self._named.get(field))

    def run(self, *, find_items: bool) -> Surveyed:
        """`known` with what was found added: a field that has a column keeps it."""
        if self.kind == "objects":
            self._find("id", samples.is_label, "identifies each")
            self._find("name", samples.is_label, "names each")
        else:
            self._find_writing()
            self._find_date()
        if self.kind == "news":
            self._find_source()
            self._find("url", samples.is_address, "holds addresses")
        if self.kind == "reviews":
            self._find_rating()
            self._find_item(guess=find_items)
        paths = {field: list(c.path) if c else [] for field, c in self.chosen.items()}
        return replace(
            self.known,
            paths={**paths, **self.known.paths},
            outranked=sorted(self._outranked.union(self.known.outranked)),
            rating_scale="0-1" if self._thumbs else self.known.rating_scale,
        )

    def _is_open(self, field: str) -> bool:
        return field not in self.rules.fields and field not in self.known.paths

    def _lacks(self, field: str) -> bool:
        return field in FIELDS[self.kind] and self._is_open(field) and not self.column(field)

    def _choose(self, field: str, column: Column, why: str) -> None:
        self.chosen[field] = column
        self._free = [other for other in self._free if other is not column]
        self.notes.append(f"{field} is taken from {column.name!r}, which {why}")

    def _score(self, field: str, column: Column) -> int:
        """A usual name counts inside an envelope too, as in `node.body`."""
        usual = NAMES[self.kind][field]
        by_name = 3 if len(column.path) > 1 and column.own_name in usual else 0
        return column.suggests(field) + by_name

    def _best(self, field: str, columns: Iterable[Column]) -> list[Column]:
        """Those that their names suggest most, if any is suggested."""
        scored = [(self._score(field, column), column) for column in columns]
        top = max((score for score, _ in scored), default=0)
        return [column for score, column in scored if score == top > 0]

    def _find(self, field: str, test: Callable[[object], bool], why: str) -> None:
        if self._lacks(field):
            fitting = (c for c in self._free if self._score(field, c) > 0 and c.mostly(test))
            if best := self._best(field, fitting):
                self._choose(field, min(best, key=lambda column: len(column.path)), why)

    def _allowed(self, field: str) -> list[Column]:
        return [column for column in self._free if column.suggests(field) > _RULED_OUT]

    def _find_writing(self) -> None:
        is_wrapped = not any(map(self.column, ("title", "text", "pros", "cons")))
        if self._lacks("pros") and self._lacks("cons"):
            written = [column for column in self._free if column.mean_words >= 2]
            pros, cons = self._best("pros", written), self._best("cons", written)
            if pros and cons and pros[0] is not cons[0]:
                self._choose("pros", pros[0], "holds praise")
                self._choose("cons", cons[0], "holds complaints")
        if self._lacks("title"):
            short = (c for c in self._allowed("title") if 1 <= c.mean_words <= _HEADLINE_WORDS)
            if best := self._best("title", short):
                self._choose("title", best[0], "holds short text")
        if self._lacks("text") and not (self.column("pros") and self.column("cons")):
            self._find_text()
        if is_wrapped and (main := self.column("text") or self.column("title")):
            # Their names would have given these, but for the envelope around the record.
            for column in self._free:
                for field in ("id", "domain", "language"):
                    beside = column.path[:-1] == main.path[:-1] != ()
                    wanted = self._lacks(field) and not (field == "domain" and self.rules.domain)
                    if beside and wanted and column.own_name in NAMES[self.kind][field]:
                        self._choose(field, column, "has its name")

    def _find_text(self) -> None:
        prose = [
            column
            for column in self._allowed("text")
            if column.mean_words >= (1 if self._score("text", column) > 0 else _TEXT_WORDS)
            and not column.mostly(samples.is_proper_name)
        ]
        best = self._best("text", prose)
        if not best:  # beside a title, only long text is taken for the body on no other ground
            least = _TEXT_WORDS * 3 if self.column("title") else _TEXT_WORDS
            best = [column for column in prose if column.mean_words >= least]
        if len(best) == 2 and self._lacks("title"):
            short, long = sorted(best, key=lambda column: column.mean_words)
            if _is_title_of(short, long):
                self._choose("title", short, "holds short text")
                best = [long]
        if len(best) == 1:
            self._choose("text", best[0], "holds prose")
        elif best:
            names = " and ".join(repr(column.name) for column in best[:10])
            self.doubt = f"long text in {names}: choose with --map text=COLUMN"

    def _find_date(self) -> None:
        if not self._is_open("published"):
            return
        named = self.column("published")
        readable = named and named.mostly(samples.is_date)
        if named and readable and named.own_name not in _VAGUE_DATES:
            return
        least = _PUBLICATION if readable else _RULED_OUT if self.kind == "news" else COLLECTION_TIME
        scored = [(self._score("published", column), column) for column in self._free]
        if dates := [(score, c) for score, c in scored if score > least and _holds_dates(c)]:
            # A record is published before it is changed, fetched or answered.
            _, best = min(dates, key=lambda pair: (-pair[0], _earliest(pair[1])))
            why = "holds the likeliest dates" if len(dates) > 1 or readable else "holds dates"
            self._choose("published", best, why)
        elif not named:
            for score, column in scored:
                if score > _PUBLICATION and re.search(r"date|time|\b(on|at)$|ed$", column.words):
                    self.notes.append(f"{column.name!r} is named as a date, but cannot be read")

    def _find_source(self) -> None:
        self._find("source", _is_name, "names outlets")
        if self._lacks("source"):
            hosts = [c for c in self._allowed("source") if c.mostly(samples.is_host)]
            if len(found := hosts or self._repeating_names("source")) == 1:
                self._choose("source", found[0], "repeats a few names")

    def _find_item(self, *, guess: bool) -> None:
        if guess:
            self._find("item", _is_item_name, "names products")
        title = self._named.get("title")
        if title and self._is_open("title") and self._is_product_name(title):
            self.chosen["title"] = None
            if self._lacks("item"):
                self._choose("item", title, "repeats a few names")
            else:
                self.notes.append(f"{title.name!r} repeats a few names, so it is not read as text")
        if guess and self._lacks("item") and len(found := self._repeating_names("item")) == 1:
            self._choose("item", found[0], "repeats a few names")

    def _repeating_names(self, field: str) -> list[Column]:
        return [
            column
            for column in self._allowed(field)
            if column.repeats() and len(set(map(str, column.cells.values()))) > 1
            if column.mostly(samples.is_proper_name) and column.mostly(_is_name)
        ]

    def _is_product_name(self, title: Column) -> bool:
        """Titles such as "Five Stars" repeat too, but they go with the rating."""
        if fold_name(title.name) != "title" or not title.repeats():
            return False
        if not title.mostly(samples.is_proper_name) or not any(map(self.column, ("text", "pros"))):
            return False
        groups = defaultdict(list)
        for row, rating in _numbers(self.column("rating")).items():
            groups[str(title.cells.get(row))].append(rating)
        everything = [rating for group in groups.values() for rating in group]
        spread = pvariance(everything or [0])
        if not spread:
            return not title.mostly(_leaning)
        within = sum(len(group) * pvariance(group) for group in groups.values()) / len(everything)
        return within > spread / 2

    def _find_rating(self) -> None:
        if not self._lacks("rating"):
            return
        rated = [column for column in self._allowed("rating") if _holds_ratings(column)]
        best = self._best("rating", rated) or [c for c in rated if c.mostly(_says_it_is_a_rating)]
        why = "holds ratings"
        if not best:
            best, why = list(filter(self._follows_the_text, rated)), "rises with the text's praise"
        if len(best) == 1:
            self._choose("rating", best[0], why)
            values = best[0].cells.values()
            self._thumbs = best[0].suggests("rating") < 3 and {*map(str, values)} <= {"0", "1"}
        elif best:
            names = " or ".join(repr(column.name) for column in best[:10])
            self.notes.append(f"the rating may be {names}: choose with --map rating=COLUMN")

    def _follows_the_text(self, column: Column) -> bool:
        text, numbers = self.column("text"), _numbers(column)
        rows = [row for row in numbers if text and row in text.cells][:300]
        if not text or len(rows) < 20 or max(numbers.values()) > 10:
            return False
        with suppress(StatisticsError):
            found = correlation([numbers[r] for r in rows], [_leaning(text.cells[r]) for r in rows])
            return found > max(0.3, 3 / len(rows) ** 0.5)  # 3 standard errors
        return False


def long_text_column(planned: list[tuple[Plan, Row]]) -> str | None:
    """The only unused column with long values in a tenth of the records, whatever they are."""
    counts = Counter(c for plan, row in planned for c in plan.unused if is_prose(row[c]))
    candidates = [column for column, n in counts.items() if 10 * n >= len(planned)]
    return candidates[0] if len(candidates) == 1 else None


def _is_title_of(short: Column, long: Column) -> bool:
    return short.mean_words <= min(_HEADLINE_WORDS, long.mean_words / 3)


def _holds_dates(column: Column) -> bool:
    """Many ids look like Unix time, so numbers need a name that speaks of time."""
    named_so = re.search(r"date|time|\b(ts|at|on|utc)\b|ed\b", column.words)
    return column.mostly(samples.is_date) and bool(named_so or not column.mostly(samples.is_number))


def _earliest(column: Column) -> str:
    for value in column.cells.values():
        with suppress(ValueError):
            return parse_date(value)
    return "9"


def _is_name(value: object) -> bool:
    return isinstance(value, str) and _is_item_name(value) and not samples.is_number(value)


def _is_item_name(value: object) -> bool:
    is_word = isinstance(value, str) and not samples.is_number(value)
    return samples.is_label(value) and not (
        is_word and (is_rating(value) or samples.is_date(value))
    )


def _holds_ratings(column: Column) -> bool:
    """Bounded numbers, or verdicts. A count of thumbs is neither."""
    numbers = _numbers(column).values()
    if "thumb" in column.words and column.mostly(samples.is_number):
        return {*numbers} == {0, 1}
    return 2 * len(numbers) > len(column.cells) and min(numbers) >= 0 and max(numbers) <= 100


def _says_it_is_a_rating(value: object) -> bool:
    return verdict_of(value) in PLAIN_VERDICTS or bool(re.search("star|[★⭐]|/ ?5$", str(value)))


def _numbers(column: Column | None) -> dict[int, float]:
    numbers = {}
    for row, value in column.cells.items() if column else ():
        with suppress(ValueError):
            numbers[row] = (
                parse_rating(value) if verdict_of(value).isalpha() else written_rating(value)[0]
            )
    return numbers


def _leaning(text: object) -> float:
    from topicloom.models.text.en.lexicon import review_lexicon

    words = re.findall("[a-z]+", str(text)[:1000].lower())
    return fmean([score for word in words if (score := review_lexicon().get(word))] or [0])
