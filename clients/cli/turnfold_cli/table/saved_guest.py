"""The guest as whom this data folder plays on one service."""

import hashlib
import logging
from contextlib import closing

import grpc
import msgspec

from turnfold_cli.table.saved_seats import SavedSeats
from turnfold_client import Client, TurnfoldError
from turnfold_common.files import write_atomically


class Guest(msgspec.Struct):
    player_id: str
    token: str
    server: str
    """As in `SavedMatch`. It tells a reader of the file whose guest this is."""


class SavedGuest:
    def __init__(self, saved_seats: SavedSeats, client: Client) -> None:
        self._saved_seats = saved_seats
        self._client = client
        server = saved_seats.server
        # An address may hold any character, and two must never share a file.
        self._name = hashlib.sha256(server.encode()).hexdigest()[:16] if server else "local"

    def accepted(self) -> Guest | None:
        """The one that is kept, unless it was erased, or the service no longer knows it."""
        if (guest := self._read()) is None:
            return None
        try:
            with closing(self._client.list_matches(token=guest.token, my_turn=True)) as matches:
                next(matches, None)
        except TurnfoldError as error:
            if error.code is not grpc.StatusCode.UNAUTHENTICATED:
                raise
            return None
        return guest

    def accepted_or_new(self) -> Guest | None:
        """None where the service has no guests."""
        if guest := self.accepted():
            return guest
        try:
            made = self._client.create_guest()
        except TurnfoldError as error:
            if error.reason == "GUESTS_NOT_ALLOWED" or error.code is grpc.StatusCode.UNIMPLEMENTED:
                return None
            raise
        guest = Guest(made.player_id, made.token, self._saved_seats.server)
        file = self._saved_seats.make_folder("guests") / f"{self._name}.json"
        write_atomically(file, msgspec.json.encode(guest), mode=0o600)
        return guest

    def _read(self) -> Guest | None:
        file = self._saved_seats.data_folder / "guests" / f"{self._name}.json"
        try:
            return msgspec.json.decode(file.read_text(encoding="utf-8-sig"), type=Guest)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError) as error:
            logging.warning("passed over %s: %s", file, error)
            return None
