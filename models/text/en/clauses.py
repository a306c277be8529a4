"""Where an English sentence turns to a new clause. Model-written, from reading reviews."""

import re

_VERB = r"(?:is|was|are|were|has|had|seems?|seemed|looks?|looked|feels?|felt|works?|worked)"
_NEW_SUBJECT = rf" (?:the|their|its|my|our) (?:[\w-]+ ){{1,2}}{_VERB}(?:n['’]?t)?\b"
# Each branch opens with a fixed character, which lets the scan skip ahead.
_CUT = re.compile(
    r"[ ,;.](?:"
    r"(?<=[ ,])(?=(?:but|BUT|But|although|whereas|except|even though)\b)"
    r"(?<!nothing )(?<!anything )(?<!\ball )(?<!help )"
    rf"|(?<=[ ,])(?=however\b(?! ?,? {_VERB}))"
    r"|(?<=, )(?=(?:yet|while|though) )"
    r"|(?<=;)(?!-?[()DP](?!\w))|(?<=\.\.)(?!\.)"
    rf"|(?P<after_verb>(?<= )(?=and{_NEW_SUBJECT})|(?<=,)(?={_NEW_SUBJECT}))"
    r")"
)
_HAS_VERB = re.compile(rf"\b{_VERB}(?:n['’]?t)?\b")
_CONCESSION = re.compile(r"\s*(?:although|even though|though|while|despite)\b[^,]*,", re.I)
_JOINT = re.compile(r"^(?:but|and|however|yet|while|though|although|whereas)\b[ ,]*|[ ,;]+$")


def english_cuts(sentence: str) -> list[int]:
    """Offsets at which clauses start."""
    cuts = [0]
    if concession := _CONCESSION.match(sentence):
        cuts.append(concession.end())
    searched = 0  # for a verb; so that no stretch is searched twice
    for cut in _CUT.finditer(sentence, cuts[-1]):
        start, searched = max(cuts[-1], searched), cut.start()
        if cut["after_verb"] is None or _HAS_VERB.search(sentence, start, cut.start()):
            cuts.append(cut.end())
    return cuts


def quotable(clause: str) -> str:
    """Without the conjunction or comma that joined it to its sentence."""
    return _JOINT.sub("", clause)
