"""What people read: an event's names, and the labels of chains and subjects."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain, takewhile
from operator import add

from topicloom.models.news.params import LABELS
from topicloom.models.text.en.tags import word_tags
from topicloom.models.text.language import Language
from topicloom.models.text.words import WORD, normal_form

LONGEST_PHRASE, LONGEST_PAIR = 4, 6  # words
LISTED = 3  # terms, in a label that is a list
ROOT = 4  # letters that "China" and "Chinese" share
NO_WORDS = "(no words in common)"

Phrase = tuple[str, ...]
ChainTerms = tuple[int, str, Mapping[str, float]]  # its size, label and weighted terms

_PIECES = re.compile(rf"(?:[^\W\d_]\.){{2,}}|{WORD.pattern}(?:[-&]{WORD.pattern})*|\S")
_PLURAL = re.compile(r"s (?<=[^ ]{3}s )")
_ACRONYMS_PLURAL = re.compile(r"s(?<=[A-Z]{2}s)\b")
_JOINTS = ("of", "on")
# A word that is mostly a verb may end a noun phrase, as in "Trump visit", and begins none.
_ROLES = dict.fromkeys(("NN", "NNS", "NNP", "NNPS", "VBG"), "noun")
_ROLES |= {"VB": "ending", "JJ": "modifier", "VBN": "modifier"}


def phrase_label(
    headlines: Sequence[str], keywords: Mapping[str, float], language: Language
) -> str | None:
    """The noun phrase that best joins the headlines' weighty words, and a second if one is strong.

    `keywords` weighs terms as people write them. None if no phrase recurs.

    >>> from topicloom.models.text.language import language_named
    >>> headlines = ["Rail strike ends", "Union calls rail strike", "Rail strike hits ports"]
    >>> phrase_label(headlines, {"strike": 1, "rail": 0.8}, language_named("en"))
    'Rail strike'
    """
    read = list(map(_reader(language).read, headlines))
    held = Counter(chain.from_iterable(words for words, _ in read))
    uses = Counter(chain.from_iterable(phrases for _, phrases in read))
    if not (recurring := [phrase for phrase, n in uses.items() if n > 1]):
        return None
    weights: dict[str, float] = {}
    top = max(keywords.values(), default=0) or 1
    for term, weight in keywords.items():
        for word in _folded(term):
            if word in held:
                weights[word] = max(weights.get(word, 0), weight / top)

    def score(phrase: Phrase) -> float:
        worth = sum(held[word] * (LABELS.any_word + weights.get(word, 0)) for word in phrase)
        usual = uses[phrase] / max(map(held.__getitem__, phrase))
        return float(worth * usual**LABELS.rarity_power * (1 if phrase[1:] else LABELS.one_word))

    scores = {phrase: score(phrase) for phrase in recurring}
    ranked = sorted(scores, key=lambda phrase: (-scores[phrase], phrase))
    first, *parts = ranked[:1]
    least = scores[first] * (LABELS.second if first[1:] else LABELS.second_to_a_word)
    for other in takewhile(lambda phrase: scores[phrase] >= least, ranked):
        if _roots(other).isdisjoint(_roots(first)) and len(first + other) <= LONGEST_PAIR:
            parts = [other]
            break

    def spelled(phrase: Phrase) -> str:
        spellings = Counter(sorted(phrases[phrase] for _, phrases in read if phrase in phrases))
        usual = spellings.most_common(1)[0][0]
        only_opens = not any(usual in headline[2:] for headline in headlines)
        return _as_in_text(usual, keywords) if only_opens else usual

    return _listed(list(map(spelled, [first, *parts])), language)


def list_label(keywords: Mapping[str, float], language: Language) -> str:
    """The weightiest terms that share no word.

    >>> from topicloom.models.text.language import language_named
    >>> list_label({"China": 3, "Chinese": 2, "tariffs": 1}, language_named("en"))
    'China and tariffs'
    """
    chosen: list[str] = []
    for term in sorted(keywords, key=lambda term: (-keywords[term], term)):
        if _roots([term]).isdisjoint(_roots(chosen)):
            chosen.append(term)
        if len(chosen) == LISTED:
            break
    return _listed(chosen, language) or NO_WORDS


def subject_label(
    chains: Sequence[ChainTerms], everywhere: Mapping[str, float], language: Language
) -> str | None:
    """The nouns that run through the subject's chains, and few others.

    `everywhere` is `term_spread` of all chains.
    """
    if len(chains) < 2:
        return chains[0][1] if chains else None
    # No one story should name the subject, so a term's main chain counts for little.
    own, leading = term_spread(chains), term_spread(chains, max)
    word_of = _reader(language).word
    scores = {
        term: (weight - LABELS.leading_chain * leading[term])
        * (weight / max(everywhere.get(term, 0), weight)) ** LABELS.own_power
        for term, weight in own.items()
        if weight and word_of(term.rpartition(" ")[2])[0] in ("noun", "plural")
    }
    return list_label(scores, language)


def term_spread(
    chains: Iterable[ChainTerms], combine: Callable[[float, float], float] = add
) -> dict[str, float]:
    """Each term's weights in these chains, where a chain counts for the root of its size."""
    spread: dict[str, float] = {}
    for size, _, terms in chains:
        scale = size**0.5 / (max(terms.values(), default=0) or 1)
        for term, weight in terms.items():
            spread[term] = combine(spread.get(term, 0), scale * weight)
    return spread


