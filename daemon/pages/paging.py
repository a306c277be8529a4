"""Long lists, a page at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from topicloom.knowledge.database import Row

PageNumber = Annotated[int, Field(ge=1, le=1_000_000)]


@dataclass(frozen=True)
class Page:
    rows: list[Row]
    number: int
    more: bool

    @classmethod
    def of(cls, query: Callable[..., list[Row]], number: int, size: int = 50) -> "Page":
        rows = query(limit=size + 1, offset=(number - 1) * size)
        return cls(rows[:size], number, len(rows) > size)

    @classmethod
    def among(cls, rows: list[Row], number: int, size: int = 50) -> "Page":
        return cls.of(lambda limit, offset: rows[offset : offset + limit], number, size)
