"""simplemma's English lemmas, looked up several times as fast and in a fifth of the memory."""

import re
from collections.abc import Callable
from functools import cache

from topicloom.models.text.caches import cached_table

# Only such words are taken apart by simplemma. Any other is in its dictionary, or meets a rule.
_COMPOUND = re.compile(r"[-_’ʼ]|'(?:s|t|re|ve|ll|m|d)$|^'")


def listed_lemma(word: str) -> str | None:
    """Of a lower-case word, in normal form; None if it is a compound."""
    if not word.isalpha() and _COMPOUND.search(word):
        return None
    inflections, by_rule = _loaded()
    return inflections.get(word) or by_rule(word, "en") or word


@cache
def _loaded() -> tuple[dict[str, str], Callable[[str, str], str | None]]:
    import simplemma
    from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY, RulesStrategy

    by_rule = RulesStrategy().get_lemma

    def inflections() -> dict[str, str]:
        """The words that the rules alone would get wrong."""
        words = sorted(set(map(str.lower, DEFAULT_DICTIONARY_FACTORY.get_dictionary("en"))))
        lemmas = ((word, simplemma.lemmatize(word, "en").lower()) for word in words)
        return {word: lemma for word, lemma in lemmas if lemma != (by_rule(word, "en") or word)}

    return cached_table(f"lemmas-{simplemma.__version__}", inflections), by_rule
