"""What every ready client must do. Each scenario runs once for each driver.

The faults are made between the client and a real service, in TCP, so they fit any protocol.
"""

import socket
import time
from urllib.parse import urlsplit

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from examples.simultaneous.auction import Auction
from tests.conformance.driver import Rejected
from tests.support.api import rejected
from tests.support.identity_provider import IdentityProvider
from tests.support.nginx import run_nginx
from tests.support.waiting import until
from turnfold.v1.match_pb2 import OFFER_KIND_DRAW, Clock, Seat
from turnfold_engine.records.audit import audit
from turnfold_engine.records.json_lines import parse_exactly
from turnfold_engine.records.signatures import Receipt, public_key_of
from turnfold_engine.rules.registry import Registry, installed_games

pytestmark = pytest.mark.slow

GAMES = Registry([installed_games().newest("oregon"), Auction()])
KEY = Ed25519PrivateKey.generate()


class Route:
    """A proxy in front of each of a server's two ports."""

    def __init__(self, start_proxy, redis, server):
        self.grpc, self.http = self.proxies = [start_proxy(0), start_proxy(0)]
        self._redis = redis
        self.lead_to(server)

    @property
    def connections(self):
        return self.grpc.connections + self.http.connections

    def lead_to(self, server):
        """With None, it leads nowhere. The connections that are open are cut."""
        self.grpc.target = server.port if server else 0
        self.http.target = urlsplit(server.inside.http_url).port if server else 0
        for proxy in self.proxies:
            proxy.cut()

    def silence(self):
        """The connections that are open stay so, and carry nothing."""
        for proxy in self.proxies:
            silent = list(proxy.links)
            proxy.silences = lambda link, silent=silent: any(link is one for one in silent)

    def loses_reply(self, call):
        """Make the call, and cut its connection once it has changed a log."""
        before, lost = self.stored_events(), []

        def is_lost():
            if not lost and self.stored_events() > before:
                lost.append(True)
                return True
            return False

        for proxy in self.proxies:
            proxy.loses_reply = is_lost
        result = call()
        assert lost
        return result

    def stored_events(self):
        return sum(map(self._redis.xlen, self._redis.keys("*:match:*")))


@pytest.fixture
def provider(tmp_path):
    return IdentityProvider(tmp_path)


@pytest.fixture
def serve(start_server, provider):
    usual = {"games": GAMES, "http_port": 0, "guests": True, "signing_key": KEY}
    return lambda **settings: start_server(**usual | provider.settings | settings)


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def route(start_proxy, redis, server):
    return Route(start_proxy, redis, server)


@pytest.fixture
def client(driver, route):
    connect(driver, f"127.0.0.1:{route.http.port}", f"127.0.0.1:{route.grpc.port}")
    yield driver
    connect(driver, "127.0.0.1:1", "127.0.0.1:1")


def connect(driver, http_address, grpc_address):
    driver.do("connect", url=f"http://{http_address}", grpc=grpc_address)


def move_from(view, token):
    return {"matchId": view.match_id, "seq": view.seq, "move": view.legal_moves[0], "token": token}


def caught_up_watch(client, match_id, **fields):
    watch = client.begin("watch", matchId=match_id, **fields)
    assert [watch.next_seq(), watch.next_seq()] == [1, 2]
    return watch


def refusals(server, method, reason):
    labels = {"method": method, "reason": reason}
    return server.app.metrics.registry.get_sample_value("turnfold_refusals_total", labels) or 0


def test_a_call_whose_reply_is_lost_lands_once(client, route, api):
    created = route.loses_reply(lambda: client.do("create", game="oregon", seats=["open", "easy"]))
    token = route.loses_reply(lambda: client.do("join", **created))["seatToken"]
    view = api.get(created["matchId"], token)
    moved = route.loses_reply(lambda: client.do("move", **move_from(view, token)))

    assert moved["seq"] == route.stored_events() == 4


def test_a_join_adds_entropy_and_the_newest_receipt_is_kept(client, api):
    created = client.do("create", game="oregon", seats=["open", "easy"])
    token = client.do("join", **created)["seatToken"]
    moved = client.do("move", **move_from(api.get(created["matchId"], token), token))
    api.call("ResignMatch", token, match_id=created["matchId"])

    receipt = parse_exactly(client.do("receipt", **created)["text"].strip().encode(), Receipt)

    found = audit(GAMES, api.export(created["matchId"]).encode(), [public_key_of(KEY)], [receipt])
    assert (found.verdict, found.deal_protected, found.receipts) == ("sound", True, 1)
    assert receipt.receipt.seq == moved["seq"]


def test_a_rejection_has_its_reason_and_is_not_retried(client, server, api):
    view, token = api.turn(api.create())

    with pytest.raises(Rejected, match=r"^ILLEGAL_MOVE$|^MALFORMED_MOVE$|^BAD_NOTATION$") as caught:
        client.do("move", **move_from(view, token) | {"move": "fly"})
    with pytest.raises(Rejected, match=r"^MATCH_NOT_FOUND$"):
        client.begin("watch", matchId="0" * 20).next_seq()

    assert refusals(server, "SubmitMove", str(caught.value)) == 1


def test_a_wrong_address_is_reported_and_not_retried_for_ever(driver):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        connect(driver, *[f"127.0.0.1:{unused.getsockname()[1]}"] * 2)

        with pytest.raises(Rejected, match=r"^$"):
            driver.do("get", matchId="0" * 20)


