"""Who is calling. auth/identity.py finds out, and auth/policy.py says what they may do."""

import hashlib
import re
from functools import partial
from typing import NamedTuple, Protocol

import msgspec
from msgspec.structs import replace

from turnfold_engine.match.events import Created, Seat
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People
from turnfold_engine.rules.errors import RequestError
from turnfold_service.errors import TokenExpired, WrongToken
from turnfold_service.redis.clock import now_ms
from turnfold_service.settings import Role

STAFF: tuple[Role, ...] = "backend", "operator", "support"
SIGNED_OUT = "this guest's token has been replaced, which signed this device out"
ERASED = "this player has been erased"
ORPHANED = "this token or invitation was given to a player who has signed out, or been erased"
# A match's token that was given to a player: its secret, the player's digest and their generation.
# The log has the hash of the whole, so nobody can take the last two off.
BOUND_TOKEN = re.compile("[0-9a-f]{32}([0-9a-f]{32})([0-9a-f]{16})")
# The service has bound tokens since it has created matches in this log format.
FIRST_BINDING_FORMAT = 3


def hash_token(token: str) -> str:
    """Hash a token, with no salt, since it has 128 random bits.

    An empty token has an empty hash.
    """
    return hashlib.sha256(token.encode()).hexdigest() if token else ""


def generation_tag(generation: str) -> str:
    """Return the short form in which a token names a generation."""
    return hashlib.sha256(generation.encode()).hexdigest()[:16]


FIRST_GENERATION = generation_tag("")


class Owner(msgspec.Struct, frozen=True):
    """The player to whom a token was given, and their generation at the time.

    Signing out and being erased each begin a new generation, and so end every earlier token.
    """

    digest: str
    generation: str

    def bind(self, secret: str) -> str:
        """Return a match's token that lives only as long as this generation."""
        return secret + self.digest + self.generation


def owner_of(token: str) -> Owner | None:
    bound = BOUND_TOKEN.fullmatch(token)
    return Owner(*bound.groups()) if bound else None


class Generations(Protocol):
    """Knows each player's present generation. auth/accounts.py implements it."""

    def digest_of(self, player_id: str) -> str: ...

    def is_in_doubt(self, owner: Owner) -> bool:
        """Return whether this server has heard anything that may have ended the generation."""

    async def confirm(self, owner: Owner) -> None:
        """Raise unless the generation is the present one, or if the store cannot say."""


class Rules(NamedTuple):
    """The settings that decide who is let in."""

    needs_sign_in: bool = False
    roles: frozenset[Role] = frozenset()
    """The service has a secret for each of these."""
    api_key_hashes: frozenset[str] = frozenset()


class IssuersKey(Protocol):
    """An identity provider's key. auth/jwks.py implements it."""

    is_withdrawn: bool


class Player(msgspec.Struct, frozen=True):
    """A guest, or the subject of a JWT."""

    id: str
    digest: str
    """A keyed hash of the ID, which stands for it in Redis's keys."""
    expires_ms: int
    """When the token expires, or 0 if it does not."""
    key: IssuersKey | None = None
    """The key that signed a JWT."""

    def lapse(self) -> RequestError | None:
        """Return why their JWT is no longer good, if it has expired or lost its key."""
        if 0 < self.expires_ms <= now_ms():
            return TokenExpired("the token has expired; get a new one, and call again")
        if self.key and self.key.is_withdrawn:
            return WrongToken("the identity provider has withdrawn the key that signed this JWT")
        return None


