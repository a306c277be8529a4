import json
from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import topicloom
from topicloom.daemon.intake.dates import parse_date
from topicloom.daemon.intake.entries import MAX_RECORD_BYTES
from topicloom.daemon.intake.ratings import parse_rating
from topicloom.knowledge import records, slicing

ARTICLE = {"id": "a", "published": "2025-03-04", "title": "Bridge reopens"}
REVIEW = {"id": "r", "domain": "camera", "text": "Sharp lens"}
OUTCOMES = ("stored", "unchanged", "corrected", "rejected")


def outcomes(report):
    return tuple(report[name] for name in OUTCOMES)


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    "written",
    [
        "2025-03-04T14:30:00Z",
        "2025-03-04 14:30",
        "2025-03-04T15:30:00.123+01:00",
        "Tue, 04 Mar 2025 09:30:00 EST",
        "Tue, 4 Mar 2025 20:00:00 +0530",
        "Tue Mar 04 2025 15:30:00 GMT+0100 (Central European Time)",
        "2025-03-04 09:30:00 UTC -05:00",
        "2025-03-04 16:30 GMT +2",
        "2025-03-04 09:30:00 -0500 EST",
        "2025-03-04 14:30:00.5 +0000 UTC",
        "2025-03-04T15:30+01:00[Europe/Paris]",
        "March 4th, 2025 at 2:30 PM",
        "04-Mar-25 14:30",
        "2025/03/04 14:30:00 UTC",
        "4.3.2025 14:30",
        "20250304143000",
        "202503041430",
        202503041430,
        "20250304143000000",
        1741098600,
        "1741098600.5",
        1741098600000,
        1741098600000000000,
        datetime(2025, 3, 4, 14, 30),
    ],
)
def test_spellings_of_one_moment(written):
    assert parse_date(written) == "2025-03-04T14:30:00Z"


@pytest.mark.parametrize(
    ("written", "order", "day"),
    [
        ("03/04/2025", "dmy", "2025-04-03"),
        ("03/04/2025", "mdy", "2025-03-04"),
        ("3/4/25", "mdy", "2025-03-04"),
        ("25/03/2025", None, "2025-03-25"),
        ("03 25, 2025", None, "2025-03-25"),
        ("04/04/2025", None, "2025-04-04"),
        ("2025/03/04", "dmy", "2025-03-04"),
        (20250304, None, "2025-03-04"),
    ],
)
def test_the_order_of_day_and_month(written, order, day):
    assert parse_date(written, order) == f"{day}T00:00:00Z"


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("03/04/2025", "--date-order"),
        ("10:30 03-04-2025", "--date-order"),
        ("March 2025", "lacks a day"),
        ("14:30", "lacks a day"),
        (2025, "looks like a year"),
        ("45720", "day number"),
        ("202503", "neither"),
        (250304, "neither"),
        ("20251304", "neither"),
        ("04032025", "neither"),
        ("202513041230", "neither"),
        (0, "neither"),
        (2503041230, "neither"),
        (250304123000, "neither"),
        ("4 March 2025 14:30 IST", "unknown time zone IST"),
        ("2025-02-30T00:00:00Z", "not a date"),
        ("yesterday", "not a date"),
        (True, "not a date"),
        ("0001-01-01T00:00:00+10:00", "years"),
        ("9999-12-31", "years"),
        (10**400, "years"),
        (float("inf"), "years"),
    ],
)
def test_doubtful_dates_are_refused(written, cause):
    with pytest.raises(ValueError, match=cause):
        parse_date(written)


@pytest.mark.parametrize("written", [4, "4.0", "4,0", "4E+00", "4/5", "4 out of 5 stars", "★★★★☆"])
def test_spellings_of_one_rating(written):
    assert parse_rating(written) == 4


def test_ratings_on_another_scale():
    assert [parse_rating(value, (0, 100)) for value in (0, "75%", 100)] == [1, 4, 5]
    with pytest.raises(ValueError, match="--rating-scale"):
        parse_rating("4/10")


