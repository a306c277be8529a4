import json

import pytest

from topicloom import NotFoundError, UsageError


def post(store, *records, kind="reviews", **options):
    lines = [record if isinstance(record, str) else json.dumps(record) for record in records]
    return store.add_body(kind, "\n".join(lines).encode(), **options)


def test_a_doubtful_date_in_a_request_costs_only_its_record(store):
    days = ["2025-03-01", "03/04/2025", "2025-03-02"]
    report = post(store, *({"title": day, "published": day} for day in days), kind="news")
    assert (report["stored"], report["rejected"]) == (2, 1)
    assert store.rejections()[0]["reason"].endswith("give date_order=dmy or mdy")
    assert store.rejections_retry(origin=report["origin"], date_order="dmy")["stored"] == 1


@pytest.mark.parametrize("first", ["oops", '{"text": "cut",', "text,rating", "[1, 2"])
def test_a_bad_first_line_costs_only_itself(store, first):
    report = post(store, first, {"text": "Good"}, {"text": "Bad"}, domain="x")
    assert (report["stored"], [row["payload"] for row in store.rejections()]) == (2, [first])


def test_a_request_on_another_scale_is_kept_whole(store):
    reviews = [{"text": f"No. {n}", "rating": n} for n in (2, 7, 8, 9)]
    report = post(store, *reviews, domain="x")
    assert (report["stored"], report["rejected"]) == (0, 4)
    assert store.rejections_retry()["rejected"] == 4
    assert store.rejections_retry(rating_scale="1-10")["stored"] == 4


def test_a_request_is_told_of_parameters_and_not_of_options(store):
    with pytest.raises(UsageError, match="with encoding, such as"):
        store.add_body("reviews", "text\nCafé".encode("cp1252"), domain="x")


def test_each_request_and_call_has_its_own_origin(store):
    ours, _ = post(store, {"text": "Bright lamp"}), post(store, {"text": "Loud kettle"})
    call, _ = (store.add("reviews", [{"text": text}]) for text in ("Dim lamp", "Slow kettle"))
    for report in (ours, call):
        store.rejections_retry(origin=report["origin"], domain="lamp")
    assert store.db.column("SELECT text FROM reviews ORDER BY 1") == ["Bright lamp", "Dim lamp"]
    post(store, {"text": "Loud kettle"})
    assert len(store.rejections()) == 2


def test_one_rejection_is_retried_or_dismissed(store, cli):
    post(store, {"text": "One"}, {"text": "Two"}, {"text": "Three"})
    three, two, one = (row["id"] for row in store.rejections())
    assert "stored: 1" in cli("rejections", "retry", "--id", two, "--domain", "x").out
    assert store.rejections_dismiss(id=one) == {"dismissed": 1}
    assert [row["id"] for row in store.rejections()] == [three]
    with pytest.raises(NotFoundError):
        store.rejections_dismiss(id=one)
    with pytest.raises(UsageError):
        store.rejections_dismiss()


@pytest.mark.parametrize(
    ("faulty", "mended"),
    [
        ({"id": 3, "domain": "x", "text": ""}, {"id": 3, "domain": "x", "text": "Fine"}),
        ({"id": 3, "text": "Fine"}, {"id": 3, "domain": "x", "text": "Fine"}),
        ({"domain": "x", "text": "Fine", "rating": 44}, {"domain": "x", "text": "Fine"}),
    ],
)
def test_a_mended_record_clears_its_own_rejection_and_no_other(store, faulty, mended):
    others = [{"id": 3, "text": "Another sender's"}, {"domain": "y", "text": "Fine", "rating": 44}]
    post(store, *others)
    post(store, faulty)
    assert post(store, mended)["stored"] == 1
    assert [json.loads(row["payload"]) for row in reversed(store.rejections())] == others


def test_a_second_exports_rejection_outlives_the_first_being_read_again(store, write):
    first, second = write("a.csv", "id,text\n1,Old"), write("b.csv", "id,text\n1,New")
    for file in (first, second, first):
        store.ingest("reviews", [file, write("c.csv", "id,text\n2,More")], domain="x")
    assert len(store.rejections()) == 1


def test_rejections_are_counted_by_cause_and_retried_by_it(store):
    dates = ["03/04/2025", "04/05/2025", "soon"]
    store.add("news", [{"title": f"Notice {i}", "published": day} for i, day in enumerate(dates)])
    ambiguous, unreadable = store.rejections_causes()
    assert (ambiguous["count"], unreadable["count"]) == (2, 1)
    assert store.rejections_retry(like=ambiguous["id"], date_order="dmy")["stored"] == 2
    assert [row["id"] for row in store.rejections()] == [unreadable["id"]]


def test_a_record_is_given_a_value_or_rewritten_and_a_failed_try_changes_nothing(store):
    store.add_body("news", b'{"title": "Floods", "date": "soon"}\n{"title": oops}\n')
    broken, undated = before = store.rejections()
    assert store.rejections_retry(id=undated["id"], value=["published=later"])["rejected"] == 1
    assert store.rejections() == before
    store.rejections_retry(id=undated["id"], value=["published=2025-04-09"])
    store.rejections_retry(id=broken["id"], record='{"title": "Oops", "date": "2025-04-10"}')
    stored = store.sql("SELECT title, date(published) AS day FROM articles ORDER BY day")
    assert [tuple(row.values()) for row in stored] == [
        ("Floods", "2025-04-09"),
        ("Oops", "2025-04-10"),
    ]
    assert store.rejections() == []
