import json

import pytest

import topicloom
from topicloom.errors import NotFoundError, TopicloomError, UsageError


@pytest.fixture
def found(store, learn, watch_reviews):
    learn(watch_reviews(120))
    return store


def counts(store, domain="watch"):
    store.tick()
    assert store.db.rows("SELECT kind, error FROM jobs WHERE error NOTNULL") == []
    sql = "SELECT aspect, count(*) FROM mentions WHERE domain = ? GROUP BY 1"
    return dict(store.db.execute(sql, [domain]))


def said(store, text):
    store.tick()
    return [clause["aspect"] for clause in store.label("watch", text)["clauses"]]


@pytest.mark.parametrize("model", ["facet", "htmm"])
def test_corrections_apply_at_a_tick_outlive_a_refit_and_can_be_undone(watches, model):
    watches.refit("domain", "watch", model=model)
    before = counts(watches)
    either = watches.db.value(
        """SELECT count(*) FROM (
        SELECT DISTINCT review_id, clause FROM mentions WHERE aspect IN ('screen', 'strap'))"""
    )
    watches.aspect_rename("watch", "Screen", "display")
    watches.aspect_merge("watch", "strap", "display")
    watches.aspect_hide("watch", "battery")
    for _ in range(2):
        after = counts(watches)
        assert not after.keys() & {"screen", "strap", "battery"}
        assert after["display"] == either
        assert said(watches, "The strap is good. The battery is bad.") == ["display", None]
        watches.refit("domain", "watch", model=model)
    made = watches.aspect_corrections("watch")
    assert [each["action"] for each in made] == ["rename", "merge", "hide"]
    with pytest.raises(UsageError, match="undo it first"):
        watches.aspect_undo("watch", made[0]["id"])
    for _ in made:
        watches.aspect_undo("watch")
    assert counts(watches) == before


def test_a_corrected_aspect_stays_when_the_text_alone_would_drop_it(found, monkeypatch, cli):
    before = counts(found)
    found.aspect_rename("watch", "strap", "band")
    assert counts(found)["band"] == before["strap"]
    dials = [{"id": f"n{i}", "domain": "watch", "text": "The dial is good."} for i in range(200)]
    found.add("reviews", dials)
    monkeypatch.setenv("TOPICLOOM_REVIEWS__ASPECTS", "1")
    cli("tick", "--flush")
    assert counts(found) == {"band": before["strap"], "dial": 200}


def test_an_added_aspect_stands_beside_the_found_ones(found, learn):
    learn([{"id": "x", "domain": "watch", "text": "I cannot hear the beep."}])
    found.aspect_add("watch", "alarm", ["beep"])
    after = counts(found)
    assert (sorted(after), after["alarm"]) == (["alarm", "battery", "screen", "strap"], 1)


def test_what_cannot_be_meant_is_refused_with_the_cause(watches):
    watches.aspect_hide("watch", "battery")
    for act, error, cause in [
        (lambda: watches.aspect_hide("watch", "dial"), NotFoundError, "It has 'screen', 'strap'"),
        (lambda: watches.aspect_rename("watch", "strap", "Screen"), UsageError, "aspect merge"),
        (lambda: watches.aspect_rename("watch", "strap", "Other"), UsageError, "aspect hide"),
        (lambda: watches.aspect_rename("watch", "strap", " "), UsageError, "printable"),
        (lambda: watches.aspect_merge("watch", "strap", "strap"), UsageError, "different"),
        (lambda: watches.aspect_add("watch", "battery"), UsageError, "is hidden"),
        (lambda: watches.aspect_add("watch", "band", ["straps"]), UsageError, "in both"),
        (lambda: watches.aspect_undo("watch", 99), NotFoundError, "no such correction"),
        (lambda: watches.examples_remove("watch"), UsageError, "--all"),
        (lambda: watches.examples_remove("watch", [7]), NotFoundError, "no example 7"),
    ]:
        with pytest.raises(error, match=cause):
            act()
    watches.tick()
    watches.prune(domain="watch")
    with pytest.raises(UsageError, match="pruned"):
        watches.aspect_hide("watch", "strap")


