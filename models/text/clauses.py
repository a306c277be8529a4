"""Where a review's sentences and clauses end. A clause holds about one opinion."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import sentencex

Span = tuple[int, int]

_CONTRASTS = {
    "de": "aber|jedoch|obwohl|allerdings",
    "es": "pero|aunque|sin embargo",
    "fr": "mais|cependant|pourtant",
    "it": "ma|però|tuttavia",
    "nl": "maar|hoewel",
    "pt": "mas|porém|embora",
}
_VERB = r"(?:is|was|are|were|has|had|seems?|seemed|looks?|looked|feels?|felt|works?|worked)"
_NEW_SUBJECT = rf" (?:the|their|its|my|our) (?:[\w-]+ ){{1,2}}{_VERB}(?:n['’]?t)?\b"
# Each branch opens with a fixed character, which lets the scan skip ahead.
_ENGLISH_CUT = re.compile(
    r"[ ,;.](?:"
    r"(?<=[ ,])(?=(?:but|BUT|But|although|whereas|except|even though)\b)"
    r"(?<!nothing )(?<!anything )(?<!\ball )(?<!help )"
    rf"|(?<=[ ,])(?=however\b(?! ?,? {_VERB}))"
    r"|(?<=, )(?=(?:yet|while|though) )"
    r"|(?<=;)|(?<=\.\.)(?!\.)"
    rf"|(?P<after_verb>(?<= )(?=and{_NEW_SUBJECT})|(?<=,)(?={_NEW_SUBJECT}))"
    r")"
)
_HAS_VERB = re.compile(rf"\b{_VERB}(?:n['’]?t)?\b")
_CONCESSION = re.compile(r"\s*(?:although|even though|though|while|despite)\b[^,]*,", re.I)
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
    cuts = [0]
    if language == "en":
        if concession := _CONCESSION.match(sentence):
            cuts.append(concession.end())
        searched = 0  # for a verb; so that no stretch is searched twice
        for cut in _ENGLISH_CUT.finditer(sentence, cuts[-1]):
            start, searched = max(cuts[-1], searched), cut.start()
            if cut["after_verb"] is None or _HAS_VERB.search(sentence, start, cut.start()):
                cuts.append(cut.end())
    else:
        cuts += (cut.end() for cut in _foreign_cut(language).finditer(sentence))
    if listed and all(len(item.split()) <= _WORDS_IN_AN_ITEM for item in sentence.split(",")):
        cuts = sorted({*cuts, *(cut.end() for cut in re.finditer(r",(?!\d)", sentence))})
    return [*cuts, len(sentence)]


@cache
def _foreign_cut(language: str) -> re.Pattern[str]:
    contrasts = _CONTRASTS.get(language)
    return re.compile(
        r"[;；]|(?=但是|不过|可是)" + (rf"|\s(?=(?:{contrasts})\b)" if contrasts else "")
    )