@pytest.mark.parametrize(
    ("kind", "record", "cause"),
    [
        ("news", {"title": "No date"}, "no published"),
        ("news", ARTICLE | {"title": " "}, "title or text is empty"),
        ("news", ARTICLE | {"title": ["a"]}, "title: input should be a valid string"),
        ("news", ARTICLE | {"title": "half \ud83d"}, "title|surrogate"),
        ("news", ARTICLE | {"note": "half \ud83d"}, "surrogate"),
        ("news", ARTICLE | {"tokens": ["flat", "list"]}, "list of sentences"),
        ("news", ARTICLE | {"deep": nested(100)}, "deeper than"),
        ("news", ARTICLE | {"deep": nested(100_000)}, "deeper than"),
        ("news", ARTICLE | {"text": "x" * MAX_RECORD_BYTES}, "larger than"),
        ("news", ARTICLE | {"id": True}, "id: "),
        ("news", "a title", "not a JSON object"),
        ("reviews", {"text": "No domain"}, "give domain=NAME"),
        ("reviews", REVIEW | {"rating": 0}, "scale 1-5"),
        ("reviews", REVIEW | {"rating": 10**5000}, "scale 1-5"),
        ("reviews", REVIEW | {"text": "x " * 100_001}, "limit of 200,000 characters"),
        ("reviews", REVIEW | {"text": "&#12371;&#12428;&#12399;&#12356;&#12356;" * 3}, "segmented"),
        ("news", ARTICLE | {"title": "[Removed]"}, "placeholder"),
        ("objects", {"name": "No id"}, "no id"),
        ("objects", {"id": 1, "name": "X", "attributes": [1]}, "attributes: "),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_records_are_rejected_with_the_cause(store, kind, record, cause):
    assert outcomes(store.add(kind, [record])) == (0, 0, 0, 1)
    (rejection,) = store.rejections()
    assert any(part in rejection["reason"] for part in cause.split("|"))
    assert (
        store.db.value("SELECT count(*) FROM (SELECT 1 FROM slices UNION SELECT 1 FROM domains)")
        == 0
    )
    assert outcomes(store.rejections_retry()) == (0, 0, 0, 1)


def test_awkward_values_are_made_plain(store):
    extra = {"big": 10**30, "nan": float("nan"), "tags": {"b": 1, "a": float("inf")}}
    store.add("reviews", [REVIEW | {"id": 17.0, "rating": float("nan"), "text": "a\0b"} | extra])
    assert store.db.row("SELECT id, rating, text, metadata FROM reviews") == {
        "id": "17",
        "rating": None,
        "text": "a b",
        "metadata": '{"big":1000000000000000000000000000000,"tags":{"a":null,"b":1}}',
    }


def test_a_correction_keeps_the_old_version(store):
    later = ARTICLE | {"title": "Bridge stays shut", "published": "2025-06-01"}
    assert outcomes(store.add("news", [ARTICLE, ARTICLE, later])) == (1, 1, 1, 0)
    assert store.db.column("SELECT title FROM articles") == ["Bridge stays shut"]
    (version,) = store.db.rows("SELECT * FROM record_versions")
    assert json.loads(version["record"])["title"] == "Bridge reopens"
    assert store.db.column("SELECT starts FROM slices") == ["2025-06-01"]
    with store.db.transaction():
        assert records.delete_record(store.db, "news", "a")
    assert store.db.value("SELECT count(*) FROM record_versions") == 0


def test_a_review_is_known_by_its_domain_and_id(store):
    names = ["Alarm  Clock", "alarmclock", "Radio"]
    report = store.add("reviews", [REVIEW | {"domain": name} for name in names])
    assert outcomes(report) == (2, 1, 0, 0)
    assert store.db.column("SELECT domain FROM reviews ORDER BY 1") == ["Alarm Clock", "Radio"]


def test_the_default_id_covers_every_field_but_not_its_spelling(store):
    plain = {"published": "2025-03-04", "title": "Rain", "n": 12, "geo": {"x": 1, "y": 2}}
    same = {"GEO": {"y": 2, "x": 1}, "N": "12.0", "Headline": "Rain ", "Date": "4 March 2025"}
    assert outcomes(store.add("news", [plain, plain | {"n": 13}])) == (2, 0, 0, 0)
    assert outcomes(store.add("news", [same])) == (0, 1, 0, 0)


def test_an_article_from_the_future_makes_only_its_own_slice(store):
    store.add("news", [ARTICLE | {"id": "b", "published": "2099-01-01"}, ARTICLE])
    assert store.db.column("SELECT substr(starts, 1, 4) FROM slices") == ["2025", "2098"]
    assert store.db.column("SELECT DISTINCT state FROM slices") == ["open"]


TEXT = st.text(st.characters(exclude_categories=()), max_size=12)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)
FIELDS = "id published title text source url language tokens domain item rating name attributes"
CHANGES = st.dictionaries(st.sampled_from(FIELDS.split()) | TEXT, VALUES, max_size=2)
MOMENTS = st.datetimes(datetime(1601, 1, 1), datetime(2998, 1, 1), timezones=st.just(UTC))


@given(st.sampled_from(list(records.TABLES)), st.lists(CHANGES, min_size=10, max_size=20))
def test_any_record_is_stored_or_rejected_alike_from_python_and_json(new_store, kind, changes):
    base = ARTICLE | REVIEW | {"name": "Lumo"}
    given = [base | {"id": number} | change for number, change in enumerate(changes)]
    with new_store() as store:
        first = store.add(kind, given)
        assert sum(outcomes(first)) == len(given)
        assert len(store.rejections()) == first["rejected"]
        again = store.add_body(kind, "\n".join(map(json.dumps, given)).encode())
        assert (again["stored"], sum(outcomes(again))) == (0, len(given))
        table = records.TABLES[kind]
        assert store.db.value(f"SELECT count(*) FROM {table}") == first["stored"]
        assert (
            store.db.value(f"SELECT 1 FROM {table} WHERE NOT json_valid(coalesce(metadata, 1))")
            is None
        )


@given(
    st.binary(max_size=200),
    st.sampled_from([b"", b"[", b"{", b"title,date\n", b"\x1f\x8b", b"PK\x03\x04"]),
)
def test_any_bytes_are_read_or_refused_in_words(new_store, body, start):
    with new_store() as store:
        try:
            assert store.add_body("news", start + body)["rejected"] == len(store.rejections())
        except topicloom.UsageError as error:
            assert "HTTP request" in str(error)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2)), max_size=30), st.integers(1, 30))
