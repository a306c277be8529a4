"""What real producers send, made by confluent-kafka's serialisers against a mock registry."""

import base64
import json
import re
import uuid
from datetime import UTC, datetime
from decimal import Decimal
from urllib.parse import unquote, urlsplit

import pytest
from brokers import articles, count, wait_until
from confluent_kafka.schema_registry import (
    Schema,
    SchemaReference,
    SchemaRegistryClient,
    header_schema_id_serializer,
)
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.confluent import meta_pb2
from confluent_kafka.schema_registry.confluent.type import decimal_pb2
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pool, message_factory, text_format, timestamp_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.type import date_pb2

from topicloom.daemon.intake.kafka import registry as registry_module
from topicloom.knowledge import offsets

SENT = datetime(2025, 3, 4, 9, 30, tzinfo=UTC)
REVIEW = {"id": "7", "text": "Sharp lens", "rating": 4.5, "published": "2025-03-04T09:30:00Z"}
LOGIN = {"schema_registry_username": "ada", "schema_registry_password": "horse"}
BY_SUBJECT = {"subject.name.strategy.type": "TOPIC"}


class MockRegistry:
    """The part of Confluent's REST interface that serialisers and readers use."""

    def __init__(self, web_server):
        self.schemas, self.outage, self.n_reads = [], None, 0
        self.url = web_server(self.answer)
        self.client = SchemaRegistryClient({"url": self.url, "basic.auth.user.info": "ada:horse"})
        self.settings = {"schema_registry": self.url, **LOGIN}

    def answer(self, request):
        if self.outage:
            return self.outage
        if request.headers["Authorization"] != f"Basic {base64.b64encode(b'ada:horse').decode()}":
            return 401, {"error_code": 401, "message": "Unauthorized"}
        address = urlsplit(request.path)
        path = unquote(address.path)
        if request.body:
            subject = re.fullmatch("/subjects/(.*?)(/versions)?", path)[1]
            return 200, self.register(subject, json.loads(request.body))
        self.n_reads += 1
        for known in self.schemas:
            own = "schemas/ids/{id} schemas/guids/{guid} subjects/{subject}/versions/{version}"
            if path[1:] in own.format_map(known).split():
                as_text = (
                    known.get("schemaType") == "PROTOBUF" and "serialized" not in address.query
                )
                return 200, known | ({"schema": 'syntax = "proto3";'} if as_text else {})
        return 404, {"error_code": 40403, "message": "Schema not found"}

    def register(self, subject, given):
        for known in self.schemas:
            if (known["subject"], known["schema"]) == (subject, given["schema"]):
                return known
        n = len(self.schemas) + 1
        if given.get("schemaType") == "AVRO":  # the default, which the registry leaves unsaid
            del given["schemaType"]
        self.schemas.append(
            given | {"id": n, "guid": str(uuid.uuid4()), "subject": subject, "version": n}
        )
        return self.schemas[-1]

    def avro(self, schema, content, field=MessageField.VALUE, references=(), headers=None):
        options = BY_SUBJECT | (
            {"schema.id.serializer": header_schema_id_serializer} if headers is not None else {}
        )
        serialiser = AvroSerializer(
            self.client, Schema(json.dumps(schema), "AVRO", list(references)), conf=options
        )
        return serialiser(content, SerializationContext("reviews", field, headers))

    def protobuf(self, message, field=MessageField.VALUE):
        serialiser = ProtobufSerializer(type(message), self.client, BY_SUBJECT)
        return serialiser(message, SerializationContext("reviews", field))


@pytest.fixture
def registry(web_server, monkeypatch):
    monkeypatch.setattr(registry_module, "PAUSE_SECONDS", 0.1)
    return MockRegistry(web_server)


@pytest.fixture
def read(store, own_broker, read_kafka, caught_up):
    """Sends messages to a topic of reviews, reads it, and returns the stored reviews."""
    own_broker.create("reviews", 1)

    def send(values, keys=None, headers=None, **settings):
        read_kafka.stop()  # or an earlier reader, with other settings, could take them
        own_broker.produce("reviews", values, keys=keys, headers=headers)
        read_kafka(own_broker, domains={"reviews": "camera"}, **settings)
        caught_up("reviews")
        return store.db.rows("SELECT id, text, rating, published FROM reviews ORDER BY id")

    return send


