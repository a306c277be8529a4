"""A query as a tree, and records as the index takes them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

# Begins a word of the index that no text spells. It is a character for private use.
MARK = "\ue000"


@dataclass(frozen=True)
class Term:
    """Any one of some spellings, each a word or a phrase, or any inflection of the lemmas."""

    spellings: tuple[str, ...]
    lemmas: tuple[str, ...] = ()


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Query", ...]


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Query", ...]
    without: tuple["Query", ...] = ()


Query = Term | AnyOf | AllOf


def terms(query: Query, *, every: bool = False) -> Iterator[Term]:
    """Those that a match may hold, or else also those that it must not."""
    if isinstance(query, Term):
        yield query
    else:
        for part in (*query.parts, *(query.without if every and isinstance(query, AllOf) else ())):
            yield from terms(part, every=every)


def unmarked(spelling: str) -> str:
    """As a text would have it: a marked word is an acronym, and the rest are of any case."""
    return spelling[1:].upper() if spelling.startswith(MARK) else spelling.lower()


class Entries(NamedTuple):
    # For each record and field; None to index it as stored. An article's marks come last.
    texts: Sequence[Sequence[str | None]]
    forms: Collection[tuple[str, str]]  # (lemma, inflection)


def domain_mark(domain: str) -> str:
    return MARK + domain.encode().hex()
