import csv
import json

import pytest

from topicloom.errors import TopicloomError, UsageError


def test_models_are_scored_beside_controls_and_nothing_is_stored(store, learn):
    learn(store, "phone", "laptop", "tablet")
    fits = store.db.column("SELECT id FROM fits")
    rows = store.evaluate_topics("tablet", model=["weave", "lda"], reviews=12, topics=5)
    ours, plain, at_random, frequent = rows
    assert [row["model"] for row in rows] == ["weave", "lda", "random words", "frequent words"]
    assert (ours["earlier_domains"], plain["earlier_domains"]) == (2, 0)
    assert ours["npmi"] > plain["npmi"] > at_random["npmi"]
    assert ours["perplexity"] < plain["perplexity"] < frequent["perplexity"]
    assert frequent["diversity"] == pytest.approx(1 / 5)
    assert store.db.column("SELECT id FROM fits") == fits
    for wrong in ({"model": ["nmf"]}, {"reviews": 150}, {"topics": 0}, {"seed": -1}):
        with pytest.raises(UsageError):
            store.evaluate_topics("tablet", **wrong)


def test_a_questionnaire_is_blind_and_its_answers_are_scored(store, learn, tmp_path):
    learn(store, "phone")
    sheet, key = tmp_path / "ask.csv", tmp_path / "ask.key.json"
    store.evaluate_topics("phone", model=["weave", "lda"], topics=4, questionnaire=sheet)
    assert "weave" not in sheet.read_text("utf-8-sig")
    hidden = {id_: q["hidden"] for id_, q in json.loads(key.read_text())["questions"].items()}

    def filled(name, answer):
        with (tmp_path / name).open("w", newline="") as file:
            rows = [(id_, answer(**about)) for id_, about in hidden.items()]
            csv.writer(file).writerows([("id", "answer"), *rows])
        return tmp_path / name

    def strict(model, words):
        letters = ["ABCDEFGHIJ"[sorted(words).index(word)] for word in (words[0], words[9])]
        return " ".join(letters) if model == "weave" else "Incoherent"

    sheets = [filled("a.csv", strict), filled("b.csv", lambda model, words: "none")]
    plain, ours = store.evaluate_topic_answers(key, sheets)
    assert (plain["judges"], plain["coherent_topics"], plain["precision_at_10"]) == (2, 2, 1)
    assert ours["coherent_topics"] == 4
    assert (ours["precision_at_5"], ours["precision_at_10"]) == pytest.approx((0.9, 0.9))
    with pytest.raises(TopicloomError, match="'maybe' is not incoherent, none"):
        store.evaluate_topic_answers(key, [filled("c.csv", lambda model, words: "maybe")])
