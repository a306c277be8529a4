"""What sets one outlet's coverage apart. A query uses it, so it needs no NumPy."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import chain

from topicloom.models.core.changes import Count, compare, discoveries
from topicloom.models.news.focus import PARAMS, Params, common, standing_out
from topicloom.models.text.article_words import spellings_of, terms_of
from topicloom.models.text.words import WORD

Openings = Sequence[Sequence[str]]  # the first tokens of each article


def attention(
    own: Mapping[str, Count], usual: Mapping[str, Count], params: Params = PARAMS
) -> dict[str, str]:
    """The outlets whose share of a story is "more" or "less" than usual, beyond chance."""
    changes = {outlet: compare(own[outlet], share) for outlet, share in usual.items()}
    found = discoveries(changes, params.false_discovery_rate)
    return {outlet: "more" if changes[outlet].deviations > 0 else "less" for outlet in found}


def own_words(
    story: Mapping[str, Openings], elsewhere: Callable[[str], Openings], params: Params = PARAMS
) -> dict[str, list[str]]:
    """The words that each outlet uses on a story more than the rest do.

    `elsewhere` gives an outlet's other news. Words as common there are its house style.
    """
    used = Counter(chain.from_iterable(chain(*story.values())))
    term_of = _terms(used)
    counts = {outlet: _articles_by_term(articles, term_of) for outlet, articles in story.items()}
    everyone, n_all = Counter[str](), sum(map(len, story.values()))
    for counted in counts.values():
        everyone.update(counted)
    pairs = {
        (outlet, term): (Count(n, len(held)), Count(everyone[term] - n, n_all - len(held)))
        for outlet, held in story.items()
        for term, n in common(counts[outlet], len(held), params)
    }
    n_outlets = sum(len(held) >= params.least_articles for held in story.values())
    n_terms = sum(n >= params.least_articles for n in everyone.values())
    standing = standing_out(pairs, n_outlets * n_terms, params)
    shown = _commonest_spellings({term for _, term in standing}, used, term_of)

    @cache
    def habits(outlet: str) -> tuple[Counter[str], int]:
        articles = elsewhere(outlet)
        return _articles_by_term(articles, _terms(set(chain(*articles)))), len(articles)

    found: dict[str, list[str]] = {outlet: [] for outlet in story}
    for outlet, term in standing:
        other, n_other = habits(outlet)
        least = params.least_factor * Count(other[term], n_other).share
        if pairs[outlet, term][0].share >= least and term not in WORD.findall(outlet.lower()):
            found[outlet].append(shown[term])
    return {outlet: words[: params.shown] for outlet, words in found.items()}


def _terms(tokens: Collection[str]) -> dict[str, str]:
    return dict(zip(tokens, terms_of(tokens), strict=True))


def _articles_by_term(articles: Openings, term_of: Mapping[str, str]) -> Counter[str]:
    held = (set(map(term_of.__getitem__, tokens)) for tokens in articles)
    counts = Counter(chain.from_iterable(held))
    del counts[""]  # marks
    return counts


def _commonest_spellings(
    terms: Collection[str], used: Counter[str], term_of: Mapping[str, str]
) -> dict[str, str]:
    tokens = [token for token, term in term_of.items() if term in terms]
    tokens.sort(key=lambda token: (used[token], token))
    return dict(zip(terms_of(tokens), spellings_of(tokens), strict=True))
