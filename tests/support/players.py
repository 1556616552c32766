"""Players, and a reader of the feed."""

import random
import secrets
from typing import NamedTuple

from tests.support.api import bearing
from tests.support.servers import BACKEND_TOKEN
from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import Seat


class Player(NamedTuple):
    id: str
    token: str


def guest(api):
    reply = api.call("CreateGuest")
    return Player(reply.player_id, reply.token)


def seated(api, *players, game="oregon", names=(), **fields):
    """The ID of a match in which the backend has seated them."""
    names = names or [""] * len(players)
    seats = [Seat(player_id=one.id, name=name) for one, name in zip(players, names, strict=True)]
    return api.call("CreateMatch", BACKEND_TOKEN, game=game, seats=seats, **fields).view.match_id


def play_turn(api, match_id, players, chance=None):
    """Gives the view after it."""
    chance = chance or random.Random(0)
    seat = api.get(match_id, players[0].token).to_move
    view = api.get(match_id, players[seat].token)
    while view.legal_moves:
        view = api.move(view, players[seat].token, chance.choice(view.legal_moves))
    return view


def resign(api, match_id, player):
    return api.call("ResignMatch", player.token, match_id=match_id).view


def listed(api, token, **fields):
    return [one.match_id for one in api.call("ListMatches", token, **fields).matches]


def follow(api, token=BACKEND_TOKEN, cursor="", **wish):
    return api.stub.WatchEvents(pb.WatchEventsRequest(cursor=cursor, **wish), **bearing(token))


def kind_of(message):
    return pb.EventKind.Name(message.kind).removeprefix("EVENT_KIND_").lower()


def read_until(stream, kind, count=1):
    """The events up to the `count`th of that kind, without heartbeats."""
    events = []
    for message in stream:
        if message.HasField("summary"):
            events.append(message)
            if (count := count - (kind_of(message) == kind)) == 0:
                return events
    raise AssertionError("the feed ended")


def backlog(api, token=BACKEND_TOKEN, cursor="", **wish):
    """All that the feed has now, and the cursor after it."""
    events, stream = [], follow(api, token, cursor, **wish)
    while (message := next(stream)).HasField("summary"):
        events.append(message)
    stream.cancel()
    return events, message.cursor


def request_id():
    return secrets.token_hex(16)


def everything_in(redis):
    """Every key and value, as one run of bytes."""
    readers = {
        b"string": redis.get,
        b"hash": redis.hgetall,
        b"set": redis.smembers,
        b"zset": lambda key: redis.zrange(key, 0, -1),
        b"list": lambda key: redis.lrange(key, 0, -1),
        b"stream": redis.xrange,
        b"none": lambda key: "",
    }
    return repr({key: readers[redis.type(key)](key) for key in redis.keys("*")})
