"""Long lists, a page at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Generic, TypeVar

from pydantic import Field

from topicloom.knowledge.paging import Page

Item = TypeVar("Item")
PageNumber = Annotated[int, Field(ge=1, le=1_000_000)]


@dataclass(frozen=True)
class Listing(Generic[Item]):
    rows: list[Item]
    number: int
    more: bool
    whole: Callable[[], list[Item]] = list  # the rows of all pages, for a download

    @classmethod
    def of(cls, query: Callable[..., list[Item]], number: int, size: int = 50) -> "Listing[Item]":
        rows = query(limit=size + 1, offset=(number - 1) * size)
        return cls(rows[:size], number, len(rows) > size, partial(query, **Page()._asdict()))

    @classmethod
    def among(cls, rows: list[Item], number: int, size: int = 50) -> "Listing[Item]":
        return cls.of(lambda limit, offset: rows[offset : offset + limit], number, size)
