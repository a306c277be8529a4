import threading
import time

import pytest

import topicloom
from topicloom.daemon.demo import sample
from topicloom.daemon.jobs.news.tokenising import TokeniseArticles
from topicloom.daemon.jobs.retention import DAY, Retention
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.tokenise import TokeniseReviews
from topicloom.daemon.settings import Settings
from topicloom.knowledge import queue

NEWS = [
    "SELECT starts, topic, rank, word, weight FROM slice_topic_words ORDER BY 1, 2, 3",
    "SELECT id, label, first_slice, last_slice FROM chains ORDER BY 1",
    "SELECT article_id, chain_id FROM article_chains ORDER BY 1",
]
REVIEWS = [
    "SELECT domain, topic, rank, word FROM domain_topic_words ORDER BY 1, 2, 3",
    "SELECT kind, word_a, word_b, support FROM link_totals ORDER BY 1, 2, 3",
    "SELECT domain, review_id, sentence, aspect, polarity FROM opinions ORDER BY 1, 2, 3, 4, 5",
    "SELECT domain, aspect, importance FROM aspect_ranks ORDER BY 1, 2",
]


def results(store, queries):
    return [store.sql(query) for query in queries]


def file_holds(store, text):
    store.db.run("PRAGMA wal_checkpoint(TRUNCATE)")
    return text.encode() in store.path.read_bytes()


def test_a_dry_run_names_the_work_and_does_none(demo_store):
    jobs = demo_store.jobs()
    planned = demo_store.refit("all", dry_run=True)
    assert {"2025-03-03", "camera"} <= {row["target"] for row in planned}
    assert demo_store.jobs() == jobs


def test_rollback_undoes_a_refit_of_everything_under_bad_settings(demo_store, cli, monkeypatch):
    before = results(demo_store, NEWS + REVIEWS)
    with monkeypatch.context() as bad:
        bad.setenv("TOPICLOOM_NEWS__TOPICS", "3")
        bad.setenv("TOPICLOOM_REVIEWS__TOPICS", "2")
        cli("refit", "all")
    assert results(demo_store, NEWS[:1]) != before[:1]
    job = next(job for job in demo_store.jobs() if job["kind"] == "slice")
    cli("jobs", "rollback", job["id"], "--whole-tick")
    assert results(demo_store, NEWS + REVIEWS) == before
    assert "still current" in cli("jobs", "rollback", job["id"], code=1).err


def test_rollback_brings_back_a_domains_evidence_and_stays(demo_store):
    before = results(demo_store, REVIEWS[:2])
    hotel = [review for review in sample.reviews() if review["domain"] == "hotel"]
    demo_store.add("reviews", hotel, domain="laptop")
    demo_store.tick(flush=True)
    assert results(demo_store, REVIEWS[1:2]) != before[1:]
    job = next(job for job in demo_store.jobs() if job["kind"] == "topics")
    assert {"evidence", "topics", "opinions"} <= {
        r["kind"] for r in demo_store.roll_back_job(job["id"])
    }
    demo_store.tick(flush=True)
    assert results(demo_store, REVIEWS[:2]) == before


def test_a_first_fit_cannot_be_rolled_back(demo_store, cli):
    job = next(job for job in demo_store.jobs() if job["kind"] == "topics")
    assert "no earlier fit" in cli("jobs", "rollback", job["id"], code=1).err


def test_a_chosen_model_outlasts_automatic_refits_until_a_plain_one(demo_store):
    demo_store.refit("domain", "tablet", model="lda")
    demo_store.add("reviews", [{"domain": "tablet", "text": "The screen is bright."}])
    demo_store.tick(flush=True)
    assert demo_store.topics("tablet")["model"] == "lda"
    demo_store.refit("domain", "tablet")
    assert demo_store.topics("tablet")["model"] != "lda"


def test_a_backup_during_writes_is_consistent(store, store_path, tmp_path):
    stop = threading.Event()

    def write():
        with topicloom.open(store_path) as writer:
            while not stop.is_set():
                writer.add(
                    "reviews", [{"domain": "pots", "text": f"{time.time()} {n}"} for n in range(7)]
                )

    thread = threading.Thread(target=write)
    thread.start()
    try:
        while store.status()["reviews"] < 70:
            store.backup(tmp_path / "copy.db", replace=True)
        store.backup(tmp_path / "copy.db", replace=True)
    finally:
        stop.set()
        thread.join()
    with topicloom.open(tmp_path / "copy.db") as copy:
        stored = copy.db.value("SELECT count(*) FROM reviews")
        assert stored == copy.status()["reviews"] >= 70
        assert stored % 7 == 0


