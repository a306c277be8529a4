import pytest

import topicloom
from topicloom.daemon.jobs.locks import lock_for
from topicloom.daemon.jobs.one_off import stage_outlines
from topicloom.daemon.jobs.pipeline import STAGES
from topicloom.daemon.jobs.runner import Runner
from topicloom.errors import TopicloomError
from topicloom.knowledge.opinions import labels, samples
from topicloom.knowledge.opinions.polarity import export_polarity, import_polarity, polarity_for

UNRATED = [
    {"id": "up", "domain": "kettle", "text": "The spout is zorby."},
    {"id": "down", "domain": "kettle", "text": "The spout is glomp."},
]


def current_fit(store):
    return store.db.row("SELECT id, job FROM fits WHERE current AND kind = 'opinions'")


def sentiments(store, domain):
    sql = "SELECT review_id, polarity FROM review_sentiments WHERE domain = ?"
    return dict(store.db.execute(sql, [domain]))


def assert_tallies_are_true(store):
    for item in (None, *(row["item"] for row in store.items("watch"))):
        counted = store.db.execute(
            """SELECT aspect, count(*) FROM mentions
            WHERE ifnull(item = ?, ? ISNULL) GROUP BY aspect""",
            [item, item],
        )
        rows = store.aspects("watch", item=item)["aspects"]
        assert {row["aspect"]: row["mentions"] for row in rows if row["mentions"]} == dict(counted)


@pytest.mark.parametrize("model", ["facet", "htsm"])
def test_the_current_model_labels_reviews_that_come_between_fits(watches, model):
    watches.refit("domain", "watch", model=model)
    fit = current_fit(watches)
    text = "The battery is excellent for hours. The screen is terrible in sunlight."
    watches.add("reviews", [{"id": "new", "domain": "watch", "item": "c", "text": text}])
    watches.tick()
    assert (current_fit(watches), watches.aspects("watch")["model"]) == (fit, model)
    clauses = watches.review("watch", "new")["clauses"]
    assert [clause["aspect"] for clause in clauses] == ["battery", "screen"]
    assert_tallies_are_true(watches)
    assert watches.tick() == []


def test_summaries_follow_deletions_and_matches(watches):
    watches.add("reviews", [{"id": "loose", "domain": "watch", "text": "The strap is good."}])
    watches.tick()
    watches.forget_review("watch", "r000")
    watches.db.run("DELETE FROM sure_matches")
    watches.db.run("INSERT INTO sure_matches SELECT key, 'c' FROM reviews WHERE id = 'loose'")
    counts = {row["item"]: row["reviews"] for row in watches.items("watch")}
    assert counts == {"a": 119, "b": 120, "c": 1}
    assert_tallies_are_true(watches)
    watches.forget_review("watch", "loose")
    assert [row["item"] for row in watches.items("watch")] == ["b", "a"]
    assert_tallies_are_true(watches)


def test_a_rollback_restores_the_fit_and_labels_what_it_missed(watches, learn, watch_reviews):
    first = current_fit(watches)
    learn([review | {"id": f"new{i}"} for i, review in enumerate(watch_reviews(20, seed=1))])
    watches.roll_back_job(current_fit(watches)["job"])
    watches.tick()
    assert (current_fit(watches), len(sentiments(watches, "watch"))) == (first, 260)
    assert_tallies_are_true(watches)


def test_a_large_domain_is_fitted_on_a_sample_and_labelled_whole(
    store, learn, watch_reviews, monkeypatch
):
    monkeypatch.setattr(samples, "MOST_REVIEWS", 70)
    monkeypatch.setattr(labels, "BATCH", 50)
    learn(watch_reviews())
    assert len(samples.sample_reviews(store.db, "watch").keys) == 70
    assert len(sentiments(store, "watch")) == 240
    assert_tallies_are_true(store)


def test_an_unseeded_aspect_keeps_its_name_when_another_word_takes_over(
    store, learn, watch_reviews
):
    learn(watch_reviews(90))
    reworded = [
        review | {"id": f"new{i}", "text": review["text"].replace("The strap", "The buckle")}
        for i, review in enumerate(watch_reviews(seed=1))
    ]
    learn(reworded)
    words = {row["aspect"]: row["words"][:2] for row in store.aspects("watch")["aspects"]}
    assert (sorted(words), words["strap"]) == (["battery", "screen", "strap"], ["strap", "buckle"])


