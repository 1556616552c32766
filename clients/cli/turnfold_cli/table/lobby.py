"""Finds or makes a match, and takes this keyboard's seats at it."""

import getpass
import re
from collections.abc import Callable
from difflib import get_close_matches

import grpc

from turnfold.v1.game_pb2 import GameInfo
from turnfold.v1.match_pb2 import Seat
from turnfold.v1.match_service_pb2 import CreateMatchResponse
from turnfold_ai.agents.players import BUILT_IN
from turnfold_ai.levels import LEVELS
from turnfold_cli.component_choice import file_text, is_file
from turnfold_cli.environment import api_key
from turnfold_cli.output.errors import CommandError
from turnfold_cli.table.agents import is_agent, load_agent
from turnfold_cli.table.choices import Choices
from turnfold_cli.table.saved_seats import SavedMatch, SavedSeats
from turnfold_cli.table.seating import HeldSeat, Seating
from turnfold_cli.table.terminal import Terminal
from turnfold_client import Client, TurnfoldError
from turnfold_common.text import listed
from turnfold_engine.rules.text import MAX_NAME_LENGTH, as_ai_name, as_game_name, as_name, normalise

DEFAULT_OPPONENT = "medium"


class Lobby:
    def __init__(
        self,
        choices: Choices,
        client: Client,
        terminal: Terminal,
        saved_seats: SavedSeats,
        backend_token: Callable[[], str],
    ) -> None:
        self._backend_token = backend_token
        self._choices = choices
        self._client = client
        self._terminal = terminal
        self._saved_seats = saved_seats
        self._seating = Seating(client, saved_seats)

    def enter(self, games: list[GameInfo]) -> SavedMatch:
        if self._choices.match:
            return self._enter_named_match(self._choices.match)
        game = self._pick_game(games)
        if not (self._choices.new or self._choices.watch or self._choices.components):
            resumed = self._offer_to_resume(game)
            if resumed:
                return resumed
        return self._create(game)

    def offer_rematch(self, finished: SavedMatch) -> SavedMatch | None:
        answer = self._terminal.ask("Type rematch to play again, or Enter to leave> ")
        if not (answer in ("y", "yes") or (answer and "rematch".startswith(answer))):
            return None
        return self._seating.rematch(finished)

    def _pick_game(self, games: list[GameInfo]) -> GameInfo:
        wanted = as_game_name(self._choices.game or "")
        if not wanted:
            labels = [f"{g.title} ({g.name}), {_player_range(g)} players" for g in games]
            return games[self._terminal.pick("Which game?", labels)]
        for game in games:
            if wanted in (game.name, as_game_name(game.title)):
                return game
        # The service says why it has no such game: it may be a plug-in that failed to load.
        self._create_with_seats(wanted, [])
        raise CommandError(f"the service cannot describe the game {wanted!r}")

    def _enter_named_match(self, match_id: str) -> SavedMatch:
        choices = self._choices
        may_resume = not (choices.watch or choices.join)
        if may_resume and not choices.token and (resumed := self._resume(match_id)):
            return resumed
        saved = self._saved_seats.find(match_id) if may_resume else None
        view = self._client.get_match(match_id, choices.token)
        # A token that was typed may be a reissued one, in place of the one saved.
        tokens = saved.tokens if saved else {}
        match = SavedMatch(view.match_id, view.game, self._saved_seats.server, tokens)
        match.agents = saved.agents if saved else ()
        if choices.watch:
            return match
        if view.HasField("my_seat"):
            match.tokens[view.my_seat] = choices.token
            self._saved_seats.save(match)
        elif may_resume and choices.token and (resumed := self._resume(match_id)):
            return resumed
        elif choices.join or any(seat.open and not seat.reserved for seat in view.seats):
            # With --match the game may be left out, and then the first word is a name.
            word = choices.game or ""
            first = [] if normalise(word) in ("", view.game) else [word]
            for name in [*first, *choices.seats] or ["me"]:
                self._join(match, name, None)
        else:
            self._terminal.note("Every seat is taken, so you are watching.")
        return match

    def _offer_to_resume(self, game: GameInfo) -> SavedMatch | None:
        unfinished = self._seating.unfinished(game.name)
        if not unfinished:
            return None
        labels = [_offer(held) for held in unfinished]
        question = f"You have an unfinished match of {game.title}."
        choice = self._terminal.pick(question, [*labels, "Start a new match"])
        return self._resume(unfinished[choice].view.match_id) if choice < len(unfinished) else None

    def _resume(self, match_id: str) -> SavedMatch | None:
        return self._seating.resume(match_id, _login_name())

    def _create(self, game: GameInfo) -> SavedMatch:
        seats = [seat.strip() for word in self._choices.seats for seat in word.split(",")]
        seats = [seat for seat in seats if seat]
        people = [seat for seat in seats if _is_person(seat)]
        if self._choices.watch and people:
            raise CommandError(f"with --watch a seat is a level or open, not {people[0]!r}")
        if not (self._choices.watch or people):
            if len(seats) == game.max_players:
                raise CommandError("that leaves no seat for you; to watch, add --watch")
            seats, people = ["me", *seats], ["me"]
        seats += [DEFAULT_OPPONENT] * (game.min_players - len(seats))
        for name in people:
            _check_name(name)
        for name in filter(is_agent, seats):
            load_agent(name, game.name)
        # People take open seats, so that each adds entropy after the service has fixed its seed.
        asked = ["open" if _is_person(seat) or is_agent(seat) else seat for seat in seats]
        if self._choices.components and not game.component_sets:
            raise CommandError(f"on this service, {game.name} takes no other components")
        created = self._create_with_seats(game.name, asked)
        match = SavedMatch(created.view.match_id, game.name, self._saved_seats.server, {})
        match.creator_token = created.creator_token
        for number, seat in enumerate(seats):
            if is_agent(seat):
                self._seating.seat_agent(match, seat, number)
        for number, seat in enumerate(seats):
            if _is_person(seat):
                self._join(match, seat, number)
        return match

    def _create_with_seats(self, game: str, seats: list[str]) -> CreateMatchResponse:
        choices = self._choices
        if choices.hand_to_ai and not (choices.turn_s or choices.bank_s):
            raise CommandError("--hand-to-ai needs a clock; give --turn-s or --bank-s too")
        if choices.increment_s and not choices.bank_s:
            raise CommandError("--increment-s adds to a bank; give --bank-s too")
        components = choices.components or ""
        text = file_text(components) if is_file(components) else ""
        try:
            return self._client.create_match(
                game,
                seats,
                options=choices.options,
                hints=choices.hints,
                turn_s=choices.turn_s,
                bank_s=choices.bank_s,
                increment_s=choices.increment_s or 0,
                hand_to_ai=choices.hand_to_ai,
                offers=choices.offers or (),
                api_key=api_key(),
                component_set="" if text else components,
                component_file=text,
                public=True,
                token=self._backend_token() if text else "",
            )
        except TurnfoldError as error:
            if text and error.reason == "BAD_COMPONENTS":
                raise CommandError(f"{components}: {error}") from None
            # Where the service has sign-in, or the backend's token is wrong, no key would help.
            if error.code is not grpc.StatusCode.UNAUTHENTICATED or "API key" not in str(error):
                raise
            raise CommandError(
                "to create a match, set TURNFOLD_API_KEY to the service's API key"
            ) from None

    def _join(self, match: SavedMatch, name: str, seat: int | None) -> None:
        name = _login_name() if normalise(name) == "me" else name
        self._seating.join(match, name, seat, self._choices.token)


