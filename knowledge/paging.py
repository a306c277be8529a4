"""Part of a long list."""

from typing import NamedTuple, Self

from topicloom.errors import UsageError

_ENDLESS = 2**40  # past any table, and two of them still add up within SQLite's integers


class Page(NamedTuple):
    """Its fields are in the order of `LIMIT ? OFFSET ?`.

    >>> "abcdef"[Page.of(2, 3).span]
    'de'
    """

    limit: int = _ENDLESS
    offset: int = 0

    @classmethod
    def of(cls, limit: int | None, offset: int = 0) -> Self:
        if min(limit or 0, offset) < 0:
            raise UsageError("--limit and --offset cannot be negative")
        return cls(_ENDLESS if limit is None else min(limit, _ENDLESS), min(offset, _ENDLESS))

    @property
    def span(self) -> slice:
        return slice(self.offset, self.offset + self.limit)
