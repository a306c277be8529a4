"""Opinion integration on demand: gather the sentences, then run a model on them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.domains import find_domain, fold
from topicloom.knowledge.integration import articles_about, language_of_store, reviews_about
from topicloom.knowledge.lifelong.verified import verified_links
from topicloom.models.core.links import WordLink
from topicloom.models.evaluation.integration import EXTRA, Labels, score_tasks
from topicloom.models.integration.expert import Segment, read_expert
from topicloom.models.integration.method import METHODS
from topicloom.models.integration.problem import pose
from topicloom.models.integration.sentences import Sentences
from topicloom.models.integration.summary import summarise
from topicloom.models.text.reviews import RawReview, tokenise_reviews

MAX_EXTRA, MAX_QUERY_WORDS = 50, 50
_YES, _NO = (
    {"yes", "y", "true", "1", "x", "similar"},
    {"no", "n", "false", "0", "", "supplementary"},
)


@dataclass(frozen=True)
class Source:
    subject: str
    item: str | None
    query: str | None
    news: bool


@dataclass(frozen=True)
class _Opinions:
    subject: str
    sentences: Sentences
    ids: Sequence[str]  # of the records
    language: str
    must_links: Sequence[WordLink] = ()


def integrate(db: Database, source: Source, expert: str, extra: int, model: str) -> Row:
    segments, found = _gather(db, source, expert, extra)
    problem, notes = pose(segments, found.sentences, found.must_links, extra, found.language)
    summary = summarise(METHODS[model], problem, segments, found.ids)
    return {"subject": found.subject, "model": model, "notes": notes, **summary}


def evaluate(db: Database, source: Source, expert: str, extra: int, file: Path) -> list[Row]:
    from topicloom.daemon.intake.tables import read_rows

    segments, found = _gather(db, source, expert, extra)
    rows = read_rows(Path(file), columns=["text", "aspect", "similar"])
    sentences, labels = _labelled(found, segments, rows)
    problem, _ = pose(segments, sentences, found.must_links, extra, found.language)
    return [
        {"model": name, "sentences": len(labels.sentences), **score_tasks(method, problem, labels)}
        for name, method in METHODS.items()
    ]


def _gather(
    db: Database, source: Source, expert: str, extra: int
) -> tuple[list[Segment], _Opinions]:
    if not 0 <= extra <= MAX_EXTRA:
        raise UsageError(f"--extra must be from 0 to {MAX_EXTRA}")
    if source.news and source.item is not None:
        raise UsageError("--item goes with reviews, and not with --news")
    segments = read_expert(expert)
    return segments, (_from_news if source.news else _from_reviews)(db, source)


def _from_news(db: Database, source: Source) -> _Opinions:
    query, language = source.query or source.subject, language_of_store(db, "news")
    lemmas = _lemmas(query, language)
    articles = articles_about(db, query)
    ids = [article.pop("id") for article in articles]
    raw = [RawReview(**a | {"tokens": a["tokens"] and json.loads(a["tokens"])}) for a in articles]
    sentences = Sentences.of(tokenise_reviews(raw, language)).retrieve(lemmas)
    if not len(sentences):
        raise NotFoundError(
            f"No article mentions {query!r}. If some are new, run `topicloom tick --flush`."
        )
    return _Opinions(query, sentences, ids, language)


def _from_reviews(db: Database, source: Source) -> _Opinions:
    domain, language = find_domain(db, source.subject), language_of_store(db, "reviews")
    lemmas = set() if source.query is None else _lemmas(source.query, language)
    reviews = reviews_about(db, domain, source.item, lemmas)
    sentences = Sentences.of(reviews.text)
    if lemmas:
        sentences = sentences.retrieve(lemmas)
    if not len(sentences):
        raise NotFoundError(
            f"No review of {domain} mentions {source.query!r}."
            if lemmas
            else f"{domain} has no sentences to read. If its reviews are new, "
            "run `topicloom tick --flush`; pruned reviews have no text."
        )
    subject = ", ".join(filter(None, (domain, source.item, source.query)))
    return _Opinions(subject, sentences, reviews.ids, language, verified_links(db, domain).must)


def _lemmas(query: str, language: str) -> set[str]:
    lemmas = set(tokenise_reviews([RawReview(text=query)], language).terms().vocabulary)
    if not 0 < len(lemmas) <= MAX_QUERY_WORDS:
        raise UsageError(f"a query needs from 1 to {MAX_QUERY_WORDS} words that are not stop words")
    return lemmas


def _labelled(
    found: _Opinions, segments: list[Segment], rows: list[Row]
) -> tuple[Sentences, Labels]:
    """The sentences, with those labelled ones added that the store lacks."""
    rows = [row for row in rows if str(row.get("text") or "").strip()]
    if not any("aspect" in row for row in rows):
        raise UsageError("the labels need the columns `text` and `aspect`, and at least one row")
    texts = [" ".join(str(row["text"]).split()) for row in rows]
    places = {" ".join(text.split()): i for i, text in enumerate(found.sentences.texts)}
    new = [text for text in dict.fromkeys(texts) if text not in places]
    added = Sentences.of(tokenise_reviews([RawReview(text=text) for text in new], found.language))
    for at in sorted(range(len(added)), key=lambda at: len(added.texts[at])):
        places[new[added.records[at]]] = len(found.sentences) + at  # the longest speaks for a label
    kept = [(places[text], row) for text, row in zip(texts, rows, strict=True) if text in places]
    return found.sentences.followed_by(added), Labels(
        np.array([place for place, _ in kept], int),
        np.array([_aspect(row, segments) for _, row in kept], int),
        np.array([_similar(row) for _, row in kept], bool),
    )


def _aspect(row: Row, segments: list[Segment]) -> int:
    names = [segment.heading or str(i + 1) for i, segment in enumerate(segments)]
    known = {"": EXTRA, "extra": EXTRA} | {fold(name): i for i, name in enumerate(names)}
    said = str(row.get("aspect") or "")
    if fold(said) not in known:
        raise UsageError(f"the label {said!r} is not one of {', '.join(names)} or extra")
    return known[fold(said)]


def _similar(row: Row) -> bool:
    said = fold(str(row.get("similar") or ""))
    if said not in _YES | _NO:
        raise UsageError(f"`similar` must be yes or no, and not {row['similar']!r}")
    return said in _YES
