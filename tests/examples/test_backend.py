"""examples/backend as a real process, beside a real service that trusts its JWKS."""

import json
import random
import socket
import sqlite3
import sys
from contextlib import closing

import grpc
import pytest

from examples.backend import feed
from examples.backend.database import open_database
from tests.support.http import fetch, post_json
from tests.support.processes import ROOT
from tests.support.servers import BACKEND_TOKEN
from tests.support.waiting import until
from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchSummary, Seat
from turnfold_client import Client

PASSWORD = "correct horse"
GAME = "oregon"


class Product:
    def __init__(self, launch, start_server, database, **settings):
        self._launch, self.database = launch, database
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"
        trust = {"jwt_issuer": "example-backend", "jwt_audience": "turnfold"}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._server_port = settings["port"] = free.getsockname()[1]
        # The service is not ready until it has the backend's keys.
        self.start()
        self.server = start_server(jwt_keys=f"{self.url}/jwks.json", **trust, **settings)
        self.client = Client(self.server.address)

    def start(self, token=BACKEND_TOKEN):
        self.backend = self._launch(
            *("-m", "examples.backend", "--database", self.database, "--port", self._port),
            *("--server", f"127.0.0.1:{self._server_port}"),
            command=sys.executable,
            PYTHONPATH=str(ROOT),
            TURNFOLD_BACKEND_TOKEN=token,
        )
        until(lambda: "running on" in self.backend.output or self.backend.process.poll())

    def post(self, path, token="", **fields):
        status, reply = post_json(self.url + path, fields, token)
        assert status in (200, 201)
        return reply

    def get(self, path, token=""):
        return json.loads(fetch(self.url + path, authorization=f"Bearer {token}")[1])

    def sign_up(self):
        self.tokens = {
            name: self.post("/accounts", name=name, password=PASSWORD)["token"]
            for name in ("red", "blue")
        }

    def begin_match(self, **fields):
        """Its ID, and the players' names by seat."""
        fields |= {"opponent": "blue", "game": GAME}
        match_id = self.post("/challenges", self.tokens["red"], **fields)["match_id"]
        joins = {name: self.client.join_match(match_id, name, t) for name, t in self.tokens.items()}
        self.seat_tokens = [joined.seat_token for joined in joins.values()]
        return match_id, {joined.seat: name for name, joined in joins.items()}

    def told(self, name, match_id):
        inbox = self.get("/notifications", self.tokens[name])[::-1]
        return [(one["kind"], one["seq"]) for one in inbox if one["match_id"] == match_id]

    def query(self, sql):
        with closing(sqlite3.connect(self.database)) as db, db:
            return db.execute(sql).fetchall()


@pytest.fixture
def start_product(launch, start_server, tmp_path):
    products = []

    def start(**settings):
        products.append(Product(launch, start_server, tmp_path / "backend.db", **settings))
        return products[-1]

    yield start
    for product in products:
        product.client.close()


def play_to_the_end(product, match_id, names):
    """The last view, and for each player the seq at which each of their turns began."""
    chance, turns, mover = random.Random(0), {"red": [], "blue": []}, None
    view = product.client.get_match(match_id, product.tokens["red"])
    while view.HasField("to_move"):
        if names[view.to_move] != mover:
            mover = names[view.to_move]
            turns[mover].append(view.seq)
            view = product.client.get_match(match_id, product.tokens[mover])
        move = chance.choice(view.legal_moves)
        view = product.client.submit_move(view, move, product.tokens[mover])
    return view, turns


