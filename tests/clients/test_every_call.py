"""Each ready client has a method for every call of the services that it is for."""

import re
from pathlib import Path

import pytest

from tests.support.processes import ROOT
from turnfold.v1 import match_service_pb2, operator_service_pb2
from turnfold_client import AsyncClient, Client

CALLS = [
    method
    for module in (match_service_pb2, operator_service_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
]


@pytest.mark.parametrize("client", [Client, AsyncClient])
def test_the_python_clients_have_every_call(client):
    names = {re.sub(r"(?<=.)(?=[A-Z])", "_", call.name).lower() for call in CALLS}

    assert names - set(dir(client)) == set()


def test_the_typescript_client_has_every_call_that_http_1_can_carry():
    source = (ROOT / "clients/typescript/src/client.ts").read_text()
    methods = set(re.findall(r"^  (?:async \*?)?(\w+)\(", source, re.M))

    names = {call.name[0].lower() + call.name[1:] for call in CALLS if not call.client_streaming}

    assert names - methods == set()


def test_the_csharp_client_has_every_call_of_a_players_app():
    source = "".join(map(Path.read_text, (ROOT / "clients/csharp/Runtime").glob("*.cs")))
    methods = set(re.findall(r"^ +public .* (\w+)Async\(", source, re.M))

    names = {call.name for call in CALLS if call.containing_service.name == "MatchService"}

    assert names - methods == {"PlayMatch", "EndMatch", "AdjustClock"}
