"""Finds out whose a token is: a role's, a guest's, a signed-in player's, or some match's."""

import asyncio
import secrets
from typing import TYPE_CHECKING

from lru import LRU
from msgspec.structs import replace

from turnfold.v1 import match_service_pb2 as pb
from turnfold_service import validation
from turnfold_service.auth import tokens
from turnfold_service.auth.accounts import Accounts
from turnfold_service.auth.principal import (
    Owner,
    Player,
    Principal,
    Rules,
    generation_tag,
    hash_token,
    owner_of,
)
from turnfold_service.auth.tokens import TokenKey
from turnfold_service.errors import GuestsNotAllowed, NotAllowed, WrongToken
from turnfold_service.settings import Settings
from turnfold_service.shielding import shielded

if TYPE_CHECKING:
    from turnfold_service.auth.jwts import JwtVerifier


MAX_TOKEN_LENGTH = 8_000
CACHED_TOKENS = 50_000
GUEST_PREFIX = "guest:"
GUEST_TOKEN_PREFIX = "guest."


class Identities:
    """Turns each call's token into a Principal, and gives guests their tokens."""

    def __init__(
        self,
        token_key: TokenKey,
        accounts: Accounts,
        jwts: "JwtVerifier | None",
        settings: Settings,
    ) -> None:
        self._token_key = token_key
        self._accounts = accounts
        self._allows_guests = settings.allows_guests
        self._worker_tokens = settings.secrets.get("worker", ())
        self._players: LRU[str, tuple[Principal, bytes]] = LRU(CACHED_TOKENS)
        """It maps a token's hash to its player, and to the JWKS that it was checked against."""
        hashes = {
            role: set(map(hash_token, accepted)) for role, accepted in settings.secrets.items()
        }
        needs_sign_in = bool(settings.jwt_keys) and not self._allows_guests
        self._rules = Rules(needs_sign_in, frozenset(hashes), frozenset(hashes.get("key", ())))
        self._nobody = Principal(self._rules, self._accounts)
        self._roles = {
            shared: replace(
                self._nobody,
                token_hash=shared,
                roles=frozenset(role for role, own in hashes.items() if shared in own),
            )
            for shared in set[str]().union(*hashes.values())
        }
        self.jwts = jwts

    async def create_guest(
        self, request: pb.CreateGuestRequest, caller: Principal
    ) -> pb.CreateGuestResponse:
        if not self._allows_guests:
            raise GuestsNotAllowed("this service takes no guests")
        _refuse_support(caller)
        name = secrets.token_hex(16)
        return pb.CreateGuestResponse(player_id=GUEST_PREFIX + name, token=self._guest_token(name))

    async def replace_guest_token(
        self, request: pb.ReplaceGuestTokenRequest, caller: Principal
    ) -> pb.ReplaceGuestTokenResponse:
        _refuse_support(caller)
        request_id, token = validation.secret_request_id(request.request_id), request.token.strip()
        name, old = self._read_guest_token(token)
        digest = self._accounts.digest_of(GUEST_PREFIX + name)
        new = self._token_key.secrets(f"replace {token}", request_id).token("guest")
        # A caller who hangs up must not leave the change made and the other servers untold.
        replacing = asyncio.create_task(self._accounts.replace_generation(digest, old, new))
        await shielded(replacing)
        return pb.ReplaceGuestTokenResponse(token=self._guest_token(f"{name}-{new}"))

    async def identify(self, token: str) -> Principal:
        """Return the token's principal.

        An unknown token may be a seat's, which only a match can tell.
        """
        if not token:
            return self._nobody
        if len(token) > MAX_TOKEN_LENGTH:
            raise WrongToken(f"a token is at most {MAX_TOKEN_LENGTH:,} characters")
        token_hash = hash_token(token)
        if caller := self._roles.get(token_hash):
            return caller
        if token.count(".") == 2:
            caller = await self._player(token, token_hash)
            await caller.confirm()
            return caller
        bot = token.rpartition(":")[0]
        if bot and self._is_bots(token, bot):
            return Principal(self._rules, self._accounts, token_hash, frozenset({"bot"}), bot)
        return Principal(self._rules, self._accounts, token_hash, owner=owner_of(token))

    def forget_all(self) -> None:
        """Forget whose each token is, for a store that was emptied or restored."""
        # A check that is under way then puts its player into the old cache.
        self._players = LRU(CACHED_TOKENS)

    def _is_bots(self, token: str, bot: str) -> bool:
        return any(
            tokens.is_same_token(token, tokens.bot_token(secret, bot))
            for secret in self._worker_tokens
        )

    async def _player(self, token: str, token_hash: str) -> Principal:
        known, keys = self._players, self.jwts.document if self.jwts else b""
        caller, checked_against = known.get(token_hash) or (None, None)
        if caller is None or checked_against is not keys:
            is_guests = token.startswith(GUEST_TOKEN_PREFIX)
            player, generation = self._guest(token) if is_guests else await self._subject(token)
            owner = Owner(player.digest, generation)
            caller = replace(self._nobody, token_hash=token_hash, player=player, owner=owner)
            known[token_hash] = caller, keys
        return caller

    def _guest(self, token: str) -> tuple[Player, str]:
        """Return the guest, and the generation that their token is of."""
        name, generation = self._read_guest_token(token)
        digest = self._accounts.digest_of(GUEST_PREFIX + name)
        return Player(GUEST_PREFIX + name, digest, 0), generation_tag(generation)

    async def _subject(self, token: str) -> tuple[Player, str]:
        """Return a JWT's player, and the generation that it is of."""
        if not self.jwts:
            raise WrongToken("the token is not one of this service's, which takes no JWTs")
        player_id, expires_ms, issued_ms, key = await self.jwts.verify(token)
        if player_id.lower().startswith(GUEST_PREFIX) or not validation.is_player_id(player_id):
            rule = f"{validation.PLAYER_ID_RULE}, and does not start {GUEST_PREFIX!r}"
            raise WrongToken(f"a JWT's sub is {rule}")
        digest = self._accounts.digest_of(player_id)
        player = Player(player_id, digest, expires_ms, key)
        return player, await self._accounts.admit(digest, issued_ms)

    def _read_guest_token(self, token: str) -> tuple[str, str]:
        """Return the guest's name, and the token's generation."""
        claim = token[:MAX_TOKEN_LENGTH].removeprefix(GUEST_TOKEN_PREFIX).partition(".")[0]
        if not (self._allows_guests and tokens.is_same_token(token, self._guest_token(claim))):
            raise WrongToken("the token is not that of one of this service's guests")
        name, _, generation = claim.partition("-")
        return name, generation

    def _guest_token(self, claim: str) -> str:
        """Return a signed token, so that a guest costs no storage.

        The claim is NAME or NAME-GENERATION.
        """
        return f"{GUEST_TOKEN_PREFIX}{claim}.{self._token_key.sign('guest', claim)}"


def _refuse_support(caller: Principal) -> None:
    if "support" in caller.roles:
        raise NotAllowed("the support token reads, and changes nothing")
