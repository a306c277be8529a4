"""The broker's own TLS, SASL and ACLs."""

import base64
import json
import logging
import os
import ssl
import time
from contextlib import closing
from urllib.parse import parse_qs

import pytest
from apache_kafka.server import PASSWORD, USER
from brokers import articles, count, wait_until
from kafka import KafkaConsumer, TopicPartition
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType
from kafka.net.transport import KafkaSSLTransport, KafkaTCPTransport

from topicloom.daemon.outputs.producer import Producer, Record
from topicloom.daemon.settings import Settings
from topicloom.knowledge import offsets

LOGIN = {"username": USER, "password": PASSWORD}
PROTOCOLS = {"MUTUAL": "SSL", "MISNAMED": "SSL", "MSK": "SASL_SSL"}


@pytest.fixture
def enter(apache, read_kafka, store, store_path, caplog):
    """Starts a reader at one of the listeners. Afterwards, no secret may have been written."""
    apache.produce(apache.create("news", 1), articles(0, 1))
    caplog.set_level(logging.DEBUG)
    shown = []

    def start(listener, **given):
        protocol = PROTOCOLS.get(listener, listener)
        settings = {"servers": apache.addresses[listener], "security_protocol": protocol}
        settings |= {"ca_file": apache.folder / "ca.pem"} if "SSL" in protocol else {}
        shown.append(Settings(kafka=settings | given).flat())
        read_kafka(apache, **settings | given)

    yield start
    read_kafka.stop()
    logged = [record.getMessage() for record in caplog.get_records("call")]
    assert "horse" not in f"{logged}{shown}"
    assert not any(b"horse" in path.read_bytes() for path in store_path.parent.glob("store.db*"))


@pytest.mark.parametrize(
    ("listener", "settings"),
    [
        ("SSL", {}),
        ("SASL_PLAINTEXT", LOGIN),
        ("SASL_SSL", LOGIN),
        ("SASL_SSL", LOGIN | {"sasl_mechanism": "SCRAM-SHA-256"}),
        ("SASL_SSL", LOGIN | {"sasl_mechanism": "SCRAM-SHA-512"}),
    ],
)
def test_records_come_through(store, enter, listener, settings):
    enter(listener, **settings)
    wait_until(lambda: count(store) == 1)


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-512"])
def test_results_are_written_with_the_same_login(apache, mechanism):
    apache.produce(topic := apache.create(partitions=1), articles(0, 1))  # it then has a leader
    settings = LOGIN | {
        "servers": apache.addresses["SASL_SSL"],
        "security_protocol": "SASL_SSL",
        "sasl_mechanism": mechanism,
        "ca_file": apache.folder / "ca.pem",
        "results_topic": topic,
    }
    with closing(Producer(Settings(kafka=settings).kafka)) as producer:
        producer.produce([Record(b"event/1", b"{}")])
    with closing(KafkaConsumer(**apache.client_options, consumer_timeout_ms=30_000)) as consumer:
        consumer.assign([partition := TopicPartition(topic, 0)])
        consumer.seek(partition, 1)
        message = next(consumer)
    assert (message.key, message.value) == (b"event/1", b"{}")


def test_mutual_tls_with_an_encrypted_key(store, apache, enter):
    files = {"cert_file": apache.folder / "client.crt", "key_file": apache.folder / "client.key"}
    enter("MUTUAL", **files, key_password=PASSWORD)
    wait_until(lambda: count(store) == 1)


def test_a_plain_authority_is_trusted_as_strictly_as_python_3_13_checks(store, enter, monkeypatch):
    usual = ssl.create_default_context

    def strict(**options):
        context = usual(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict)
    enter("SSL")
    wait_until(lambda: count(store) == 1)


@pytest.mark.parametrize(
    ("listener", "settings", "cause"),
    [
        ("SASL_SSL", LOGIN | {"password": "wrong horse"}, "Invalid username or password"),
        (
            "SASL_SSL",
            LOGIN | {"password": "wrong horse", "sasl_mechanism": "SCRAM-SHA-512"},
            "invalid credentials",
        ),
        ("SASL_PLAINTEXT", LOGIN | {"sasl_mechanism": "SCRAM-SHA-256"}, "kafka.sasl_mechanism"),
        ("SSL", {"ca_file": None}, "kafka.ca_file"),
        ("MISNAMED", {}, "mismatch"),
        ("MUTUAL", {}, "kafka.cert_file"),
        ("SSL", {"security_protocol": "PLAINTEXT", "ca_file": None}, "kafka.security_protocol"),
        ("SASL_SSL", {"security_protocol": "SSL"}, "kafka.security_protocol"),
    ],
)
def test_a_refusal_is_shown_with_its_cause(store, enter, problem, listener, settings, cause):
    enter(listener, **settings)
    problem(cause)
    assert count(store) == 0


