"""A guest replaces their token, to sign other devices out."""

from tests.support.api import rejected
from tests.support.players import follow, guest, listed, request_id, seated
from tests.support.servers import OPERATOR_TOKEN
from turnfold.v1.match_service_pb2 import ReplaceGuestTokenRequest


def replace(api, token, **fields):
    return api.stub.ReplaceGuestToken(ReplaceGuestTokenRequest(token=token, **fields)).token


def test_the_old_token_and_its_streams_end_on_every_server(api, start_server):
    other, ada = start_server().api, guest(api)
    match_id = seated(api, ada, guest(api))
    streams = [other.watch(match_id, ada.token), follow(other, ada.token)]
    assert all(next(stream) for stream in streams)

    new = replace(api, f" {ada.token}\r\n")

    for stream in streams:
        with rejected("UNAUTHENTICATED", "WRONG_TOKEN", "signed this device out"):
            list(stream)
    for server in (api, other, start_server().api):
        assert server.get(match_id, new).seats[0].player_id == ada.id
        assert listed(server, new, player_id=ada.id) == [match_id]
        with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
            server.get(match_id, ada.token)


def test_a_retry_gets_the_same_token_and_a_signed_out_device_gets_none(api):
    ada, once = guest(api), request_id()

    second = replace(api, ada.token, request_id=once)

    assert replace(api, ada.token, request_id=once) == second
    with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
        replace(api, ada.token, request_id=request_id())
    assert listed(api, replace(api, second), my_turn=True) == []
    with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
        replace(api, ada.token, request_id=once)


def test_only_a_guest_who_is_still_there_has_a_token_to_replace(api):
    ada = guest(api)
    name, signature = ada.token.split(".")[1:]
    api.call("ErasePlayer", OPERATOR_TOKEN, player_id=ada.id)

    for token in ("", "é" * 9000, api.create().tokens[0], f"guest.{name}-0.{signature}", ada.token):
        with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
            replace(api, token)