def test_restore_brings_a_backup_back_and_keeps_what_it_replaced(demo_store, cli, tmp_path):
    before = results(demo_store, NEWS + REVIEWS)
    cli("backup", tmp_path / "copy.db")
    assert "--replace" in cli("backup", tmp_path / "copy.db", code=2).err
    demo_store.forget_domain("camera")
    report = demo_store.restore(tmp_path / "copy.db")
    assert results(demo_store, NEWS + REVIEWS) == before
    assert demo_store.search("flood")
    with topicloom.open(report["former_store"]) as former:
        assert len(former.domains()) == len(demo_store.domains()) - 1


def test_restore_replaces_a_store_that_no_longer_opens(cli, store_path, tmp_path):
    with topicloom.open(store_path) as store:
        store.add("reviews", [{"domain": "pots", "text": "fine"}])
        store.backup(tmp_path / "copy.db")
    store_path.write_bytes(b"ruined" * 999)
    cli("restore", tmp_path / "copy.db")
    assert "reviews: 1" in cli("status").out


@pytest.mark.parametrize(
    "damage", [lambda whole: b"", lambda whole: whole[:9000], lambda _: b"x" * 999]
)
def test_a_bad_backup_is_refused_and_nothing_is_lost(store, cli, tmp_path, damage):
    store.add("reviews", [{"domain": "pots", "text": "fine"}])
    copy = tmp_path / "copy.db"
    store.backup(copy)
    copy.write_bytes(damage(copy.read_bytes()))
    assert "cannot restore" in cli("restore", copy, code=1).err
    assert store.status()["reviews"] == 1


def test_prune_drops_text_and_keeps_chains_and_knowledge_through_a_refit(demo_store):
    before = results(demo_store, NEWS + REVIEWS)
    assert demo_store.prune(before="2025-04-02", dry_run=True)
    assert file_holds(demo_store, "sandbags along the river")
    pruned = demo_store.prune(before="2025-04-02", domain="hotel")
    assert [row["state"] for row in pruned] == ["pruned"] * 4
    assert not file_holds(demo_store, "sandbags along the river")
    assert not file_holds(demo_store, "breakfast buffet had")
    assert demo_store.prune(before="2025-04-02", domain="hotel") == []

    skipped = {row["target"] for row in demo_store.refit("all") if row["state"] == "frozen"}
    assert skipped == {row["target"] for row in pruned}
    assert results(demo_store, NEWS + REVIEWS[:2]) == before[:5]
    for now, then in zip(results(demo_store, REVIEWS[2:]), before[5:], strict=True):
        # The other domains' aspects may have learned from one another meanwhile.
        assert [r for r in now if r["domain"] == "hotel"] == [
            r for r in then if r["domain"] == "hotel"
        ]
    assert demo_store.aspects("hotel")
    assert demo_store.chain(before[1][0]["id"])

    demo_store.add("news", [{"published": "2025-03-05", "title": "Floods return to the river"}])
    demo_store.add("reviews", [{"domain": "hotel", "text": "The staff were rude."}])
    demo_store.tick(flush=True)
    assert results(demo_store, NEWS[:1] + REVIEWS[:2]) == before[:1] + before[3:5]


def test_prune_keeps_text_that_was_never_fitted(store):
    store.add("news", [{"published": "2020-01-01", "text": "Floods"}])
    assert "kept" in store.prune(before="2021-01-01")[0]["state"]
    assert store.sql("SELECT text FROM articles") == [{"text": "Floods"}]


