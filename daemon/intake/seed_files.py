"""A seeds file: JSON or TOML, from names to lists of words."""

import json
import tomllib
from collections.abc import Callable
from typing import Any

from topicloom.errors import UsageError

MOST_ASPECTS, MOST_SEEDS, LONGEST = 200, 2000, 100
_LARGEST_FILE = 1_000_000
_SHAPE = 'Write it as {"battery": ["battery", "battery life"]} or as battery = ["battery"].'


def read_seeds(text: str, spell: Callable[[str], str], *, sentiment: bool) -> dict[str, list[str]]:
    """Seeds that `spell` makes alike are one seed, which may belong to one name only."""
    seeds = _parse(text)
    if sentiment and not set(seeds) <= {"positive", "negative"}:
        raise UsageError('sentiment seeds go under the names "positive" and "negative"')
    if not sentiment and (empty := [name for name, words in seeds.items() if not words]):
        raise UsageError(f"the aspect {empty[0]!r} has no seeds; give it at least one word")
    check_seeds(seeds, spell)
    return {name: list(dict.fromkeys(words)) for name, words in seeds.items() if words}


def check_seeds(seeds: dict[str, list[str]], spell: Callable[[str], str]) -> None:
    if len(seeds) > MOST_ASPECTS or sum(map(len, seeds.values())) > MOST_SEEDS:
        raise UsageError(f"a domain takes at most {MOST_ASPECTS} aspects and {MOST_SEEDS} seeds")
    first: dict[str, tuple[str, str]] = {}
    for name, words in seeds.items():
        for word in words:
            if len(word) > LONGEST or not (term := spell(word)):
                raise UsageError(f"the seed {word[:LONGEST]!r} of {name!r} is not a word or phrase")
            other, other_word = first.setdefault(term, (name, word))
            if other != name:
                also = f"{name!r}" if word == other_word else f"{name!r} (as {word!r})"
                raise UsageError(
                    f"the seed {other_word!r} is in both {other!r} and {also}; keep it in one"
                )


def aspect_name(written: str) -> str:
    name = " ".join(written.split())
    if not name or len(name) > LONGEST or not name.isprintable():
        raise UsageError(f"an aspect's name has from 1 to {LONGEST} printable characters")
    return name


def _parse(text: str) -> dict[str, list[str]]:
    if len(text) > _LARGEST_FILE:
        raise UsageError(f"a seeds file holds at most {_LARGEST_FILE:,} characters")
    text = text.removeprefix("\ufeff")
    is_json = text.lstrip().startswith("{")
    try:
        found = (
            json.loads(text, object_pairs_hook=tuple) if is_json else tomllib.loads(text).items()
        )
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"the seeds are not valid {'JSON' if is_json else 'TOML'}: {error}. {_SHAPE}"
        ) from None
    seeds: dict[str, list[str]] = {}
    for written, words in found:
        name = aspect_name(written)
        if name.casefold() in map(str.casefold, seeds):
            raise UsageError(f"the seeds name {name!r} twice; join the two lists")
        if not _is_word_list(words):
            raise UsageError(f"the seeds of {name!r} are not a list of words. {_SHAPE}")
        seeds[name] = [" ".join(word.split()) for word in words]
    if not any(seeds.values()):
        raise UsageError(f"the file holds no seeds; to remove them use `seeds clear`. {_SHAPE}")
    return seeds


def _is_word_list(words: Any) -> bool:
    return isinstance(words, list) and all(
        isinstance(word, str) and "".join(word.split()).isprintable() for word in words
    )