def test_the_last_version_wins_however_the_stream_is_cut(new_store, stream, batch):
    given = [{"id": id_, "title": "Rain", "published": f"202{n}-01-01"} for id_, n in stream]
    with new_store() as store:
        reports = [store.add("news", given[i : i + batch]) for i in range(0, len(given), batch)]
        stored = dict(store.db.execute("SELECT id, substr(published, 4, 1) FROM articles"))
        assert stored == {str(id_): str(n) for id_, n in stream}
        versions = store.db.value("SELECT count(*) FROM record_versions")
        assert versions == sum(report["corrected"] for report in reports)
        counts = store.db.column("SELECT n_articles FROM slices")
        assert (sum(counts), 0 in counts) == (len(stored), False)


@given(MOMENTS, st.integers(-720, 840))
def test_a_moment_means_the_same_in_every_zone_and_format(moment, minutes):
    local = moment.astimezone(timezone(timedelta(minutes=minutes)))
    expected = moment.strftime("%Y-%m-%dT%H:%M:%SZ")
    assert {parse_date(local.isoformat()), parse_date(format_datetime(local))} == {expected}
    assert parse_date(expected) == expected


@given(st.lists(MOMENTS, min_size=1, max_size=8), st.integers(1, 366))
def test_each_article_lies_in_one_slice_counted_from_1970(new_store, moments, days):
    with new_store() as store:
        store.db.set_fact("slice_days", days)
        store.add("news", [ARTICLE | {"id": n, "published": m} for n, m in enumerate(moments)])
        holders = store.db.rows(
            """SELECT starts, ends, slice FROM articles
            JOIN slices ON starts <= published AND published < ends"""
        )
    assert len(holders) == len(moments)
    for row in holders:
        starts, ends = date.fromisoformat(row["starts"]), date.fromisoformat(row["ends"])
        assert row["slice"] == row["starts"]
        assert ((starts - slicing.EPOCH).days % days, (ends - starts).days) == (0, days)


def test_extreme_records_pass_through_every_stage(store):
    texts = ["\u202e\x1b[31m \0 word", "<p></p>", "𝒜" * 50, "x" * 100_000, "🙂"]
    dates = ["1600-01-01", "2999-12-31T23:59:59", 10**9, -(10**9), "2025-03-04"]
    given = [
        {"text": t, "published": d, "domain": "' OR 1"} for t, d in zip(texts, dates, strict=True)
    ]
    given.append(given[-1] | {"tokens": [[], ["two words", "É"]]})
    for kind in ("news", "reviews"):
        assert outcomes(store.add(kind, given)) == (6, 0, 0, 0)
    store.tick(flush=True)
    assert store.db.value("SELECT count(*) FROM article_tokens, review_tokens") == 36
