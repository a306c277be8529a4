"""Made-up files in the shapes of real exports."""

import csv
import io
import json

import pytest

from topicloom import TopicloomError
from topicloom.daemon.intake import entries

GOOD = "The lamp is bright and it was easy to put together."
BAD = "The shade broke within a week and the seller was rude."
NEWS = "The harbour ferry will run again from Monday after repairs to the pier were finished."
DAY, LATER = "2025-03-04T09:30:00Z", "2025-06-01T00:00:00Z"
SECONDS = 1741080600
ROWS = range(24)


def table(rows):
    saved = io.StringIO()
    writer = csv.DictWriter(saved, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return saved.getvalue()


def ingest(store, write, content, kind="reviews", **options):
    name, text = ("a.csv", content) if isinstance(content, str) else ("a.json", json.dumps(content))
    domain = {"domain": "x"} if kind == "reviews" else {}
    return store.ingest(kind, [write(name, text)], **domain, **options)


def stored(store, columns, of="reviews"):
    return [tuple(row) for row in store.db.execute(f"SELECT {columns} FROM {of} ORDER BY key")]


REVIEWS = {
    "amazon 2023": [
        {"rating": 5.0, "title": "Nice", "text": GOOD, "images": [], "asin": "Lumo"}
        | {"parent_asin": "B0", "user_id": "U", "timestamp": SECONDS * 1000, "helpful_vote": 3}
    ],
    "yelp": [
        {"review_id": "r", "user_id": "u", "business_id": "Lumo", "stars": 5, "useful": 2}
        | {"funny": 0, "text": GOOD, "date": "2025-03-04 09:30:00"}
    ],
    "trustpilot": {
        "links": [{"href": "https://reviews.example/2", "rel": "next-page"}],
        "reviews": [
            {"id": "r", "consumer": {"displayName": "Ann", "numberOfReviews": 3}, "stars": 5}
            | {"businessUnit": {"id": "4f", "displayName": "Lumo"}, "title": "Nice", "text": GOOD}
            | {"experiencedAt": "2025-01-01T00:00:00Z", "createdAt": DAY, "updatedAt": LATER}
            | {"companyReply": {"text": BAD, "createdAt": LATER}, "language": "en"}
        ],
    },
    "judge.me": table([
        {"title": "", "body": GOOD, "rating": 5, "review_date": "2025-03-04 09:30:00 UTC"}
        | {"reviewer_name": "Ann", "product_id": "", "product_handle": "Lumo", "reply": BAD}
    ]),
    "zendesk": {
        "satisfaction_ratings": [
            {"id": 7, "url": "https://desk.example/7.json", "ticket_id": 2, "score": "good"}
            | {"created_at": DAY, "updated_at": LATER, "comment": GOOD, "product": "Lumo"}
        ],
        "next_page": None,
        "count": 1,
    },
    "play store": table([
        {"reviewId": "r", "userName": "Ann", "content": GOOD, "score": 5, "thumbsUpCount": 1}
        | {"at": DAY, "replyContent": BAD, "repliedAt": LATER, "appId": "Lumo"}
    ]),
    "steam": {
        "success": 1,
        "reviews": [
            {"author": {"num_reviews": 2, "last_played": 1700000000}, "review": GOOD, "app": "Lumo"}
            | {"timestamp_updated": SECONDS + 99, "timestamp_created": SECONDS, "voted_up": True}
            | {"votes_up": 1, "weighted_vote_score": 0.5, "language": "english"}
        ],
    },
    "app store": {
        "feed": {
            "title": {"label": "Lumo"},
            "updated": {"label": LATER},
            "link": [{"attributes": {"rel": "self"}}],
            "entry": [
                {"id": {"label": "1"}, "im:rating": {"label": "5"}, "im:voteSum": {"label": "2"}}
                | {"content": {"label": GOOD, "attributes": {"type": "text"}}}
                | {"updated": {"label": DAY}, "im:version": {"label": "2.1"}}
            ],
        }
    },
    "places": {
        "result": {
            "name": "Lumo",
            "rating": 3.9,
            "reviews": [{"author_name": "Ann", "rating": 5, "text": GOOD, "time": SECONDS}],
        }
    },
    "graphql": {
        "data": {"shop": {"reviews": {"edges": [
            {"node": {"id": "r", "body": GOOD, "rating": 5, "createdAt": DAY}
             | {"product": {"title": "Lumo"}}}
        ]}}}
    },
    "scraper": table([
        {"timestamp": LATER, "date_of_stay": "2025-01-01", "posted_on": DAY, "place_name": "Lumo"}
        | {"verdict": "Thumbs up", "words": GOOD}
    ]),
    "german": table([{"Datum": DAY, "Produkt": "Lumo", "Sterne": 5, "Meinung": GOOD}]),
}  # fmt: skip


@pytest.mark.parametrize("shape", REVIEWS)
def test_reviews_need_no_mapping(store, write, shape):
    ingest(store, write, REVIEWS[shape])
    assert stored(store, "item, rating, published, text") == [("Lumo", 5, DAY, GOOD)]


ARTICLES = {
    "media cloud": table([
        {"id": "a", "indexed_date": LATER, "language": "en", "media_name": "post.example"}
        | {"media_url": "post.example", "publish_date": DAY, "title": "Ferry is back"}
        | {"url": "https://post.example/1", "text": NEWS}
    ]),
    "gdelt": table([
        {"url": "https://post.example/1", "title": "Ferry is back", "seendate": "20250304T093000Z"}
        | {"domain": "post.example", "language": "English", "sourcecountry": "Eire", "body": NEWS}
    ]),
    "cut short": {"status": "ok", "articles": [
        {"source": {"id": None, "name": "post.example"}, "title": "Ferry is back"}
        | {"url": "https://post.example/1", "publishedAt": DAY}
        | {"content": f"{NEWS} Pass… [+4354 chars]", "description": "Ferry."}
    ]},
    "only a summary": {"status": "ok", "articles": [
        {"source": {"name": "post.example"}, "title": "Ferry is back", "publishedAt": DAY}
        | {"url": "https://post.example/1", "content": None, "description": NEWS}
    ]},
    "nested fields": {"response": {"total": 1, "results": [
        {"webTitle": "Ferry is back", "webPublicationDate": DAY, "webUrl": "https://post.example/1"}
        | {"fields": {"bodyText": NEWS, "trailText": GOOD, "publication": "post.example"}}
    ]}},
    "json feed": {"title": "post.example", "description": "All the news", "items": [
        {"id": "a", "title": "Ferry is back", "date_published": DAY, "date_modified": LATER}
        | {"url": "https://post.example/1", "content_text": NEWS}
    ]},
    "no known name": table([
        {"c1": "post.example", "c2": LATER, "c3": DAY, "c4": "Ferry is back", "c5": NEWS}
        | {"permalink": "https://post.example/1", "Überschrift": "Ferry is back"}
    ]),
}  # fmt: skip


@pytest.mark.parametrize("shape", ARTICLES)
def test_articles_need_no_mapping(store, write, shape):
    ingest(store, write, ARTICLES[shape], "news")
    assert stored(store, "published, title, text, source, url", "articles") == [
        (DAY, "Ferry is back", NEWS, "post.example", "https://post.example/1")
    ]


def test_a_catalogue_keyed_by_another_name(store, write):
    ingest(store, write, [{"parent_asin": "B0", "title": "Lumo", "price": 3}], "objects")
    assert stored(store, "id, name", "objects") == [("B0", "Lumo")]


def hotel_stays():
    tags = str([f" A rather long tag, number {n} " for n in range(4)])
    sides = [("No Negative", GOOD, 9.6), (BAD, "No Positive", 2.5), (BAD, GOOD, 7.1)]
    return table([
        {"Negative_Review": cons, "Positive_Review": pros, "Reviewer_Score": score}
        | {"Average_Score": 8.4, "Tags": tags}
        for cons, pros, score in sides
    ])  # fmt: skip


def test_tags_and_placeholders_are_not_text_and_a_scale_is_asked_for(store, write):
    with pytest.raises(TopicloomError, match="--rating-scale 1-10"):
        ingest(store, write, hotel_stays())
    ingest(store, write, hotel_stays(), rating_scale="0-10")
    assert stored(store, "pros, cons, text, rating") == [
        (GOOD, None, None, 4.84),
        (None, BAD, None, 2),
        (GOOD, BAD, None, 3.84),
    ]


def games():
    return table([
        {"recommendation": "Recommended" if n % 3 else "Not Recommended"}
        | {"review": f"{GOOD if n % 3 else BAD} {n}", "title": ("Pier Tycoon", "Awful War")[n % 2]}
        for n in ROWS
    ])  # fmt: skip


def test_a_title_that_repeats_is_the_item(store, write):
    report = ingest(store, write, games())
    assert stored(store, "item, title, rating")[:2] == [
        ("Pier Tycoon", None, 1),
        ("Awful War", None, 5),
    ]
    assert "item is taken from 'title', which repeats a few names" in report["notes"]


def test_titles_that_repeat_with_the_rating_stay_titles(store, write):
    rows = [
        {"title": ("One Star", "Five Stars")[n % 2], "text": n, "rating": 1 + n % 2 * 4}
        for n in ROWS
    ]
    ingest(store, write, table(rows))
    assert stored(store, "item, title")[0] == (None, "One Star")


def test_columns_with_no_telling_name_are_judged_by_their_values(store, write):
    rows = [
        {"a": ("Lumo", "Ray Pro", "Halo")[n % 3], "b": (1 + n % 4 // 2, 5)[n % 2], "c": 1 + n // 6}
        | {"d": (BAD, GOOD)[n % 2], "country": ("France", "Peru")[n % 2]}
        for n in ROWS
    ]
    assert ingest(store, write, table(rows))["mapping"] == ["item=a", "rating=b", "text=d"]
    assert json.loads(stored(store, "metadata")[0][0])["a"] == "Lumo"


def test_beside_a_catalogue_no_item_is_guessed(store):
    store.add("objects", [{"id": 1, "name": "Lumo"}])
    store.add("reviews", [{"text": GOOD, "shop": "Leeds"}], domain="x")
    assert stored(store, "item") == [(None,)]


def test_two_likely_ratings_are_named_and_neither_is_used(store, write):
    report = ingest(store, write, table([{"text": GOOD, "food_rating": 2, "service_rating": 5}]))
    assert stored(store, "rating") == [(None,)]
    assert "--map rating=COLUMN" in report["notes"][0]


@pytest.mark.parametrize(
    ("column", "written", "stars"),
    [
        ("rating", ["👍🏽", "👎", "Yes", "no", "⭐⭐⭐", "TWO"], [5, 1, 5, 1, 3, 2]),
        ("rating", [0, 10, 5, 8], [1, 5, 3, 4.2]),
        ("rating", ["100%", "50%"], [5, 3]),
        ("rating", [0, 1] * 5, [1, 5] * 5),
        ("rating", [0, 1, 4], [None, 1, 4]),
        ("would_recommend", [1, 1], [5, 5]),
        ("nps", [10, 0, 9], [5, 1, 4.6]),
    ],
)
def test_other_kinds_of_rating(store, write, column, written, stars):
    ingest(store, write, table([{"text": GOOD, column: value} for value in written]))
    assert [rating for (rating,) in stored(store, "rating")] == stars


@pytest.mark.parametrize("highest", [10, 7])
def test_a_sorted_file_is_judged_whole_before_any_of_it_is_stored(
    store, write, monkeypatch, highest
):
    monkeypatch.setattr(entries, "BATCH_RECORDS", 10)
    ratings = sorted([*range(1, highest + 1)] * 10)
    with pytest.raises(TopicloomError, match="--rating-scale"):
        ingest(store, write, table([{"text": GOOD, "rating": rating} for rating in ratings]))
    assert stored(store, "id") == []


@pytest.mark.parametrize(("earlier", "stars"), [(0, [1, 5]), (4, [4, 1])])
def test_a_1_is_a_thumb_if_it_was_in_the_last_part_of_an_export(store, write, earlier, stars):
    first = write("1.csv", table([{"text": BAD, "recommended": earlier}]))
    second = write("2.csv", table([{"text": GOOD, "recommended": 1}]))
    store.ingest("reviews", [first, second], domain="x")
    assert [rating for (rating,) in stored(store, "rating")] == stars


def test_a_late_date_settles_the_order_of_the_early_ones(store, write, monkeypatch):
    monkeypatch.setattr(entries, "BATCH_RECORDS", 5)
    ingest(store, write, table([{"text": GOOD, "date": f"{n + 1}/03/2025"} for n in ROWS]))
    assert stored(store, "published")[0] == ("2025-03-01T00:00:00Z",)


def test_an_unreadable_optional_field_costs_only_itself(store, write):
    report = ingest(store, write, [{"text": GOOD, "date": "3 months ago", "rating": "offered"}])
    assert stored(store, "text, published, metadata") == [
        (GOOD, None, '{"rating":"offered","date":"3 months ago"}')
    ]
    assert sorted(each["reason"][:6] for each in report["unread_fields"]) == ["publis", "rating"]


def test_values_as_they_are_pasted(store, write):
    ingest(
        store,
        write,
        table([{"text": GOOD, "item": "Lumo\xa0X", "rating": "４", "date": "２０２５-０３-０４"}]),
    )
    assert stored(store, "item, rating, published") == [("Lumo X", 4, "2025-03-04T00:00:00Z")]


def test_a_column_named_as_a_date_that_holds_none_is_named(store, write):
    report = ingest(store, write, table([{"text": GOOD, "posted_on": 45726}]))
    assert report["notes"] == ["'posted_on' is named as a date, but cannot be read"]


def test_a_record_with_a_list_of_its_own_is_not_taken_for_a_response(store, write):
    ingest(store, write, {"review": GOOD, "comments": [{"text": BAD, "date": DAY, "id": 1}]})
    assert stored(store, "text") == [(GOOD,)]


def test_a_dry_run_shows_the_records_and_stores_nothing(store, cli, write):
    file = write("a.csv", games() + "Recommended,,\n")
    shown = cli("ingest", "reviews", file, "--domain", "x", "--dry-run").out
    assert all(part in shown for part in ("item=title", "usable: 24", "rejected: 1", "Pier Tycoon"))
    report = store.add_body("reviews", file.read_bytes(), domain="x", dry_run=True)
    assert report["first_records"][0]["item"] == "Pier Tycoon"
    assert stored(store, "id") == store.rejections() == store.domains() == []


@pytest.mark.parametrize(
    ("content", "options", "first_id"),
    [
        (games(), {}, "56e25d3a2b16024bee79d736f7569839"),
        (hotel_stays(), {"rating_scale": "1-10"}, "3b6aede92ea33f7bf1f18b46460c7652"),
    ],
    ids=["games", "hotels"],
)
def test_default_ids_are_those_that_the_first_release_gave(
    store, write, content, options, first_id
):
    ingest(store, write, content, **options)
    assert stored(store, "id")[0] == (first_id,)
    store.db.run("UPDATE reviews SET digest = substr(digest, 1, 16)")  # as it stored them
    again = ingest(store, write, content, **options)
    assert (again["stored"], again["corrected"], again["rejected"]) == (0, 0, 0)
    assert ingest(store, write, content, replace=True, **options)["corrected"] == again["unchanged"]


def test_dates_that_the_first_release_misread_keep_their_records_ids(store, write):
    ingest(store, write, "text,date\nFine,202503041230\nGood,202503\n")
    assert stored(store, "id, published") == [
        ("cd8d6e24df9f1813bf6f43a226c7908c", "2025-03-04T12:30:00Z"),
        ("64895218b46a597cab80379191308ee3", None),
    ]
