"""Writes protobuf's wire format. Compiled, it is several times as fast as building a message."""

from collections.abc import Iterable
from typing import Any, Final, final

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from librt.strings import BytesWriter, write_f64_le
from mypy_extensions import i64

# Wire types.
VARINT: Final = 0
FIXED_64: Final = 1
DELIMITED: Final = 2

# How a field's value is written.
TEXT: Final = 0
ENCODED: Final = 1
UNSIGNED: Final = 2
ZIGZAG: Final = 3
DOUBLE: Final = 4

# For each type that Turnfold's views use: its form, its wire type, and its least and most value.
TYPES: Final[dict[int, tuple[int, int, int, int]]] = {
    FieldDescriptor.TYPE_STRING: (TEXT, DELIMITED, 0, 0),
    FieldDescriptor.TYPE_BYTES: (ENCODED, DELIMITED, 0, 0),
    FieldDescriptor.TYPE_MESSAGE: (ENCODED, DELIMITED, 0, 0),
    FieldDescriptor.TYPE_BOOL: (UNSIGNED, VARINT, 0, 1),
    FieldDescriptor.TYPE_ENUM: (UNSIGNED, VARINT, 0, 2**31 - 1),
    FieldDescriptor.TYPE_UINT32: (UNSIGNED, VARINT, 0, 2**32 - 1),
    FieldDescriptor.TYPE_INT64: (UNSIGNED, VARINT, 0, 2**63 - 1),
    FieldDescriptor.TYPE_SINT32: (ZIGZAG, VARINT, -(2**31), 2**31 - 1),
    FieldDescriptor.TYPE_DOUBLE: (DOUBLE, FIXED_64, 0, 0),
}


@final
class Field:
    def __init__(self, descriptor: Any) -> None:
        form, wire_type, least, most = TYPES[descriptor.type]
        self.name: str = descriptor.full_name
        self.form: i64 = form
        self.least: i64 = least
        self.most: i64 = most
        self.is_packed: bool = descriptor.is_packed
        self.tag: i64 = descriptor.number << 3 | (DELIMITED if self.is_packed else wire_type)
        self.keeps_default: bool = descriptor.has_presence or descriptor.is_repeated
        self.entry: list[Field] = []
        """The key and the value, if it is a map."""
        if descriptor.message_type and descriptor.message_type.GetOptions().map_entry:
            self.entry = [Field(part) for part in descriptor.message_type.fields]


_LAYOUTS: Final[dict[type[Message], dict[str, Field]]] = {}


def layout_of(kind: type[Message]) -> dict[str, Field]:
    """The fields that a Writer can write, by name."""
    if kind not in _LAYOUTS:
        fields = kind.DESCRIPTOR.fields
        _LAYOUTS[kind] = {field.name: Field(field) for field in fields if field.type in TYPES}
    return _LAYOUTS[kind]


@final
class Writer:
    """Encodes one message. A field that is itself a message is given as its encoding.

    Written in the order of their numbers, the fields give the bytes that generated code does.
    """

    def __init__(self, layout: dict[str, Field]) -> None:
        self._fields = layout
        self._out = BytesWriter()

    def put(self, name: str, value: object) -> None:
        """Set a field, or add to a repeated one. As in a message's constructor, None is unset."""
        if value is not None:
            field = self._fields[name]
            if field.keeps_default or value:
                _write_field(self._out, field, value)

    def extend(self, name: str, values: Iterable[object]) -> None:
        field = self._fields[name]
        if not field.is_packed:
            for value in values:
                _write_field(self._out, field, value)
            return
        packed = BytesWriter()
        for value in values:
            _write_value(packed, field, value)
        if len(packed) > 0:
            _write_varint(self._out, field.tag)
            _write_delimited(self._out, packed.getvalue())

    def put_entry(self, name: str, key: str, value: object) -> None:
        """Add to a map."""
        field, entry = self._fields[name], BytesWriter()
        _write_field(entry, field.entry[0], key)
        _write_field(entry, field.entry[1], value)
        _write_field(self._out, field, entry.getvalue())

    def encoded(self) -> bytes:
        return self._out.getvalue()


def _write_field(out: BytesWriter, field: Field, value: object) -> None:
    if field.is_packed:
        raise TypeError(f"{field.name} is packed, so it is written with extend")
    _write_varint(out, field.tag)
    _write_value(out, field, value)


def _write_value(out: BytesWriter, field: Field, value: Any) -> None:
    if field.form == ENCODED:
        _write_delimited(out, value)
    elif isinstance(value, bytes):
        raise TypeError(f"{field.name} is not a message")
    elif field.form == TEXT:
        text: str = value
        _write_delimited(out, text.encode())
    elif field.form == DOUBLE:
        write_f64_le(out, value)
    else:
        number: i64 = value
        if not field.least <= number <= field.most:
            raise ValueError(f"a value is out of range for {field.name}")
        if field.form == ZIGZAG:
            number = 2 * number if number >= 0 else -2 * number - 1
        _write_varint(out, number)


def _write_delimited(out: BytesWriter, data: bytes) -> None:
    _write_varint(out, len(data))
    out.write(data)


def _write_varint(out: BytesWriter, number: i64) -> None:
    while number >= 0x80:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    out.append(number)
