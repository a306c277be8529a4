"""The outbox, to a broker and to receivers on loopback."""

import json
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import httpx2 as httpx
import pytest
from brokers import PATIENCE, free_port
from kafka import KafkaConsumer, TopicPartition
from standardwebhooks import Webhook
from steady_news import SUNDAY, articles, learn

from topicloom.daemon.outputs import results
from topicloom.daemon.outputs.destinations import adopt_destinations
from topicloom.daemon.outputs.sender import UndeliveredError
from topicloom.daemon.settings import Settings, load_settings
from topicloom.errors import UsageError

SECRET = "whsec_" + "c2VjcmV0" * 4
MONDAY = datetime(SUNDAY.year, SUNDAY.month, SUNDAY.day, 23, tzinfo=UTC) + timedelta(1)


@pytest.fixture(autouse=True)
def nothing_held(monkeypatch):
    monkeypatch.setattr(results, "HELD_SECONDS", -3600)


@pytest.fixture
def receiver(web_server):
    """Answers with its `statuses` and then with 200, and keeps the requests."""

    def answer(request):
        answer.requests.append(request)
        return (answer.statuses.pop(0) if answer.statuses else 200), {}

    answer.requests, answer.statuses = [], []
    answer.address = f"{web_server(answer)}/hooks/hush-hush"
    return answer


def webhook(store, *addresses, **settings):
    alerts = {"webhooks": addresses, "signing_secret": SECRET} | settings
    return adopt_destinations(store.db, store.path, Settings(alerts=alerts))[0]


def results_topic(store, broker):
    own = {name.removeprefix("kafka__"): value for name, value in broker.settings.items()}
    settings = Settings(kafka=own | {"results_topic": (topic := broker.create())})
    return adopt_destinations(store.db, store.path, settings)[0], topic


def drain(sender, store):
    with closing(sender):
        while sender.send_next(store.db):
            pass


def messages(broker, topic):
    """Each key's values, in order."""
    found = {}
    with closing(KafkaConsumer(**broker.client_options, auto_offset_reset="earliest")) as consumer:
        parts = [TopicPartition(topic, i) for i in consumer.partitions_for_topic(topic)]
        consumer.assign(parts)
        ends, deadline = consumer.end_offsets(parts), time.monotonic() + PATIENCE
        while sum(map(len, found.values())) < sum(ends.values()):
            assert time.monotonic() < deadline
            for record in (r for batch in consumer.poll(200).values() for r in batch):
                value = record.value and json.loads(record.value)
                found.setdefault(record.key.decode(), []).append(value)
    return found


def latest(found, kind):
    own = (values[-1] for key, values in found.items() if key.startswith(f"{kind}/"))
    return {value["data"]["id"]: value["data"] for value in own if value}


def erupt(feed, title="volcano erupts", **options):
    learn(feed, articles(1, 1, title, title=title), **{"now": MONDAY.timestamp()} | options)


def test_with_no_destination_nothing_is_queued(feed):
    feed.add_watch("volcanoes", "volcano")
    webhook(feed, "http://127.0.0.1:1/")
    adopt_destinations(feed.db, feed.path, Settings(kafka={"servers": "h", "results_topic": "r"}))
    assert adopt_destinations(feed.db, feed.path, Settings()) == []
    erupt(feed)
    assert feed.sql("SELECT name FROM sqlite_master WHERE name LIKE 'results_topic%'") == []
    assert (len(feed.alerts()), feed.sql("SELECT * FROM outbox")) == (1, [])


def test_a_webhook_is_signed_and_its_text_cannot_call_a_channel(feed, receiver):
    sender = webhook(feed, receiver.address, page_url="https://news.example.com/")
    feed.add_watch("<!channel>", "volcano")
    erupt(feed, "volcano <@U1> & <https://x.example|more>")
    drain(sender, feed)
    (request,), (alert,) = receiver.requests, feed.alerts()
    message = Webhook(SECRET).verify(request.body, dict(request.headers))
    assert (message["version"], message["type"], message["data"]) == (1, "alert", alert)
    assert "&lt;!channel&gt;" in message["text"]
    assert not {"<", ">"} & {*message["text"]}
    assert message["text"].endswith(f"https://news.example.com/event?id={alert['event_id']}")


