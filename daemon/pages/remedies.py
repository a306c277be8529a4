"""Intake's messages name the option that would help. The page offers a field for it instead."""

import re
from dataclasses import dataclass

from topicloom.daemon.fields import FIELDS

# As the command line, HTTP and a topic's settings spell them.
_OPTIONS = {
    "date_order": r"--date-order|date_order",
    "rating_scale": r"--rating-scale|rating_scale",
    "domain": r"--domain|domain=NAME|kafka\.domains",
    "map": r"(?:--map |map=|kafka\.fields\.\S+\.)(?P<field>\w+)=",
    "encoding": r"--encoding|with encoding",
    "replace": r"--replace",
}
_AT_FAULT = re.compile(r"(?:no )?(?P<field>\w+)(?::| \(from | or | is empty)")
_ANY_OPTION = re.compile("|".join(f"(?P<{name}>{spelt})" for name, spelt in _OPTIONS.items()))


@dataclass(frozen=True)
class Remedy:
    cause: str
    advice: str = ""
    option: str | None = None  # that would help
    field: str | None = None  # at fault

    @classmethod
    def of(cls, message: str, kind: str) -> "Remedy":
        """
        >>> Remedy.of("no text: map a column to it, as in --map text=COLUMN", "news").field
        'text'
        >>> Remedy.of("rating: 9 is off the scale; give another with --rating-scale", "news").cause
        'rating: 9 is off the scale'
        """
        named = _AT_FAULT.match(message)
        field = named["field"] if named and named["field"] in FIELDS[kind] else None
        if not (found := _ANY_OPTION.search(message)):
            return cls(message, field=field)
        end = max(message.rfind(mark, 0, found.start()) for mark in ("; ", ": "))
        cause, advice = (message[:end], message[end + 2 :]) if end > 0 else (message, "")
        return cls(cause, advice, found.lastgroup, found["field"] or field)
