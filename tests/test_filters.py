import pytest

from topicloom.daemon.commands.filters import filter_of
from topicloom.errors import UsageError
from topicloom.knowledge.filters import Records

REVIEWS = {
    "a": {"item": "x1", "rating": 5, "published": "2025-03-31T23:59:59Z", "Region": "North"},
    "b": {"item": "x2", "rating": 1.5, "published": "2025-04-01", "tags": ["gift", "sale"]},
    "c": {"item": "x1", "rating": 1, "brand": "Own", "verified": True, "shop's name": "A 'b'"},
    "d": {"source": "app", "buyer": {"age": 40}},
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
    records = records or Records.reviews()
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
        ({"where": ["buyer.age=40"]}, "d"),
        ({"where": ["shop's name=A 'b'"]}, "c"),
        ({"where": ["quarter=2025-Q2"]}, "b"),
    ],
)
def test_it_chooses_the_records(shop, options, ids):
    assert chosen(shop, filter_of(options)) == ids


@pytest.mark.parametrize("field", ["brand", "tags", "stars", "item", "week", "quarter", "verified"])
def test_each_group_can_be_asked_for(shop, field):
    value = Records.reviews().value(shop, field)
    groups = shop.execute(f"SELECT {value}, group_concat(id, '') FROM reviews GROUP BY 1")
    named = {group: ids for group, ids in groups if group is not None}
    assert named
    assert {group: chosen(shop, filter_of({}).narrowed(field, group)) for group in named} == named


def test_news_is_chosen_by_its_source(store):
    day = {"published": "2025-01-05", "title": "Storm"}
    store.add("news", [day | {"id": "a", "source": "Post"}, day | {"id": "b", "source": "Star"}])
    assert chosen(store.db, filter_of({"source": ["post"]}), Records.articles()) == "a"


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
