"""What people read: an event's headline and names, and the labels of chains and subjects."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from topicloom.models.text.en.tags import word_tags
from topicloom.models.text.language import Language
from topicloom.models.text.markup import plain_text
from topicloom.models.text.words import WORD, normal_form

LONGEST_PHRASE = 4  # words
LISTED = 3  # terms, in a label that is a list
STEM = 4  # letters that "China" and "Chinese" share
NOT_A_KEYWORD = 0.15  # the weight of a word that headlines use and topics do not, against 1
RARITY_POWER = 0.35  # how much a phrase loses for being rarer than its words
SECOND_PART = 0.45  # the score, against the first phrase's, that earns a place beside it
LONGEST_OPENING = 160  # characters
LEADING_CHAIN = (
    0.7  # how much of a term's weight in its main chain is left out of a subject's label
)
NO_WORDS = "(no words in common)"

Phrase = tuple[str, ...]

_PIECES = re.compile(rf"(?:[^\W\d_]\.){{2,}}|{WORD.pattern}(?:[-&]{WORD.pattern})*|\S")
_JOINTS = ("of", "on")
_NOUNS, _MODIFIERS = ("NN", "NNS", "NNP", "NNPS", "VB", "VBG"), ("JJ", "VBN")


def headline(title: str | None, opening: str | None) -> str:
    """An article with no title is known by how its text begins."""
    shown = " ".join(plain_text(title or opening or "").split())
    return shown if title or len(shown) <= LONGEST_OPENING else shown[: LONGEST_OPENING - 1] + "…"


def phrase_label(
    headlines: Sequence[str], keywords: Mapping[str, float], language: Language
) -> str:
    """The noun phrase that best joins the headlines' weighty words, and a second if one is strong.

    `keywords` weighs terms as people write them. They stand in if no phrase recurs.

    >>> from topicloom.models.text.language import language_named
    >>> headlines = ["Rail strike ends", "Union calls rail strike", "Rail strike hits ports"]
    >>> phrase_label(headlines, {"strike": 1, "rail": 0.8}, language_named("en"))
    'Rail strike'
    """
    spellings: dict[Phrase, Counter[str]] = {}
    for headline in headlines:
        for phrase, spelled in _phrases(headline, language):
            spellings.setdefault(phrase, Counter())[spelled] += 1
    uses = {phrase: n for phrase, spelled in spellings.items() if (n := spelled.total()) > 1}
    weights: dict[str, float] = {}
    for term, weight in keywords.items():
        for word in map(_folded, re.split("[ -]", term)):
            weights[word] = max(weights.get(word, 0), weight / max(keywords.values()))
    held = Counter(word for text in headlines for word in _words(text))

    def score(phrase: Phrase) -> float:
        worth = sum(held[word] * (NOT_A_KEYWORD + weights.get(word, 0)) for word in set(phrase))
        return float(worth * (uses[phrase] / max(map(held.__getitem__, phrase))) ** RARITY_POWER)

    scores = {phrase: score(phrase) for phrase in uses}
    ranked = sorted(scores, key=lambda phrase: (-scores[phrase], phrase))
    if not ranked:
        return list_label(keywords, language)
    first = ranked[0]
    others = (phrase for phrase in ranked if _stems(phrase).isdisjoint(_stems(first)))
    second = next(others, None)
    parts = [first]
    if second and scores[second] >= SECOND_PART * scores[first] and len(first + second) <= 5:
        parts.append(second)
    return _listed(
        [max(sorted(spellings[p]), key=spellings[p].__getitem__) for p in parts], language
    )


def list_label(keywords: Mapping[str, float], language: Language) -> str:
    """The weightiest terms that share no word.

    >>> from topicloom.models.text.language import language_named
    >>> list_label({"China": 3, "Chinese": 2, "tariffs": 1}, language_named("en"))
    'China and tariffs'
    """
    chosen: list[str] = []
    for term in sorted(keywords, key=lambda term: (-keywords[term], term)):
        if len(chosen) < LISTED and _stems([term]).isdisjoint(_stems(chosen)):
            chosen.append(term)
    return _listed(chosen, language) or NO_WORDS


def subject_label(
    chains: Sequence[tuple[int, str, Mapping[str, float]]], language: Language
) -> str | None:
    """From each chain's size, label and weighted terms: the terms that run through its chains."""
    if len(chains) < 2:
        return chains[0][1] if chains else None
    shares: dict[str, list[float]] = {}
    for size, _, terms in chains:
        top = max(terms.values(), default=0) or 1
        for term, weight in terms.items():
            shares.setdefault(term, []).append(size**0.5 * weight / top)
    return list_label({t: sum(s) - LEADING_CHAIN * max(s) for t, s in shares.items()}, language)


