"""What a worker and the pool that supervises it tell each other, over a socket that it inherits."""

from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Generic, TypeVar

import msgspec

DESCRIPTOR_VARIABLE = "TURNFOLD_POOL_DESCRIPTOR"


class Loaded(msgspec.Struct, tag=True):
    """The worker has its games and models, so others like it will start too."""


class Ready(msgspec.Struct, tag=True):
    """The service has answered the worker."""


class Began(msgspec.Struct, tag=True):
    """The worker is in a game's code or a bot's, and should be out again within the time."""

    game: str
    match_id: str
    limit_ms: int


class Ended(msgspec.Struct, tag=True):
    """The worker is out of that code again."""

    peak_bytes: int


class Assignment(msgspec.Struct):
    """Which games have been harming workers, and whether this worker is the one to play them."""

    suspects: list[str] = []
    is_quarantined: bool = False


Report = Loaded | Ready | Began | Ended
SentT = TypeVar("SentT")
HeardT = TypeVar("HeardT")


class Line(Generic[SentT, HeardT]):
    """One end. The messages are JSON, since a plug-in's process is not trusted with a pickle."""

    def __init__(self, connection: Connection, heard: "msgspec.json.Decoder[HeardT]") -> None:
        self._connection = connection
        self._heard = heard

    def tell(self, message: SentT) -> None:
        with suppress(OSError):
            self._connection.send_bytes(msgspec.json.encode(message))

    def hear(self) -> HeardT | None:
        """Wait for the next message, and return None once the other end has gone."""
        try:
            return self._heard.decode(self._connection.recv_bytes())
        except (EOFError, OSError):
            return None

    @property
    def has_message(self) -> bool:
        return self._connection.poll()
