"""The events of a match's log, and their one stored form. See docs/reference/log-format.md.

Released logs must open for ever: a field may be added with a default, and none may change.
"""

from typing import Annotated, Any, Literal, TypeAlias

import msgspec

NEWEST_FORMAT = 3

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]
Digest: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Entropy: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"\A(?:[0-9a-f]{2}){0,64}\Z")]
Request: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{12}\Z")]
Pseudonym: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{32}\Z")]
AiName: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"\A[a-z0-9:_-]{1,40}\Z")]
SetName: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"\A[a-z0-9][a-z0-9-]{0,39}\Z")]
Chooser: TypeAlias = Literal["person", "ai", "fallback"]
StopCause: TypeAlias = Literal["cancelled", "abandoned", "aborted"]
OfferKind: TypeAlias = Literal["draw", "take_back", "pause"]
Referee: TypeAlias = Literal["backend", "operator"]
Canceller: TypeAlias = Literal["", "creator", "backend", "seat"]

MAX_WAIT_S = 30 * 24 * 3600
MAX_BANK_S = 90 * 24 * 3600
MAX_REASON_LENGTH = 200

Seconds: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=MAX_WAIT_S)]
Reason: TypeAlias = Annotated[str, msgspec.Meta(max_length=MAX_REASON_LENGTH)]


