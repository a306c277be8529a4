import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicloom.daemon.commands.filters import filter_of
from topicloom.daemon.jobs.fields import IndexFields
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.settings import Settings
from topicloom.errors import UsageError
from topicloom.knowledge import fields
from topicloom.knowledge.filters import RecordColumns

REVIEWS = {
    "a": {"item": "x1", "rating": 5, "published": "2025-03-31T23:59:59Z", "Region": "North"},
    "b": {"item": "x2", "rating": 1.5, "published": "2025-04-01", "tags": ["gift", "sale"]},
    "c": {"item": "x1", "rating": 1, "brand": "Own", "verified": True, "shop's name": "A 'b'"},
    "d": {"source": "app", "buyer": {"age": 40}, "État": "neuf"},
}


@pytest.fixture
def shop(store):
    store.add("objects", [{"id": "x1", "name": "One", "attributes": {"brand": "Lumo"}}])
    store.add(
        "reviews",
        [{"id": id_, "text": "Fine."} | own for id_, own in REVIEWS.items()],
        domain="lamp",
    )
    return store.db


def chosen(db, wanted, records=None):
    records = records or RecordColumns.reviews()
    condition, values = wanted.sql(db, records)
    return "".join(
        db.column(f"SELECT id FROM {records.table} WHERE {condition} ORDER BY id", **values)
    )


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ({}, "abcd"),
        ({"until": "2025-03-31"}, "a"),
        ({"since": "2025-04-01", "until": "2025-04-01"}, "b"),
        ({"stars": "1-2"}, "bc"),
        ({"stars": 5, "item": "x1"}, "a"),
        ({"source": "App"}, "d"),
        ({"where": ["region=north"]}, "a"),
        ({"where": ["brand=Lumo"]}, "a"),
        ({"where": ["brand=Lumo", "brand=own"]}, "ac"),
        ({"where": ["brand=Lumo", "stars=1"]}, ""),
        ({"where": ["tags=sale"]}, "b"),
        ({"where": ["verified=true"]}, "c"),
        ({"where": ["État=neuf"]}, "d"),
        ({"where": ["buyer.age=40"]}, "d"),
        ({"where": ["shop's name=A 'b'"]}, "c"),
        ({"where": ["quarter=2025-Q2"]}, "b"),
    ],
)
def test_it_chooses_the_records(shop, options, ids):
    assert chosen(shop, filter_of(options)) == ids


@pytest.mark.parametrize("field", ["brand", "tags", "stars", "item", "week", "quarter", "verified"])
def test_each_group_can_be_asked_for(shop, field):
    value = RecordColumns.reviews().value(shop, field)
    groups = shop.execute(f"SELECT {value}, group_concat(id, '') FROM reviews GROUP BY 1")
    named = {group: ids for group, ids in groups if group is not None}
    assert named
    assert {group: chosen(shop, filter_of({}).narrowed(field, group)) for group in named} == named


def test_a_field_is_one_however_each_record_or_object_capitalises_it(store, shop):
    store.add("objects", [{"id": "x2", "name": "Two", "attributes": {"Brand": ["Nox"]}}])
    later = {"id": "e", "text": "Fine.", "REGION": "South", "Buyer": {"Age": 50}}
    store.add("reviews", [later], domain="lamp")

    def groups(field):
        value = RecordColumns.reviews().value(shop, field)
        return dict(shop.execute(f"SELECT id, {value} AS own FROM reviews WHERE own NOTNULL"))

    assert groups("region") == {"a": "North", "e": "South"}
    assert groups("buyer.age") == {"d": "40", "e": "50"}
    assert groups("brand") == {"a": "Lumo", "b": "Nox", "c": "Own"}
    assert chosen(shop, filter_of({"where": ["brand=nox"]})) == "b"


SCALARS = st.booleans() | st.integers(-9, 9) | st.sampled_from([0.1, 2.5, "a", "A", "é", "a, 1"])


@pytest.fixture(scope="module")
def shared_store(new_store):
    with new_store() as store:
        yield store


@given(st.lists(SCALARS | st.lists(SCALARS, min_size=1, max_size=2), min_size=1, max_size=6))
def test_each_group_of_an_own_field_holds_its_records(shared_store, values):
    db, day = shared_store.db, {"published": "2025-01-05", "title": "Storm"}
    db.run("DELETE FROM articles")
    shared_store.add("news", [day | {"id": str(n), "tag": v} for n, v in enumerate(values)])
    for id_, group in db.execute(
        f"SELECT id, {RecordColumns.articles().value(db, 'tag')} FROM articles"
    ):
        assert id_ in chosen(db, filter_of({}).narrowed("tag", group), RecordColumns.articles())


def test_the_index_of_fields_changes_no_answer_and_forgets_with_its_records(store):
    db, day = store.db, {"published": "2025-01-05", "title": "Storm"}
    desks = {7: "Arts", 1500: "arts", 2100: "ARTS", 9: "Secret"}
    store.add("news", [day | {"id": f"{n},", "desk": desks.get(n, "news")} for n in range(2200)])

    def of(desk):
        return chosen(db, filter_of({"where": [f"desk={desk}"]}), RecordColumns.articles()).split(
            ","
        )[:-1]

    def index():
        Runner(db, Settings(), [IndexFields()]).tick()
        assert db.column("SELECT run FROM field_runs") == [0, 1]
        return db.value("SELECT count(*) FROM field_holders")

    assert of("arts") == ["1500", "2100", "7"]
    n_marks = index()
    assert (of("arts"), of("secret")) == (["1500", "2100", "7"], ["9"])
    db.run("DELETE FROM articles WHERE id = '9,'")
    assert db.column("SELECT DISTINCT run FROM field_holders") == [1]
    assert (of("arts"), of("secret"), index()) == (["1500", "2100", "7"], [], n_marks - 1)
    db.run("UPDATE articles SET metadata = NULL WHERE id = '1500,'")  # as pruning does
    assert of("arts") == ["2100", "7"]


def test_a_field_with_brackets_in_its_name_is_listed(store):
    own = {"Price [USD]": "9", "photos": [{"width": 4}]}
    store.add("news", [{"id": "a", "published": "2025-01-05", "title": "Storm"} | own])
    assert [row["field"] for row in fields.examples(store.db, None)] == ["Price [USD]"]


def test_news_is_chosen_by_its_source(store):
    day = {"published": "2025-01-05", "title": "Storm"}
    store.add("news", [day | {"id": "a", "source": "Post"}, day | {"id": "b", "source": "Star"}])
    assert chosen(store.db, filter_of({"source": ["post"]}), RecordColumns.articles()) == "a"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": ["brnd=Lumo"]}, "no record has the field 'brnd'.*brand"),
        ({"where": ["brand"]}, "FIELD=VALUE"),
        ({"stars": "6"}, "from 1 to 5"),
        ({"since": "2025-02-01", "until": "2025-01-01"}, "is after"),
    ],
)
def test_a_wrong_filter_names_its_cause(shop, options, message):
    with pytest.raises(UsageError, match=message):
        chosen(shop, filter_of(options))
