"""Writes a response that is encoded already as protobuf's JSON.

protobuf-py does it natively, several times as fast as `google.protobuf.json_format`.
"""

import re

from google.protobuf import descriptor_pb2, descriptor_pool
from google.protobuf.descriptor import FileDescriptor
from protobuf import DescMessage, Message, Registry
from protobuf.wkt import FileDescriptorSet

from turnfold_engine.rules.errors import GameFault

# This reads up to the next ".0" that ends a number, and passes over whatever is in a string.
UP_TO_POINT_ZERO = re.compile(rb'((?:"(?:[^"\\]++|\\.)*+"|[^".]++|\.(?!0[,\]}]))*+)(?:\.0|\Z)')


# The class is marked final, but has no other way to be told of a type when it meets one.
class ImportedTypes(Registry):  # type: ignore[misc]
    """Knows each message that has been imported, and so a plug-in's own."""

    def message(self, type_name: str) -> DescMessage | None:
        if found := super().message(type_name):
            return found
        file = descriptor_pool.Default().FindMessageTypeByName(type_name).file
        files = descriptor_pb2.FileDescriptorSet(file=map(_proto_of, _with_imports(file)))
        self.add(FileDescriptorSet.from_binary(files.SerializeToString()).to_registry())
        return super().message(type_name)


TYPES = ImportedTypes()


def parsed(type_name: str, data: bytes) -> Message[str]:
    described = TYPES.message(type_name)
    assert described
    return described.type.from_binary(data)


def as_json(type_name: str, data: bytes) -> bytes:
    try:
        text = parsed(type_name, data).to_json(registry=TYPES).encode()
    except (KeyError, ValueError):
        raise GameFault("the game gave a value that JSON cannot hold, such as NaN") from None
    # A Struct has only doubles, and a client's whole numbers might not take 3.0 for 3.
    return b"".join(UP_TO_POINT_ZERO.findall(text)) if b".0" in text else text


def _with_imports(file: FileDescriptor) -> list[FileDescriptor]:
    imports = [one for imported in file.dependencies for one in _with_imports(imported)]
    return list(dict.fromkeys([*imports, file]))


def _proto_of(file: FileDescriptor) -> descriptor_pb2.FileDescriptorProto:
    """Generated code leaves out the fields' names in JSON, which protobuf-py does not derive."""
    proto = descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb)
    messages = [(one, file.message_types_by_name[one.name]) for one in proto.message_type]
    for message, described in messages:
        for field in message.field:
            field.json_name = described.fields_by_name[field.name].json_name
        messages += [(one, described.nested_types_by_name[one.name]) for one in message.nested_type]
    return proto
