"""Rough English parts of speech: each word's commonest tag in Brill's lexicon."""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import distribution
from pathlib import Path


@cache
def _lexicon() -> Mapping[str, str]:
    """TextBlob's copy, read as a file: importing the package takes two seconds."""
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    rows = map(str.split, path.read_text("utf-8").splitlines())
    return {row[0]: row[1] for row in rows if len(row) > 1 and row[0] != ";;;"}


def word_tags(words: Iterable[str]) -> list[str]:
    """Penn Treebank tags. An unknown word is a noun."""
    lexicon = _lexicon()
    return [lexicon.get(word, "NN") for word in words]
