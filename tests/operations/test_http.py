import json
import re
import stat
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from topicloom.daemon.intake.entries import MAX_BODY_BYTES
from topicloom.daemon.settings import Settings
from topicloom.daemon.store import Store
from topicloom.daemon.web.api import route_of
from topicloom.daemon.web.app import create_app
from topicloom.errors import UsageError

BEARER = {"Authorization": "Bearer open-sesame"}
REVIEW = {"domain": "pots", "text": "The lid fits well."}


@pytest.fixture
def serve(store_path):
    def client(**http):
        app = create_app(store_path, Settings(http={"token": "open-sesame"} | http))
        return TestClient(app, base_url="http://localhost:8470")

    return client


def test_every_query_has_a_route_and_no_local_command_does(serve):
    paths = serve().get("/openapi.json").json()["paths"]
    for command in Store.commands():
        methods = {"query": {"get", "post"}, "write": {"post"}, "local": set()}[command.access]
        assert set(paths.get(route_of(command), ())) == methods


def test_every_write_needs_the_token(serve):
    client = serve()
    writes = [route_of(command) for command in Store.commands() if command.access == "write"]
    for path in ("/api/ingest/reviews", *writes):
        assert client.post(path, json={}).status_code == 401
        assert client.post(path, json={}, headers={"Authorization": "Bearer no"}).status_code == 401
        assert client.post(path, json={}, auth=("anyone", "open-sesame")).status_code == 401


def test_with_no_token_set_one_is_made_for_the_owner_alone(serve, store_path):
    serve(token=None)
    file = Path(f"{store_path}.token")
    token = file.read_text().strip()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    headers = {"Authorization": f"Bearer {token}"}
    assert serve(token=None).post("/api/ingest/reviews", json=[REVIEW], headers=headers).is_success


def test_an_allowed_host_may_be_written_with_its_port(serve):
    client = serve(allowed_hosts=["News.example:8443"])
    for host, status in (("news.example:8443", 200), ("other.example:8443", 421)):
        assert client.get("/api/status", headers=BEARER | {"Host": host}).status_code == status


@pytest.mark.parametrize("exposed", [{"host": "0.0.0.0"}, {"allowed_hosts": ["news.example"]}])
def test_off_loopback_reads_need_the_token_too(serve, exposed):
    client = serve(**exposed)
    for path in ("/api/status", "/metrics", "/openapi.json", "/"):
        assert client.get(path).status_code == 401
    assert client.post("/api/sql", json={"query": "SELECT 1"}).status_code == 401
    assert client.get("/api/status", headers=BEARER).is_success
    assert client.get("/api/status", auth=("anyone", "open-sesame")).is_success
    assert client.get("/healthz").is_success
    assert client.get("/readyz").json() == {"ready": True}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8470"}, 200),
        ({"Host": "[::1]:8470"}, 200),
        ({"Origin": "http://localhost:8470"}, 200),
        ({"Host": "rebound.example:8470"}, 421),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_host_and_origin_are_checked(serve, headers, status):
    assert serve().get("/api/status", headers=headers).status_code == status


def test_records_are_stored_by_the_one_path(serve):
    client = serve()
    report = client.post(
        "/api/ingest/reviews", json=[REVIEW, {"text": "lost"}], headers=BEARER
    ).json()
    assert (report["stored"], report["rejected"]) == (1, 1)
    assert "domain" in client.get("/api/rejections").json()["rows"][0]["reason"]
    assert client.post("/api/ingest/reviews", json=[{"a": 1}], headers=BEARER).status_code in (
        400,
        422,
    )


def test_a_body_past_the_limit_is_refused_unread(serve):
    headers = BEARER | {"Content-Length": str(MAX_BODY_BYTES + 1)}
    assert serve().post("/api/ingest/news", content=b"[]", headers=headers).status_code == 413


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/api/topics", 400, "domain"),
        ("/api/topics?domain=nowhere", 404, "no domain"),
        ("/api/jobs?limit=0", 400, "limit"),
        ("/api/jobs?colour=red", 400, "colour"),
        ("/api/jobs?id=99999999999999999999", 400, "too large"),
        ("/api/sql?query=DELETE FROM reviews", 400, "read-only"),
        ("/api/sql?query=SELECT 1&seconds=9999", 400, "seconds"),
        ("/api/chain?id=1&label=renamed", 400, "label"),
    ],
)
def test_mistakes_are_named(serve, path, status, cause):
    answer = serve().get(path)
    assert answer.status_code == status
    assert cause in answer.json()["error"]


