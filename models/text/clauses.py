"""Where a review's sentences and clauses end. A clause holds about one opinion."""

import re
from collections.abc import Sequence

import numpy as np
import sentencex

from topicloom.models.core.arrays import Ints, Mask, runs_of, starts_of
from topicloom.models.text.en.clauses import english_cuts

_CONTRASTS = {
    "de": "aber|jedoch|obwohl|allerdings",
    "es": "pero|aunque|sin embargo",
    "fr": "mais|cependant|pourtant",
    "it": "ma|però|tuttavia",
    "nl": "maar|hoewel",
    "pt": "mas|porém|embora",
}
_SEMICOLON_OR_CHINESE = r"[;；]|(?=但是|不过|可是)"
_ENDINGS = "com|net|org|edu|gov|co|uk|exe|jpe?g|pdf|txt|doc|html?|avi|mp[34]"
_RUN_TOGETHER = re.compile(rf"[.!?](?<=[a-z0-9!?)][a-z!?)].)(?=[A-Za-z])(?!(?i:{_ENDINGS})\b)")
_BETWEEN_ITEMS = re.compile(r",(?!\d)")
_WORDS_IN_AN_ITEM = 5


def sentences_of(lines: Sequence[str], language: str) -> list[str]:
    """The lines in pieces, with no character lost. No line may be empty.

    >>> sentences_of(["Fine. It broke.Then it leaked", "Bad"], "en")
    ['Fine. ', 'It broke.', 'Then it leaked', 'Bad']
    """
    found = "\n".join(sentence for line in lines for sentence in sentencex.segment(language, line))
    return _RUN_TOGETHER.sub("\\g<0>\n", found).split("\n") if found else []


def clause_starts(sentences: Sequence[str], language: str, listed: Mask) -> Ints:
    """Offsets into the sentences, end to end, with the total last. Pros and cons are `listed`."""
    starts, lines = starts_of(list(map(len, sentences))), "\n".join(["", *sentences])
    if language == "en":
        found = english_cuts(lines)
    else:
        turn = rf"|[^\S\n](?=(?:{_CONTRASTS[language]})\b)" if language in _CONTRASTS else ""
        found = (cut.end() for cut in re.finditer(_SEMICOLON_OR_CHINESE + turn, lines))
    cuts = np.fromiter(found, np.int64)
    cuts -= np.searchsorted(starts + np.arange(len(starts)), cuts)  # less the line breaks
    items = [
        starts[i] + comma.end()
        for i in np.flatnonzero(listed).tolist()
        if all(len(item.split()) <= _WORDS_IN_AN_ITEM for item in sentences[i].split(","))
        for comma in _BETWEEN_ITEMS.finditer(sentences[i])
    ]
    ordered = np.sort(np.concatenate([starts, cuts, np.array(items, np.int64)]))
    return ordered[runs_of(ordered)[:-1]]
