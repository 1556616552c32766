"""Seats at this table that a Python agent plays, each from a thread of its own."""

import re
import secrets
import threading
from contextlib import closing, suppress
from functools import partial

from turnfold.v1.event_pb2 import Event
from turnfold.v1.match_pb2 import OFFER_KIND_DRAW, MatchView
from turnfold_ai.agents.decision import Decision
from turnfold_ai.agents.history import standing_events
from turnfold_ai.agents.players import (
    Agent,
    allow_players_from_this_folder,
    ask,
    is_model,
    load_player,
    player_name,
)
from turnfold_ai.past import Past
from turnfold_cli.table.saved_seats import SavedAgent, SavedMatch
from turnfold_cli.table.terminal import Terminal
from turnfold_client import Client, TurnfoldError
from turnfold_common.errors import SetupError
from turnfold_engine import Rng
from turnfold_engine.rules.component_sets import with_set
from turnfold_engine.rules.registry import installed_games
from turnfold_engine.views.component_view import game_of

IMPORT_PATH = re.compile(r"(?!bot:)[^\W\d][\w.]*:[^\W\d]\w*(@.*)?", re.IGNORECASE)


def is_agent(seat: str) -> bool:
    return bool(IMPORT_PATH.fullmatch(seat.strip())) or is_model(seat.strip().partition("@")[0])


def load_agent(name: str, game: str, components: str = "") -> Agent:
    allow_players_from_this_folder()
    return load_player(player_name(name), with_set(installed_games().newest(game), components))


def start_agents(client: Client, terminal: Terminal, match: SavedMatch) -> None:
    """Each ends with the match, or with the client."""
    for agent in match.agents:
        view = client.get_match(match.match_id, agent.token)
        player = load_agent(agent.name, match.game, view.component_json)
        arguments = client, terminal, match.match_id, agent, player
        threading.Thread(target=_sit, args=arguments, daemon=True).start()


def _sit(
    client: Client, terminal: Terminal, match_id: str, agent: SavedAgent, player: Agent
) -> None:
    events, answered = list[Event](), 0
    # A ValueError comes of a channel that the table has closed.
    with suppress(TurnfoldError, ValueError):
        present = client.get_match(match_id, agent.token).seq
        with closing(client.watch_match(match_id, agent.token)) as updates:
            for update in updates:
                events.append(update.event)
                if update.event.HasField("resumed"):
                    # The pause may have come just before a sealed move, and turned it away.
                    answered = 0
                decision_seq = update.view.round_seq or update.view.position_seq or update.seq
                if update.view.my_seat in update.view.offer.awaited and update.seq >= present:
                    _answer(client, update.view, agent.token)
                if update.view.legal_moves and update.seq >= present and decision_seq != answered:
                    answered = decision_seq
                    try:
                        move = _choose(agent.name, player, update.view, events)
                    except SetupError as error:
                        terminal.warn(f"{error}\nMend it, leave with Ctrl-C, and resume the match.")
                        return
                    _submit(client, update.view, move, agent.token)


def _submit(client: Client, view: MatchView, move: str, token: str) -> None:
    try:
        client.submit_move(view, move, token)
    except TurnfoldError as error:
        # Somebody resigned meanwhile, say, and the next update asks again.
        if error.reason not in ("STALE_SEQ", "MATCH_PAUSED"):
            raise


def _answer(client: Client, view: MatchView, token: str) -> None:
    """Refuse a draw, and let the people have any other offer, as the service's own AI does."""
    try:
        client.answer_offer(view, view.offer.kind != OFFER_KIND_DRAW, token)
    except TurnfoldError as error:
        if error.reason not in ("NO_OFFER", "NOTHING_TO_UNDO"):
            raise


def _choose(name: str, player: Agent, view: MatchView, events: list[Event]) -> str:
    if len(view.legal_moves) == 1:
        return view.legal_moves[0]
    game, rng = game_of(installed_games(), view), Rng(secrets.randbits(64))
    past = Past(partial(standing_events, events[:]))
    decision = Decision(game, view.my_seat, rng, None, None, view.state, past)
    state = decision.state.clone()
    return game.action_text(state, ask(name, player, decision, state))
