"""The backend's HTTP API. Moves do not pass through it: players send those to Turnfold."""

import random
import sqlite3
from typing import Annotated, TypeVar

import msgspec
from grpc import StatusCode
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from turnfold.v1.match_pb2 import Seat
from turnfold_client import AsyncClient, TurnfoldError

from . import accounts, notifications, ratings, tournaments
from .tokens import Tokens

MAX_BODY_BYTES = 4096
# Without a clock, one who is losing a rated match could simply stop playing.
TURN_S = 24 * 3600
HTTP_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.FAILED_PRECONDITION: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
}

T = TypeVar("T")
Name = Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9_-]{1,32}\Z")]


class Credentials(msgspec.Struct, forbid_unknown_fields=True):
    name: Name
    password: Annotated[str, msgspec.Meta(min_length=8)]


class Challenge(msgspec.Struct, forbid_unknown_fields=True):
    opponent: Name
    game: str
    rated: bool = True


class Tournament(msgspec.Struct, forbid_unknown_fields=True):
    """A Swiss tournament to run. Its players are listed by their seeding."""

    game: str
    players: Annotated[list[Name], msgspec.Meta(min_length=2, max_length=16)]
    rounds: Annotated[int, msgspec.Meta(ge=1, le=7)] = 3
    start_by_s: Annotated[int, msgspec.Meta(ge=1, le=86_400)] = 300


class Api:
    def __init__(self, db: sqlite3.Connection, turnfold: AsyncClient) -> None:
        self._db = db
        self._turnfold = turnfold
        self._tokens = Tokens(db)
        self.app = Starlette(
            routes=[
                Route("/jwks.json", self.jwks),
                Route("/accounts", self.sign_up, methods=["POST"]),
                Route("/tokens", self.sign_in, methods=["POST"]),
                Route("/challenges", self.challenge, methods=["POST"]),
                Route("/tournaments", self.organise, methods=["POST"]),
                Route("/tournaments/{id:int}", self.tournament),
                Route("/notifications", self.inbox),
                Route("/ratings/{game}", self.leaderboard),
            ]
        )

    async def jwks(self, request: Request) -> JSONResponse:
        return JSONResponse(self._tokens.jwks())

    async def sign_up(self, request: Request) -> JSONResponse:
        given = await _body(request, Credentials)
        if not (player_id := await accounts.sign_up(self._db, given.name, given.password)):
            raise HTTPException(409, "that name is taken")
        return JSONResponse({"player_id": player_id, "token": self._tokens.issue(player_id)}, 201)

    async def sign_in(self, request: Request) -> JSONResponse:
        given = await _body(request, Credentials)
        if not (player_id := await accounts.sign_in(self._db, given.name, given.password)):
            raise HTTPException(401, "the name or the password is wrong")
        return JSONResponse({"player_id": player_id, "token": self._tokens.issue(player_id)})

    async def challenge(self, request: Request) -> JSONResponse:
        challenger, asked = self._player(request), await _body(request, Challenge)
        if (opponent := accounts.find(self._db, asked.opponent)) is None:
            raise HTTPException(404, "nobody has that name")
        if opponent["player_id"] == challenger:
            raise HTTPException(400, "you cannot challenge yourself")
        # Only reserved, so each player accepts by joining, and adds their own entropy to the deal.
        seats = [
            Seat(player_id=player_id, name=accounts.name_of(self._db, player_id), open=True)
            for player_id in (challenger, opponent["player_id"])
        ]
        # So that challenging does not win the first move.
        random.shuffle(seats)
        try:
            created = await self._turnfold.create_match(
                asked.game,
                seats,
                private=True,
                turn_s=TURN_S,
                labels={"rated": "yes" if asked.rated else "no"},
            )
        except TurnfoldError as error:
            raise HTTPException(HTTP_STATUSES.get(error.code, 502), str(error)) from None
        return JSONResponse({"match_id": created.view.match_id}, 201)

    async def organise(self, request: Request) -> JSONResponse:
        # A real product would let only its staff do this, and only for those who have entered.
        self._player(request)
        asked = await _body(request, Tournament)
        found = filter(None, [accounts.find(self._db, name) for name in asked.players])
        players = list(dict.fromkeys(account["player_id"] for account in found))
        if len(players) < len(asked.players):
            raise HTTPException(400, "name each player once, and only those who have signed up")
        try:
            games = await self._turnfold.list_games()
            if not any(
                one.name == asked.game and one.min_players <= 2 <= one.max_players for one in games
            ):
                raise HTTPException(400, "the service has no game of that name for two players")
            number = tournaments.begin(
                self._db, asked.game, players, asked.rounds, asked.start_by_s
            )
            await tournaments.create_matches(self._db, self._turnfold)
        except TurnfoldError as error:
            raise HTTPException(HTTP_STATUSES.get(error.code, 502), str(error)) from None
        return JSONResponse({"tournament": number}, 201)

    async def tournament(self, request: Request) -> JSONResponse:
        number = request.path_params["id"]
        if number >= 2**63 or (report := tournaments.report(self._db, number)) is None:
            raise HTTPException(404, "there is no such tournament")
        return JSONResponse(report)

    async def inbox(self, request: Request) -> JSONResponse:
        return JSONResponse(notifications.inbox(self._db, self._player(request)))

    async def leaderboard(self, request: Request) -> JSONResponse:
        return JSONResponse(ratings.leaderboard(self._db, request.path_params["game"]))

    def _player(self, request: Request) -> str:
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        if not (player_id := self._tokens.player_of(token)):
            raise HTTPException(401, "sign in, and send the token as authorization: Bearer TOKEN")
        return player_id


async def _body(request: Request, kind: type[T]) -> T:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_BODY_BYTES:
            raise HTTPException(413, f"a request is at most {MAX_BODY_BYTES} bytes")
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise HTTPException(400, str(error)) from None
