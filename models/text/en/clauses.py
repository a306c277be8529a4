"""Where an English sentence turns to a new clause. Model-written, from reading reviews."""

import re
from collections.abc import Iterator

_VERB = r"(?:is|was|are|were|has|had|seems?|seemed|looks?|looked|feels?|felt|works?|worked)"
_NEW_SUBJECT = rf" (?:the|their|its|my|our) (?:[\w-]+ ){{1,2}}{_VERB}(?:n['’]?t)?\b"
_CONTRAST = "but|BUT|But|although|whereas|except|even though"
_TURN = (
    rf"(?=(?:{_CONTRAST})\b)(?<!nothing )(?<!anything )(?<!\ball )(?<!help )"
    rf"|(?=however\b(?! ?,? {_VERB}))"
)
# Each branch opens with a fixed character, which lets the scan skip ahead. Most are spaces, so
# those are ruled out by one look at the next word.
_CUT = re.compile(
    rf" (?={_CONTRAST}|however|yet|while|though|and)"
    rf"(?:{_TURN}|(?<=, )(?=(?:yet|while|though) )|(?P<joined>(?=and{_NEW_SUBJECT})))"
    rf"|,(?:{_TURN}|(?P<spliced>(?={_NEW_SUBJECT})))"
    r"|;(?!-?[()DP](?!\w))|\.(?<=\.\.)(?!\.)"
    r"|\n[^\S\n]*(?i:although|even though|though|while|despite)\b[^,\n]*,"
)
_HAS_VERB = re.compile(rf"\b{_VERB}(?:n['’]?t)?\b")
_JOINT = re.compile(r"^(?:but|and|however|yet|while|though|although|whereas)\b[ ,]*|[ ,;]+$")


def english_cuts(sentences: str) -> Iterator[int]:
    """Offsets at which further clauses start. A line break stands before each sentence."""
    searched = 0  # for a verb, which must precede a new subject; no stretch is searched twice
    for cut in _CUT.finditer(sentences):
        start = max(searched, sentences.rfind("\n", searched, cut.start()))
        searched = cut.end()
        if not cut.lastgroup or _HAS_VERB.search(sentences, start, cut.start()):
            yield cut.end()


def quotable(clause: str) -> str:
    """Without the conjunction or comma that joined it to its sentence."""
    return _JOINT.sub("", clause)