def test_a_forgotten_record_leaves_search_quotations_and_the_file(demo_store):
    for version in ("first", "second"):
        secret = f"Quentin Zarnow saw the {version} flood, and the battery life is terrible."
        demo_store.add("news", [{"id": "q", "published": "2025-03-15", "title": secret}])
        demo_store.add("reviews", [{"id": "q", "domain": "camera", "text": secret}])
        demo_store.tick(flush=True)
    quoted = "SELECT 1 FROM opinions WHERE text LIKE '%Zarnow%'"
    assert "Zarnow" in str(demo_store.search("zarnow"))
    assert demo_store.sql(quoted)

    demo_store.forget_article("q")
    demo_store.forget_review("Camera", "q")
    assert "Zarnow" not in str(demo_store.search("zarnow")) + str(demo_store.aspects("camera"))
    assert not demo_store.sql(quoted)
    assert not file_holds(demo_store, "Zarnow saw")
    with pytest.raises(topicloom.NotFoundError):
        demo_store.forget_article("q")


def test_forgetting_takes_the_records_own_rejections_and_no_others(store):
    for domain in ("pots", "pans", "lids"):
        review = {"id": "1", "domain": domain, "text": "Fine"}
        store.add("reviews", [review, review | {"text": ""}])
    store.forget_review("POTS", "1")
    store.forget_domain("lids")
    (kept,) = store.rejections()
    assert "pans" in kept["payload"]


def test_a_forgotten_domain_leaves_nothing(demo_store):
    demo_store.forget_domain("HOTEL")
    demo_store.tick(flush=True)
    for name in ("reviews", "domain_topic_words", "link_checks", "opinions", "aspect_ranks"):
        assert not demo_store.sql(f"SELECT 1 FROM {name} WHERE domain = 'hotel'")
    assert not demo_store.sql("SELECT 1 FROM link_totals WHERE 'breakfast' IN (word_a, word_b)")
    assert not demo_store.sql("SELECT 1 FROM fits WHERE target = 'hotel'")


def test_rejections_jobs_and_superseded_fits_expire(demo_store):
    demo_store.add("reviews", [{"text": "no domain"}])
    demo_store.refit("slice", "2025-03-05")
    before = results(demo_store, NEWS)
    runner = Runner(demo_store.db, Settings(), [Retention()])

    def kept_after(days):
        runner.tick(time.time() + days * DAY)
        tables = ("rejections", "jobs", "fits WHERE NOT current")
        return [bool(demo_store.sql(f"SELECT 1 FROM {table}")) for table in tables]

    assert kept_after(29) == [True, True, True]
    assert kept_after(31) == [True, False, False]
    assert kept_after(91) == [False, False, False]
    assert results(demo_store, NEWS) == before


@pytest.mark.parametrize("ticked", [False, True])
def test_nothing_is_pruned_before_it_is_analysed(demo_store, ticked):
    store = demo_store
    store.add("reviews", [{"id": "late", "domain": "hotel", "text": "The staff were rude."}])
    store.add("news", [{"id": "late", "published": "2025-03-05", "text": "Floods on the river"}])
    if ticked:  # as far as tokenising
        Runner(store.db, Settings(), [TokeniseArticles(), TokeniseReviews()]).tick()

    def states():
        return [row["state"] for row in store.prune(before="2025-03-13", domain="hotel")]

    assert states() == ["kept: run `tick --flush` first"] * 2
    store.tick(flush=True)
    assert states() == ["pruned"] * 2
    assert store.sql("SELECT 1 FROM opinions WHERE review_id = 'late'")
    assert store.sql("SELECT 1 FROM article_events WHERE article_id = 'late'")


def test_one_of_a_pairs_two_rules_is_withdrawn(store):
    store.veto_link("lid", "handle", kind="must")
    store.pin_link("lid", "handle", kind="cannot")
    store.clear_link("lid", "handle", kind="must")
    assert [(rule["rule"], rule["kind"]) for rule in store.link_rules()] == [("pin", "cannot")]
    with pytest.raises(topicloom.NotFoundError):
        store.clear_link("lid", "handle", kind="must")


@pytest.mark.parametrize("kind", ["topics", "opinions"])
def test_a_decision_after_a_cancelled_refit_is_applied(demo_store, kind):
    store = demo_store
    store.cancel_job(queue.request_job(store.db, kind, "tablet", time.time()))
    if kind == "topics":
        store.veto_link("battery", "life", domain="tablet")
    else:
        store.seeds_set("tablet", 'power = ["battery"]')
    store.tick()
    last = next(job for job in store.jobs() if job["kind"] == kind)
    assert (last["target"], last["state"]) == ("tablet", "done")
