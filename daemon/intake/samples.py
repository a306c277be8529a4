"""A source's first records as columns, and what a column's values look like."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any

from topicloom.daemon.intake.dates import parse_date
from topicloom.daemon.intake.entries import UnsettledError, fold_name
from topicloom.daemon.intake.hints import suggestion, words_of
from topicloom.daemon.intake.values import is_void, own_text, present

ENOUGH_TO_REPEAT = 10  # values, before their repeating says anything

_MAX_COLUMNS, _MAX_NESTING = 300, 4
_VALUES_TRIED = 50
_ADDRESS = re.compile(r"https?://\S+")
_HOST = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}")
_DIGIT = re.compile(r"\d")
_LIST = re.compile(r"""\[\s*['"{\[\]].*|\{.*\}""", re.S)
_UNSPACED = re.compile("[\u0e00-\u0fff\u3040-\u30ff\u3400-\u9fff]")


@dataclass
class Column:
    path: tuple[str, ...]
    cells: dict[int, Any] = field(default_factory=dict)  # by record; none is blank

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @cached_property
    def words(self) -> str:
        return words_of(self.path)

    @property
    def own_name(self) -> str:
        """Folded, and without the envelopes around it."""
        return fold_name(self.path[-1])

    def suggests(self, field: str) -> int:
        return suggestion(field, self.words)

    def mostly(self, test: Callable[[Any], object]) -> bool:
        step = len(self.cells) // _VALUES_TRIED + 1
        tried = list(islice(self.cells.values(), 0, None, step))
        return bool(tried) and sum(bool(test(value)) for value in tried) >= 0.8 * len(tried)

    def repeats(self) -> bool:
        """Whether nearly every value is one of a few."""
        counts, n = Counter(map(str, self.cells.values())), len(self.cells)
        lone = sum(count == 1 for count in counts.values())
        return n >= ENOUGH_TO_REPEAT and 3 * len(counts) <= n and 10 * lone <= n

    @cached_property
    def mean_words(self) -> float:
        """Of its texts; 0 for a column of lists, tags, addresses, dates or numbers."""
        texts = [value for value in self.cells.values() if isinstance(value, str)]
        texts = [text for text in texts[: 4 * _VALUES_TRIED] if own_text(text)]
        wordy = [text[:2000] for text in texts if _is_writing(text[:2000])]
        if not wordy or len(wordy) < 0.7 * len(texts) or self.mostly(is_date):
            return 0
        counts = (len(text.split()) + len(_UNSPACED.findall(text)) // 2 for text in wordy)
        return sum(counts) / len(wordy)


def add_cell(
    columns: dict[tuple[str, ...], Column], path: tuple[str, ...], row: int, value: Any
) -> None:
    """An object's values each go to a column of their own."""
    if isinstance(value, dict):
        for key in islice(value, _MAX_COLUMNS if len(path) < _MAX_NESTING else 0):
            if isinstance(key, str):
                add_cell(columns, (*path, key), row, value[key])
    elif not is_blank(value := present(value)) and (path in columns or len(columns) < _MAX_COLUMNS):
        (columns.get(path) or columns.setdefault(path, Column(path))).cells[row] = as_sampled(value)


def as_sampled(value: object) -> object:
    """Of a list or the like, only that it is one matters."""
    if isinstance(value, str | float | Decimal | date):
        return value
    return value if isinstance(value, int) and abs(value) < 2**63 else "[]"


def is_blank(value: object) -> bool:
    return value is None or is_void(value)


def is_date(value: object) -> bool:
    if isinstance(value, str) and not _DIGIT.search(value):
        return False
    try:
        return bool(parse_date(value))
    except ValueError as error:
        return isinstance(error, UnsettledError)


def is_number(value: object) -> bool:
    return isinstance(value, int | float) or str(value).replace(".", "", 1).isdigit()


def is_address(value: object) -> bool:
    return isinstance(value, str) and bool(_ADDRESS.fullmatch(value))


def is_host(value: object) -> bool:
    return isinstance(value, str) and len(value) < 100 and bool(_HOST.fullmatch(value))


def is_label(value: object) -> bool:
    """Short enough to name something."""
    if isinstance(value, str):
        return len(value) <= 300 and not is_address(value) and not _LIST.fullmatch(value)
    return type(value) is int


def is_proper_name(value: object) -> bool:
    """Its longer words have capitals, as in "Dead Harbour: Murder and Terror"."""
    if not isinstance(value, str) or len(value) > 120 or value.endswith((".", "!")):
        return False
    words = [word for word in value.split() if len(word) > 3] or value.split()
    return value != value.lower() and all(
        word != word.lower() or not word.isalpha() for word in words
    )


def _is_writing(text: str) -> bool:
    if _LIST.fullmatch(text) or is_address(text) or is_number(text):
        return False
    parts: Iterable[str] = re.split("[,;|]", text)
    lengths = [len(part.split()) for part in parts]
    is_tags = len(lengths) > 2 and sum(lengths) < 3 * len(lengths) and text[-1] not in ".!?"
    return not is_tags