@pytest.mark.parametrize("listener", ["SASL_PLAINTEXT", "SASL_SSL"])
def test_the_cause_is_heard_though_the_broker_has_hung_up(enter, problem, monkeypatch, listener):
    def late(receive):
        return lambda transport: time.sleep(0.1) or receive(transport)

    for kind in KafkaTCPTransport, KafkaSSLTransport:
        monkeypatch.setattr(kind, "_sock_recv", late(kind._sock_recv))
    enter(listener, **LOGIN | {"password": "wrong horse"})
    problem("Invalid username or password")


def test_acls_are_named_until_granted_and_the_group_needs_none(
    store, apache, enter, problem, caplog
):
    def allow(operation, kind, name):
        rule = "User:guest", "*", operation, ACLPermissionType.ALLOW, ResourcePattern(kind, name)
        with apache.admin() as admin:
            assert not admin.create_acls([ACL(*rule)])["failed"]

    enter("SASL_SSL", username="guest", password=PASSWORD, group="guests")
    problem("the topic news does not exist, or this user may not read it")
    allow(ACLOperation.DESCRIBE, ResourceType.TOPIC, "news")
    problem("needs the Read ACL")
    allow(ACLOperation.READ, ResourceType.TOPIC, "news")
    wait_until(lambda: count(store) == 1 and offsets.problems(store.db) == [])
    wait_until(lambda: "GroupAuthorizationFailed" in caplog.text)
    allow(ACLOperation.READ, ResourceType.GROUP, "guests")
    with closing(KafkaConsumer(**apache.client_options, group_id="guests")) as monitor:
        wait_until(lambda: monitor.committed(TopicPartition("news", 0)) == 1)


def test_the_group_needs_no_acl(store, apache, enter):
    rule = "User:guest", "*", ACLOperation.READ, ACLPermissionType.ALLOW
    with apache.admin() as admin:
        admin.create_acls([ACL(*rule, ResourcePattern(ResourceType.TOPIC, "news"))])
    enter("SASL_SSL", username="guest", password=PASSWORD)
    wait_until(lambda: count(store) == 1)


def unsigned_token(seconds):
    """What the broker's built-in validator takes. To a client, any token is opaque."""
    parts = {"alg": "none"}, {"sub": USER, "iat": time.time() - 1, "exp": time.time() + seconds}
    encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in parts)
    return "".join(f"{part.rstrip('=')}." for part in encoded)


def test_oauth_tokens_are_fetched_and_renewed(store, apache, enter, web_server, problem):
    issued = []

    def issue(request):
        if (
            request.headers["Authorization"].split()[1]
            != base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        ):
            return 401, {"error": "invalid_client"}
        assert parse_qs(request.body.decode()) == {
            "grant_type": ["client_credentials"],
            "scope": ["read"],
        }
        issued.append(unsigned_token(4))
        return 200, {"access_token": issued[-1], "token_type": "Bearer", "expires_in": 4}

    oauth = {
        "sasl_mechanism": "OAUTHBEARER",
        "oauth_token_url": web_server(issue),
        "oauth_scope": "read",
    }
    enter("SASL_SSL", **oauth, username=USER, password="wrong horse")
    problem("invalid_client")
    enter("SASL_SSL", **oauth, **LOGIN, oauth_extensions={"logicalCluster": "lkc-1"})
    wait_until(lambda: len(issued) >= 3)  # the broker ends a session when its token expires
    apache.produce("news", articles(1, 2))
    wait_until(lambda: count(store) == 2)


def test_an_oauth_token_from_a_file(store, enter, tmp_path, problem):
    (file := tmp_path / "token").write_text(unsigned_token(-60))
    enter("SASL_SSL", sasl_mechanism="OAUTHBEARER", oauth_token_file=file)
    problem("invalid_token")
    file.write_text(unsigned_token(3600) + "\n")
    wait_until(lambda: count(store) == 1)


def test_msk_iam(store, enter, monkeypatch, tmp_path, problem):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "MADEUPKEY")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", PASSWORD)
    enter("MSK", sasl_mechanism="AWS_MSK_IAM", aws_region="us-east-1")
    problem("invalid_token")
    enter("MSK", sasl_mechanism="AWS_MSK_IAM", aws_region="eu-west-1")
    wait_until(lambda: count(store) == 1)
