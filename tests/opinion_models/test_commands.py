import csv
import json

import pytest

from topicloom.models.opinions.registry import OPINION_MODELS


@pytest.fixture
def planted(store, plant, monkeypatch):
    monkeypatch.setenv("TOPICLOOM_REVIEWS__EXTRA_ASPECTS", "0")
    made = plant(100, seed=3)
    records = [
        {"domain": "radio", "text": text, "rating": 3 + 2 * sign, "item": f"r{i % 2}"}
        for i, (text, sign) in enumerate(zip(made.reviews, made.leanings.tolist(), strict=True))
    ]
    assert store.add("reviews", records)["stored"] == 100
    store.seeds_set("radio", json.dumps(made.seeds))
    store.tick(flush=True)
    return made


def answer(sheet, choose):
    """Fill in a copy of the sheet, as a judge who has seen the key."""
    key = json.loads(sheet.with_suffix(".key.json").read_text())["questions"]
    rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    copy = sheet.with_name("judge.csv")
    with copy.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        for row in rows:
            picks = choose(key[row["id"]]["hidden"])
            writer.writerow(row | {"answer": " ".join("ABCDEFGH"[pick] for pick in picks)})
    return sheet.with_suffix(".key.json"), copy


def test_each_model_serves_refit_aspects_and_later_reviews(planted, store):
    for number, name in enumerate(OPINION_MODELS):
        assert {job["state"] for job in store.refit("domain", "radio", model=name)} == {"done"}
        found = store.aspects("radio")
        assert found["model"] == name
        assert {row["aspect"] for row in found["aspects"]} >= set(planted.seeds)
        text = "The speaker volume is poor harsh."
        store.add("reviews", [{"domain": "radio", "id": f"late{number}", "text": text}])
        store.tick()
        sql = "SELECT aspect, polarity < 0 FROM opinions WHERE review_id = ?"
        assert list(map(tuple, store.db.execute(sql, [f"late{number}"]))) == [("sound", 1)], name


def test_models_stand_beside_baselines_by_topics_and_size(planted, cli, tmp_path):
    (judged := tmp_path / "judged.json").write_text(json.dumps(planted.words))
    options = "--model asum --model facet --topics 3 --topics 4 --train 0.5 --train 1 --top 5"
    done = cli("evaluate", "opinions", "radio", *options.split(), "--judged", judged, "--json")
    rows = {(row["model"], row["topics"], row["trained_on"]): row for row in json.loads(done.out)}
    assert len(rows) == 3 + 3 * 2 * 2
    asum = rows["asum", 3, 80]
    assert asum["review_f1"] > 0.85 > rows["majority", None, None]["review_f1"]
    assert rows["seed counting", None, None]["review_accuracy"] > 0.85
    assert asum["perplexity"] < rows["word frequencies", None, None]["perplexity"]
    assert asum["precision_at_5"] > 0.9 and "pros_cons_f1" not in asum


def test_word_intrusion_from_export_to_score(planted, store, tmp_path):
    sheet = tmp_path / "words.csv"
    written = store.evaluate_intrusion("radio", str(sheet), model=["asum", "htmm"], questions=2)
    assert written["questions"] == 4
    assert "asum" not in sheet.read_text()

    def choose(hidden):
        innocent = min({0, 1, 2} - {hidden["same"], hidden["other"]})
        return hidden["other"], hidden["same"] if hidden["model"] == "asum" else innocent

    key, copy = answer(sheet, choose)
    assert store.evaluate_answers(str(key), [str(copy)]) == [
        {"model": "asum", "answers": 2, "inter_topic": 1, "intra_topic": 1},
        {"model": "htmm", "answers": 2, "inter_topic": 1, "intra_topic": 0},
    ]


@pytest.mark.parametrize("seeded", [True, False])
def test_interleaved_summaries_from_export_to_score(planted, store, tmp_path, seeded):
    if not seeded:
        store.seeds_clear("radio")
    sheet = tmp_path / "summaries.csv"
    store.evaluate_summaries("radio", sheet, model=["facet", "htsm"], item=["r1"])

    def choose(hidden):
        assert all(text in " ".join(planted.reviews[1::2]) for text in hidden["options"])
        models = hidden["offered_by"]
        return sorted(range(len(models)), key=lambda i: "htsm" not in models[i])[:2]

    key, copy = answer(sheet, choose)
    shares = {row["model"]: row["share"] for row in store.evaluate_answers(key, [copy])}
    assert shares["htsm"] > 0.7 and sum(shares.values()) == pytest.approx(1)


def test_mistakes_are_named(planted, store, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store.add("reviews", [{"domain": "lamp", "text": "Bright."}])
    for arguments, code, message in [
        ("opinions radio --model lsa", 2, "not an opinion model"),
        ("opinions radio --topics 2", 2, "from 3 to"),
        ("opinions radio --train 50", 2, "a share"),
        ("opinions lamp", 1, "a comparison needs 10"),
        ("opinions radios", 1, "Did you mean 'radio'"),
        ("intrusion radio words.xlsx", 2, "written as CSV"),
        ("summaries radio s.csv --model asum", 2, "at least two"),
        ("summaries radio s.csv --item r9", 1, "'r9'"),
    ]:
        assert message in cli("evaluate", *arguments.split(), code=code).err
