"""Ways of ranking aspects and of finding them, scored on a stored domain."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import compress, pairwise
from pathlib import Path
from statistics import fmean

from topicloom.daemon.intake.tables import read_rows
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.domains import fold
from topicloom.knowledge.languages import default_language
from topicloom.knowledge.ranking.inputs import load_labelled, load_text
from topicloom.models.evaluation.ranking import compare_rankers, score_terms
from topicloom.models.ranking.by_phrase import mention_verdicts, phrase_opinions
from topicloom.models.ranking.phrases import FINDERS, find_mentions
from topicloom.models.ranking.types import FinderScores, RankingStudy
from topicloom.models.text.reviews import RawReview, tokenise_reviews

_TOP_GRADE = 10


def evaluate_rankers(
    db: Database, domain: str, grades: Path | None, *, phrases: bool
) -> RankingStudy:
    if phrases:
        reviews = load_text(db, domain)
        names, opinions = phrase_opinions(reviews.text, reviews.ratings)
    elif labelled := load_labelled(db, domain):
        names, opinions = labelled.opinions()
    else:
        raise NotFoundError(f"{domain} is not fitted yet. Run `topicloom tick --flush`.")
    graded = _grades(grades, names) if grades else {}
    return {"basis": opinions.basis, "ranking": compare_rankers(names, opinions, graded)}


def evaluate_finders(db: Database, domain: str, terms: Path) -> list[FinderScores]:
    listed = [RawReview(text=str(row["term"])) for row in _table(terms, "term")]
    text = tokenise_reviews(listed, default_language(db, "reviews")).terms()
    words = [text.vocabulary[token] for token in text.tokens.tolist()]
    true = {" ".join(words[a:b]) for a, b in pairwise(text.token_starts.tolist()) if a < b}
    mentions = find_mentions(load_text(db, domain).text)
    verdicts = mention_verdicts(mentions)
    found = {
        name: list(compress(mentions.phrases, f(mentions, verdicts))) for name, f in FINDERS.items()
    }
    return [{"model": name, **score_terms(phrases, true)} for name, phrases in found.items()]


def _table(file: Path, *columns: str) -> list[Row]:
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
