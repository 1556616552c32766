"""The Python client's driver. Its arguments are "blocking" or "asyncio", and "grpc" or "socket"."""

import json
import sys
import threading

from tests.support.clients import blocking_async_client
from turnfold.v1.match_pb2 import MatchView, Offer
from turnfold_client import Client, TurnfoldError

printing = threading.Lock()


def tell(command, **fields):
    with printing:
        print(json.dumps({"id": command["id"], **fields}), flush=True)


def token_of(command):
    if "tokens" not in command:
        return command.get("token", "")
    left = list(command["tokens"])
    return lambda: left.pop(0) if len(left) > 1 else left[0]


def perform(client, command):
    match_id, token = command.get("matchId", ""), token_of(command)
    view = MatchView(match_id=match_id, seq=command.get("seq"), offer=Offer(seq=command.get("seq")))
    match command["do"]:
        case "create":
            created = client.create_match(command["game"], command["seats"], token=token)
            return {"matchId": created.view.match_id}
        case "join":
            return {"seatToken": client.join_match(match_id, token=token).seat_token}
        case "get":
            return {"seq": client.get_match(match_id, token).seq}
        case "move":
            return {"seq": client.submit_move(view, command["move"], token).seq}
        case "offer":
            return {"seq": client.make_offer(match_id, "draw", token).seq}
        case "accept":
            return {"seq": client.answer_offer(view, True, token).seq}
        case "receipt":
            return {"text": client.latest_receipt(match_id)}
        case "watch":
            for update in client.watch_match(match_id, token):
                tell(command, seq=update.view.seq)
            return {}


def answer(client, command):
    try:
        tell(command, result=perform(client, command))
    except Exception as error:
        tell(command, error=error.reason if isinstance(error, TurnfoldError) else repr(error))


def main(flavour, transport):
    client, create = None, Client if flavour == "blocking" else blocking_async_client
    for command in map(json.loads, sys.stdin):
        if command["do"] == "connect":
            if client:
                client.close()
            socket_address = command["url"].replace("http", "ws")
            client = create(command["grpc"] if transport == "grpc" else socket_address)
            tell(command, result={})
        else:
            threading.Thread(target=answer, args=(client, command), daemon=True).start()


if __name__ == "__main__":
    main(*sys.argv[1:])