class Principal(msgspec.Struct, frozen=True):
    """One call's caller: a role, a player, the holder of some match's token, or nobody."""

    rules: Rules = Rules()
    generations: Generations | None = None
    token_hash: str = ""
    roles: frozenset[Role] = frozenset()
    """There are several only if the operator has given several roles one secret."""
    bot: str = ""
    """The "bot:NAME" that a bot's token plays."""
    player: Player | None = None
    owner: Owner | None = None
    """It is set for a player's token, and for any token that was given to a player."""
    invitation_hash: str = ""
    """The hash of an invitation that came in a field, beside the token."""
    invitation_owner: Owner | None = None

    def __repr__(self) -> str:
        return "Principal(...)"

    @property
    def identity(self) -> str:
        """It is the same for all of one player's tokens."""
        return self.owner.digest if self.owner else self.token_hash

    @property
    def match_token_hash(self) -> str:
        """The hash of a token that the service does not know, and that only a match may."""
        return "" if self.player or self.roles else self.token_hash

    def invited_by(self, invitation: str) -> "Principal":
        """Return the caller with this invitation beside their token, or with none."""
        if not (invitation := invitation.strip()) and not self.invitation_hash:
            return self
        return replace(
            self, invitation_hash=hash_token(invitation), invitation_owner=owner_of(invitation)
        )

    def with_key(self, api_key: str) -> "Principal":
        """Return the caller with an API key that came in a field, beside their token."""
        if not ((api_key := api_key.strip()) and self.rules.api_key_hashes):
            return self
        if hash_token(api_key) not in self.rules.api_key_hashes and "backend" not in self.roles:
            raise WrongToken("the api_key is not the service's API key")
        return replace(self, roles=self.roles | {"key"})

    @property
    def is_in_doubt(self) -> bool:
        """Whether `confirm` may now fail. A stream outlives the check that let it in."""
        if (generations := self.generations) is None:
            return False
        return bool(
            (self.owner and generations.is_in_doubt(self.owner))
            or (self.invitation_owner and generations.is_in_doubt(self.invitation_owner))
            or (self.player and self.player.lapse())
        )

    async def confirm(self) -> None:
        """Raise if a token has expired, or its player has signed out or been erased."""
        if self.generations is None:
            return
        owner = self.owner
        try:
            if owner:
                await self.generations.confirm(owner)
            if owner := self.invitation_owner:
                await self.generations.confirm(owner)
        except WrongToken:
            if self.player and owner is self.owner:
                raise
            raise WrongToken(ORPHANED) from None
        if self.player and (lapse := self.player.lapse()):
            raise lapse

    async def confirmed_in(self, match: Match, people: People) -> "Principal":
        """Confirm the caller, with all that the match tells of their tokens, and return them."""
        caller = self
        if self.invitation_hash and self._needs_no_invitation(match, people):
            caller = self.invited_by("")
        created = match.created
        # A rematch takes the tokens of the match before, however old that is.
        if self.generations and (created.format < FIRST_BINDING_FORMAT or created.rematch_of):
            find = partial(_unbound_owner, match, people, self.generations)
            caller = replace(
                caller,
                owner=caller.owner or find(caller.match_token_hash),
                invitation_owner=caller.invitation_owner or find(caller.invitation_hash),
            )
        await caller.confirm()
        return caller

    def seat_in(self, match: Match, people: People) -> int | None:
        """Return the seat that this caller holds in the match, if any."""
        if self.player:
            seat = people.seat_of(match, self.player.id)
            return None if seat is None or match.seats[seat].is_open else seat
        return self._first([seat.token_hash for seat in match.seats])

    def reservation_in(self, match: Match, people: People) -> int | None:
        """Return the open seat that is kept for this caller, if any."""
        if self.player and (seat := people.seat_of(match, self.player.id)) is not None:
            return seat if match.seats[seat].is_open else None
        return self._first([seat.reserved_hash for seat in match.seats])

    def place_in(self, match: Match, people: People) -> int | None:
        """Return the seat that this caller holds, or else the one that is kept for them."""
        seat = self.seat_in(match, people)
        return self.reservation_in(match, people) if seat is None else seat

    def had(self, seat: Seat, people: People) -> bool:
        """Return whether a seat, as it once was, was this caller's or was kept for them."""
        if self.player:
            return people.player_of(seat.pseudonym) == self.player.id
        return self._first([seat.token_hash, seat.reserved_hash]) is not None

    def as_host_of(self, match_id: str) -> str:
        """Return what a match's log holds for its creator. A player's differs in each match."""
        if "backend" in self.roles:
            return "backend"
        return hash_token(match_id + self.owner.digest)[:32] if self.owner else ""

    def sees_ids_in(self, match: Match, people: People) -> bool:
        return bool(match.pseudonyms) and (
            self.is_staff or self.place_in(match, people) is not None
        )

    @property
    def is_staff(self) -> bool:
        """Whether this is the backend, the operator or support, who are shown IDs and labels."""
        return not self.roles.isdisjoint(STAFF)

    def _needs_no_invitation(self, match: Match, people: People) -> bool:
        """Return whether to ignore an invitation, which must not lock its own player out."""
        if self.place_in(match, people) is not None:
            return True
        is_own = self.invitation_hash == match.created.creator_hash
        return is_own and self.player is not None and not match.created.private

    def _first(self, hashes: list[str]) -> int | None:
        # Timing could give away only a hash, from which no token follows.
        token_hash = self.match_token_hash
        return hashes.index(token_hash) if token_hash and token_hash in hashes else None


ANONYMOUS = Principal()


def _unbound_owner(
    match: Match, people: People, generations: Generations, token_hash: str
) -> Owner | None:
    """Return the player who was given a token that does not name them, if the log shows one.

    Release 2 gave such tokens, and kept no note of when, so they count as the first generation's.
    """
    if not token_hash or (pseudonym := _given_to(token_hash, match)) is None:
        return None
    if not (player_id := people.player_of(pseudonym)):
        raise WrongToken(ORPHANED)
    return Owner(generations.digest_of(player_id), FIRST_GENERATION)


def _given_to(token_hash: str, match: Match) -> str | None:
    """Return the pseudonym of the player who was given the token."""
    created = match.created
    for joined in match.joins:
        if joined.token_hash == token_hash:
            return joined.pseudonym or None
    for first, now in zip(created.seats, match.seats, strict=True):
        if first.reserved_hash == token_hash and first.pseudonym:
            # A player who joins under another name gets another pseudonym.
            return now.pseudonym or first.pseudonym
    if token_hash == created.creator_hash and (seat := _creators_seat(created)) is not None:
        return match.seats[seat].pseudonym or created.seats[seat].pseudonym
    return None


def _creators_seat(created: Created) -> int | None:
    """Return the creator's seat.

    The log names no creator, but such a player named only themselves.
    """
    named = [number for number, seat in enumerate(created.seats) if seat.pseudonym]
    return named[0] if len(named) == 1 and created.format < FIRST_BINDING_FORMAT else None
