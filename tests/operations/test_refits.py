"""A re-fit as one thing."""

import pytest

from topicloom.errors import NotFoundError, TopicloomError


def current_fits(store):
    return store.sql("SELECT id FROM fits WHERE current AND target = 'laptop' ORDER BY id")


def test_cancelling_halfway_puts_the_domain_back(demo_store, monkeypatch):
    store, before = demo_store, current_fits(demo_store)
    with monkeypatch.context() as patch:
        patch.setattr(store, "_see_to_queue", lambda wait=False: None)
        first, *others = store.refit("domain", "laptop")
    store.db.run("UPDATE jobs SET not_before = 1e12 WHERE id > ?", first["job"])
    store.tick()
    (refit,) = store.refits(first["refit"])
    assert (refit["state"], refit["jobs_done"], refit["jobs"]) == ("running", 1, 1 + len(others))
    assert current_fits(store) != before

    assert store.cancel_refit(refit["id"])[0]["state"] == "cancelled"
    store.tick(flush=True)
    assert current_fits(store) == before
    with pytest.raises(TopicloomError, match="cancelled already"):
        store.cancel_refit(refit["id"])
    store.forget_domain("laptop")
    with pytest.raises(NotFoundError, match="no re-fit"):
        store.refits(refit["id"])


def test_a_plan_names_the_chosen_model_that_it_would_replace(demo_store):
    def topics(**options):
        plan = demo_store.refit("domain", "laptop", dry_run=True, **options)
        return next((row["model"], row["replaces"]) for row in plan if row["kind"] == "topics")

    demo_store.db.run("UPDATE fits SET chosen = 1, model = 'lda' WHERE kind = 'topics'")
    assert topics() == (None, "lda")
    assert topics(keep_models=True) == ("lda", None)
