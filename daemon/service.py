"""The daemon: intake, the scheduler, HTTP and senders in threads of one process; fits in others."""

import logging
import os
import signal
import socket
import sqlite3
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import uvicorn
from apscheduler.schedulers.background import BackgroundScheduler
from fastapi import FastAPI

from topicloom.daemon.intake.kafka.reader import KafkaReader
from topicloom.daemon.jobs.layout import adopt_layout
from topicloom.daemon.jobs.locks import lock_for, try_lock
from topicloom.daemon.jobs.one_off import tick_once
from topicloom.daemon.jobs.pipeline import STAGES
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.outputs.destinations import adopt_destinations
from topicloom.daemon.settings import Settings
from topicloom.daemon.settings.http import HttpSettings
from topicloom.daemon.web.app import create_app
from topicloom.errors import TopicloomError
from topicloom.knowledge import queue
from topicloom.knowledge.database import Database, connect, store_is_unavailable

log = logging.getLogger(__name__)

STOP_SECONDS, SENDERS_WAIT_SECONDS = 8, 2
WATCH_SECONDS = 0.025


def run_daemon(store: Path, settings: Settings) -> None:
    """Run until SIGTERM or SIGINT."""
    stopping = _stop_on_signal()
    only_daemon, runner_lock = lock_for(store, "daemon"), lock_for(store, "runner")
    if not try_lock(only_daemon, 0.5):  # `status` holds it for a moment to see if it is free
        raise TopicloomError(f"another topicloom daemon is already running on {store}")
    with _listen(settings.http) as listener, closing(connect(store)) as db:
        if not try_lock(runner_lock):
            log.info("waiting for a `tick` or `refit` on this store to finish")
        while not runner_lock.is_locked and not try_lock(runner_lock, WATCH_SECONDS):
            if stopping.is_set():
                return
        adopt_layout(db, settings)
        reader = threading.Thread(target=KafkaReader(store, settings, stopping).run, daemon=True)
        senders = [
            threading.Thread(target=sender.run, args=[store, stopping], daemon=True)
            for sender in adopt_destinations(db, store, settings)
        ]
        ticker = _Ticker(Runner(connect(store), settings, STAGES, live=True))
        app = create_app(store, settings, ticker.wake, ticker.faults)
        with ticker.running(), _serving(app, listener):
            for thread in (reader, *senders):
                thread.start()
            while not stopping.wait(WATCH_SECONDS):
                with suppress(sqlite3.OperationalError):  # the next tick will report it
                    if ticker.is_wanted(db):
                        ticker.wake()
            _exit_within(STOP_SECONDS)
        reader.join()
        for thread in senders:  # what one has not settled by then is sent again at the next start
            thread.join(SENDERS_WAIT_SECONDS / len(senders))
    log.info("stopped")


def serve_only(store: Path, settings: Settings) -> None:
    """HTTP alone. A re-fit asked of it goes to the daemon, or with none is done here."""

    def work() -> None:
        try:
            with closing(connect(store)) as db:
                tick_once(db, store, lambda: settings, wait=False)
        except Exception as error:
            log.error("%s", error)

    stopping = _stop_on_signal()
    connect(store).close()
    background = ThreadPoolExecutor(1)
    app = create_app(store, settings, lambda: background.submit(work))
    with _listen(settings.http) as listener, _serving(app, listener):
        stopping.wait()
        _exit_within(STOP_SECONDS)


class _Ticker:
    """Ticks on a schedule, and at once when woken."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._fault, self._ticking = runner, "", False
        self._scheduler = BackgroundScheduler(timezone=UTC)
        self._job = self._scheduler.add_job(
            self._tick,
            "interval",
            seconds=runner.settings.schedule.tick_seconds,
            next_run_time=datetime.now(UTC),
            coalesce=True,
            misfire_grace_time=None,  # else a tick that is a second late is dropped
        )

    @contextmanager
    def running(self) -> Iterator[None]:
        self._runner.announce()
        self._scheduler.start()
        try:
            yield
        finally:
            self._runner.stopping.set()
            self._scheduler.shutdown()
            self._runner.stop()
            self._runner.db.close()

    def wake(self) -> None:
        self._job.modify(next_run_time=datetime.now(UTC))

    def is_wanted(self, db: Database) -> bool:
        """Whether a person or a new record waits, and a tick could begin and succeed."""
        if self._fault or self._ticking:
            return False
        return queue.someone_waits(db) or self._runner.arrivals_wait(db)

    def faults(self) -> list[str]:
        return [self._fault] if self._fault else []

    def _tick(self) -> None:
        self._ticking = True
        try:
            with queue.noting_failure(self._runner.db, self._runner.stopping.is_set):
                self._runner.tick()
            self._fault = ""
        except Exception as error:
            fault = f"the last tick failed: {error}"
            if fault != self._fault and not self._runner.stopping.is_set():
                expected = store_is_unavailable(error) or isinstance(error, TopicloomError)
                log.error("%s", fault, exc_info=not expected)
            self._fault = fault
        finally:
            self._ticking = False


def _stop_on_signal() -> threading.Event:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # From a thread, since the handler may interrupt code that holds the event's own lock.
        signal.signal(number, lambda *_: threading.Thread(target=stopping.set).start())
    return stopping


def _exit_within(seconds: float) -> None:
    """Stop even if a thread is waiting on a locked store; its transaction is not committed."""
    log.info("stopping")
    timer = threading.Timer(seconds, os._exit, [0])
    timer.daemon = True
    timer.start()


def _listen(http: HttpSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in http.host else socket.AF_INET
    try:
        listener = socket.create_server((http.host, http.port), family=family)
    except OSError as error:
        raise TopicloomError(
            f"cannot listen on {http.host}:{http.port} ({error.strerror}); see http.port"
        ) from None
    # Connections inherit this. Without it each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _serving(app: FastAPI, listener: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=2)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], name="http", daemon=True)
    host, port = listener.getsockname()[:2]
    thread.start()
    log.info("serving http://%s:%d", f"[{host}]" if ":" in host else host, port)
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