@pytest.mark.slow
def test_a_match_that_ends_while_the_backend_is_down_is_rated_once(start_product):
    product = start_product()
    product.sign_up()
    match_id, names = product.begin_match()
    until(lambda: len(product.told(names[0], match_id)) == 2)

    product.backend.kill_all()
    last, turns = play_to_the_end(product, match_id, names)
    product.start()
    ratings = until(lambda: product.get(f"/ratings/{GAME}"))

    assert [one["matches"] for one in ratings] == [1, 1]
    best = {one["name"] for one in ratings if one["rating"] == ratings[0]["rating"]}
    assert best == {names[seat] for seat in last.winners}
    expected = [("seat_reserved", 1), *(("your_turn", seq) for seq in turns["blue"])]
    assert product.told("blue", match_id) == expected
    assert product.client.audit_match(match_id, product.tokens["red"]).deal_protected
    stored = product.database.read_bytes()
    secrets = [PASSWORD, BACKEND_TOKEN, *product.seat_tokens, *product.tokens.values()]
    assert not any(secret.encode() in stored for secret in secrets)

    # The whole feed again, then an unrated match, then one whose turn shows that all is read.
    product.backend.kill_all()
    product.query("UPDATE feed SET cursor = ''")
    product.start()
    product.tokens["red"] = product.post("/tokens", name="RED", password=PASSWORD)["token"]
    friendly, _ = product.begin_match(rated=False)
    product.client.resign_match(friendly, product.tokens["red"])
    feed_so_far = product.client.watch_events(BACKEND_TOKEN)
    next(e for e in feed_so_far if (e.summary.match_id, e.kind) == (friendly, pb.EVENT_KIND_ENDED))
    latest, names = product.begin_match()
    until(lambda: len(product.told(names[0], latest)) == 2)

    assert product.get(f"/ratings/{GAME}") == ratings
    assert product.told("blue", match_id) == expected


@pytest.mark.slow
def test_after_its_cursor_expires_it_catches_up_from_the_list(start_product):
    product = start_product(feed_keep_s=1, heartbeat_ms=100)
    product.sign_up()
    match_id, _ = product.begin_match()
    until(lambda: product.query("SELECT cursor FROM feed") != [("",)])
    product.backend.kill_all()
    product.client.resign_match(match_id, product.tokens["red"])
    api = product.server.api
    feed_so_far = api.call("WatchEvents", BACKEND_TOKEN)
    after_the_end = next(e.cursor for e in feed_so_far if e.kind == pb.EVENT_KIND_ENDED)
    feed_so_far.cancel()

    def is_all_gone():
        stream = api.call("WatchEvents", BACKEND_TOKEN, cursor=after_the_end)
        try:
            next(stream)
        except grpc.RpcError:
            return True
        stream.cancel()
        return False

    until(is_all_gone)
    product.start()

    ratings = until(lambda: product.get(f"/ratings/{GAME}"))
    assert [(one["name"], one["matches"]) for one in ratings] == [("blue", 1), ("red", 1)]
    assert "catching up" in product.backend.output


@pytest.mark.slow
def test_bad_requests_are_rejected_and_a_wrong_backend_token_stops_it(start_product):
    product = start_product()
    product.sign_up()
    red = product.tokens["red"]

    def status(path, token="", **fields):
        body = json.dumps(fields)
        return fetch(product.url + path, body=body, authorization=f"Bearer {token}")[0]

    assert status("/accounts", name="Red", password=PASSWORD) == 409
    assert status("/accounts", name="green", password="short") == 400
    assert status("/accounts", name="green", password="long" * 2000) == 413
    assert status("/tokens", name="red", password="wrong password") == 401
    assert status("/tokens", name="green", password=PASSWORD) == 401
    assert status("/challenges", red[:-8], opponent="blue", game=GAME) == 401
    assert status("/challenges", red, opponent="green", game=GAME) == 404
    assert status("/challenges", red, opponent="red", game=GAME) == 400
    assert status("/challenges", red, opponent="blue", game="chess") == 400

    product.backend.kill_all()
    product.start("stale")
    assert product.backend.process.wait(30) == 1
    assert "Turnfold rejected the feed" in product.backend.output


def test_a_rating_and_its_cursor_are_stored_together_or_not_at_all(tmp_path):
    seats = [Seat(player_id="p-1"), Seat(player_id="p-2")]
    match = MatchSummary(match_id="a", game=GAME, seats=seats, winners=[1], labels={"rated": "yes"})
    ended = pb.WatchEventsResponse(cursor="after", kind=pb.EVENT_KIND_ENDED, summary=match)
    with closing(open_database(tmp_path / "backend.db")) as db:
        db.execute("CREATE TRIGGER fault BEFORE UPDATE ON feed BEGIN SELECT RAISE(FAIL, ''); END")
        with pytest.raises(sqlite3.IntegrityError):
            feed.apply(db, ended)
        assert db.execute("SELECT * FROM ratings").fetchall() == []

        db.execute("DROP TRIGGER fault")
        feed.apply(db, ended)
        feed.apply(db, ended)

        rows = db.execute("SELECT player_id, matches FROM ratings ORDER BY mu DESC")
        assert list(map(tuple, rows)) == [("p-2", 1), ("p-1", 1)]


