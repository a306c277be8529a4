"""Dates as people and programs write them."""

import re
import time
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Literal

from topicloom.daemon.intake.entries import UnsettledError

DateOrder = Literal["dmy", "mdy"]

YEARS = range(1600, 3000)  # outside them are placeholders, such as 0001-01-01 and 9999-12-31
STORED_FORM = (  # of dates that `parse_date` would return as they are
    "^2[0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)"
    "|(0[13578]|1[02])-31)T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]Z$"
)

# Unix time is believed from 1980 to a year ahead, and before 1960. Other numbers are more often
# dates such as 202503, 250304 or 2503041230, in digits that cannot be read safely.
_NEAREST_UNIX_TIME, _YEAR_SECONDS = 3.2e8, 366 * 86400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([-/. ]) ?(\d\d?)(?:\2|,) ?(\d{4}|\d\d)(?![\d:])")
# A zone's name beside an offset adds nothing, and dateutil would reverse or drop the offset.
_ZONE_BESIDE_OFFSET = re.compile(
    r"(?:GMT|UTC) ?(?=[+-]\d)| \([^()]*\)$|(?<=[+-]\d{4}) [A-Z]+$|(?<=[\dZ])\[[\w/+-]+\]$"
)
_SPACED_OFFSET = re.compile(r"(?:GMT|UTC) ([+-])(\d\d?):?(\d\d)?$")
_ZONES_AT = {  # by hours from UTC: those of RFC 2822, and the European ones that mean one thing
    0: "UT WET",
    1: "WEST BST CET",
    2: "CEST EET",
    3: "EEST",
    -4: "EDT",
    -5: "EST CDT",
    -6: "CST MDT",
    -7: "MST PDT",
    -8: "PST",
}
_ZONE_HOURS = {zone: hours for hours, zones in _ZONES_AT.items() for zone in zones.split()}


def parse_date(value: object, order: DateOrder | None = None) -> str:
    """ISO 8601 in UTC, to the second. No zone means UTC."""
    try:
        moment = _moment(value, order)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except OverflowError:
        moment = datetime.max
    if moment.year not in YEARS:
        raise ValueError(f"is not within the years {YEARS[0]} to {YEARS[-1]}")
    return moment.isoformat()[:19] + "Z"


def as_hashed(value: object, read: object) -> str | None:
    """A date as a default id has it, where that is not as it was `read`.

    A number is Unix time, however unlikely, and an offset as in "UTC -5" is not applied. Ids must
    not change with how a date is read, or a file would be stored twice.
    """
    if isinstance(value, str) and (found := _SPACED_OFFSET.search(value)):
        sign, hours, minutes = found.groups("0")
        offset = timedelta(hours=int(sign + hours), minutes=int(sign + minutes))
        with suppress(ValueError):  # it was refused
            return (datetime.fromisoformat(str(read)) + offset).isoformat()[:19] + "Z"
    if isinstance(value, str) and not (value.isdecimal() and len(value) < 20):
        return None
    if not isinstance(value, str | int) or not 0 <= (number := int(value)) < 10**19:
        return None
    if len(digits := str(number)) in (8, 14) and digits.startswith(("19", "20")):
        return None
    while number >= 10**11:
        number //= 1000
    return (_EPOCH + timedelta(seconds=number)).isoformat()[:19] + "Z"


def possible_orders(value: object) -> set[DateOrder]:
    """The orders in which a date such as 03/04/2025 can be read; both for any other value."""
    found = _DAY_AND_MONTH.search(value[:100]) if isinstance(value, str) else None
    months: dict[DateOrder, int] = {"dmy": 3, "mdy": 1}
    return {order for order, group in months.items() if not found or int(found[group]) <= 12}


def is_ambiguous(value: object) -> bool:
    found = _DAY_AND_MONTH.search(value[:100]) if isinstance(value, str) else None
    if not found or found[2] == ".":  # nobody writes the month first with dots
        return False
    return int(found[1]) != int(found[3]) and len(possible_orders(value)) == 2


def _moment(value: object, order: DateOrder | None) -> datetime:
    match value:
        case str() if len(value) <= 100:
            value = unicodedata.normalize("NFKC", value)  # wide digits, narrow spaces
            if _NUMBER.fullmatch(value):
                return _from_number(float(value))
            try:
                return datetime.fromisoformat(value)
            except ValueError:
                return _from_words(value, order)
        case int() | float() if not isinstance(value, bool):
            return _from_number(float(value))
        case datetime():
            return value
        case date():
            return datetime(value.year, value.month, value.day)
    raise ValueError("is not a date")


def _from_number(number: float) -> datetime:
    """Unix time in any unit, or digits run together, as in 202503041230."""
    if 1000 <= number < 80_000:
        raise ValueError("looks like a year or a spreadsheet's day number; write it as 2025-03-04")
    latest = time.time() + _YEAR_SECONDS
    for per_second in (1, 1e3, 1e6, 1e9):
        if _NEAREST_UNIX_TIME <= abs(number) / per_second < latest:
            return _EPOCH + timedelta(seconds=number // per_second)
    digits = f"{number:.0f}"
    if digits.startswith(("19", "20")) and len(digits) in (8, 10, 12, 14, 17):
        parts = [digits[:4], *re.findall("..", digits[4:14])]
        with suppress(ValueError):
            return datetime(*map(int, parts))  # type: ignore[arg-type]
    if not abs(number) < 1e19:
        raise OverflowError
    raise ValueError("is neither Unix time nor a whole date; write it as 2025-03-04")


@lru_cache(4096)
def _from_words(text: str, order: DateOrder | None) -> datetime:
    from dateutil import parser

    if found := _DAY_AND_MONTH.search(text):
        if order is None and is_ambiguous(text):
            raise UnsettledError(
                "may have the day or the month first; give --date-order dmy or mdy"
            )
        order = order or min(possible_orders(text), default="dmy")
        day, month = (found[1], found[3]) if order == "dmy" else (found[3], found[1])
        if not 1 <= int(month) <= 12:
            raise UnsettledError(f"is not a date in the order {order}")
        text = f"{text[: found.start()]}{month}/{day}/{found[4]}{text[found.end() :]}"
    text = _ZONE_BESIDE_OFFSET.sub("", text)
    try:  # dateutil fills in what is missing, which two different defaults give away
        first, second = (
            parser.parse(text, default=default, tzinfos=_zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (parser.ParserError, ArithmeticError, IndexError, TypeError):
        raise ValueError("is not a date such as 2025-03-04T09:30:00Z") from None
    if first != second:
        raise ValueError("lacks a day, a month or a year")
    return first


def _zone(name: str | None, offset: int | None) -> int | None:
    if name is None or offset is not None:
        return offset
    if name not in _ZONE_HOURS:
        raise ValueError(f"has the unknown time zone {name}; write an offset such as +05:30")
    return _ZONE_HOURS[name] * 3600
