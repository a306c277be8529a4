"""Rough English parts of speech: each word's commonest tag in Brill's lexicon."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import version
from itertools import repeat

import numpy as np

from topicloom.models.core.arrays import Mask
from topicloom.models.text.caches import cached_table


@cache
def _lexicon() -> dict[str, str]:
    """From TextBlob. Importing that takes two seconds, so a copy is cached, as kernels are."""
    return cached_table(f"tags-{version('textblob')}", _from_textblob)


def _from_textblob() -> dict[str, str]:
    from textblob.en import lexicon

    return dict(lexicon.items())


def word_tags(words: Iterable[str]) -> list[str]:
    """Penn Treebank tags. An unknown word is a noun."""
    return list(map(_lexicon().get, words, repeat("NN")))


def are_listed(words: Sequence[str]) -> Mask:
    """Per word, whether it is no unknown word: the lexicon has it, or it is not all letters."""
    lexicon = _lexicon()
    return np.array(
        [word in lexicon or word.title() in lexicon or not word.isalpha() for word in words], bool
    )
