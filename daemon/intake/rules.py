"""How to read the records of one file, topic or request: what was asked, and what was found."""

import glob
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from topicloom.daemon.intake.dates import DateOrder
from topicloom.daemon.settings.kafka import KafkaSettings

_OPTION = re.compile(
    r"--(map|domain|date-order|rating-scale|encoding)(?: (\w+=\w*|NAME|dmy|mdy|\d+-\d+))?"
)
_SETTINGS = {"map": "fields"}
_TOPIC, _REQUEST, _CALL = "topic ", "HTTP request", "Python"
_ONE_OF_MANY = re.compile(rf"({_REQUEST}|{_CALL})(?: [0-9a-f]{{8}})?")


@dataclass(frozen=True)
class Rules:
    fields: Mapping[str, str] = field(default_factory=dict)
    domain: str | None = None
    date_order: DateOrder | None = None
    rating_scale: str | None = None
    from_cells: bool = False  # a table cannot nest, so an object's other columns are attributes
    shares_ids_with: Sequence[str] = ()  # topics


@dataclass(frozen=True)
class Surveyed:
    """What the records themselves showed.

    A record's default id is a hash of it as its columns' names have it. It depends on nothing
    here but `long_text` and `date_order`, so a better guess never stores a record twice.
    """

    # For a field, the keys that lead to its value. With none, no column gives it.
    paths: Mapping[str, Sequence[str]] = field(default_factory=dict)
    long_text: str | None = None  # a file's only column of long values, where none is named as text
    outranked: Sequence[str] = ()  # columns that were seen beside a better one for their field
    date_order: DateOrder | None = None
    rating_scale: str | None = None
    zero_is_unrated: bool = False
    scale_doubt: str | None = None  # why no rating can be read until the scale is given


def topic_rules(kafka: KafkaSettings, topic: str) -> Rules:
    return Rules(
        kafka.fields.get(topic, {}),
        kafka.domains.get(topic),
        kafka.date_orders.get(topic),
        kafka.rating_scales.get(topic),
        shares_ids_with=kafka.sharing_ids if topic in kafka.sharing_ids else (),
    )


@dataclass(frozen=True)
class Source:
    """A file, topic, request or call. Rejections keep its name, which tells which it is."""

    name: str

    @classmethod
    def of_file(cls, path: str) -> Self:
        """A path such as `topic lists/a.csv` must not read as another kind of source."""
        return cls(path if cls(path).is_file else f"./{path}")

    @classmethod
    def of_topic(cls, topic: str) -> Self:
        return cls(_TOPIC + topic)

    @classmethod
    def of_request(cls, mark: str) -> Self:
        return cls(f"{_REQUEST} {mark}")

    @classmethod
    def of_call(cls, mark: str) -> Self:
        return cls(f"{_CALL} {mark}")

    @cached_property
    def topic(self) -> str | None:
        return self.name.removeprefix(_TOPIC) if self.name.startswith(_TOPIC) else None

    @property
    def is_file(self) -> bool:
        return not self.topic and not _ONE_OF_MANY.fullmatch(self.name)

    @property
    def kin(self) -> str:
        """A GLOB pattern for the sources that its sender may have used before."""
        return (
            f"{found[1]}*"
            if (found := _ONE_OF_MANY.fullmatch(self.name))
            else glob.escape(self.name)
        )

    def worded(self, message: str) -> str:
        """With the command line's options named as this source's sender has to give them.

        >>> Source.of_request("0000ffff").worded("give --date-order dmy, or --map text=COLUMN")
        'give date_order=dmy, or map=text=COLUMN'
        >>> Source.of_topic("news").worded("give --date-order dmy")
        'give kafka.date_orders.news = dmy'
        """
        return message if self.is_file else _OPTION.sub(self._option, message)

    def _option(self, option: re.Match[str]) -> str:
        name, value = option[1].replace("-", "_"), option[2] or ""
        if not self.topic:
            return name + (value and f"={value}")
        if name == "encoding":
            return "the producer's settings"
        setting = f"kafka.{_SETTINGS.get(name, name + 's')}.{self.topic}"
        return setting + (f".{value}" if "=" in value else value and f" = {value}")
