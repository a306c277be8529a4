"""Messages framed for a Schema Registry: a schema's id, then JSON, Avro or Protobuf."""

import json
import time
from collections.abc import Callable
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import quote
from uuid import UUID

from pydantic_core import from_json, to_json

from topicloom.daemon.intake.kafka.services import UnavailableError, call
from topicloom.daemon.settings.kafka import KafkaSettings

MAGIC_BYTES = (b"\0", b"\1")  # before an id of 4 bytes, and before a GUID of 16
PAUSE_SECONDS = 5.0  # a failure stands this long, so that each message does not wait for its own

_NOT_FOUND = (40401, 40402, 40403)  # the registry's codes for a subject, a version and a schema

Decode = Callable[[bytes, bool], object]  # of a payload, and whether it is a key


class Schema(NamedTuple):
    name: str  # by which others refer to it
    text: str


class SchemaRegistry:
    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._decoders: dict[str, Decode] = {}
        self._failures: dict[str, tuple[float, Exception]] = {}

    def as_json(self, framed: bytes, *, is_key: bool = False) -> bytes:
        """Raises ValueError if the message is at fault, and UnavailableError if the registry is."""
        size = 17 if framed[0] else 5
        label, payload = framed[1:size], framed[size:]
        if len(framed) < size:
            raise ValueError("not JSON, and too short to name a schema")
        if payload[:1] == b"{" and _is_json(payload):  # JSON is read without its schema
            return payload
        place = f"guids/{UUID(bytes=label)}" if framed[0] else f"ids/{int.from_bytes(label)}"
        decode = self._decoders.get(place) or self._load(place)
        try:
            return to_json(decode(payload, is_key), bytes_mode="base64", inf_nan_mode="null")
        except Exception as error:  # the decoders raise all kinds
            cause = str(error) or type(error).__name__
            raise ValueError(f"the message does not fit its schema ({place}): {cause}") from None

    def _load(self, place: str) -> Decode:
        if not self._settings.schema_registry:
            raise ValueError("not JSON: for Avro or Protobuf, set kafka.schema_registry")
        now = time.monotonic()
        self._failures = {key: known for key, known in self._failures.items() if known[0] > now}
        if known := self._failures.get("registry") or self._failures.get(place):
            raise known[1].with_traceback(None)
        try:
            self._decoders[place] = self._decoder(f"schemas/{place}")
        except (UnavailableError, ValueError) as error:
            culprit = "registry" if isinstance(error, UnavailableError) else place
            self._failures[culprit] = time.monotonic() + PAUSE_SECONDS, error
            raise
        return self._decoders[place]

    def _decoder(self, path: str) -> Decode:
        found = self._get(path)
        kind = found.get("schemaType", "AVRO")
        if kind == "JSON":
            return lambda payload, _: from_json(payload)
        # Protobuf is asked for in its compiled form, which needs no parser.
        options = "format=serialized" if kind == "PROTOBUF" else ""
        schemas: dict[str, Schema] = {}
        self._gather(
            "message", self._get(f"{path}?{options}") if options else found, options, schemas
        )
        try:
            if kind == "AVRO":
                return _avro_decoder(list(schemas.values()))
            from topicloom.daemon.intake.kafka.protobuf import protobuf_decoder

            return protobuf_decoder(list(schemas.values()))
        except Exception as error:
            raise ValueError(f"the {kind} schema at {path} cannot be read: {error}") from None

    def _gather(
        self, name: str, found: dict[str, Any], options: str, schemas: dict[str, Schema]
    ) -> None:
        """Add a schema, after those that it refers to. The registry allows no circles."""
        for other in found.get("references") or ():
            if other["name"] not in schemas:
                path = f"subjects/{quote(other['subject'], safe='')}/versions/{other['version']}"
                referred = self._get(f"{path}?deleted=true&{options}".rstrip("&"))
                self._gather(other["name"], referred, options, schemas)
        schemas[name] = Schema(name, found["schema"])

    def _get(self, path: str) -> dict[str, Any]:
        settings = self._settings
        url = f"{str(settings.schema_registry).rstrip('/')}/{path}"
        try:
            status, answer = call(url, settings.schema_registry_login, settings)
        except UnavailableError as error:
            raise UnavailableError(f"waiting for the schema registry: {error}") from None
        if answer.get("error_code") in _NOT_FOUND:
            raise ValueError(f"the schema registry has nothing at {path.partition('?')[0]}")
        if "schema" not in answer:
            login = " (check kafka.schema_registry_username and _password)" * (status in (401, 403))
            raise UnavailableError(
                f"waiting for the schema registry: {url} answered {status}{login}"
            )
        return answer


def _is_json(payload: bytes) -> bool:
    try:
        from_json(payload)
    except ValueError:
        return False
    return True


def _avro_decoder(schemas: list[Schema]) -> Decode:
    """The last schema is the message's."""
    from fastavro import parse_schema, schemaless_reader

    def with_dates(node: dict[str, Any]) -> dict[str, Any]:
        is_date = node.get("connect.name") == "io.debezium.time.Date"
        return node | {"logicalType": "date"} if is_date else node

    named: dict[str, Any] = {}
    parsed = [parse_schema(json.loads(s.text, object_hook=with_dates), named) for s in schemas]
    return lambda payload, _: schemaless_reader(BytesIO(payload), parsed[-1], None)
