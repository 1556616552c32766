"""What the clients need of a network. A failure of any kind is raised as TurnfoldError."""

from functools import cache
from typing import Any, Protocol, TypeVar

from google.protobuf.message import Message

DEFAULT_ADDRESS = "127.0.0.1:50051"

ResponseT = TypeVar("ResponseT", bound=Message)
ResponseT_co = TypeVar("ResponseT_co", bound=Message, covariant=True)


class Stream(Protocol[ResponseT_co]):
    async def read(self) -> ResponseT_co | None:
        """None once the server has ended the stream."""

    def send(self, request: Message) -> None:
        """Queue a further request, if the RPC takes a stream of them."""

    def cancel(self) -> None: ...


class Transport(Protocol):
    """Tries each thing once. A request's type says which RPC it is for.

    A blocking transport has the same coroutines, but they block and never suspend.
    """

    can_await: bool
    """Whether an event loop runs its coroutines, so that they may await others."""

    async def call(
        self, request: Message, response_type: type[ResponseT], token: str, timeout_s: float
    ) -> ResponseT: ...

    def open_stream(
        self,
        request: Message,
        response_type: type[ResponseT],
        token: str,
        timeout_s: float | None = None,
    ) -> Stream[ResponseT]: ...

    async def sleep(self, seconds: float) -> None: ...

    async def close(self) -> None: ...


def method_for(request: Message) -> Any:
    """The RPC's descriptor. `buf lint` sees to it that no two RPCs share a request type."""
    return _method_taking(request.DESCRIPTOR)


@cache
def _method_taking(request_type: Any) -> Any:
    services = request_type.file.services_by_name.values()
    methods = (method for service in services for method in service.methods)
    return next(method for method in methods if method.input_type is request_type)