@pytest.fixture
def db(tmp_path):
    with closing(open_database(tmp_path / "backend.db")) as opened:
        yield opened


def tell(db, kind, players=2, **fields):
    seats = [Seat(player_id=f"p-{number}") for number in range(players)]
    match = MatchSummary(match_id="a", game=GAME, seats=seats, labels={"rated": "yes"}, **fields)
    feed.apply(db, pb.WatchEventsResponse(kind=kind, summary=match))


def ratings_in(db):
    return list(map(tuple, db.execute("SELECT mu, matches FROM ratings ORDER BY player_id")))


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ({"end_reason": "board-full"}, [(25, 1), (25, 1)]),
        ({"end_reason": "tied", "winners": [0, 1]}, [(25, 1), (25, 1)]),
        ({"end_reason": "aborted"}, []),
        ({"end_reason": "abandoned"}, []),
        ({"end_reason": "resigned", "winners": [0], "seed_exposed": True}, []),
    ],
)
def test_a_draw_is_rated_and_a_void_match_is_not(db, ending, expected):
    for _ in "ab":
        tell(db, pb.EVENT_KIND_ENDED, **ending)

    assert ratings_in(db) == expected


def test_a_result_that_was_lost_gives_way_to_the_one_that_stands(db):
    tell(db, pb.EVENT_KIND_ENDED, winners=[0])
    (winners, _), (losers, _) = ratings_in(db)

    tell(db, pb.EVENT_KIND_ENDED, winners=[1])

    assert winners > losers
    assert ratings_in(db) == [(pytest.approx(losers), 1), (pytest.approx(winners), 1)]


def test_every_mover_of_a_sealed_round_is_told_once(db):
    movers = {2: [0, 1, 2], 3: [0, 2], 4: [2], 5: [0, 1, 2], 6: [1, 2]}

    for seq in [2, 3, 3, 4, 5, 6, *movers]:
        tell(db, pb.EVENT_KIND_TURN_CHANGED, 3, seq=seq, movers=movers[seq])

    told = db.execute("SELECT seq, player_id FROM notifications ORDER BY id")
    assert list(map(tuple, told)) == [(seq, f"p-{n}") for seq in (2, 5) for n in range(3)]


@pytest.mark.slow
def test_a_swiss_tournament_runs_to_its_end_though_one_player_never_comes(start_product):
    product, names = start_product(), ["ann", "bo", "cy", "absent", "di"]
    tokens = {
        name: product.post("/accounts", name=name, password=PASSWORD)["token"] for name in names
    }
    asked = {"game": GAME, "players": names, "rounds": 2, "start_by_s": 3}
    path = f"/tournaments/{product.post('/tournaments', tokens['ann'], **asked)['tournament']}"
    client, played = product.client, set()

    def play_what_is_new():
        """Whoever comes first in the list wins, except that ann and bo agree to a draw."""
        report = product.get(path)
        for pairing in report["pairings"]:
            if (match_id := pairing["match_id"]) and match_id not in played:
                played.add(match_id)
                present = sorted(set(pairing["players"]) - {"absent"})
                for name in present:
                    client.join_match(match_id, token=tokens[name])
                if present == ["ann", "bo"]:
                    offered = client.make_offer(match_id, "draw", tokens["ann"])
                    client.answer_offer(offered, True, tokens["bo"])
                elif len(present) == 2:
                    client.resign_match(match_id, tokens[present[1]])
        return report["finished"] and report

    report = until(play_what_is_new)

    assert [
        (one["round"], sorted(one["players"]), one["end_reason"]) for one in report["pairings"]
    ] == [
        (1, ["di"], None),
        (1, ["ann", "bo"], "agreed"),
        (1, ["absent", "cy"], "no-show"),
        (2, ["absent"], None),
        (2, ["ann", "cy"], "resigned"),
        (2, ["bo", "di"], "resigned"),
    ]
    points = {one["name"]: one["points"] for one in report["standings"]}
    assert points == {"ann": 1.5, "bo": 1.5, "cy": 1, "di": 1, "absent": 1}