def record(name, /, **fields):
    listed = [{"name": field, "type": kind} for field, kind in fields.items()]
    return {"type": "record", "name": name, "fields": listed}


AVRO_REVIEW = record(
    "Review",
    id="long",
    text=["null", "string"],
    rating={"type": "bytes", "logicalType": "decimal", "precision": 2, "scale": 1},
    published={"type": "long", "logicalType": "timestamp-millis"},
)
AVRO_CONTENT = {"id": 7, "text": "Sharp lens", "rating": Decimal("4.5"), "published": SENT}


def protobuf_types():
    """As protoc would make them. The review is neither the file's first type nor at its top."""
    pool = descriptor_pool.Default()
    imports = [
        "shop/author.proto",
        *(m.DESCRIPTOR.name for m in (timestamp_pb2, date_pb2, meta_pb2, decimal_pb2)),
    ]
    author = """name: "shop/author.proto" package: "shop" syntax: "proto3"
        message_type { name: "Author" field { name: "name" number: 1 type: TYPE_STRING } }"""
    review = f"""name: "shop/review.proto" package: "shop" syntax: "proto3" dependency: {imports}
        enum_type {{ name: "Shop"
            value {{ name: "UNSAID" number: 0 }} value {{ name: "WEB" number: 1 }} }}
        message_type {{ name: "Key"
            field {{ name: "tenant" number: 1 type: TYPE_INT32 }}
            field {{ name: "pk" number: 2 type: TYPE_INT32 }} }}
        message_type {{ name: "Outer" nested_type {{ name: "Review"
            field {{ name: "id" number: 1 type: TYPE_INT64 }}
            field {{ name: "review_text" number: 2 type: TYPE_STRING }}
            field {{ name: "rating" number: 3 type: TYPE_FLOAT }}
            field {{ name: "published" number: 4 type_name: ".google.protobuf.Timestamp" }}
            field {{ name: "author" number: 5 type_name: ".shop.Author" }}
            field {{ name: "shop" number: 6 type_name: ".shop.Shop" }}
            field {{ name: "bought" number: 7 type_name: ".google.type.Date" }}
            field {{ name: "paid" number: 8 type_name: ".confluent.type.Decimal" }}
            field {{ name: "votes" number: 9 type: TYPE_INT32 label: LABEL_REPEATED }} }} }}"""
    for text in (author, review):
        pool.Add(text_format.Parse(text, FileDescriptorProto()))
    found = map(pool.FindMessageTypeByName, ("shop.Key", "shop.Outer.Review"))
    return map(message_factory.GetMessageClass, found)


def test_json_schema_needs_no_registry(registry, read):
    serialiser = JSONSerializer(
        '{"title": "Review", "type": "object"}', registry.client, conf=BY_SUBJECT
    )
    assert read([serialiser(REVIEW, SerializationContext("reviews", MessageField.VALUE))]) == [
        REVIEW
    ]


def test_avro_with_a_reference_and_two_versions(store, registry, read):
    author = registry.register("author", {"schema": json.dumps(record("Author", name="string"))})
    newer = record("Review", id="string", text="string", rating="int", author="Author")
    content = {"id": "8", "text": "Weak battery", "rating": 2, "author": {"name": "Ada"}}
    references = [SchemaReference("Author", "author", author["version"])]
    messages = [
        registry.avro(AVRO_REVIEW, AVRO_CONTENT),
        registry.avro(newer, content, references=references),
    ]
    registry.n_reads = 0
    first, second = read(messages * 20, **registry.settings)
    assert (first, second["text"], second["rating"]) == (REVIEW, "Weak battery", 2)
    assert (
        store.db.value("SELECT metadata FROM reviews WHERE id = '8'") == '{"author":{"name":"Ada"}}'
    )
    assert registry.n_reads == 3


def test_a_schema_named_in_a_header(registry, read):
    value = registry.avro(AVRO_REVIEW, AVRO_CONTENT, headers=(headers := []))
    assert read([value], headers=headers, **registry.settings) == [REVIEW]


