"""Every cell of the table of who may do what, in docs/clients.md."""

import re

import grpc
import pytest

from tests.support.api import reason_of
from tests.support.players import guest
from tests.support.processes import ROOT
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN, WORKER_TOKEN
from turnfold.v1.match_pb2 import Seat
from turnfold.v1.oregon_pb2 import OregonView

TABLE = re.search(r"^\| with \|.*?\n\n", (ROOT / "docs/clients.md").read_text(), re.M | re.S)[0]
HEAD, _, *ROWS = [
    [cell.strip() for cell in line.split("|")[1:-1]] for line in TABLE.strip().splitlines()
]
GRANTS = {
    holder: {deed for deed, cell in zip(HEAD[1:], cells, strict=True) if cell}
    for holder, *cells in ROWS
}
REFUSALS = ("TOKEN_REQUIRED", "WRONG_TOKEN", "MATCH_NOT_OVER", "ALREADY_SEATED")


class Visit:
    """One token's holder, at a new match whose first seat is the holder's if it has any."""

    def __init__(self, api, holder, private):
        player, is_player = guest(api), holder == "a seated player's"
        seats = [Seat(player_id=player.id if is_player else ""), Seat(open=True)]
        made = api.call("CreateMatch", player.token, game="oregon", seats=seats, private=private)
        self.api, self.id, self.invitation = api, made.view.match_id, made.invitation
        self.mover = player.token if is_player else made.seat_tokens[0]
        self.token = {
            "no token": "",
            "another player's": guest(api).token,
            "the invitation": made.invitation,
            "the creator's": made.creator_token,
            "a seat's": self.mover,
            "a seated player's": self.mover,
            "the backend's": BACKEND_TOKEN,
            "the operator's": OPERATOR_TOKEN,
            "the worker's": WORKER_TOKEN,
        }[holder]

    def started(self):
        self.api.join(self.id, self.invitation)
        return self.api.get(self.id, self.mover)

    def finished(self):
        self.started()
        self.api.call("ResignMatch", self.mover, match_id=self.id)
        return self.id

    def attempts(self, deed):
        api, token = self.api, self.token

        def call(method, match_id=self.id, **fields):
            return api.call(method, token, match_id=match_id, **fields)

        def hands():
            view = api.get(self.started().match_id, token)
            return any(one.hand for one in OregonView.FromString(view.state.value).players)

        def undo():
            try:
                return call("UndoMove", expected_seq=self.started().seq)
            except grpc.RpcError as error:
                return reason_of(error) not in REFUSALS

        def rematch():
            return api.call("Rematch", self.mover, match_id=self.finished()).view.match_id

        return {
            "watch": [lambda: call("GetMatch"), lambda: next(api.watch(self.id, token))],
            "join": [lambda: call("JoinMatch")],
            "cancel": [lambda: call("CancelMatch")],
            "see a hand": [hands],
            "move, undo or resign": [
                lambda: api.move(self.started(), token),
                undo,
                lambda: call("ResignMatch", self.started().match_id),
            ],
            "export once it is over": [
                lambda: api.export(self.finished(), token),
                lambda: call("AuditMatch", self.finished()),
            ],
            "export before": [lambda: api.export(self.started().match_id, token)],
            "ask for a rematch": [lambda: call("Rematch", self.finished())],
            "watch the rematch": [lambda: call("GetMatch", rematch())],
        }[deed]


def outcomes(api, holder, deed, private):
    found = set()
    for number in range(len(Visit(api, holder, private).attempts(deed))):
        try:
            found.add(bool(Visit(api, holder, private).attempts(deed)[number]()))
        except grpc.RpcError as error:
            if reason_of(error) not in REFUSALS:
                raise
            found.add(False)
    return found


@pytest.mark.parametrize("private", [True, False], ids=["private", "public"])
@pytest.mark.parametrize("holder", GRANTS)
def test_a_token_does_what_the_table_says_and_no_more(api, holder, private):
    is_as_invited = not private and holder in ("no token", "another player's")
    granted = GRANTS["the invitation" if is_as_invited else holder]

    found = {deed: outcomes(api, holder, deed, private) for deed in HEAD[1:]}

    assert found == {deed: {deed in granted} for deed in HEAD[1:]}