def test_history_is_listed_and_not_sent(feed, receiver):
    sender = webhook(feed, receiver.address)
    feed.add_watch("volcanoes", "volcano")
    learn(feed, articles(12, 1), articles(8, 1, "volcano erupts"))
    drain(sender, feed)
    assert {alert["kind"] for alert in feed.alerts()} == {"signal", "match"}
    assert receiver.requests == []


def test_a_refused_alert_is_sent_again_under_its_id_and_holds_no_other_up(feed, receiver):
    sender = webhook(feed, receiver.address)
    feed.add_watch("first", "volcano")
    feed.add_watch("second", "erupts")
    erupt(feed)
    receiver.statuses += [503, 307, 400]
    for cause in ("503", "never followed", "400"):
        with pytest.raises(UndeliveredError, match=cause):
            sender.send_next(feed.db)
    drain(sender, feed)
    first, *_, second, _ = ids = [request.headers["webhook-id"] for request in receiver.requests]
    assert ids == [first, first, first, second, first] and first != second


def test_what_was_forgotten_dismissed_or_kept_too_long_is_not_sent(feed, receiver):
    sender = webhook(feed, receiver.address)
    for word in ("zanzibar", "volcano", "glacier"):
        feed.add_watch(word, word)
        erupt(feed, f"{word} rumour{word}")
    feed.forget_article(feed.alerts(watch="zanzibar")[0]["record_id"])
    feed.dismiss_alert(feed.alerts(watch="volcano")[0]["id"])
    feed.db.run("UPDATE outbox SET queued_at = 0 WHERE id = (SELECT max(id) FROM outbox)")
    drain(sender, feed)
    (backlog,) = feed.status()["outbox"]
    assert (receiver.requests, backlog["waiting"], backlog["dropped"]) == ([], 0, 1)


@pytest.mark.parametrize(
    "address", ["ftp://host/hush", "https://me:hush@host/", "http://host:hush/", "http:///hush"]
)
def test_a_bad_address_is_refused_without_being_shown(address, monkeypatch):
    monkeypatch.setenv("TOPICLOOM_ALERTS__WEBHOOKS", f"https://host/a,b, {address}")
    with pytest.raises(UsageError, match=r"alerts\.webhooks\.1") as refusal:
        load_settings()
    assert "hush" not in str(refusal.value)


def test_the_topic_follows_articles_and_events_and_forgets_with_the_store(feed, broker):
    sender, topic = results_topic(feed, broker)
    learn(feed, new := articles(6, 1, "volcano erupts"), now=MONDAY.timestamp())
    drain(sender, feed)
    feed.forget_article(gone := new[0]["id"])
    learn(feed, [new[1] | {"text": "Corrected."}], articles(3, 1, "volcano erupts again"))
    drain(sender, feed)

    found = messages(broker, topic)
    assert [bool(value) for value in found[f"article/{gone}"]] == [True, False]
    assert all(found[f"article/{new[1]['id']}"])  # a correction is no tombstone
    filed = feed.sql("SELECT * FROM article_events WHERE article_id LIKE 'volcano%'")
    told = {id: article["event_id"] for id, article in latest(found, "article").items()}
    assert told == {row["article_id"]: row["event_id"] for row in filed}
    stored = {row["id"]: row["n_articles"] for row in feed.sql("SELECT * FROM events")}
    sizes = {id: event["n_articles"] for id, event in latest(found, "event").items()}
    assert {*told.values()} <= sizes.keys() and sizes.items() <= stored.items()
    assert [*latest(found, "alert")] == [alert["id"] for alert in feed.alerts()] != []
    for values in found.values():
        assert (order := [value["sequence"] for value in values if value]) == sorted({*order})


