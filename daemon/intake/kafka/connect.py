"""What Kafka Connect wraps a record in, and Debezium a change to a table's row."""

from base64 import b64decode
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECONDS = {  # in one unit of each logical type of time
    "org.apache.kafka.connect.data.Timestamp": 1e3,
    "io.debezium.time.Timestamp": 1e3,
    "io.debezium.time.MicroTimestamp": 1,
    "io.debezium.time.NanoTimestamp": 1e-3,
}
_DATES = ("org.apache.kafka.connect.data.Date", "io.debezium.time.Date")
_DECIMAL = "org.apache.kafka.connect.data.Decimal"


def is_envelope(content: object) -> bool:
    """As JsonConverter writes with `schemas.enable`, which is its default."""
    if not (isinstance(content, dict) and content.keys() == {"schema", "payload"}):
        return False
    return content["schema"] is None or (
        isinstance(content["schema"], dict) and "type" in content["schema"]
    )


def is_change(content: dict[str, Any]) -> bool:
    """Debezium's event: `op` says what happened to a row, and `source` in which database."""
    source = content.get("source")
    return isinstance(content.get("op"), str) and isinstance(source, dict) and "connector" in source


def typed(value: Any, schema: Any) -> Any:
    """An envelope's payload, with its dates and decimals as people write them.

    >>> typed(20151, {"type": "int32", "name": "org.apache.kafka.connect.data.Date"})
    '2025-03-04'
    """
    if not isinstance(schema, dict):
        return value
    name = schema.get("name")
    try:
        match value:
            case dict() if "fields" in schema:
                fields = {field["field"]: field for field in schema["fields"]}
                return {key: typed(inner, fields.get(key)) for key, inner in value.items()}
            case list():
                return [typed(inner, schema.get("items")) for inner in value]
            case int() if name in _DATES:
                return day(value)
            case int() if name in _MICROSECONDS:
                return (_EPOCH + timedelta(microseconds=value * _MICROSECONDS[name])).isoformat()
            case str() if name == _DECIMAL:
                return decimal(value, int(schema["parameters"]["scale"]))
    except (ArithmeticError, LookupError, TypeError, ValueError):
        pass  # such as a date of "infinity": it is judged as it stands, if a field needs it
    return value


def day(since_1970: int) -> str:
    return date.fromordinal(_EPOCH.toordinal() + since_1970).isoformat()


def decimal(unscaled: str | bytes, scale: int) -> int | float:
    """The digits are an integer in bytes, or those in Base64 of either alphabet.

    >>> decimal("LQ==", 1), decimal("A+k=", 0)
    (4.5, 1001)
    """
    raw = b64decode(unscaled, "-_") if isinstance(unscaled, str) else unscaled
    digits = int.from_bytes(raw, signed=True)
    return digits if scale == 0 else float(f"{digits}e{-scale}")


def number(value: Any) -> Any:
    """A decimal that carries its own scale as a number, and any other value as it is."""
    if isinstance(value, dict) and value.keys() == {"scale", "value"}:
        with suppress(ArithmeticError, TypeError, ValueError):
            return decimal(value["value"], value["scale"])
    return value