def _is_person(seat: str) -> bool:
    word = as_ai_name(seat)
    return not (word == "open" or word.startswith("bot:") or word in LEVELS or is_agent(seat))


def _check_name(name: str) -> None:
    """A mistyped level would seat a person of that name, against an opponent nobody asked for."""
    try:
        as_name(name)
    except ValueError as error:
        raise CommandError(str(error)) from None
    if re.fullmatch(r"level(-[0-9]+)?", as_ai_name(name)):
        raise CommandError(f"there is no level {name!r}; the levels are {listed(LEVELS)}")
    if (
        name.islower()
        and name != "me"
        and (name in BUILT_IN or get_close_matches(name, LEVELS, cutoff=0.74))
    ):
        levels = listed(LEVELS)
        raise CommandError(f"the levels are {levels}; for a person, write {name.capitalize()}")


def _login_name() -> str:
    try:
        return getpass.getuser().capitalize()[:MAX_NAME_LENGTH]
    except (KeyError, OSError):
        return ""


def _player_range(game: GameInfo) -> str:
    return " to ".join(map(str, sorted({game.min_players, game.max_players})))


def _offer(held: HeldSeat) -> str:
    view = held.view
    names = [seat.name or _nameless(seat) for seat in view.seats]
    if view.seats[held.seat].open:
        others = ", ".join(name for number, name in enumerate(names) if number != held.seat)
        return f"{'Accept the rematch' if view.rematch_of else 'Take your seat'} against {others}"
    names[held.seat] += " (you)"
    if not view.scores:
        return f"Resume {', '.join(names)}, not started"
    scores = ", ".join(f"{name} {score}" for name, score in zip(names, view.scores, strict=True))
    return f"Resume at event {view.seq}: {scores}"


def _nameless(seat: Seat) -> str:
    return "a reserved seat" if seat.reserved else "an open seat"
