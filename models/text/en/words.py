"""English stop words and spellings. All are model-written, from reading news and reviews."""

import re
from importlib.resources import files


def _listed(name: str) -> frozenset[str]:
    return frozenset(files(__package__).joinpath(name).read_text("utf-8").split())


STOP_WORDS = _listed("stop_words.txt")  # the published lists drop "good", "problem" and "world"
NEWS_STOP_WORDS = _listed("news_stop_words.txt")  # dates, numbers and reporting verbs

# Where simplemma's dictionary errs. It also holds old spellings, and gives "mixe" for "mixed".
_UNINFLECTED = """media capita led bios ios lan las abs sox cava lei rei dang kudos outdated backlit
sophisticated uninspired uninspiring overbearing underrated understated convoluted contrived"""
MISREAD_LEMMAS = {word: word for word in _UNINFLECTED.split()} | {
    "broke": "break", "broken": "break", "froze": "freeze",
    "gone": "go", "worse": "bad", "singing": "sing", "swinging": "swing", "leds": "led",
    "preferred": "prefer", "travelling": "travel", "cancelled": "cancel", "cancelling": "cancel",
}  # fmt: skip
OLD_SPELLING = re.compile(
    r"(?:\w\w+(?:[wxy]|nk)(?<!by)(?<!ey)|attach|craft|cross|deposit|develop|lens|mass|proclaim|swear)e"
)

_CLITIC = re.compile(r"'(?:s|re|ve|ll|d|m)\b")
LAST_CLITIC = re.compile(rf"(?:{_CLITIC.pattern}|'t)$", re.I)
_AUXILIARIES = "do does did is was were are has have had could would should ca wo ai"
_UNMARKED = "|".join(rf"(?<=\b{verb}nt)|(?<=\b{verb}n t)" for verb in _AUXILIARIES.split())
_NOT = re.compile(rf"n(?: ?' ?t\b| ?t\b(?:{_UNMARKED})|ot\b(?<=\bcannot))")
_WHOLE = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_CLIPPED = re.compile(rf"\b(?:{'|'.join(_WHOLE)})\Z")


def without_contractions(text: str) -> str:
    """Of text in lower case.

    >>> without_contractions("it's doesnt, does n't, won’t")
    'it does not, does not, will not'
    """
    *denied, rest = _NOT.split(text.replace("’", "'").replace("´", "'").replace("`", "'"))
    return _CLITIC.sub("", " not".join([*map(_verb_made_whole, denied), rest]))


def _verb_made_whole(before_not: str) -> str:
    text = before_not.rstrip(" ")
    clipped = _CLIPPED.search(text, max(len(text) - len("sha"), 0))
    return text[: clipped.start()] + _WHOLE[clipped[0]] if clipped else text