def key_names(articles: Iterable[Sequence[str]], most: int) -> list[str]:
    """The names that most articles give, each in its fullest usual form.

    >>> key_names([["Starmer", "Gaza"], ["Keir Starmer"], ["Starmer", "Keir Starmer"]], 5)
    ['Keir Starmer', 'Gaza']
    """
    counts = Counter(chain.from_iterable(articles))
    chosen: list[tuple[str, set[str]]] = []  # each with its words
    for name in sorted(counts, key=counts.__getitem__, reverse=True)[: 3 * most]:
        words = set(_folded(name))
        for i, (other, its) in enumerate(chosen):
            if words <= its or words >= its:
                fuller = name.endswith(f" {other}") and " " not in other
                if fuller and 4 * counts[name] >= counts[other]:
                    chosen[i] = name, words
                break
        else:
            chosen.append((name, words))
    return [name for name, _ in chosen[:most]]


def _as_in_text(phrase: str, terms: Iterable[str]) -> str:
    """Without its capital, if the terms show that its first word is no name."""
    first, written = phrase.partition(" ")[0], set(" ".join(terms).split())
    is_common = first.istitle() and first.lower() in written and first not in written
    return phrase[0].lower() + phrase[1:] if is_common else phrase


def _listed(parts: Sequence[str], language: Language) -> str:
    last = " and " if language.code == "en" else ", "
    label = last.join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
    return label[0].upper() + label[1:] if label[:2].islower() else label  # not "iPhone"


class _HeadlineReader:
    def __init__(self, language: Language) -> None:
        self._language = language
        self.word = lru_cache(2**15)(self._word)
        self.read = lru_cache(2**11)(self._read)  # a chain's are read again whenever it grows

    def _read(self, headline: str) -> tuple[set[str], dict[Phrase, str]]:
        """Its words, folded; and each of its noun phrases, folded and as written."""
        words: set[str] = set()
        phrases: dict[Phrase, str] = {}
        begun: list[tuple[Phrase, str]] = []  # the phrases that the next word may go on
        plural = ""  # the last word, if it was one
        for word in _pieces(normal_form(headline)):
            role, folded = self.word(word)
            if role is None:
                begun = []
                continue
            words.update(folded)
            if plural and role != "joint" and (word.islower() or plural.islower()):
                begun = []  # a clause, as in "Doctors urge" or "blocks Trump"
            elif begun:
                begun = [(a + folded, f"{b} {word}") for a, b in begun if len(a) < LONGEST_PHRASE]
            if role in ("noun", "plural", "modifier"):
                begun.append((folded, word))
            if role in ("noun", "plural", "ending"):
                phrases.update(begun)
            if role == "ending":
                begun = []
            plural = word if role == "plural" else ""
        return words, phrases

    def _word(self, word: str) -> tuple[str | None, Phrase]:
        return _role(word, self._language), _folded(word)


_reader = cache(_HeadlineReader)


def _pieces(text: str) -> list[str]:
    """Words and marks. Most stand between spaces, and need no pattern."""
    pieces: list[str] = []
    for run in text.split():
        if run.isascii() and run.isalpha():
            pieces.append(run)
        else:
            pieces += _PIECES.findall(run)
    return pieces


def _role(word: str, language: Language) -> str | None:
    """What a word can be in a noun phrase. The tags are English, and call any other word a noun."""
    lower = word.lower()
    if word in _JOINTS and language.code == "en":
        return "joint"
    if len(word) > 1 and word.isupper():  # US, WHO
        return "noun"
    if (
        not word[0].isalpha()
        or "." in word
        or not language.is_content(lower, lower.removesuffix("'s"))
    ):
        return None
    if lower.endswith("'s"):
        return "modifier"
    tag, in_lower_case = word_tags([word, lower]) if language.code == "en" else ["NN"] * 2
    is_plural = tag == "NNS" or (tag, in_lower_case) == ("NN", "NNS")  # few are listed both ways
    return "plural" if is_plural and word.endswith("s") else _ROLES.get(tag)  # not "data"


def _folded(term: str) -> Phrase:
    """Without capitals, hyphens, possessives and plurals."""
    spaced = _ACRONYMS_PLURAL.sub("", term).lower().replace("-", " ") + " "
    return tuple(_PLURAL.sub(" ", spaced.replace("'s ", " "))[:-1].split(" "))


def _roots(terms: Iterable[str]) -> set[str]:
    return {word[:ROOT] for term in terms for word in _folded(term)}
