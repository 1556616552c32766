"""gRPC's reflection, under both of its names. The library has only the older one."""

from collections.abc import Sequence
from typing import Any

import grpc
from google.protobuf import descriptor_pool
from grpc_reflection.v1alpha import reflection, reflection_pb2

# Their messages are the same on the wire.
NAMES = (reflection.SERVICE_NAME, "grpc.reflection.v1.ServerReflection")


class PoolWithMethods:
    """protobuf's own pool does not count a method as a symbol."""

    def __getattr__(self, name: str) -> Any:
        return getattr(descriptor_pool.Default(), name)

    def FindFileContainingSymbol(self, name: str) -> Any:
        pool = descriptor_pool.Default()
        try:
            return pool.FindFileContainingSymbol(name)
        except KeyError:
            return pool.FindMethodByName(name).containing_service.file


def reflection_handlers(service_names: Sequence[str]) -> list[grpc.GenericRpcHandler]:
    pool: Any = PoolWithMethods()
    servicer = reflection.aio.ReflectionServicer([*service_names, NAMES[0]], pool)
    handler = grpc.stream_stream_rpc_method_handler(
        servicer.ServerReflectionInfo,
        reflection_pb2.ServerReflectionRequest.FromString,
        reflection_pb2.ServerReflectionResponse.SerializeToString,
    )
    methods = {"ServerReflectionInfo": handler}
    return [grpc.method_handlers_generic_handler(name, methods) for name in NAMES]
