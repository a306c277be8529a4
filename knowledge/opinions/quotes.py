"""The clauses that best show what is said of each aspect."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.opinions.results import SIDES, Quote
from topicloom.models.text.en.clauses import quotable

QUOTED_REVIEWS = 1000  # quotations come from this many of the newest reviews
_QUOTED_LENGTH = 80  # characters: the length at which a clause reads best
_NAMING_WORDS, _PUT_OFF = 3, 15

Quotable = tuple[float, int, int, int, int, int]  # rank, age, review, start, length, polarity


def quotes_by_aspect(
    current: CurrentOpinions, item: str | None, count: int, only: int | None = None
) -> defaultdict[int, list[Quote]]:
    """Praise, then complaint."""
    quotes: defaultdict[int, list[Quote]] = defaultdict(list)
    found = _candidates(current, item) if count > 0 else {}
    words = current.words(_NAMING_WORDS)
    for k, side in sorted(found, reverse=True):
        if only in (None, k):
            stems = [word.rstrip("ey") or word for word in words[k, "words"]]
            quotes[k] += islice(_naming_first(_read(current, side, found[k, side]), stems), count)
    return quotes


def _candidates(
    current: CurrentOpinions, item: str | None
) -> dict[tuple[int, int], list[Quotable]]:
    """By aspect and side, each recent review's clearest clause: surest and most telling."""
    best: defaultdict[tuple[int, int], dict[int, Quotable]] = defaultdict(dict)
    reviews = current.db.execute(
        f"""SELECT review, clauses FROM review_opinions
        WHERE fit = :fit {"AND item = :item" if item else ""}
        ORDER BY day DESC, id DESC LIMIT :most""",
        {"fit": current.fit, "item": item, "most": QUOTED_REVIEWS},
    )
    for age, (review, clauses) in enumerate(reviews):
        for aspect, mention, side, sure, polarity, _, start, length, *_ in json.loads(clauses):
            if mention and side:
                fit = min(length / _QUOTED_LENGTH, _QUOTED_LENGTH / length) ** 0.5
                found = -sure * sure * abs(polarity) * fit, age, review, start, length, polarity
                best[aspect, side][review] = min(found, best[aspect, side].get(review, found))
    return {key: sorted(found.values()) for key, found in best.items()}


def _read(current: CurrentOpinions, side: int, candidates: list[Quotable]) -> Iterator[Quote]:
    """No text twice. A pruned review has nothing to quote."""
    sql = """SELECT ? AS side, substr(plain, ? + 1, ?) AS text, reviews.id AS review_id,
            labelled.item, day, reviews.rating, ? / 1000.0 AS polarity
        FROM review_tokens JOIN reviews ON key = review_tokens.review
        JOIN review_opinions AS labelled ON labelled.review = key AND fit = ? WHERE key = ?"""
    seen = set()
    for _, _, review, *clause in candidates:
        for quote in current.db.rows_of(Quote, sql, SIDES[side], *clause, current.fit, review):
            quote["text"] = quotable(quote["text"])
            if quote["text"].casefold() not in seen:
                seen.add(quote["text"].casefold())
                yield quote


def _naming_first(quotes: Iterator[Quote], stems: list[str]) -> Iterator[Quote]:
    """Put off a few quotations that do not name their aspect, in favour of those that do."""
    put_off: list[Quote] = []
    for quote in quotes:
        if len(put_off) == _PUT_OFF or any(stem in quote["text"].lower() for stem in stems):
            yield quote
        else:
            put_off.append(quote)
    yield from put_off
