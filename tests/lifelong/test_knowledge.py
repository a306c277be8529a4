"""The knowledge base, through the store's commands."""

import json

import numpy as np
import pytest

import topicloom
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.lifelong import evidence
from topicloom.knowledge.lifelong.terms import review_terms
from topicloom.knowledge.lifelong.verified import verified_links
from topicloom.knowledge.tokens import load_reviews


def support(store, a="battery", b="life"):
    sql = "SELECT support FROM links WHERE (kind, word_a, word_b) = ('must', ?, ?)"
    return store.db.value(sql, a, b)


def words_of(store, domain):
    return [row["words"] for row in store.topics(domain)["topics"]]


def assert_totals_are_right(store):
    kept = store.db.execute(
        "SELECT word_a, word_b, kind, givers, accepted, rejected FROM link_totals WHERE NOT pins"
    )
    recounted = store.db.execute(
        """SELECT word_a, word_b, kind, sum(gave), sum(yes), sum(no) FROM (
            SELECT DISTINCT domain, word_a, word_b, 'must' AS kind, 1 AS gave, 0 AS yes, 0 AS no
            FROM evidence JOIN evidence_links ON evidence = id WHERE active
            UNION ALL
            SELECT domain, word_a, word_b, kind, 0, accepted, NOT accepted FROM link_checks
            WHERE reason != 'vetoed'
        ) GROUP BY 1, 2, 3"""
    )
    assert sorted(kept) == sorted(recounted)


def test_an_empty_store_says_so(store, cli):
    assert "Nothing is fitted yet" in cli("domains").err
    assert "Nothing is fitted yet" in cli("links", "battery").err
    assert "Nothing is fitted yet" in cli("topics", "camera", code=1).err


def test_a_domain_learns_from_the_others_and_never_from_itself(store, learn):
    learn(store, "phone")
    store.refit("domain", "phone")
    assert (store.topics("phone")["earlier_domains"], store.topics("phone")["must_links"]) == (0, 0)
    learn(store, "laptop", hotel=("room", "meal", "price"))
    laptop = store.topics("Laptop", compare=True)
    assert [row["domain"] for row in laptop["most_alike"]] == ["phone", "hotel"]
    assert laptop["must_links"] > 20 and laptop["knowledge_version"] > 0
    for row in laptop["topics"]:
        assert len(set(row["words"]) & set(row["without_knowledge"])) >= 7
    assert store.topics("phone")["earlier_domains"] == 0
    store.refit("all")
    assert store.topics("phone")["earlier_domains"] == 2
    assert {row["state"] for row in store.domains()} == {"learned"}


def test_refit_rollback_and_forgetting_keep_the_totals_right(store, learn, world):
    learn(store, "phone", "laptop", "tablet")
    store.refit("all")
    assert support(store) == 3
    store.add("reviews", world.records("phone", ("cells", "living"), 150))
    store.tick(flush=True)
    assert (support(store), support(store, "battery", "cell")) == (2, 1)
    assert_totals_are_right(store)

    store.roll_back_job(store.db.value("SELECT max(job) FROM fits WHERE kind = 'evidence'"))
    assert (support(store), support(store, "battery", "cell")) == (3, None)
    assert_totals_are_right(store)

    store.forget_domain("laptop")
    assert support(store) == 2
    before = store.db.value("SELECT max(id) FROM fits")
    store.tick()
    assert store.db.value("SELECT count(*) FROM fits WHERE kind = 'topics' AND id > ?", before)
    assert_totals_are_right(store)
    store.forget_domain("phone")
    store.forget_domain("tablet")
    assert store.db.value("SELECT count(*) FROM link_totals") == 0


def test_arrival_order_does_not_matter_after_refit_all(tmp_path, learn):
    found = []
    for order in ("abc", "cba"):
        with topicloom.open(tmp_path / f"{order}.db") as store:
            for name in order:
                learn(store, name, n=40)
            store.refit("all")
            # Not the links of aspects: a domain keeps its aspects from one fit to the next.
            views = ("domain_topic_words", "link_checks", "link_totals")
            found.append([sorted(store.db.execute(f"SELECT * FROM {view}")) for view in views])
    assert found[0] == found[1]


def test_a_link_explains_itself(store, learn, cli):
    wet, dry = ("stream", "price", "meal"), ("account", "room", "meal")
    learn(store, canoe=wet, rod=wet, loans=dry, cards=dry)
    learn(store, mortgage=("account", "scenery", "support", "price"))
    rows = json.loads(cli("links", "Bank", "--kind", "must", "--json").out)
    assert rows == json.loads(cli("links", "--word", "bank", "--kind", "must", "--json").out)
    by_partner = {row["word_b"]: row for row in rows}
    river = by_partner["river"]
    assert (river["support"], river["given_by"]) == (2, ["canoe", "rod"])
    assert (list(river["accepted_in"]), river["rejected_in"]) == (["canoe", "rod"], {"mortgage": 0})
    assert river["sense"] == by_partner["water"]["sense"] != by_partner["loan"]["sense"]
    (verdict,) = store.links("river", "bank", domain="mortgage", kind="must")
    assert verdict["accepted"] is False and verdict["reason"].startswith("together ")
    assert "mortgage 0" in cli("links", "bank").out
    assert store.links("Banks", kind="must") == rows
    with pytest.raises(NotFoundError, match="Did you mean 'bank'"):
        store.links("bannk")
    apart = [row for word in ("bank", "price", "river") for row in store.links(word, kind="cannot")]
    assert {row["basis"] for row in apart} >= {"topics"}
    for row in apart:
        verdicts = store.links(row["word_a"], row["word_b"], kind="cannot")
        gave = [v["domain"] for v in verdicts if v["gave"] and v["basis"] == row["basis"]]
        assert gave == row["given_by"] and len(gave) >= row["support"]


