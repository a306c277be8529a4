"""Aspect ranking on demand: by noun phrase, and to compare models."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import compress, pairwise
from pathlib import Path
from statistics import fmean

from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.domains import fold
from topicloom.knowledge.integration import language_of_store, reviews_about
from topicloom.knowledge.ranking.inputs import load_labelled
from topicloom.knowledge.ranking.ranks import COLUMNS
from topicloom.knowledge.tokens import Reviews
from topicloom.models.evaluation.ranking import compare_rankers, score_terms
from topicloom.models.ranking.by_phrase import phrase_opinions
from topicloom.models.ranking.phrases import FINDERS, find_mentions
from topicloom.models.ranking.ranks import Ranking, rank_aspects
from topicloom.models.ranking.verdicts import mention_verdicts
from topicloom.models.text.reviews import RawReview, tokenise_reviews

_TOP_GRADE = 10


def rank_phrases(db: Database, domain: str, item: str | None) -> Row:
    """As `stored_ranking`."""
    reviews = _reviews(db, domain)
    own = set() if item is None else set(reviews_about(db, domain, item).ids)
    items = [item if review in own else None for review in reviews.ids]
    ranked = rank_aspects(*phrase_opinions(reviews.text, reviews.ratings), items)
    ranking = ranked.domain if item is None else ranked.items.get(item, Ranking(0, []))
    rows = [dict(zip(COLUMNS.split(", "), line, strict=True)) for line in ranking.lines]
    return {"reviews": ranking.reviews, "basis": ranked.basis, "left_out": [], "aspects": rows}


def evaluate_rankers(db: Database, domain: str, grades: Path | None, *, phrases: bool) -> Row:
    if phrases:
        reviews = _reviews(db, domain)
        names, opinions = phrase_opinions(reviews.text, reviews.ratings)
    elif labelled := load_labelled(db, domain):
        names, opinions = labelled.opinions()
    else:
        raise NotFoundError(f"{domain} is not fitted yet. Run `topicloom tick --flush`.")
    graded = _grades(grades, names) if grades else {}
    return {"basis": opinions.basis, "ranking": compare_rankers(names, opinions, graded)}


def evaluate_finders(db: Database, domain: str, terms: Path) -> list[Row]:
    listed = [RawReview(text=str(row["term"])) for row in _table(terms, "term")]
    text = tokenise_reviews(listed, language_of_store(db, "reviews")).terms()
    words = [text.vocabulary[token] for token in text.tokens.tolist()]
    true = {" ".join(words[a:b]) for a, b in pairwise(text.token_starts.tolist()) if a < b}
    mentions = find_mentions(_reviews(db, domain).text)
    verdicts = mention_verdicts(mentions)
    found = {
        name: list(compress(mentions.phrases, f(mentions, verdicts))) for name, f in FINDERS.items()
    }
    return [{"model": name, **score_terms(phrases, true)} for name, phrases in found.items()]


def _reviews(db: Database, domain: str) -> Reviews:
    reviews = reviews_about(db, domain)
    if not reviews.ids:
        raise NotFoundError(
            f"{domain} has no text to read. If its reviews are new, run `topicloom tick --flush`; "
            "pruned reviews have none."
        )
    return reviews


def _table(file: Path, *columns: str) -> list[Row]:
    from topicloom.daemon.intake.tables import read_rows

    rows = read_rows(Path(file), columns=list(columns))
    rows = [row for row in rows if all(row.get(column) not in (None, "") for column in columns)]
    if not rows:
        raise UsageError(f"{file} has no row with {' and '.join(map(repr, columns))}")
    return rows


def _grades(file: Path, names: Sequence[str]) -> dict[str, float]:
    """Several people may grade one aspect; it gets their mean."""
    spelled, given = {fold(name): name for name in names}, defaultdict(list)
    for row in _table(file, "aspect", "grade"):
        aspect, grade = fold(str(row["aspect"])), str(row["grade"]).strip()
        if aspect not in spelled:
            close = [spelled[name] for name in get_close_matches(aspect, spelled)] or names
            raise UsageError(f"{row['aspect']!r} is not an aspect here; try {'; '.join(close)}")
        if not re.fullmatch(r"\d+(\.\d*)?", grade) or float(grade) > _TOP_GRADE:
            raise UsageError(f"the grade {grade!r} is not a number from 0 to {_TOP_GRADE}")
        given[spelled[aspect]].append(float(grade))
    return {name: fmean(grades) for name, grades in given.items()}
