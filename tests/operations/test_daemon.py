"""The daemon as a process of its own."""

import json
import signal
import socket
import sqlite3
from contextlib import closing
from importlib.metadata import requires

import httpx2 as httpx
import psutil

from topicloom.daemon.demo import sample

EAGER = {"schedule__quiet_seconds": 0.5, "schedule__tick_seconds": 0.2, "kafka__check_seconds": 0.2}
BEARER = {"Authorization": "Bearer open-sesame"}


def test_records_from_kafka_become_chains_and_topics(broker, spawn, store, wait_until):
    news, reviews = broker.create(), broker.create()
    broker.produce(news, [a for a in sample.articles() if a["published"] < "2025-04-02"])
    broker.produce(
        reviews, [b"not JSON", *(r for r in sample.reviews() if r["domain"] == "tablet")]
    )
    topics = {"kafka__news_topic": news, "kafka__reviews_topic": reviews}
    daemon = spawn("run", "--json-logs", **broker.settings, **topics, **EAGER)

    wait_until(lambda: store.sql("SELECT 1 FROM aspect_ranks"))
    wait_until(lambda: store.sql("SELECT 1 FROM chains WHERE last_slice = '2025-03-23'"))
    wait_until(lambda: "floods" in str(store.chains()).lower())
    assert "battery" in str(store.topics("tablet"))
    status = httpx.get(f"{daemon.address()}/api/status").json()
    assert (status["daemon"], status["rejections"], status["problems"]) == ("running", 1, [])
    assert {row["lag"] for row in status["kafka_partitions"]} == {0}
    assert httpx.get(f"{daemon.address()}/readyz").status_code == 200
    assert "topicloom_kafka_lag" in httpx.get(f"{daemon.address()}/metrics").text

    workers = psutil.Process(daemon.pid).children()
    daemon.terminate()
    assert daemon.wait() == 0
    assert not psutil.wait_procs(workers, timeout=60)[1]
    assert all(json.loads(line)["level"] for line in daemon.log.read_text().splitlines())


def test_commands_work_beside_the_daemon_and_a_second_one_is_refused(
    demo_store, spawn, cli, wait_until
):
    daemon = spawn("run", http__token="open-sesame", reviews__topics=4, schedule__tick_seconds=3600)
    address = daemon.address()
    second = spawn("run")
    assert second.wait() == 1
    assert "already running" in second.log.read_text()
    assert "stop the daemon" in cli("refit", "all", "--rebuild", code=1).err

    jobs = json.loads(cli("refit", "domain", "tablet", "--wait", "--json").out)
    assert {job["state"] for job in jobs} == {"done"}
    assert len(demo_store.topics("tablet")["topics"]) == 4  # the daemon's setting, not ours
    (stale,) = [
        f for f in demo_store.status()["fits_under_other_settings"] if f["kind"] == "topics"
    ]
    assert "camera" in stale["targets"]
    assert "tablet" not in stale["targets"]

    body = {"what": "slice", "name": "2025-03-05"}
    (job,) = httpx.post(f"{address}/api/refit", json=body, headers=BEARER).json()
    state = lambda: httpx.get(f"{address}/api/jobs?id={job['job']}").json()["rows"][0]["state"]  # noqa: E731
    wait_until(lambda: state() == "done")


def test_serve_alone_does_the_refits_asked_of_it(demo_store, spawn, wait_until):
    server = spawn("serve", http__token="open-sesame")
    body = {"what": "slice", "name": "2025-03-05"}
    (job,) = httpx.post(f"{server.address()}/api/refit", json=body, headers=BEARER).json()
    wait_until(lambda: demo_store.jobs(job["job"])[0]["state"] == "done")
    server.send_signal(signal.SIGINT)
    assert server.wait() == 0


def test_a_wrong_topic_name_shows_in_status_and_readiness(own_broker, spawn, store, wait_until):
    own_broker.create("reviews")
    daemon = spawn("run", **own_broker.settings, kafka__reviews_topic="reveiws", **EAGER)
    wait_until(lambda: "reveiws" in str(store.status()["problems"]))
    answer = httpx.get(f"{daemon.address()}/readyz")
    assert answer.status_code == 503
    assert "reveiws" in answer.text


def test_sigterm_stops_it_while_another_process_holds_the_store(
    store, store_path, spawn, wait_until
):
    daemon = spawn("run", **EAGER)
    daemon.address()
    with closing(sqlite3.connect(store_path, timeout=60, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert httpx.get(f"{daemon.address()}/api/status").status_code == 200
        daemon.terminate()
        assert daemon.wait(45) == 0  # a write would have waited for 60


def test_a_port_in_use_is_named(spawn):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        daemon = spawn("run", http__port=taken.getsockname()[1])
        assert daemon.wait() == 1
    assert "http.port" in daemon.log.read_text()


def test_a_new_record_wakes_the_daemon_which_stops_cleanly_without_pgrep(
    store, spawn, wait_until, monkeypatch
):
    assert any(need.startswith("psutil") and ";" not in need for need in requires("topicloom"))
    monkeypatch.setenv("PATH", "")
    daemon = spawn("run", schedule__tick_seconds=3600)
    wait_until(lambda: store.status()["last_tick"])
    for n in (1, 2):
        store.add("reviews", [{"domain": "pots", "text": f"The lid broke {n} times."}])
        wait_until(lambda n=n: store.db.value("SELECT count(*) FROM review_tokens") == n)
    daemon.terminate()
    assert daemon.wait() == 0
    assert "Traceback" not in daemon.log.read_text()
