"""An article as the tokeniser is given it."""

from collections.abc import Sequence
from typing import NamedTuple

WHOLE = 2**26  # tokens: more than any article has
LETTERS_PER_TOKEN = 12  # to read for each token wanted; English news has 7 or 8


class RawArticle(NamedTuple):
    title: str | None = None
    text: str | None = None
    language: str | None = None
    tokens: Sequence[Sequence[str]] | None = None
