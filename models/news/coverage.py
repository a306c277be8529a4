"""What sets one outlet's coverage apart. A query uses it, so it needs no NumPy."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain

from topicloom.models.core.changes import Count, compare, discoveries
from topicloom.models.news.focus import PARAMS, Params, standing_out
from topicloom.models.text.article_words import spellings_of, terms_of
from topicloom.models.text.words import WORD

Openings = Mapping[str, Sequence[Sequence[str]]]  # by outlet, the first tokens of each article


def attention(
    own: Mapping[str, Count], usual: Mapping[str, Count], params: Params = PARAMS
) -> dict[str, str]:
    """The outlets whose share of a story is "more" or "less" than usual, beyond chance."""
    changes = {outlet: compare(own[outlet], share) for outlet, share in usual.items()}
    found = discoveries(changes, params.false_discovery_rate)
    return {outlet: "more" if changes[outlet].deviations > 0 else "less" for outlet in found}


def own_words(story: Openings, other: Openings, params: Params = PARAMS) -> dict[str, list[str]]:
    """The words that each outlet uses on a story more than the rest do.

    Those that it uses as much in its `other` news are its house style, and are left out.
    """
    counts = {outlet: _articles_by_term(articles) for outlet, articles in story.items()}
    everyone, n_all = Counter[str](), sum(map(len, story.values()))
    for counted in counts.values():
        everyone.update(counted)
    pairs = {
        (outlet, term): (Count(n, len(held)), Count(everyone[term] - n, n_all - len(held)))
        for outlet, held in story.items()
        for term, n in sorted(counts[outlet].items())
        if n >= params.least_articles
    }
    n_outlets = sum(len(held) >= params.least_articles for held in story.values())
    n_terms = sum(n >= params.least_articles for n in everyone.values())
    used = Counter(chain.from_iterable(chain(*story.values())))
    tokens = sorted(used, key=lambda token: (used[token], token))
    shown = dict(zip(terms_of(tokens), spellings_of(tokens), strict=True))  # the commonest spelling
    habits = cache(lambda outlet: _articles_by_term(other.get(outlet, ())))
    found: dict[str, list[str]] = {outlet: [] for outlet in story}
    for outlet, term in standing_out(pairs, n_outlets * n_terms, params):
        usual = Count(habits(outlet)[term], len(other.get(outlet, ())))
        its_name = term in WORD.findall(outlet.lower())
        if pairs[outlet, term][0].share >= params.least_factor * usual.share and not its_name:
            found[outlet].append(shown[term])
    return {outlet: words[: params.shown] for outlet, words in found.items()}


def _articles_by_term(articles: Iterable[Sequence[str]]) -> Counter[str]:
    return Counter(chain.from_iterable(set(map(_term, tokens)) - {""} for tokens in articles))


@lru_cache(2**15)
def _term(token: str) -> str:
    return terms_of([token])[0]
