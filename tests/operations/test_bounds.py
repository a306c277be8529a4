"""Queries that compute are limited in time, memory and number, and end with their client."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import mul

import httpx2 as httpx
import psutil
import pytest
from fastapi.testclient import TestClient

from topicloom import TopicloomError, UsageError
from topicloom.daemon import bounds
from topicloom.daemon.bounds import Bounds
from topicloom.daemon.settings import Settings
from topicloom.daemon.web.app import create_app
from topicloom.errors import BusyError

ONE_ENDLESS_CALL = "SELECT instr(printf('%.*c', 9000000, 'a'), printf('%.*c', 4000000, 'a') || 'b')"


def test_sql_is_stopped_even_inside_one_function(store):
    with pytest.raises(UsageError, match=r"limit of 0\.3 s"):
        store.sql(ONE_ENDLESS_CALL, seconds=0.3)
    assert store.sql("SELECT instr('abc', 'c') AS at") == [{"at": 3}]
    with pytest.raises(UsageError, match="read-only"):
        store.sql("DELETE FROM reviews WHERE text LIKE '%'")


def test_a_query_ends_when_its_client_leaves_or_its_server_is_killed(store, spawn, wait_until):
    server = spawn("serve")
    ask = partial(httpx.get, f"{server.address()}/api/sql", params={"query": ONE_ENDLESS_CALL})
    children = psutil.Process(server.pid).children
    with pytest.raises(httpx.TimeoutException):
        ask(timeout=0.5)
    wait_until(lambda: not children(), 5)  # its own limit is 10 s

    with ThreadPoolExecutor() as threads:
        threads.submit(ask)
        (child,) = wait_until(children)
        server.kill()
    wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


def test_memory_is_limited_and_given_back():
    small = Bounds(60, megabytes=200)
    with pytest.raises(UsageError, match="200 MB"):
        small.run(partial(exec, "import time; held = b'x' * 250_000_000; time.sleep(60)"))
    first = small.run(os.getpid)
    assert small.run(os.getpid) == first != os.getpid()
    small.run(partial(exec, "import sys; sys.held = b'x' * 60_000_000"))
    assert not psutil.pid_exists(first)


def test_so_many_compute_at_once_and_so_many_wait(monkeypatch):
    monkeypatch.setattr(bounds, "MOST_WAITING", 3)
    nap = partial(eval, "__import__('time').sleep(0.5) or __import__('os').getpid()")
    with ThreadPoolExecutor(8) as threads:
        asked = [threads.submit(Bounds(60, at_once=3).run, nap) for _ in range(8)]
    refused = [future for future in asked if isinstance(future.exception(), BusyError)]
    assert len(refused) == 2
    assert len({future.result() for future in asked if future not in refused}) == 3


def test_errors_and_deaths_reach_the_asker_and_the_next_query_works():
    with pytest.raises(TypeError):
        Bounds(60).run(partial(mul, "a", "b"))
    with pytest.raises(TopicloomError, match="died"):
        Bounds(60).run(partial(os._exit, 1))
    assert Bounds(60).run(partial(print, "noise")) is None


def test_an_idle_process_ends(monkeypatch, wait_until):
    monkeypatch.setattr(bounds, "IDLE_SECONDS", 0.01)
    process = Bounds(60).run(os.getpid)
    wait_until(lambda: not psutil.pid_exists(process))


def ask(store, path, **http):
    app = create_app(store.path, Settings(http=http))
    return TestClient(app, base_url="http://localhost").get(path).json()


def test_a_served_command_that_computes_answers_as_it_does_in_python(demo_store):
    path = "/api/label?domain=hotel&text=Rude staff"
    assert ask(demo_store, path) == demo_store.label("hotel", "Rude staff")
    assert "limit of 1 MB" in ask(demo_store, path, query_megabytes=1, queries_at_once=1)["error"]


def test_a_served_query_that_only_reads_is_limited_in_time_too(demo_store, monkeypatch):
    monkeypatch.setattr(bounds, "WATCH_STEPS", 100)
    assert ask(demo_store, "/api/status")["articles"]
    assert "stopped at its limit" in ask(demo_store, "/api/chains", query_seconds=1e-9)["error"]
