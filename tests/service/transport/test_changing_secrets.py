"""Secrets and the certificate change while the service runs."""

import os
import signal
import ssl

import grpc
import pytest

from rig.certificate import make_certificate
from tests.support.api import Api, rejected
from tests.support.http import fetch
from tests.support.processes import is_gone, turnfold
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN, WORKER_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import Seat
from turnfold_client import Client
from turnfold_service.auth.tokens import bot_token

OLD = {
    role: f"the-old-{role}-secret" for role in ("worker", "operator", "support", "backend", "key")
}


def test_a_previous_secret_does_all_that_the_new_one_does_until_it_is_dropped(start_server):
    def calls(server, secrets):
        api, game = server.api, {"game": "oregon", "seats": [Seat(), Seat()]}
        bot = bot_token(secrets["worker"], "bot:dice")
        return [
            lambda: Api(server.address, secrets["worker"]).claim(),
            lambda: Api(server.address, bot).claim("bot:dice"),
            lambda: api.call("ListActs", secrets["operator"]),
            lambda: api.call("GetStatus", secrets["support"]),
            lambda: api.call("CreateMatch", secrets["backend"], labels={"a": "b"}, **game),
            lambda: api.call("CreateMatch", secrets["key"], **game),
            lambda: api.call("CreateMatch", api_key=secrets["key"], **game),
        ]

    new = {role: f"the-new-{role}-secret" for role in OLD}
    settings = {f"{role}_token": new[role] for role in new if role != "key"} | {
        "api_key": new["key"]
    }
    during = start_server(**settings, previous_secrets=OLD, calls_per_s=1_000)
    after = start_server(**settings)

    for call in calls(during, OLD) + calls(during, new) + calls(after, new):
        call()
    for call in calls(after, OLD):
        with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
            call()
    assert during.api.call("GetStatus", OLD["support"]).role == "support"
    assert during.app.rate_limiter.is_exempt(OLD["backend"])


@pytest.mark.parametrize(
    ("variables", "saying"),
    [
        ({"TURNFOLD_API_KEY_PREVIOUS": "x"}, "TURNFOLD_API_KEY_PREVIOUS needs TURNFOLD_API_KEY"),
        ({"TURNFOLD_OPERATOR_TOKEN": "x", "TURNFOLD_SUPPORT_TOKEN": "x"}, "must differ"),
        (
            {
                "TURNFOLD_SUPPORT_TOKEN": "x",
                "TURNFOLD_OPERATOR_TOKEN": "y",
                "TURNFOLD_OPERATOR_TOKEN_PREVIOUS": "x",
            },
            "must differ from TURNFOLD_OPERATOR_TOKEN_PREVIOUS",
        ),
    ],
)
def test_secrets_that_do_not_fit_together_are_refused(redis_process, variables, saying):
    refused = turnfold("serve", "--redis", redis_process.url, "--port", "0", **variables)

    assert (refused.returncode, saying in refused.stderr) == (1, True), refused.stderr


def test_both_ports_take_a_new_certificate_and_keep_the_last_good_one(
    start_server, tmp_path, caplog
):
    served, first, second = (make_certificate(tmp_path, name) for name in ("served", "1st", "2nd"))

    def install(file, source):
        file.with_suffix(".new").write_bytes(source.read_bytes())
        file.with_suffix(".new").replace(file)

    def trusting(tls):
        credentials = grpc.ssl_channel_credentials(tls.chain.read_bytes())
        own_connection = [("grpc.use_local_subchannel_pool", 1)]
        api = Api(channel=grpc.secure_channel(server.address, credentials, own_connection))
        context = ssl.create_default_context(cafile=tls.chain)
        assert api.call("ListGames").games
        assert fetch(server.inside.http_url, context=context)[0] == 200
        return api

    install(served.chain, first.chain), install(served.key, first.key)
    server = start_server(tls_cert=served.chain, tls_key=served.key, http_port=0)
    earlier = trusting(first)
    watch = earlier.watch((match := earlier.create()).id, after_seq=2)

    install(served.chain, second.chain)
    trusting(first)
    assert caplog.text.count("the certificate stays as it was") == 1
    install(served.key, second.key)

    trusting(second).play(match, moves=1)
    assert next(watch).seq == 3
    with pytest.raises(grpc.RpcError):
        trusting(first)


@pytest.mark.slow
def test_a_hang_up_ends_no_process(launch, redis, redis_process):
    tokens = {"TURNFOLD_WORKER_TOKEN": WORKER_TOKEN, "TURNFOLD_BACKEND_TOKEN": BACKEND_TOKEN}
    flags = "--redis", redis_process.url, "--port", "0", "--processes", "2"
    server = launch("serve", *flags, TURNFOLD_OPERATOR_TOKEN=OPERATOR_TOKEN, **tokens).ready()
    worker = launch("worker", "--server", server.address, "--levels", "easy", **tokens).ready()
    events = launch("events", "--server", server.address, "--kinds", "Ended", **tokens)
    until(lambda: "following" in events.output)
    commands = server, worker, events
    children = [child for running in commands for child in running.children()]

    for process in (*children, *(running.process for running in commands)):
        os.kill(process.pid, signal.SIGHUP)

    with Client(server.address) as client:
        match_id = client.create_match("overland-route", ["easy", "easy"]).view.match_id
    until(lambda: match_id in events.output)
    assert '"kind": "ended"' in events.output.splitlines()[-1]
    assert [running.process.poll() for running in commands] == [None] * 3
    assert (len(children), any(map(is_gone, children))) == (2, False)