def test_rules_take_effect_at_the_next_tick_and_outlive_refits(store, learn):
    def together(domain, *words):
        return any(set(words) <= set(topic) for topic in words_of(store, domain))

    def must_links(domain):
        return {(link.word_a, link.word_b): link for link in verified_links(store.db, domain).must}

    learn(store, "phone", "laptop")
    assert store.pin_link("Refunds", "bass", domain="phone")["words"] == ["bass", "refund"]
    assert store.veto_link("life", "battery")["fitted_again_at_the_next_tick"] == [
        "laptop",
        "phone",
    ]
    store.pin_link("battery", "life", domain="laptop")
    for work in (store.tick, lambda: store.refit("all")):
        work()
        assert together("phone", "bass", "refund") and not together("laptop", "bass", "refund")
        assert must_links("phone")["bass", "refund"].pinned
        assert ("battery", "life") not in must_links("phone")
        assert must_links("laptop")["battery", "life"].pinned
        reasons = {row["domain"]: row["reason"] for row in store.links("battery", "life")}
        assert reasons == {"laptop": "pinned", "phone": "vetoed"}
        (vetoed,) = store.links("battery", "life", domain="phone")[-1:]
        assert (vetoed["reason"], vetoed["accepted"]) == ("vetoed", None)
        (listed,) = (row for row in store.links("life", kind="must") if row["word_a"] == "battery")
        assert "phone" not in listed["rejected_in"] and "veto everywhere" in listed["rules"]
    with pytest.raises(UsageError, match=r"'batery'.*Did you mean 'battery'"):
        store.pin_link("batery", "life")
    assert store.tick() == []

    store.clear_link("battery", "life")
    store.clear_link("bass", "refund", domain="phone")
    store.tick()
    assert ("battery", "life") in must_links("phone") and not together("phone", "bass", "refund")
    assert [row["domain"] for row in store.link_rules()] == ["laptop"]


def test_a_rule_that_cannot_hold_is_refused(store):
    for words in (("battery", "batteries"), ("battery life", "hour"), ("the", "hour"), ("", "a")):
        with pytest.raises(UsageError):
            store.pin_link(*words)
    with pytest.raises(NotFoundError, match="no rule"):
        store.clear_link("battery", "life")
    store.pin_link("battery", "life")
    store.pin_link("battery", "life", kind="cannot")
    assert [row["kind"] for row in store.link_rules()] == ["cannot"]


def test_a_fit_reads_only_the_most_alike_domains(store, learn, world, monkeypatch):
    learn(store, "phone", "laptop", hotel=("room", "meal", "price"), n=40)
    monkeypatch.setattr("topicloom.models.lifelong.evidence.MOST_SOURCES", 2)
    monkeypatch.setattr("topicloom.models.lifelong.evidence.MOST_WITH_PAIRS", 1)
    sources = evidence.earlier_domains(store.db, "new", world.corpus())
    assert {source.name for source in sources} == {"phone", "laptop"}
    assert [bool(len(source.evidence.pairs)) for source in sources] == [True, False]


def test_a_chosen_model_and_topic_count_are_used(store, learn, monkeypatch):
    monkeypatch.setenv("TOPICLOOM_REVIEWS__TOPICS", "7")
    learn(store, "phone", "laptop", n=40)
    store.refit("domain", "phone", model="lda")
    shown = [(row["model"], row["topics"], row["earlier_domains"]) for row in store.domains()]
    assert shown == [("weave", 7, 1), ("lda", 7, 0)]


def test_domains_without_usable_words_are_learned_without_topics(store):
    texts = {"empty": "It is what it is.", "single": "Battery"}
    store.add("reviews", [{"domain": name, "text": text} for name, text in texts.items()])
    store.tick(flush=True)
    assert (words_of(store, "empty"), words_of(store, "single")) == ([], [["battery"]])
    assert store.tick(flush=True) == []


def test_a_pruned_domain_keeps_its_topics_and_still_teaches(store, learn):
    learn(store, "phone")
    before = words_of(store, "phone")
    store.prune(domain="phone")
    assert store.pin_link("battery", "price")["fitted_again_at_the_next_tick"] == []
    learn(store, "laptop")
    assert words_of(store, "phone") == before
    assert store.topics("laptop")["earlier_domains"] == 1


def test_topics_read_the_same_terms_as_the_other_models(store):
    texts = ["The batteries died, but I love the screen. It is.", "It is.", "Cheap! Works well."]
    store.add("reviews", [{"domain": "phone", "text": text} for text in texts])
    store.tick(flush=True)
    text = load_reviews(store.db, "1").text
    ours, theirs = review_terms(store.db, "phone"), text.whole_sentences(text.terms())
    assert all(np.array_equal(value, vars(theirs)[name]) for name, value in vars(ours).items())


def test_each_review_has_its_mixture_of_topics(store, learn):
    learn(store, "phone")
    own = [{"id": "x", "text": "Battery life, battery."}, {"id": "y", "text": "It is."}]
    store.add("reviews", own, domain="phone")
    store.tick(flush=True)
    sums = dict(store.db.execute("SELECT review_id, sum(weight) FROM review_topics GROUP BY 1"))
    assert len(sums) == store.status()["reviews"] - 1 and "y" not in sums
    assert list(sums.values()) == pytest.approx([1] * len(sums), abs=0.01)
    main = store.db.value("SELECT topic FROM review_topics WHERE review_id = 'x' ORDER BY -weight")
    assert "battery" in words_of(store, "phone")[main]
