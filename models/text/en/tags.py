"""Rough English parts of speech: each word's commonest tag in Brill's lexicon."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from itertools import repeat
from pathlib import Path

import numpy as np

from topicloom.models.core.arrays import Mask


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
    return list(map(_lexicon().get, words, repeat("NN")))


def are_listed(words: Sequence[str]) -> Mask:
    """Per word, whether it is no unknown word: the lexicon has it, or it is not all letters."""
    lexicon = _lexicon()
    return np.array(
        [word in lexicon or word.title() in lexicon or not word.isalpha() for word in words], bool
    )
