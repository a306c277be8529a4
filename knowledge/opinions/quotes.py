"""The clauses that best show what is said of an aspect, or how a theme is said."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from topicloom.knowledge.opinions.clauses import read_clause, split_clauses, stance
from topicloom.knowledge.opinions.codes import FIRST_CODE, OTHER, holding, mention_codes, theme_code
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.opinions.cuts import Cut
from topicloom.knowledge.opinions.results import SIDES, Quote
from topicloom.models.text.en.clauses import quotable

_REVIEWS, _GROUPED_REVIEWS = 600, 5000  # the newest, from which an aspect's quotations come
_THEME_REVIEWS = 7  # likewise for a theme, beyond those asked for
_MOST = 10_000  # quotations of one thing; the views in SQL list every mention
_LENGTH = 80  # characters: the length at which a clause reads best
_SPECIFIC = 2  # times as telling, if it says a theme
_NAMING_WORDS, _PUT_OFF = 3, 15
_SMALL_WORD = 3  # letters

_Candidate = tuple[float, int, int, int, int, int, int, int]  # rank, age, review, clause, ...


def aspect_quotes(
    cut: Cut, count: int, sides: Sequence[int] = (1, -1), only: int | None = None
) -> defaultdict[tuple[str, int], list[Quote]]:
    """By group and aspect, `count` for each side in turn. With `only`, however old they are.

    Clauses that mention no aspect are quoted only if they are what is asked for.
    """
    quotes: defaultdict[tuple[str, int], list[Quote]] = defaultdict(list)
    if count <= 0:
        return quotes
    count = min(count, _MOST)
    most = max(_GROUPED_REVIEWS if cut.by else _REVIEWS, 2 * count)
    found = _clearest(cut, most, sides) if only is None else {}
    for side in sides if only is not None else ():
        found |= _clearest(cut, most, [side], only)
    words = cut.current.words(_NAMING_WORDS)
    for side in sides:
        for (group, k, its_side), candidates in found.items():
            if its_side == side:
                read = _read(cut.current, candidates.values())
                quotes[group, k] += islice(_naming_first(read, _any_of(words[k, "words"])), count)
    return quotes


def _clearest(
    cut: Cut, most: int, sides: Sequence[int], only: int | None = None
) -> dict[tuple[str, int, int], dict[int, _Candidate]]:
    """By group, aspect and side, each review's surest and most telling clause."""
    best: defaultdict[tuple[str, int, int], dict[int, _Candidate]] = defaultdict(dict)
    having = "1" if only is None else holding("codes", mention_codes(only, sides))
    newest = f"AND ({having}) ORDER BY day DESC, id DESC LIMIT {most}"
    wanted = {(only != OTHER, side) for side in sides}
    for age, (group, review, clauses, themes) in enumerate(
        cut.rows("review, clauses, theme_clauses", newest)
    ):
        specific = {clause for _, clause in json.loads(themes)} if themes else ()
        for place, written in enumerate(split_clauses(clauses) if group or not cut.by else ()):
            if stance(written[0]) not in wanted:
                continue
            mentioned, side, sure, polarity, _, start, length = read_clause(written)
            rank = _rank(polarity, length) * (sure * sure if mentioned else 1)
            rank *= (_SPECIFIC if place in specific else 1) / max(len(mentioned), 1)
            found = rank, age, review, place, start, length, side, polarity
            for aspect in mentioned or (OTHER,):
                if only in (None, aspect):
                    own = best[group, aspect, side]
                    if review not in own or found < own[review]:
                        own[review] = found
    return best


