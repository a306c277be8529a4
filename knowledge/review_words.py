"""The words of reviews, each with its lemma, and the ids that stand for them in tokens."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count

import numpy as np

from topicloom.knowledge.bulk import run_over
from topicloom.knowledge.database import Database
from topicloom.knowledge.packing import from_varints
from topicloom.models.core.arrays import Ints
from topicloom.models.text.review_text import WordForms

_WORD = "iif(inflection = '', lemma, inflection)"
_MOST_KEPT = 400_000  # forms, which take about 40 MB
_kept: ContextVar[dict[bytes, WordForms]] = ContextVar("forms, by their ids")


def form_ids(db: Database, forms: WordForms, counts: Ints) -> Ints:
    """Each form's id. Of those that are new, the commonest get the lowest."""
    stored = db.execute(
        f"""SELECT json_group_array(review_words.id), json_group_array({_WORD}),
            json_group_array(lemma), json_group_array(content)
        FROM json_each(?) CROSS JOIN review_words ON lemma = value""",
        [json.dumps(sorted(set(forms.lemmas)))],
    )
    known, *columns = map(json.loads, stored.fetchone())
    ids = dict(zip(zip(*columns, strict=True), known, strict=True))
    rows = list(zip(forms.words, forms.lemmas, forms.content.tolist(), strict=True))
    # Words that are about as common go in order of spelling, so that loading sorts them sooner.
    unknown = [
        (-n.bit_length(), row)
        for n, row in zip(counts.tolist(), rows, strict=True)
        if row not in ids
    ]
    first = db.value("SELECT ifnull(max(id), 0) + 1 FROM review_words")
    new = dict(zip(dict.fromkeys(row for _, row in sorted(unknown)), count(first)))
    run_over(
        db,
        """INSERT INTO review_words
        SELECT column1, column3, iif(column2 = column3, '', column2), column4 FROM {rows}""",
        ((id_, *row) for row, id_ in new.items()),
    )
    return np.fromiter(map((ids | new).__getitem__, rows), np.int32, len(rows))


def load_forms(db: Database, ids: Ints) -> tuple[WordForms, Ints]:
    """The distinct forms of these ids, and the ids as indices into them."""
    places = np.zeros(int(ids.max(initial=0)) + 1, np.int32)
    places[ids] = 1
    used = np.flatnonzero(places)
    places[used] = np.arange(len(used))
    kept = _kept.get({})
    if not (forms := kept.get(used.tobytes())):
        forms = _read_forms(db, used)
        if (sum(map(len, kept)) + used.nbytes) // used.itemsize <= _MOST_KEPT:
            kept[used.tobytes()] = forms
    return forms, places.take(ids)


@contextmanager
def keeping_forms() -> Iterator[None]:
    """For the runner, whose stages each read the same domains. Only it gives an id a new word."""
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def _read_forms(db: Database, ids: Ints) -> WordForms:
    stored = db.execute(
        """SELECT json_group_array(inflection), json_group_array(lemma), json_group_array(content)
        FROM json_each(?) CROSS JOIN review_words ON review_words.id = value""",
        [json.dumps(ids.tolist())],
    )
    inflections, lemmas, content = map(json.loads, stored.fetchone())
    words = [inflection or lemma for inflection, lemma in zip(inflections, lemmas, strict=True)]
    return WordForms(words, lemmas, np.array(content, bool))


def ids_of_lemmas(db: Database, lemmas: Collection[str]) -> Ints:
    sql = "SELECT id FROM review_words WHERE lemma IN (SELECT value FROM json_each(?))"
    return np.array(db.column(sql, json.dumps(list(lemmas))), np.int32)


def drop_unused_forms(db: Database) -> None:
    """Keep only the words of reviews that still have their tokens."""
    _kept.get({}).clear()
    unused = np.ones(db.value("SELECT ifnull(max(id), 0) + 1 FROM review_words"), bool)
    rows = db.execute("SELECT words FROM review_tokens")
    while some := rows.fetchmany(1000):
        unused[from_varints([blob for (blob,) in some])[0]] = False
    ids = json.dumps(np.flatnonzero(unused).tolist())
    db.run("DELETE FROM review_words WHERE id IN (SELECT value FROM json_each(?))", ids)
