"""Keeps the tokens of the seats taken from this machine, so that their matches can be resumed."""

import logging
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from turnfold_common.errors import SetupError
from turnfold_common.files import write_atomically


def file_stem(match_id: str) -> str:
    """The ID comes from the server, and must not be able to name a path."""
    return "".join(filter(str.isalnum, match_id))


class SavedAgent(msgspec.Struct, frozen=True):
    name: str
    token: str


class SavedMatch(msgspec.Struct):
    match_id: str
    game: str
    server: str
    """Empty for the data folder's own service, whose port may change."""
    tokens: dict[int, str]
    finished: bool = False
    agents: tuple[SavedAgent, ...] = ()
    creator_token: str = ""
    """With it, the keyboard that created the match can cancel it before the start."""


class SavedSeats:
    """Those of one service. A token is never offered to another."""

    def __init__(self, data_folder: Path, server: str) -> None:
        """`server` is as in `SavedMatch`."""
        self.data_folder = data_folder
        self.server = server
        self._folder = data_folder / "seats"

    def newest_first(self) -> list[SavedMatch]:
        found = []
        for file in sorted(self._folder.glob("*.json"), key=lambda file: -file.stat().st_mtime):
            try:
                text = file.read_text(encoding="utf-8-sig")
                found.append(msgspec.json.decode(text, type=SavedMatch))
            except (OSError, ValueError) as error:
                logging.warning("passed over %s: %s", file, error)
        return [saved for saved in found if saved.server == self.server]

    def find(self, match_id: str) -> SavedMatch | None:
        """With every seat that was taken from this folder."""
        wanted = match_id.strip().lower()
        found = [saved for saved in self.newest_first() if saved.match_id == wanted]
        tokens = {
            seat: token for saved in reversed(found) for seat, token in sorted(saved.tokens.items())
        }
        agents = tuple({agent for saved in found for agent in saved.agents})
        return replace(found[0], tokens=tokens, agents=agents) if found else None

    def save(self, saved: SavedMatch) -> None:
        self.make_folder(self._folder.name)
        write_atomically(self._file(saved), msgspec.json.encode(saved), mode=0o600)

    def forget(self, match_id: str, seat: int) -> None:
        """After leaving the seat, whose token is then void."""
        holding = [s for s in self.newest_first() if s.match_id == match_id and seat in s.tokens]
        for saved in holding:
            self._file(saved).unlink(missing_ok=True)
        for saved in reversed(holding):
            del saved.tokens[seat]
            if saved.tokens:
                self.save(saved)

    def forget_tokens(self, is_void: Callable[[str], bool]) -> None:
        for saved in self.newest_first():
            for seat, token in saved.tokens.items():
                if is_void(token):
                    self.forget(saved.match_id, seat)

    def make_folder(self, name: str) -> Path:
        """One in the data folder, which only its owner may read."""
        try:
            for folder in (self.data_folder, self.data_folder / name):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            message = f"cannot use {self.data_folder} as a data folder: {error.strerror}"
            raise SetupError(message) from None
        return self.data_folder / name

    def _file(self, saved: SavedMatch) -> Path:
        # Two tables on one folder may hold different seats of one match.
        return self._folder / f"{file_stem(saved.match_id)}-{min(saved.tokens)}.json"