def test_protobuf(store, registry, read):
    key, review = protobuf_types()
    others = {
        "author": {"name": "Ada"},
        "shop": "WEB",
        "bought": {"year": 2025, "month": 2, "day": 1},
        "paid": {"value": (19999).to_bytes(2), "scale": 2},
        "votes": [1, 2],
    }
    message = review(id=7, review_text="Sharp lens", rating=4.1, published=SENT, **others)
    assert read([registry.protobuf(message)], **registry.settings) == [REVIEW | {"rating": 4.1}]
    assert json.loads(store.db.value("SELECT metadata FROM reviews")) == others | {
        "bought": "2025-02-01",
        "paid": 199.99,
    }
    keys = [registry.protobuf(key(**part), MessageField.KEY) for part in ({"tenant": 1}, {"pk": 1})]
    stored = read([registry.protobuf(message)] * 2, keys, key_is_id=True, **registry.settings)
    assert [row["id"] for row in stored] == ["0/1", "1/0", "7"]


@pytest.mark.parametrize(
    ("outage", "cause"),
    [
        ((503, {"error_code": 50001}), "answered 503"),
        ((401, {"error_code": 401}), "kafka.schema_registry_username"),
        ((404, {"error_code": 404}), "answered 404"),  # a wrong path, and not a missing schema
        ((200, "a proxy's page"), "not with a JSON object"),
    ],
)
def test_a_registry_outage_makes_its_partition_wait(
    store, own_broker, registry, read_kafka, caught_up, problem, outage, cause
):
    own_broker.produce(own_broker.create("reviews", 1), [registry.avro(AVRO_REVIEW, AVRO_CONTENT)])
    registry.outage = outage
    read_kafka(own_broker, domains={"reviews": "camera"}, **registry.settings)
    assert cause in problem("waiting for the schema registry")
    own_broker.produce(own_broker.create("news"), articles(0, 2))
    wait_until(lambda: count(store) == 2)
    registry.outage = None
    caught_up("reviews")
    assert (count(store, "reviews"), count(store, "rejections")) == (1, 0)
    wait_until(lambda: offsets.problems(store.db) == [])


def test_messages_at_fault_are_rejected_and_hold_up_nothing(store, registry, read):
    good = registry.avro(AVRO_REVIEW, AVRO_CONTENT)
    broken = registry.register("broken", {"schema": '{"type": "nothing"}'})
    bad = {
        b"\0\0": "too short",
        good[:-4]: "does not fit its schema",
        b"\0\0\0\0\x63" + good[5:]: "has nothing at schemas/ids/99",
        b"\0" + broken["id"].to_bytes(4) + good[5:]: "cannot be read",
    }
    assert read([*bad, good], **registry.settings) == [REVIEW]
    for row in store.db.rows("SELECT payload, reason FROM rejections"):
        assert bad.pop(row["payload"]) in row["reason"]
    assert not bad


def debezium_avro(registry, op, pk, body=None):
    """The shapes that Debezium's manual gives, for a table whose primary key is `pk`."""
    row = record(
        "Value",
        pk="int",
        body=["null", "string"],
        rating=["null", record("VariableScaleDecimal", scale="int", value="bytes")],
        published=["null", {"type": "int", "connect.name": "io.debezium.time.Date"}],
    )
    source = record("Source", connector="string")
    envelope = record(
        "Envelope", before=["null", row], after=["null", "Value"], source=source, op="string"
    )
    values = {
        "pk": pk,
        "body": body,
        "rating": {"scale": 1, "value": bytes([45])},
        "published": 20151,
    }
    sides = {"before": values, "after": None} if op == "d" else {"before": None, "after": values}
    value = registry.avro(envelope, sides | {"source": {"connector": "postgresql"}, "op": op})
    return registry.avro(record("Key", pk="int"), {"pk": pk}, MessageField.KEY), value


def test_debezium_creates_updates_and_deletes(store, registry, read):
    changes = [("r", 1, "Draft"), ("c", 2, "Gone"), ("c", 3, "Kept"), ("u", 1, "Final"), ("d", 2)]
    keys, values = zip(*(debezium_avro(registry, *change) for change in changes), strict=True)
    rest = {"rating": 4.5, "published": "2025-03-04T00:00:00Z"}
    expected = [{"id": "1", "text": "Final"} | rest, {"id": "3", "text": "Kept"} | rest]
    assert read([*values, None], [*keys, keys[-1]], **registry.settings) == expected
    # After a restart, and compaction that left only the tombstone of a deletion.
    assert read([None], [keys[2]], **registry.settings) == expected[:1]
    assert count(store, "rejections") == 0


