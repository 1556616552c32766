"""`turnfold play`."""

import shlex
import sys
from argparse import Namespace
from contextlib import suppress

import grpc

from turnfold.v1.game_pb2 import GameInfo
from turnfold_cli.connecting import connected_client, same_tls_flags
from turnfold_cli.environment import data_folder
from turnfold_cli.output.errors import warn_if_interpreted
from turnfold_cli.table.lobby import Lobby
from turnfold_cli.table.saved_receipts import SavedReceipt
from turnfold_cli.table.saved_seats import SavedMatch, SavedSeats
from turnfold_cli.table.session import Session
from turnfold_cli.table.terminal import Leave, Terminal
from turnfold_client import Client, TurnfoldError

# The data folder's service may belong to another table, and end with it. Then we start our own.
LOCAL_RETRY_S = 3
REMOTE_RETRY_S = 300


def run(arguments: Namespace) -> int:
    warn_if_interpreted()
    terminal, saved_seats = Terminal(), SavedSeats(arguments)
    retry_s = REMOTE_RETRY_S if arguments.server else LOCAL_RETRY_S
    match = None
    with suppress(Leave, KeyboardInterrupt):
        while not (match and match.finished):
            with connected_client(arguments, workers=1, retry_s=retry_s) as client:
                try:
                    games = client.list_games()
                    lobby = Lobby(arguments, client, terminal, saved_seats)
                    match = match or lobby.enter(games)
                    while not match.finished:
                        last = _session(arguments, client, terminal, games, match).play()
                        match.finished = True
                        if match.tokens:
                            saved_seats.save(match)
                        if match.tokens and terminal.is_interactive and last.HasField("state"):
                            match = lobby.offer_rematch(match) or match
                except TurnfoldError as error:
                    if arguments.server or error.code is not grpc.StatusCode.UNAVAILABLE:
                        raise
                    terminal.note("The service went away. Starting it again.")
    if match:
        _say_goodbye(arguments, terminal, match)
    return 0


def _session(
    arguments: Namespace,
    client: Client,
    terminal: Terminal,
    games: list[GameInfo],
    match: SavedMatch,
) -> Session:
    receipt = SavedReceipt(data_folder(arguments).path, match.match_id, client)
    join = [sys.argv[0], "play", "--match", match.match_id, "--join", "--server", client.address]
    join_command = shlex.join([*join, *same_tls_flags(arguments)])
    return Session(client, terminal, games, match, receipt, join_command, arguments.token)


def _say_goodbye(arguments: Namespace, terminal: Terminal, match: SavedMatch) -> None:
    where = ["--server", arguments.server] if arguments.server else []
    where += ["--data", str(arguments.data)] if arguments.data else []
    where += same_tls_flags(arguments)
    if match.finished:
        command = ["export", match.match_id, *where, "-o", "match.jsonl"]
        terminal.command("To keep the record:", shlex.join([sys.argv[0], *command]))
    else:
        command = ["play", "--match", match.match_id, *where]
        terminal.command("The match is saved. To go on:", shlex.join([sys.argv[0], *command]))
