"""What is known of English sentiment before any review has been read."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from topicloom.models.core.arrays import Floats, Mask
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.en.tags import word_tags
from topicloom.models.text.review_text import remembered
from topicloom.models.text.terms import NEGATED, is_one_of
from topicloom.models.text.words import EMOJI

_STRONGEST = 4  # VADER's scale
HINT = 0.5  # the grade of a word that leans, and is no opinion by itself
# Model-written: the words in Unicode's names for emoji that tell their mood. Unhappy ones go first.
_UNHAPPY_EMOJI = re.compile(
    r"THUMBS DOWN|BROKEN HEART|POO\b|ANGRY|POUTING|(?<!JOY )CRYING|FROWN|DISAPPOINTED|UNAMUSED"
    r"|CONFUSED|CONFOUNDED|WEARY|TIRED|WORRIED|ANGUISHED|PERSEVERING|PENSIVE|NAUSEATED|VOMITING"
    r"|ROLLING EYES|FACE PALM|EXPRESSIONLESS|GRIMACING|SYMBOLS COVERING|LOOK OF TRIUMPH|CROSS MARK"
    r"|MIDDLE FINGER|WASTEBASKET|NO ENTRY|ANGER|FEARFUL|COLD SWEAT|DIAGONAL MOUTH"
)
_HAPPY_EMOJI = re.compile(
    r"THUMBS UP|HEART|SMILING|GRINNING|KISS|CLAPPING|OK HAND|PARTY|HUNDRED POINTS|^FIRE$|SPARKLES"
    r"|DELICIOUS|DROOLING|HUGGING|CELEBRATION|TROPHY|CHECK MARK|WINKING"
    r"|RELIEVED|OF JOY|GLOWING STAR"
)


class Phrase(NamedTuple):
    text: str
    role: str
    grade: float


class Scale(NamedTuple):
    """Words for its two ends, and for what is better or worse at the upper one."""

    upper: list[str]
    lower: list[str]
    better: list[str]
    worse: list[str]


def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


@cache
def general_lexicon() -> Mapping[str, float]:
    """VADER's words and emoticons (Hutto and Gilbert 2014) and their polarity, -1 to 1."""
    rated = SentimentIntensityAnalyzer().lexicon
    return {word.lower(): score / _STRONGEST for word, score in rated.items()}


@cache
def _graded() -> Mapping[str, float]:
    grades = _table("review_lexicon").items()
    return {word: float(grade) for grade, words in grades for word in words.split()}


@cache
def review_lexicon() -> Mapping[str, float]:
    """Words and their polarity in reviews, -1 to 1.

    VADER's verbs and strongest nouns only hint: it is for social media, where "war" is dire.
    """
    general, graded = general_lexicon(), _graded()
    grades = {
        word: np.sign(score) * (1 if tag[:2] in ("JJ", "RB") and abs(score) >= 0.4 else HINT)
        for (word, score), tag in zip(general.items(), word_tags(general), strict=True)
        if word.isalpha() and len(word) > 2 and not (tag[:2] == "NN" and abs(score) < 0.5)
    }
    for word, tag in zip(graded, word_tags(graded), strict=True):
        if tag == "JJ":
            grades[re.sub("(?<=[bp])le$", "", re.sub("y$", "i", word)) + "ly"] = graded[word]
    return {word: float(grade) / _STRONGEST for word, grade in {**grades, **graded}.items()}


def word_grades(words: Sequence[str], lemmas: Sequence[str]) -> Floats:
    """Per word, from -3 to 3. An inflection that is not listed has its lemma's grade."""
    lexicon, graded = review_lexicon(), _graded()
    return np.array(
        [
            graded[lemma]
            if lemma in graded and word not in graded
            else _STRONGEST * lexicon.get(word, 0) or (0 if word.isalnum() else _emoji_grade(word))
            for word, lemma in zip(words, lemmas, strict=True)
        ],
        float,
    )


def _emoji_grade(symbol: str) -> float:
    """An emoji by its name in Unicode, and an emoticon by VADER."""
    if not EMOJI.fullmatch(symbol):
        return 0
    if len(symbol) > 1:
        return 2 * float(np.sign(general_lexicon().get(symbol, 0)))
    name = unicodedata.name(symbol, "")
    return -2 if _UNHAPPY_EMOJI.search(name) else 2 * bool(_HAPPY_EMOJI.search(name))


@cache
def review_phrases() -> list[Phrase]:
    """With their named sets of words written out."""
    roles = _table("review_phrases")
    sets = roles.pop("sets")
    return [
        Phrase(re.sub(r"@(\w+)", lambda m: sets.get(m[1], m[0]), text.strip()), role, float(grade))
        for role, grades in roles.items()
        for grade, texts in grades.items()
        for text in texts.split(",")
    ]


@cache
def degree_scales() -> Mapping[str, Scale]:
    scales = _table("degrees").items()
    return {name: Scale(*(lists[part].split() for part in Scale._fields)) for name, lists in scales}


@cache
def quality_words() -> Mapping[str, int]:
    """Each word's quality, by number. The overall verdict is 0."""
    lists = _table("qualities").values()
    return {word: number for number, words in enumerate(lists) for word in words.split()}


def lexicon_polarity(terms: Sequence[str]) -> Floats:
    """Per term, -1 to 1, reversed for a negated one; 0 if the general lexicon lacks it."""
    lexicon, bare = general_lexicon(), (term.removeprefix(NEGATED) for term in terms)
    scores = np.array([lexicon.get(word, 0.0) * word.isalpha() for word in bare])
    return np.asarray(scores * [-1 if term.startswith(NEGATED) else 1 for term in terms])


def sentiment_words(vocabulary: Sequence[str]) -> Mask:
    """Per word, whether it passes judgement on whatever it is said of."""
    return np.fromiter(map(_judgements().__contains__, vocabulary), bool, len(vocabulary))


@remembered
def judges(corpus: Corpus) -> Mask:
    """Per token, whether it is one of the `sentiment_words`."""
    return is_one_of(corpus, _judgements())


@cache
def _judgements() -> frozenset[str]:
    return frozenset(word for word, polarity in review_lexicon().items() if abs(polarity) >= 0.4)