def change(op, **sides):
    return {"source": {"connector": "postgresql", "table": "cameras"}, "op": op} | sides


def test_debezium_with_a_mapped_id_or_no_key(read):
    rows = [{"pk": n, "slug": f"review-{n}", "body": "Fine"} for n in range(2)]
    changes = [*(change("c", after=row) for row in rows), change("d", before=rows[0]), None]
    keys = ['{"pk": 0}', '{"pk": 1}', None, "review-1"]
    assert [row["id"] for row in read(changes, keys, fields={"reviews": {"id": "slug"}})] == [
        "review-1"
    ]


def test_debezium_changes_that_would_lose_text_are_rejected(store, read):
    withheld = change("u", after={"body": "__debezium_unavailable_value", "rating": 2})
    changes = [change("c", after={"body": "Long"}), withheld, change("t"), change("m")]
    assert [row["text"] for row in read(changes, ['{"pk": 1}'] * 2 + [None] * 2)] == ["Long"]
    truncated, incomplete = (row["reason"] for row in store.rejections())
    assert "truncated" in truncated and "REPLICA IDENTITY FULL" in incomplete


def test_debezium_rows_that_a_transform_has_unwrapped(store, read):
    rows = [{"body": "Fine", "__op": "c", "__deleted": gone} for gone in ("false", "false", "true")]
    assert [row["id"] for row in read(rows, ['{"pk": 1}', '{"pk": 2}', '{"pk": 1}'])] == ["2"]
    assert store.db.value("SELECT metadata FROM reviews") is None


def test_a_mapping_may_name_the_whole_path(store, read):
    row = {"id": 7, "said": "Sharp lens", "rating": 4.5, "published": 1_741_080_600_000_000}
    mapping = {"text": "payload.after.said", "item": "payload.source.table"}
    assert read(
        [{"schema": None, "payload": change("c", after=row)}], fields={"reviews": mapping}
    ) == [REVIEW]
    assert store.db.rows("SELECT item, metadata FROM reviews") == [
        {"item": "cameras", "metadata": None}
    ]


def test_records_that_only_look_wrapped_are_left_alone(store, read):
    own = {"op": "c", "payload": {"text": "Not this"}, "schema": "v2", "source": {"name": "web"}}
    assert read([REVIEW | own], ['{"pk": 1}']) == [REVIEW]


def test_avro_rejected_for_want_of_a_registry_is_recovered(store, registry, read, monkeypatch):
    key, value = debezium_avro(registry, "c", 1, "Sharp lens")
    assert read([value], [key]) == []
    assert "set kafka.schema_registry" in store.rejections()[0]["reason"]
    for name, setting in registry.settings.items():
        monkeypatch.setenv(f"TOPICLOOM_KAFKA__{name.upper()}", setting)
    assert store.rejections_retry()["stored"] == 1
    assert store.db.rows("SELECT id, text FROM reviews") == [{"id": "1", "text": "Sharp lens"}]


def test_a_retry_also_replays_tombstones(store, registry, read, monkeypatch):
    keys = [
        registry.avro({"type": "string"}, id_, MessageField.KEY) for id_ in ("kept", "gone", "gone")
    ]
    value = registry.avro(AVRO_REVIEW, AVRO_CONTENT)
    assert read([value, value, None], keys, key_is_id=True) == []
    for name, setting in (registry.settings | {"key_is_id": "true"}).items():
        monkeypatch.setenv(f"TOPICLOOM_KAFKA__{name.upper()}", setting)
    store.rejections_retry()
    assert (store.db.column("SELECT id FROM reviews"), count(store, "rejections")) == (["kept"], 0)


def test_an_envelope_with_no_payload_is_a_tombstone(read):
    values = [{"schema": None, "payload": payload} for payload in (REVIEW, REVIEW, None)]
    keys = [json.dumps({"schema": {"type": "string"}, "payload": id_}) for id_ in "aba"]
    assert [row["id"] for row in read(values, keys, key_is_id=True)] == ["b"]
