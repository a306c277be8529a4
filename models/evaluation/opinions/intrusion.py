"""Word intrusion as in Rahman and Wang (2016): four top words of an aspect, and two intruders."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from topicloom.models.opinions.types import Aspect

_TOP = 4
_FEWEST_WORDS = 10  # with fewer, no word of the aspect is clearly less likely than its top four


@dataclass(frozen=True)
class Intrusion:
    words: tuple[str, ...]  # shuffled
    from_same: int  # the place of an unlikely word of the same aspect
    from_other: int  # the place of a top word of another aspect


def intrusions(aspects: Sequence[Aspect], n: int, seed: int) -> list[Intrusion]:
    """Up to n questions, each on an aspect of its own."""
    rng, found = random.Random(seed), []
    lists = [[word for word, _ in aspect.words] for aspect in aspects]
    for words in rng.sample(lists, len(lists)):
        strangers = [word for other in lists for word in other[:_TOP] if word not in words]
        if len(words) >= _FEWEST_WORDS and strangers:
            unlikely, stranger = rng.choice(words[len(words) * 2 // 3 :]), rng.choice(strangers)
            shown = rng.sample([*words[:_TOP], unlikely, stranger], _TOP + 2)
            found.append(Intrusion(tuple(shown), shown.index(unlikely), shown.index(stranger)))
    return found[:n]
