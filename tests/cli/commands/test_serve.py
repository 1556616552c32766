import json
import socket
import ssl

import pytest

from tests.support.api import Api, rejected
from tests.support.certificates import make_certificate
from tests.support.http import post_json
from tests.support.processes import turnfold
from tests.support.servers import OPERATOR_TOKEN
from tests.support.waiting import until


@pytest.fixture
def serve(redis, redis_process):
    return ["serve", "--redis", redis_process.url, "--port", "0"]


def lines_of(running):
    return [json.loads(line) for line in running.output.splitlines()]


def ready_line(running):
    running.ready()
    return next(line for line in lines_of(running) if "address" in line)


@pytest.mark.slow
def test_the_http_port_uses_the_certificate_too(serve, launch, tmp_path):
    chain, key = make_certificate(tmp_path)
    flags = ["--http-port", 0, "--tls-cert", chain, "--tls-key", key, "--log-json"]
    url = ready_line(launch(*serve, *flags))["http"]

    trusting = ssl.create_default_context(cafile=chain)
    status, reply = post_json(f"{url}/turnfold.v1.MatchService/ListGames", {}, context=trusting)

    assert (url[:8], status, len(reply["games"])) == ("https://", 200, 3)


def test_every_line_is_json_and_an_operator_s_act_names_its_match(serve, launch):
    running = launch(*serve, "--log-json", TURNFOLD_OPERATOR_TOKEN=OPERATOR_TOKEN)
    api = Api(ready_line(running)["address"])
    match = api.create()

    token = api.call("ReissueToken", OPERATOR_TOKEN, match_id=match.id, seat=1).seat_token

    line = until(lambda: next((line for line in lines_of(running) if "seat" in line), None))
    assert (line["level"], line["match_id"], line["seat"]) == ("info", match.id, 1)
    assert token not in running.output


@pytest.mark.slow
def test_behind_a_proxy_the_limits_for_one_address_are_on(serve, launch):
    api = Api(launch(*serve, TURNFOLD_CLIENT_HEADER=" X-Forwarded-For ").ready().address)

    with rejected("RESOURCE_EXHAUSTED", "RATE_LIMITED", "30 new matches a minute"):
        for _ in range(150):
            api.create(game="overland-route")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "variables", "saying"),
    [
        (["--tls-cert", "chain.pem"], {}, "go together"),
        (["--tls-cert", "absent.pem", "--tls-key", __file__], {}, "cannot read absent.pem"),
        (["--tls-cert", __file__, "--tls-key", __file__], {}, "not a certificate"),
        (["--cors-origins", "example.com"], {}, "such as https://example.com"),
        ([], {"TURNFOLD_API_KEY": "same", "TURNFOLD_WORKER_TOKEN": "same"}, "must differ"),
    ],
)
def test_a_bad_setting_is_named(serve, flags, variables, saying):
    run = turnfold(*serve, *flags, **variables)

    assert run.returncode != 0
    assert saying in run.stderr


@pytest.mark.slow
def test_a_busy_http_port_is_named(serve):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        run = turnfold(*serve, "--http-port", port)

    assert run.returncode == 1
    assert f"port {port}: Address in use. Choose another with --http-port" in run.stderr
