"""Encodes a game's own data as a google.protobuf.Any.

Deterministically, so that the order of a map's entries can give nothing away.
"""

from collections.abc import Mapping
from typing import Final

from google.protobuf import any_pb2, struct_pb2
from google.protobuf.message import Message

from turnfold_engine.rules.wire import Writer, layout_of

ANY: Final = layout_of(any_pb2.Any)
STRUCT: Final = layout_of(struct_pb2.Struct)
LIST: Final = layout_of(struct_pb2.ListValue)
VALUE: Final = layout_of(struct_pb2.Value)


def encoded_any(data: Message | Mapping[str, object]) -> bytes:
    packed = Writer(ANY)
    if isinstance(data, Message):
        packed.put("type_url", f"type.googleapis.com/{data.DESCRIPTOR.full_name}")
        packed.put("value", data.SerializeToString(deterministic=True))
    else:
        packed.put("type_url", "type.googleapis.com/google.protobuf.Struct")
        packed.put("value", _struct(data))
    return packed.encoded()


def _struct(fields: Mapping[str, object]) -> bytes:
    struct = Writer(STRUCT)
    # Generated code puts a key after any that it begins, and no UTF-8 byte is as high as 0xFF.
    for _, key in sorted([(key.encode() + b"\xff", key) for key in fields]):
        struct.put_entry("fields", key, _value(fields[key]))
    return struct.encoded()


def _value(data: object) -> bytes:
    value = Writer(VALUE)
    if data is None:
        value.put("null_value", 0)
    elif isinstance(data, bool):
        value.put("bool_value", data)
    elif isinstance(data, str):
        value.put("string_value", data)
    elif isinstance(data, (int, float)):
        value.put("number_value", data)
    elif isinstance(data, dict):
        value.put("struct_value", _struct(data))
    elif isinstance(data, (list, tuple)):
        items = Writer(LIST)
        for item in data:
            items.put("values", _value(item))
        value.put("list_value", items.encoded())
    elif isinstance(data, struct_pb2.Struct):
        value.put("struct_value", data.SerializeToString(deterministic=True))
    elif isinstance(data, struct_pb2.ListValue):
        value.put("list_value", data.SerializeToString(deterministic=True))
    else:
        raise ValueError(f"a Struct cannot hold a {type(data).__name__}")
    return value.encoded()
