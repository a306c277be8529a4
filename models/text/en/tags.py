"""Rough English parts of speech: each word's commonest tag in Brill's lexicon."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path


@cache
def _lexicon() -> dict[str, str]:
    """From TextBlob. Importing that takes two seconds, so a copy is cached, as kernels are."""
    folder = os.environ.get("NUMBA_CACHE_DIR") or os.path.expanduser("~/.cache/topicloom")  # noqa: PTH111
    copy = Path(folder, f"tags-{version('textblob')}.json")
    with suppress(OSError, ValueError):
        return dict(json.loads(copy.read_bytes()))
    from textblob.en import lexicon

    tags = dict(lexicon.items())
    with suppress(OSError):
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(json.dumps(tags))
    return tags


def word_tags(words: Iterable[str]) -> list[str]:
    """Penn Treebank tags. An unknown word is a noun."""
    lexicon = _lexicon()
    return [lexicon.get(word, "NN") for word in words]


def is_listed(word: str) -> bool:
    return word in _lexicon() or word.title() in _lexicon() or not word.isalpha()