def theme_quotes(
    cut: Cut, wanted: Mapping[tuple[str, int], int], count: int
) -> defaultdict[tuple[str, int], list[Quote]]:
    """By group and theme's number, given how many reviews say each."""
    quotes: defaultdict[tuple[str, int], list[Quote]] = defaultdict(list)
    if count <= 0 or not wanted:
        return quotes
    count, current = min(count, _MOST), cut.current
    saying = _newest_saying(cut, {key: min(n, count + _THEME_REVIEWS) for key, n in wanted.items()})
    for group, number in wanted:
        rows = current.db.execute(
            """SELECT review, json_extract(said.value, '$[1]'), length(theme_codes), clauses
            FROM json_each(?) AS chosen JOIN review_opinions ON review_opinions.id = chosen.value
            JOIN json_each(theme_clauses) AS said ON json_extract(said.value, '$[0]') = ?""",
            [json.dumps(saying[group, number]), number],
        )
        candidates: list[_Candidate] = []
        for age, (review, place, n_themes, clauses) in enumerate(rows):
            _, side, _, polarity, _, start, length = read_clause(split_clauses(clauses)[place])
            # A review of few themes is more surely about this one.
            rank = _rank(polarity, length) / n_themes**0.5
            candidates.append((rank, age, review, place, start, length, side, polarity))
        read = _naming_first(_read(current, candidates), _all_of(current.themes[number].label))
        quotes[group, number] += islice(read, count)
    return quotes


def _newest_saying(
    cut: Cut, lacking: dict[tuple[str, int], int]
) -> defaultdict[tuple[str, int], list[int]]:
    """By group and theme, so many rows of review_opinions. Months with none are not read."""
    saying: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
    for month, said in sorted(cut.said_in.items(), reverse=True):
        sought = Counter(theme_code(number) for _, number in lacking if number in said)  # groups
        days = "day BETWEEN :month AND :month || '~'" if month else "day ISNULL"
        newest = f"AND {days} AND theme_codes > '' ORDER BY day DESC"
        rows = cut.rows("id, theme_codes", newest, month=month) if sought else ()
        for group, row, codes in rows:
            for code in sought.keys() & codes:
                if (key := (group, ord(code) - FIRST_CODE)) in lacking:
                    saying[key].append(row)
                    if len(saying[key]) == lacking[key]:
                        del lacking[key]
                        sought -= Counter(code)
            if not sought:
                break
    return saying


def _rank(polarity: int, length: int) -> float:
    """The lowest is best. `polarity` is in thousandths."""
    return float(-(abs(polarity) + 1) * min(length / _LENGTH, _LENGTH / length) ** 0.5)


def _read(current: CurrentOpinions, candidates: Iterable[_Candidate]) -> Iterator[Quote]:
    """Best first, and no text twice. A pruned review has nothing to quote."""
    sql = """SELECT ? AS side, substr(plain, ? + 1, ?) AS text, reviews.id AS review_id,
            ? AS clause, labelled.item,
            (SELECT name FROM objects WHERE objects.id = labelled.item) AS item_name,
            day, reviews.rating, ? / 1000.0 AS polarity
        FROM review_texts JOIN reviews ON key = review_texts.review
        JOIN review_opinions AS labelled ON labelled.review = key AND fit = ? WHERE key = ?"""
    seen = set()
    for _, _, review, place, start, length, side, polarity in sorted(candidates):
        values = SIDES[side], start, length, place, polarity, current.fit, review
        for quote in current.db.rows_of(Quote, sql, *values):
            quote["text"] = quotable(quote["text"])
            if quote["text"].casefold() not in seen:
                seen.add(quote["text"].casefold())
                yield quote


def _any_of(names: Sequence[str]) -> str:
    forms = (form for name in names for form in (name, name.removesuffix("y") + "ies"))
    return rf"(?<![a-z])(?:{'|'.join(map(re.escape, forms))})"


def _all_of(label: str) -> str:
    """Its longer words and its last, in any order, in a clause that is not too long to take in."""
    *first, last = label.lower().split()
    words = [*(word for word in first if len(word) > _SMALL_WORD), last]
    return f"(?s)^(?!.{{{3 * _LENGTH}}})" + "".join(f"(?=.*{re.escape(word)})" for word in words)


def _naming_first(quotes: Iterator[Quote], pattern: str) -> Iterator[Quote]:
    """Put off a few quotations that do not name their subject, in favour of those that do."""
    naming = re.compile(pattern)
    put_off: list[Quote] = []
    for quote in quotes:
        if len(put_off) == _PUT_OFF or naming.search(quote["text"].lower()):
            yield quote
        else:
            put_off.append(quote)
    yield from put_off
