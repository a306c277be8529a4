"""A new release brings a store up to date by itself."""

import pytest

import topicloom
from topicloom.daemon.jobs import layout
from topicloom.daemon.jobs.pipeline import STAGES
from topicloom.daemon.settings import Settings

STANDING = [
    "SELECT id, label FROM chains ORDER BY id",
    "SELECT article_id, chain_id FROM article_chains ORDER BY 1",
    "SELECT review_id, domain, clause, text FROM opinions ORDER BY 1, 2, 3",
]


def answers(store):
    return [*map(store.sql, STANDING), store.search("flood")["articles"]]


def test_a_new_tokeniser_reads_the_store_again_while_its_answers_stand(demo_store, monkeypatch):
    store = demo_store
    store.label_chain(store.chains()[0]["id"], "Ours")
    store.prune(before="2025-03-13", domain="hotel")
    for domain in ("phone", "laptop", "tablet", "headphones"):  # only to save time
        store.prune(domain=domain)
    before = answers(store)
    monkeypatch.setattr(layout, "TOKENISER_VERSION", layout.TOKENISER_VERSION + 1)
    layout.adopt_layout(store.db, Settings())
    assert answers(store) == before
    assert {"tokenise articles", "tokenise reviews"} <= {row["kind"] for row in store.tick()}
    assert answers(store) == before
    assert store.tick() == []


def test_other_settings_are_still_refused(demo_store, monkeypatch):
    monkeypatch.setenv("TOPICLOOM_NEWS__SLICE_DAYS", "7")
    with pytest.raises(topicloom.TopicloomError, match="--rebuild"):
        demo_store.tick()


def test_a_new_default_model_fits_again_once_what_is_neither_frozen_nor_chosen(
    demo_store, monkeypatch
):
    store = demo_store
    (stage,) = (stage for stage in STAGES if stage.kind == "slice")
    frozen, chosen, *others = sorted(row["starts"] for row in store.slices() if row["n_topics"])
    store.prune(before=chosen)
    store.refit("slice", chosen, model=next(iter(stage.models)))
    monkeypatch.setattr(type(stage), "version", stage.version + 1)

    def renewed():
        sql = "SELECT target FROM fits WHERE current AND kind = 'slice' AND version = ? ORDER BY 1"
        return store.db.column(sql, stage.version)

    store.tick()
    assert frozen not in renewed()
    assert renewed() == others
    job = next(job for job in store.jobs() if job["kind"] == "slice")
    store.roll_back_job(job["id"])
    store.tick(flush=True)
    assert renewed() == [starts for starts in others if starts != job["target"]]
