"""The words of reviews, each with its lemma, and the ids that stand for them in tokens."""

import json
from collections.abc import Collection, Sequence

import numpy as np

from topicloom.knowledge.database import Database
from topicloom.knowledge.packing import from_varints
from topicloom.models.core.arrays import Ints
from topicloom.models.text.review_text import WordForms


def form_ids(db: Database, forms: WordForms, counts: Ints) -> Ints:
    """Each form's id. Of those that are new, the commonest get the lowest."""
    rows = [
        (lemma, word * (word != lemma), content)
        for word, lemma, content in zip(
            forms.words, forms.lemmas, forms.content.tolist(), strict=True
        )
    ]
    ids = _known_ids(db, rows)
    new = np.flatnonzero(ids == 0)
    new = new[np.argsort(-counts[new], kind="stable")]
    added = [rows[i] for i in new.tolist()]
    db.executemany("INSERT OR IGNORE INTO review_words VALUES (NULL, ?, ?, ?)", added)
    ids[new] = _known_ids(db, added)
    return ids


def _known_ids(db: Database, rows: Sequence[tuple[str, str, bool]]) -> Ints:
    found = db.value(
        """SELECT json_group_array(ifnull((
            SELECT id FROM review_words WHERE lemma = json_extract(value, '$[0]')
            AND inflection = json_extract(value, '$[1]') AND content = json_extract(value, '$[2]')
        ), 0)) FROM json_each(?)""",
        json.dumps(rows),
    )
    return np.array(json.loads(found), np.int32)


def load_forms(db: Database, ids: Ints) -> tuple[WordForms, Ints]:
    """The distinct forms of these ids, and the ids as indices into them."""
    places = np.zeros(int(ids.max(initial=0)) + 1, np.int32)
    places[ids] = 1
    used = np.flatnonzero(places)
    places[used] = np.arange(len(used))
    columns = db.execute(
        """SELECT json_group_array(iif(inflection = '', lemma, inflection)),
            json_group_array(lemma), json_group_array(content)
        FROM json_each(?) CROSS JOIN review_words ON review_words.id = value""",
        [json.dumps(used.tolist())],
    )
    words, lemmas, content = map(json.loads, columns.fetchone())
    return WordForms(words, lemmas, np.array(content, bool)), places.take(ids)


def ids_of_lemmas(db: Database, lemmas: Collection[str]) -> Ints:
    sql = "SELECT id FROM review_words WHERE lemma IN (SELECT value FROM json_each(?))"
    return np.array(db.column(sql, json.dumps(list(lemmas))), np.int32)


def drop_unused_forms(db: Database) -> None:
    """Keep only the words of reviews that still have their tokens."""
    unused = np.ones(db.value("SELECT ifnull(max(id), 0) + 1 FROM review_words"), bool)
    rows = db.execute("SELECT words FROM review_tokens")
    while some := rows.fetchmany(1000):
        unused[from_varints([blob for (blob,) in some])[0]] = False
    ids = json.dumps(np.flatnonzero(unused).tolist())
    db.run("DELETE FROM review_words WHERE id IN (SELECT value FROM json_each(?))", ids)