def test_a_pin_changes_the_aspects(watches):
    def strap():
        watches.tick()
        return next(row for row in watches.aspects("watch")["aspects"] if row["aspect"] == "strap")

    assert "glass" not in strap()["words"]
    watches.pin_link("glass", "strap", domain="watch")
    assert "glass" in set(strap()["words"]) & set(strap()["from_knowledge"])


def test_an_unrated_domain_is_read_by_what_others_taught_until_they_are_forgotten(watches, learn):
    learn(UNRATED)
    read = sentiments(watches, "kettle")
    assert read["up"] > 0.2 > -0.2 > read["down"]
    assert len(polarity_for(watches.db, "watch").unpacked().rows) == 0
    watches.forget_domain("watch")
    watches.refit("domain", "kettle")
    assert sentiments(watches, "kettle") == {"up": 0, "down": 0}


def test_evidence_moves_to_another_store_and_can_be_forgotten_there(watches, tmp_path):
    exported = export_polarity(watches.db, "watch")
    with topicloom.open(tmp_path / "other.db") as other:
        other.seeds_set("watch", 'a = ["b"]')
        for _ in range(2):
            import_polarity(other.db, "watch", exported)
        taught = polarity_for(other.db, "kettle").unpacked()
        assert taught.rows.tolist() == polarity_for(watches.db, "kettle").unpacked().rows.tolist()
        for damaged in (exported[:-8], "", "7:AAAA", "-1" + exported[exported.index(":") :]):
            with pytest.raises(TopicloomError, match="damaged"):
                import_polarity(other.db, "watch", damaged)
        other.forget_domain("watch")
        assert len(polarity_for(other.db, "kettle").unpacked().rows) == 0


def test_arrival_order_changes_no_opinion(store, learn, watch_reviews, tmp_path):
    records = [*watch_reviews(60), *watch_reviews(60, "clock", 1), *UNRATED]
    learn(records)
    sql = "SELECT * FROM opinions ORDER BY domain, review_id, clause"
    with topicloom.open(tmp_path / "other.db") as other:
        other.add("reviews", records[::-1])
        other.tick(flush=True)
        assert other.db.rows(sql) == store.db.rows(sql) != []


def test_pruning_keeps_the_figures_and_drops_the_quotations(watches):
    before = watches.aspects("watch", quotes=0)
    watches.prune(domain="watch")
    assert watches.aspects("watch") == before
    assert {clause["text"] for clause in watches.review("watch", "r000")["clauses"]} == {None}


def test_degenerate_domains_fit_cleanly(store, learn):
    texts = {"stopped": ["it is the"], "same": ["Nice lid."] * 30, "german": ["Das Gerät ist gut"]}
    learn(
        [
            {"id": str(i), "domain": domain, "text": text, "rating": 5}
            for domain, some in texts.items()
            for i, text in enumerate(some)
        ]
    )
    assert {domain: store.aspects(domain)["reviews"] for domain in texts} == {
        domain: len(some) for domain, some in texts.items()
    }
    store.forget_review("stopped", "0")
    store.tick(flush=True)
    assert store.aspects("stopped")["reviews"] == 0


def test_a_running_daemon_tells_a_command_its_stages(store):
    imported = stage_outlines(store.db, store.path)
    Runner(store.db, store.configured, STAGES[::-1]).announce()
    assert stage_outlines(store.db, store.path) == imported
    with lock_for(store.path, "daemon"):
        told = stage_outlines(store.db, store.path)
    assert told[::-1] == [(kind, subject, list(models)) for kind, subject, models in imported]


def test_one_look_at_new_reviews_tokenises_them_before_it_labels_them():
    lane = [stage.kind for stage in STAGES if stage.prompt and stage.table == "reviews"]
    assert lane[0] == "tokenise reviews"
    assert lane.index("label reviews") < lane.index("join themes")
