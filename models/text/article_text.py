"""An article as the tokeniser is given it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

WHOLE = 2**26  # tokens: more than any article has
LETTERS_PER_TOKEN = 12  # to read for each token wanted; English news has 7 or 8


class RawArticle(NamedTuple):
    title: str | None = None
    text: str | None = None
    language: str | None = None
    tokens: Sequence[Sequence[str]] | None = None


@dataclass(frozen=True)
class EncodedArticles:
    """With their texts in UTF-8 and their tokens in JSON, which only a worker need decode."""

    rows: list[tuple[str | None, bytes | None, str | None, str | None]]

    def __iter__(self) -> Iterator[RawArticle]:
        for title, text, language, tokens in self.rows:
            given = json.loads(tokens) if tokens else None
            yield RawArticle(title, text.decode() if text else None, language, given)