def test_a_dead_server_behind_a_proxy_is_waited_out(driver, route, api, serve, launch, tmp_path):
    upgrade = "proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $http_connection"
    to_http = f"proxy_pass http://127.0.0.1:{route.http.port}; proxy_http_version 1.1; {upgrade}"
    addresses = []
    for name, passing in [("http", to_http), ("grpc", f"grpc_pass 127.0.0.1:{route.grpc.port}")]:
        (folder := tmp_path / name).mkdir()
        location = f"location / {{ {passing}; }}"
        addresses.append(run_nginx(launch, folder, location, http2=name == "grpc"))
    connect(driver, *addresses)
    match = api.create()
    watch = caught_up_watch(driver, match.id)

    route.lead_to(None)
    api.play(match, moves=1)
    tried, moving = route.connections, driver.begin("move", **move_from(*api.turn(match)))
    until(lambda: route.connections > tried + 4)
    route.lead_to(serve())

    assert moving.result() == {"seq": 4}
    api.call("ResignMatch", match.tokens[0], match_id=match.id)
    assert watch.remaining_seqs() == [3, 4, 5, 6]


def test_a_watch_moves_from_a_server_that_stops_to_another(client, route, server, serve):
    other = serve()
    match = other.api.create()
    watch = caught_up_watch(client, match.id)

    server.stop()
    other.api.play(match, moves=2)
    route.lead_to(other)

    assert [watch.next_seq(), watch.next_seq()] == [3, 4]


def test_a_silent_watch_is_replaced_before_the_turn_is_lost(client, route, api):
    match = api.create(clock=Clock(turn_s=30))
    watch = caught_up_watch(client, match.id)

    route.silence()
    moved = api.play(match, moves=1)

    assert watch.next_seq() == moved.seq
    assert time.time() * 1000 < moved.deadline_ms


def test_an_expired_token_is_replaced_if_it_can_be(client, api, provider):
    expired, fresh = provider.token("ada", lifetime_s=-3600), provider.token("ada")
    asked = {"matchId": api.create().id}

    assert client.do("get", **asked, tokens=[expired, fresh]) == {"seq": 2}
    for hopeless in ({"token": expired}, {"tokens": [expired]}):
        with pytest.raises(Rejected, match=r"^TOKEN_EXPIRED$"):
            client.do("get", **asked, **hopeless)


def test_a_watch_outlives_its_token(client, server, api, provider):
    match = api.create()
    tokens = [provider.token("ada", lifetime_s=2), provider.token("ada")]
    watch = caught_up_watch(client, match.id, tokens=tokens)

    until(lambda: refusals(server, "WatchMatch", "TOKEN_EXPIRED"))
    api.play(match, moves=1)

    assert watch.next_seq() == 3


def test_a_sealed_move_lands_once_though_its_round_has_closed(client, route, api):
    match = api.create(*[Seat()] * 3, game="auction")
    moves = [move_from(api.get(match.id, token), token) for token in match.tokens]

    racing = [client.begin("move", **move) for move in moves[:2]]
    assert sorted(one.result()["seq"] for one in racing) == [3, 4]
    assert route.loses_reply(lambda: client.do("move", **moves[2])) == {"seq": 5}

    after = api.get(match.id)
    assert (after.seq, after.round_seq, after.movers) == (5, 5, [0, 1, 2])


def test_a_lost_history_is_reported_and_not_papered_over(client, route, api, serve, redis):
    match = api.create()
    view, token = api.turn(match)
    (log,) = redis.keys(f"*:match:{match.id}")
    lagging_copy = redis.dump(log)
    watch = caught_up_watch(client, match.id)
    api.move(view, token, view.legal_moves[0])
    assert watch.next_seq() == 3

    route.lead_to(None)
    redis.restore(log, 0, lagging_copy, replace=True)
    other = serve()
    other.api.move(view, token, view.legal_moves[1])
    other.api.play(match, moves=1)
    route.lead_to(other)

    with pytest.raises(Rejected, match=r"^HISTORY_LOST$"):
        watch.next_seq()


def test_an_offer_lands_once_and_an_answer_is_to_the_offer_that_was_seen(client, route, api):
    match = api.create(offers=[OFFER_KIND_DRAW])
    first, second = ({"matchId": match.id, "token": token} for token in match.tokens)
    withdrawn = route.loses_reply(lambda: client.do("offer", **first))
    api.call("AnswerOffer", match.tokens[0], match_id=match.id, accept=False)
    standing = client.do("offer", **second)

    with pytest.raises(Rejected, match=r"^NO_OFFER$|^STALE_SEQ$"):
        client.do("accept", **first, **withdrawn)
    route.loses_reply(lambda: client.do("accept", **first, **standing))

    assert api.kinds(match.id)[2:] == ["offered", "answered"] * 2 + ["agreed", "ended"]


def test_a_move_waits_out_a_server_that_lacks_its_game(client, route, server, api, serve):
    view, token = api.turn(api.create())
    route.lead_to(old := serve(games=Registry([Auction()])))

    moving = client.begin("move", **move_from(view, token))
    until(lambda: refusals(old, "SubmitMove", "GAME_UNAVAILABLE") > 2)
    route.lead_to(server)

    assert moving.result() == {"seq": 3}


def test_a_call_waits_out_a_rate_limit(client, route, serve):
    route.lead_to(limited := serve(creates_per_minute=120))
    with rejected("RESOURCE_EXHAUSTED", "RATE_LIMITED"):
        for _ in range(1000):
            limited.api.create()

    # The allowance may have grown by one since.
    creating = [client.begin("create", game="oregon", seats=["open", "easy"]) for _ in range(2)]

    assert len({one.result()["matchId"] for one in creating}) == 2
    assert refusals(limited, "CreateMatch", "RATE_LIMITED") > 1