@pytest.mark.parametrize(
    "command", ["slices", "chains", "domains", "links", "jobs", "settings", "topics camera"]
)
def test_pages_add_up_to_what_the_command_prints(demo_store, serve, cli, command):
    name, *domain = command.split()
    client, rows = serve(token=None), []
    printed = json.loads(cli(name, *domain, "--json").out)
    following = f"/api/{name}?limit={max(2, len(printed) // 3)}" + "".join(
        f"&domain={d}" for d in domain
    )
    if isinstance(printed, dict):
        assert client.get(following).json() == printed
        return
    while following:
        page = client.get(following).json()
        rows, following = rows + page["rows"], page["next"]
    assert rows == printed != []


def test_csv_is_whole_and_safe_in_a_spreadsheet(serve):
    answer = serve().get("/api/sql", params={"query": "SELECT '=1+1' AS café", "format": "csv"})
    assert answer.content.decode("utf-8-sig").split() == ["café", "'=1+1"]


def test_metrics_count_what_the_store_holds(demo_store, serve):
    families = text_string_to_metric_families(serve().get("/metrics").text)
    samples = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert samples["topicloom_records", "reviews"] == demo_store.status()["reviews"]
    assert samples["topicloom_fit_seconds_count", "slice"] == len(demo_store.slices())
    assert samples[("topicloom_last_tick_age_seconds",)] > 0
    assert samples[("topicloom_late_articles",)] == samples[("topicloom_rejections",)] == 0


def test_every_route_describes_its_result(serve):
    described = serve().get("/openapi.json").json()

    def fields(schema):
        return described["components"]["schemas"][schema["$ref"].rpartition("/")[2]]["properties"]

    def result(route):
        return route["responses"]["200"]["content"].get("application/json", {}).get("schema")

    routes = {path: next(iter(methods.values())) for path, methods in described["paths"].items()}
    assert [path for path, route in routes.items() if not result(route)] == [
        "/metrics",
        "/feed.xml",
    ]
    page = fields(result(routes["/api/jobs"]))
    assert set(page) == set(serve().get("/api/jobs").json())
    assert fields(page["rows"]["items"])["failures"]["type"] == "integer"
    assert set(fields(result(routes["/api/status"]))) == set(serve().get("/api/status").json())


@pytest.mark.parametrize("wrong", ["limit", "offset"])
@pytest.mark.parametrize("name", ["jobs", "chains", "slices", "domains", "rejections"])
def test_negative_paging_is_refused_in_every_interface(store, cli, serve, name, wrong):
    with pytest.raises(UsageError, match="negative"):
        getattr(store, name)(**{wrong: -1})
    assert "negative" in cli(name, f"--{wrong}", -1, code=2).err
    assert serve().get(f"/api/{name}?{wrong}=-1").status_code == 400


def test_prometheus_as_deployed_gets_a_token_that_opens_the_metrics_alone(serve, tmp_path):
    deploy = Path(__file__).parents[2] / "deploy"
    (read,) = re.findall(r"credentials_file: (\S+)", (deploy / "prometheus.yml").read_text())
    assert f"METRICS_TOKEN_FILE: {read}" in (deploy / "compose.yaml").read_text()
    file = tmp_path / "metrics.token"
    client = serve(host="0.0.0.0", metrics_token_file=file)
    scraper = {"Authorization": f"Bearer {file.read_text().strip()}"}
    assert file.stat().st_mode & stat.S_IROTH
    assert client.get("/metrics", headers=scraper).is_success
    assert client.get("/api/status", headers=scraper).status_code == 401
    assert client.post("/api/refit", json={"what": "all"}, headers=scraper).status_code == 401


def test_a_token_may_end_in_the_newline_of_its_file(serve):
    assert serve(token="open-sesame\n").post("/api/tick", json={}, headers=BEARER).is_success
    with pytest.raises(ValueError, match=r"http\.token"):
        serve(token=" \n")


def test_a_post_with_nothing_to_say_needs_no_body(serve):
    client = serve()
    assert client.post("/api/tick", headers=BEARER).is_success
    assert client.post("/api/refit", headers=BEARER).status_code == 400