def test_the_topic_has_a_domains_mentions_and_nothing_unchanged_twice(demo_store, full_broker):
    store = demo_store
    sender, topic = results_topic(store, full_broker)
    new = {"id": "a/1", "domain": "tablet", "text": "The battery is awful. I love the screen."}
    store.add("reviews", [new])
    chain = store.chains()[0]["id"]
    store.label_chain(chain, "Renamed")
    store.tick(flush=True)
    drain(sender, store)
    store.db.run("UPDATE fits SET current = 1 WHERE current AND target = 'tablet'")  # as a re-fit
    assert store.status()["outbox"][0]["waiting"] > 0
    drain(sender, store)
    found = messages(full_broker, topic)
    reviews = latest(found, "review")
    columns = ("review_id", "clause", "aspect", "theme")
    told = {
        (id, m["clause"], m["aspect"], m["theme_id"])
        for id, r in reviews.items()
        for m in r["mentions"]
    }
    stored = store.sql(f"SELECT {', '.join(columns)} FROM mentions WHERE domain = 'tablet'")
    assert told == {tuple(row.values()) for row in stored}
    assert "battery is awful" in reviews["a/1"]["mentions"][0]["text"]
    assert not any(
        a and b and a["data"] == b["data"] for v in found.values() for a, b in pairwise(v)
    )
    assert latest(found, "chain")[chain]["label"] == "Renamed"
    assert ("opinions", "tablet") in {
        (f["kind"], f["target"]) for f in latest(found, "fit").values()
    }

    store.forget_domain("tablet")
    drain(sender, store)
    found = messages(full_broker, topic)
    assert latest(found, "review") == {}
    assert "tablet" not in {fit["target"] for fit in latest(found, "fit").values()}


def test_nothing_is_lost_to_a_kill_between_the_write_and_the_send(
    store, own_broker, web_server, spawn, wait_until, problem
):
    killed, requests = threading.Event(), []

    def answer(request):
        requests.append(request)
        killed.wait(PATIENCE)
        return 200, {}

    topic, dead = own_broker.create(), f"http://127.0.0.1:{free_port()}/hush-hush"
    settings = own_broker.settings | {
        "kafka__results_topic": topic,
        "kafka__news_topic": "",
        "kafka__reviews_topic": "",
        "alerts__webhooks": f"{web_server(answer)}/hush-hush,{dead}",
    }
    store.add_watch("volcanoes", "volcano")
    own_broker.stop()
    first = spawn("run", **settings)
    address = first.address()
    store.add("news", articles(1, 0, "volcano", id="v", published=datetime.now(UTC).isoformat()))
    wait_until(lambda: requests)
    assert "refused" in problem("webhook 2") and problem(f"topic {topic}")
    assert (
        'topicloom_outbox_failing{destination="webhook 2"} 1'
        in httpx.get(f"{address}/metrics").text
    )
    shown = str([store.status(), store.settings()])
    first.kill()
    first.wait()
    killed.set()

    own_broker.start()
    second = spawn("run", **settings)
    wait_until(lambda: [row["waiting"] for row in store.status()["outbox"]] == [0, 0, 1])
    secret = store.path.with_name(f"{store.path.name}.webhook-secret").read_text().strip()
    again = Webhook(secret).verify(requests[-1].body, dict(requests[-1].headers))
    assert len(requests) > 1 and {r.headers["webhook-id"] for r in requests} == {again["id"]}
    assert {"article/v", "event/1", "alert/1"} <= messages(own_broker, topic).keys()
    second.terminate()
    assert second.wait() == 0
    files = [first.log, second.log, *store.path.parent.glob(f"{store.path.name}*")]
    assert "hush" not in shown and not any(b"hush" in file.read_bytes() for file in files)
