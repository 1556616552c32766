"""What the clients need of a network. A failure of any kind is raised as TurnfoldError."""

from typing import Protocol, TypeVar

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