class Stored(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A field at its default is left out, so adding one changes no existing hash."""


class Seat(Stored, frozen=True):
    """A person's if it has a token, an AI's if it names one, and otherwise open."""

    name: str = ""
    ai: str = ""
    token_hash: str = ""
    reserved_hash: str = ""
    """An open seat of a rematch is for the holder of this token."""
    pseudonym: Pseudonym = ""
    """Stands for the player who has the seat, or for whom it is reserved. See people.py."""
    alias: Pseudonym = ""
    """Stands for the name of a seat that is no player's."""

    @property
    def is_open(self) -> bool:
        return not self.ai and not self.token_hash

    @property
    def is_reserved(self) -> bool:
        return self.is_open and bool(self.reserved_hash or self.pseudonym)


def default_name(seat: int) -> str:
    return f"Player {seat + 1}"


class Clock(Stored, frozen=True):
    """The people's time limits. It has a limit for each turn, a bank, or both."""

    turn_s: Seconds = 0
    hand_to_ai: bool = False
    bank_s: Annotated[int, msgspec.Meta(ge=0, le=MAX_BANK_S)] = 0
    increment_s: Seconds = 0

    @property
    def first_turn_s(self) -> int:
        """This is the longest that a seat's first turn may take."""
        return min(filter(None, (self.turn_s, self.bank_s)))


class Numbered(Stored, frozen=True, tag_field="type", tag=str.lower):
    """The two fields that come first in every event."""

    seq: Count
    time_ms: Count


class BaseEvent(Numbered, frozen=True, kw_only=True):
    """What every event has."""

    given_back_ms: Count = 0
    """So much of the time since the last event was an outage, which no running clock counts."""


class Created(BaseEvent, frozen=True):
    format: Count
    match_id: str
    game: str
    rules_version: Count
    options: dict[str, str]
    seats: tuple[Seat, ...]
    commitment: Digest
    hints: bool = False
    private: bool = False
    invitation_hash: str = ""
    creator_hash: str = ""
    clock: Clock | None = None
    rematch_of: str = ""
    fixed_deal: bool = False
    matchmade: bool = False
    """Whether FindMatch opened it, and so hands out its free seats."""
    component_set: SetName = ""
    components: dict[str, Any] | None = None
    """The whole set, unless it is the game's built-in one."""
    fixed_names: bool = False
    """Whether a seat that has a name keeps it, whoever joins."""
    offers: tuple[OfferKind, ...] = ()
    pause_s: Seconds = 0
    start_by_s: Seconds = 0
    host: str = ""
    """This is "backend", or a hash that stands for the player who created the match."""


class Joined(BaseEvent, frozen=True):
    seat: Count
    name: str
    token_hash: Digest
    entropy: Entropy = ""
    pseudonym: Pseudonym = ""
    by_backend: bool = False
    alias: Pseudonym = ""


class Reserved(BaseEvent, frozen=True):
    seat: Count
    pseudonym: Pseudonym
    until_ms: Count


class Vacated(BaseEvent, frozen=True):
    seat: Count


class Started(BaseEvent, frozen=True):
    draws: tuple[str, ...] = ()


class Moved(BaseEvent, frozen=True):
    seat: Count
    move: str
    by: Chooser
    request: Request = ""
    draws: tuple[str, ...] = ()
    sealed: bool = False
    """It is one of a round, whose moves take effect with the last."""


class Undone(BaseEvent, frozen=True):
    seat: Count
    move_seq: Count
    request: Request = ""


class Resigned(BaseEvent, frozen=True):
    seat: Count
    ai: AiName = ""
    """Who plays the seat on, unless the match ends here."""


class TimedOut(BaseEvent, frozen=True, tag="timed_out"):
    """The people to move ran out of time, or walked away from a match that has no clock."""

    seat: Count
    ai: AiName = ""
    others: tuple[Count, ...] = ()
    """The higher seats that were late for the same round."""


class Stopped(BaseEvent, frozen=True):
    cause: StopCause
    by: Canceller = ""
    seat: Count | None = None


class Offered(BaseEvent, frozen=True):
    """A seat proposed something to the others."""

    seat: Count
    kind: OfferKind
    request: Request = ""


class Answered(BaseEvent, frozen=True):
    """A seat accepted or refused the open offer, or withdrew its own."""

    seat: Count
    accept: bool = False
    request: Request = ""


class Agreed(BaseEvent, frozen=True):
    """The offer that everybody has accepted takes effect."""

    kind: OfferKind
    move_seq: Count = 0
    """In a take-back, this is the first move that no longer stands."""


class Resumed(BaseEvent, frozen=True):
    """A seat ended the pause, or with no seat it reached its limit."""

    seat: Count | None = None
    request: Request = ""


class Reclaimed(BaseEvent, frozen=True):
    """A person took their seat back from the AI."""

    seat: Count
    request: Request = ""


class ClockAdjusted(BaseEvent, frozen=True, tag="clock_adjusted"):
    """A referee added time to a seat's clock."""

    seat: Count
    add_s: Annotated[int, msgspec.Meta(ge=1, le=MAX_WAIT_S)]
    by: Referee
    reason: Reason = ""
    request: Request = ""


class Ruled(BaseEvent, frozen=True):
    """A referee ended the match. With no forfeits and no draw, it has no result."""

    by: Referee
    reason: Reason
    forfeits: tuple[Count, ...] = ()
    draw: bool = False


class NoShow(BaseEvent, frozen=True, tag="no_show"):
    """These seats were still open when the match had to start, and so forfeit."""

    seats: tuple[Count, ...]
    ai: AiName = ""


class Reissued(BaseEvent, frozen=True):
    seat: Count
    token_hash: Digest


class Exposed(BaseEvent, frozen=True):
    """The match was imported from an unfinished record, whose readers know its seed."""


class Ended(BaseEvent, frozen=True):
    reason: str
    scores: tuple[int, ...]
    winners: tuple[Count, ...]
    seed: Digest


Event: TypeAlias = (
    Created
    | Joined
    | Reserved
    | Vacated
    | Started
    | Moved
    | Undone
    | Resigned
    | TimedOut
    | Stopped
    | Reissued
    | Exposed
    | Offered
    | Answered
    | Agreed
    | Resumed
    | Reclaimed
    | ClockAdjusted
    | Ruled
    | NoShow
    | Ended
)

# These leave the position alone, so a move that was chosen before one of them is not stale.
ASIDES = (Offered, Answered, ClockAdjusted)
WITH_REQUESTS = (Moved, Undone, Offered, Answered, Resumed, Reclaimed, ClockAdjusted)


# With no floats, this is RFC 8785, but for option names that `turnfold check` rejects.
canonical_json = msgspec.json.Encoder(order="sorted").encode
decode_event = msgspec.json.Decoder(Event).decode
