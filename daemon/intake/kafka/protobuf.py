"""Protobuf messages as plain values, given their compiled schemas."""

from base64 import b64decode
from collections.abc import Mapping
from datetime import date
from importlib import import_module
from io import BytesIO
from typing import Any

from fastavro import schemaless_reader
from google.protobuf import json_format, text_format
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

from topicloom.daemon.intake.kafka.connect import decimal
from topicloom.daemon.intake.kafka.registry import Decode, Schema

# A registry takes Google's and Confluent's own files as known, and serves none of them.
_CONFLUENT_DECIMAL = """
    name: "confluent/type/decimal.proto" package: "confluent.type" syntax: "proto3"
    message_type {
        name: "Decimal"
        field { name: "value" number: 1 type: TYPE_BYTES }
        field { name: "precision" number: 2 type: TYPE_UINT32 }
        field { name: "scale" number: 3 type: TYPE_INT32 }
    }"""
_OPTIONS_ONLY = "confluent/meta.proto"


def protobuf_decoder(schemas: list[Schema]) -> Decode:
    """Each schema comes after those that it imports, and the last is the message's."""
    pool, added = DescriptorPool(), {_OPTIONS_ONLY}

    def add(file: Any) -> None:
        for name in file.dependency:
            if name not in added:
                add(_known_file(name))
        if _OPTIONS_ONLY in file.dependency:
            pool.Add(FileDescriptorProto(name=_OPTIONS_ONLY))
        added.add(file.name)
        pool.Add(file)

    for schema in schemas:
        file = FileDescriptorProto.FromString(b64decode(schema.text, validate=True))
        file.name = schema.name
        if file.name not in added:
            add(file)

    def decode(payload: bytes, is_key: bool) -> object:
        """It starts with the path to its type in the file, in numbers as Avro writes them."""
        stream = BytesIO(payload)
        n: Any = schemaless_reader(stream, "long", None)
        names, types = [file.package] if file.package else [], file.message_type
        for index in [schemaless_reader(stream, "long", None) for _ in range(n)] or [0]:
            names.append(types[index].name)
            types = types[index].nested_type
        message_class = GetMessageClass(pool.FindMessageTypeByName(".".join(names)))
        message = message_class.FromString(stream.read())
        if is_key:  # in which 0 is a value like any other
            return {f.name: _field(f, getattr(message, f.name)) for f in message.DESCRIPTOR.fields}
        return _plain(message)

    return decode


def _known_file(name: str) -> Any:
    if name == "confluent/type/decimal.proto":
        return text_format.Parse(_CONFLUENT_DECIMAL, FileDescriptorProto())
    if name.rpartition("/")[0] not in ("google/protobuf", "google/type"):
        raise ValueError(f"it imports {name}, to which the registry gives no reference")
    module = import_module(name.removesuffix(".proto").replace("/", ".") + "_pb2")
    return FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)


def _plain(message: Any) -> object:
    """Unlike Protobuf's JSON, it keeps numbers of 64 bits as numbers. Unset fields are left out."""
    match message.DESCRIPTOR.full_name:
        case "google.type.Date" if message.year and message.month and message.day:
            return date(message.year, message.month, message.day)
        case "confluent.type.Decimal":
            return decimal(message.value, message.scale)
        case name if name.startswith("google.protobuf.") and name != "google.protobuf.Any":
            return json_format.MessageToDict(message)
    return {field.name: _field(field, value) for field, value in message.ListFields()}


def _field(field: Any, value: Any) -> object:
    if isinstance(value, Mapping) and field.message_type.GetOptions().map_entry:
        inner = field.message_type.fields_by_name["value"]
        return {key: _single(inner, each) for key, each in value.items()}
    return [_single(field, each) for each in value] if field.is_repeated else _single(field, value)


def _single(field: Any, value: Any) -> object:
    if field.enum_type and (known := field.enum_type.values_by_number.get(value)):
        return known.name
    if field.type == field.TYPE_FLOAT:
        return float(f"{value:.7g}")  # 4.1, where widening gives 4.099999904
    return _plain(value) if field.message_type else value
