"""Liveness, readiness and Prometheus metrics."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Final, NotRequired

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    Metric,
    SummaryMetricFamily,
)
from prometheus_client.registry import Collector
from typing_extensions import TypedDict

from topicloom.daemon.web.access import Access
from topicloom.daemon.web.stores import Stores
from topicloom.knowledge import offsets, status
from topicloom.knowledge.database import Database
from topicloom.knowledge.outputs import outbox

_Family = type[GaugeMetricFamily] | type[CounterMetricFamily]

_RECORDS: Final = ("articles", "reviews", "objects")
_BY_STATE: Final = ("slices", "domains", "jobs")


class Readiness(TypedDict):
    ready: bool
    problems: NotRequired[list[str]]  # only for those who may read


def health_routes(stores: Stores, access: Access, faults: Callable[[], list[str]]) -> APIRouter:
    router = APIRouter()
    collector = _Metrics(stores)

    @router.get("/healthz")
    async def healthz() -> dict[str, bool]:
        """200 while the process answers."""
        return {"alive": True}

    @router.get("/readyz", response_model=Readiness)
    def readyz(request: Request) -> Response:
        """200 if intake and the runner are working, else 503 with the reasons."""
        with stores.borrow() as store, store.db.snapshot():
            problems = [*faults(), *offsets.problems(store.db)]
        trusted = access.may_read(request.headers) and access.knows(str(request.url))
        body = {"ready": not problems} | ({"problems": problems} if trusted else {})
        return JSONResponse(body, 503 if problems else 200)

    @router.get("/metrics", response_class=PlainTextResponse)
    def metrics() -> Response:
        """Metrics in Prometheus's text format."""
        return Response(generate_latest(collector), media_type=CONTENT_TYPE_LATEST)

    return router


class _Metrics(Collector):
    """Every figure of ours comes from the store, so none is lost at a restart."""

    def __init__(self, stores: Stores) -> None:
        self._stores, self._process = stores, ProcessCollector(registry=None)

    def collect(self) -> list[Metric]:
        with self._stores.borrow() as store, store.db.snapshot():
            return [*self._process.collect(), *_metrics(store.db)]


def _gauge(name: str, meaning: str, label: str, values: dict[str, int]) -> Metric:
    gauge = GaugeMetricFamily(f"topicloom_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


def _metrics(db: Database) -> Iterator[Metric]:
    counts = status.counts(db)
    records: dict[str, int] = {kind: counts[kind] for kind in _RECORDS}
    yield _gauge("records", "Records in the store", "kind", records)
    yield GaugeMetricFamily("topicloom_rejections", "Rejected records kept", counts["rejections"])
    left_out = status.n_failed_records(db)
    yield GaugeMetricFamily("topicloom_failed_records", "Left out since a job failed", left_out)
    late = counts["late_articles"]
    yield GaugeMetricFamily("topicloom_late_articles", "Arrived after their slice closed", late)
    for name in _BY_STATE:
        yield _gauge(name, f"{name.capitalize()} by state", "state", counts[name])
    if ticked := status.last_tick(db):
        meaning = "Time since a tick began or a job ended"
        yield GaugeMetricFamily("topicloom_last_tick_age_seconds", meaning, time.time() - ticked)

    seconds = SummaryMetricFamily("topicloom_fit_seconds", "Time in workers", labels=["kind"])
    failures = CounterMetricFamily("topicloom_job_failures", "Failed tries", labels=["kind"])
    for kind, runs, spent, failed in status.job_totals(db):
        seconds.add_metric([kind], runs, spent)
        failures.add_metric([kind], failed)
    yield from (seconds, failures)

    lag = GaugeMetricFamily("topicloom_kafka_lag", "Offsets unread", labels=["topic", "partition"])
    for row in offsets.lag(db):
        if row["lag"] is not None:
            lag.add_metric([row["topic"], str(row["partition"])], row["lag"])
    yield lag
    yield CounterMetricFamily("topicloom_kafka_gaps", "Saved offsets lost", len(offsets.gaps(db)))
    problems = len(offsets.problems(db))
    yield GaugeMetricFamily("topicloom_intake_problems", "Problems that status lists", problems)
    yield from _outbox_metrics(outbox.backlogs(db, time.time()))


def _outbox_metrics(backlogs: list[outbox.Backlog]) -> Iterator[Metric]:
    def family(kind: _Family, name: str, meaning: str, values: Iterable[float]) -> Metric:
        made = kind(f"topicloom_outbox_{name}", meaning, labels=["destination"])
        for backlog, value in zip(backlogs, values, strict=True):
            made.add_metric([backlog["destination"]], value)
        return made

    gauge, counter = GaugeMetricFamily, CounterMetricFamily
    yield family(gauge, "waiting", "Messages to send", (b["waiting"] for b in backlogs))
    ages = (b["oldest_seconds"] or 0 for b in backlogs)
    yield family(gauge, "oldest_seconds", "How long the first has waited", ages)
    yield family(gauge, "failing", "1 if the last try failed", (bool(b["error"]) for b in backlogs))
    yield family(counter, "sent", "Messages delivered", (b["sent"] for b in backlogs))
    yield family(counter, "dropped", "Alerts given up", (b["dropped"] for b in backlogs))
