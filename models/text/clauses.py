"""Where a review's sentences and clauses end. A clause holds about one opinion."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from topicloom.models.text.en.clauses import english_cuts

Span = tuple[int, int]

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
_WORDS_IN_AN_ITEM = 5


def sentences(line: str, language: str) -> Iterator[Span]:
    """Also parts those that were run together, as in "It broke.Then it leaked"."""
    for found in sentencex.get_sentence_boundaries(language, line):
        start = found["start_index"]
        end = start + len(found["text"])
        cuts = (cut.end() for cut in _RUN_TOGETHER.finditer(line, start, end))
        yield from pairwise((start, *cuts, end))


def clause_cuts(sentence: str, language: str, *, listed: bool) -> list[int]:
    """Offsets at which clauses start, with the length last. Pros and cons are often `listed`."""
    if language == "en":
        cuts = english_cuts(sentence)
    else:
        turn = rf"|\s(?=(?:{_CONTRASTS[language]})\b)" if language in _CONTRASTS else ""
        cuts = [0, *(cut.end() for cut in re.finditer(_SEMICOLON_OR_CHINESE + turn, sentence))]
    if listed and all(len(item.split()) <= _WORDS_IN_AN_ITEM for item in sentence.split(",")):
        cuts = sorted({*cuts, *(cut.end() for cut in re.finditer(r",(?!\d)", sentence))})
    return [*cuts, len(sentence)]