def key_names(articles: Iterable[Sequence[str]], most: int) -> list[str]:
    """The names that most articles give, each in its fullest usual form.

    >>> key_names([["Starmer", "Gaza"], ["Keir Starmer"], ["Starmer", "Keir Starmer"]], 5)
    ['Keir Starmer', 'Gaza']
    """
    counts = Counter(name for names in articles for name in names)
    chosen: list[str] = []
    for name, n in counts.most_common(3 * most):
        alike = [o for o in chosen if f" {o} " in f" {name} " or f" {name} " in f" {o} "]
        if not alike:
            chosen.append(name)
        elif name.endswith(f" {alike[0]}") and " " not in alike[0] and 4 * n >= counts[alike[0]]:
            chosen[chosen.index(alike[0])] = name
    return chosen[:most]


def _listed(parts: Sequence[str], language: Language) -> str:
    last = " and " if language.code == "en" else ", "
    label = last.join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
    return label[0].upper() + label[1:] if label[:2].islower() else label  # not "iPhone"


@lru_cache(2**12)  # a headline is read for its period, and again for its chain
def _phrases(headline: str, language: Language) -> list[tuple[Phrase, str]]:
    """Each distinct noun phrase, folded and as written."""
    found: dict[Phrase, str] = {}
    for run in _runs(headline, language):
        for start in range(len(run)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(run)) + 1):
                if run[start][1] != "joint" and run[end - 1][1] == "noun":
                    spelled = " ".join(word for word, _ in run[start:end])
                    found.setdefault(tuple(map(_folded, re.split("[ -]", spelled))), spelled)
    return list(found.items())


def _runs(headline: str, language: Language) -> Iterator[list[tuple[str, str]]]:
    run: list[tuple[str, str]] = []
    for word in [*_PIECES.findall(normal_form(headline)), "."]:
        if role := _role(word, language):
            run.append((word, role))
        elif run:
            yield run
            run = []


@lru_cache(2**16)
def _role(word: str, language: Language) -> str | None:
    """What a word can be in a noun phrase. The tags are English, and call any other word a noun."""
    lower = word.lower()
    if word in _JOINTS and language.code == "en":
        return "joint"
    if len(word) > 1 and word.isupper():  # US, WHO
        return "noun"
    if not word[0].isalpha() or not language.is_content(lower, lower.removesuffix("'s")):
        return None
    if lower.endswith("'s"):
        return "modifier"
    (tag,) = word_tags([word]) if language.code == "en" else ["NN"]
    return "noun" if tag in _NOUNS else "modifier" if tag in _MODIFIERS else None


@lru_cache(2**12)
def _words(headline: str) -> set[str]:
    pieces = _PIECES.findall(normal_form(headline))
    return {_folded(word) for piece in pieces for word in piece.split("-")}


def _folded(word: str) -> str:
    lower = word.lower().removesuffix("'s")
    return lower.removesuffix("s") if len(lower) > 3 else lower


def _stems(terms: Iterable[str]) -> set[str]:
    return {word[:STEM].lower() for term in terms for word in re.split("[ -]", term)}