def test_examples_teach_aspects_other_and_polarity_until_they_are_removed(found, learn):
    texts = [f"It sprocks {when}." for when in ("daily", "often", "at night", "a lot", "outside")]
    learn([{"id": f"s{i}", "domain": "watch", "text": text} for i, text in enumerate(texts)])
    aside = "I left the strap at home."
    assert said(found, f"{texts[4]} {aside}") == [None, "strap"]
    rows = [
        "Text,Aspect,Polarity",
        *(f"{t},Battery,negative" for t in texts[:3]),
        f"{aside},other,",
    ]
    added = found.examples_add("watch", "\r\n".join(rows))
    assert (added["changed"], added["new_aspects"]) == (4, [])
    assert found.examples_add("watch", "\n".join(rows))["changed"] == 0
    assert said(found, f"{texts[4]} {aside}") == ["battery", None]
    assert found.label("watch", texts[0])["polarity"] < -0.3
    found.aspect_rename("watch", "battery", "power")
    assert [row["aspects"] for row in found.examples("watch", offset=2)] == [["power"], ["other"]]
    assert said(found, texts[4]) == ["power"]
    found.examples_remove("watch", all_=True)
    assert said(found, f"{texts[4]} {aside}") == [None, "strap"]


def test_examples_may_name_a_new_aspect_and_several_for_one_text(found):
    text = "The alarm drains it"
    lines = [json.dumps({"text": text, "aspect": aspect}) for aspect in ("alarm", "battery")]
    assert found.examples_add("watch", "\n".join(lines))["new_aspects"] == ["alarm"]
    found.add("reviews", [{"id": "x", "domain": "watch", "text": text}])
    found.tick()
    sql = "SELECT aspect FROM mentions WHERE review_id = 'x' ORDER BY 1"
    assert found.db.column(sql) == ["alarm", "battery"]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("text,aspect\nIt broke,", "example 1 has neither"),
        ("remark,aspect\nIt broke,lid", "no text"),
        ("text,polarity\nIt broke,awful", "not positive, negative or neutral"),
        ("text,polarity\nIt broke,-\nIt broke,+", "another polarity"),
        ('{"text": "It broke", "aspect": ["a", "b"]}', "its own row"),
        ("text,aspect\n", "no examples"),
    ],
)
def test_a_faulty_file_of_examples_is_refused_whole(store, file, cause):
    with pytest.raises(TopicloomError, match=cause):
        store.examples_add("watch", file)
    assert store.db.value("SELECT count(*) FROM examples") == 0


def test_later_domains_are_offered_what_was_taught_even_in_another_store(
    found, learn, watch_reviews, tmp_path
):
    found.aspect_rename("watch", "screen", "display")
    found.aspect_hide("watch", "strap")
    found.tick()
    found.export_knowledge(tmp_path / "known.jsonl")
    clocks = watch_reviews(120, "clock", seed=1)
    learn(clocks)
    assert sorted(counts(found, "clock")) == ["battery", "display"]
    with topicloom.open(tmp_path / "other.db") as other:
        other.import_knowledge(tmp_path / "known.jsonl")
        other.add("reviews", clocks)
        other.tick(flush=True)
        assert counts(other, "clock") == counts(found, "clock")
        other.forget_domain("watch")
        assert other.db.column("SELECT DISTINCT domain FROM known_aspects") == ["clock"]


def test_a_corrected_clause_outlives_a_new_version_of_its_review_and_goes_with_it(
    watches, watch_reviews
):
    first, second = watch_reviews()[:2]
    was = watches.review("watch", first["id"])["clauses"][0]
    right = next(name for name in ("battery", "screen") if name not in was["aspects"])
    for review in (first, second):
        made = watches.clause_set("watch", review["id"], 0, aspect=[right], side="neutral")
        assert (made["aspects"], made["review_id"]) == ([right], review["id"])
    assert watches.aspects("watch")["pending"]
    watches.add("reviews", [first | {"rating": 2}])
    watches.forget_review("watch", second["id"])
    watches.tick(flush=True)
    now = watches.review("watch", first["id"])["clauses"][0]
    assert (now["aspects"], now["side"]) == ([right], "neutral")
    assert [example["text"] for example in watches.examples("watch")] == [was["text"]]
    assert not watches.aspects("watch")["pending"]
    with pytest.raises(NotFoundError, match="no clause 9"):
        watches.clause_set("watch", first["id"], 9, side="positive")
    watches.prune(domain="watch")
    assert watches.examples("watch") == []
