"""Finds or makes a match, and takes this keyboard's seats at it."""

import getpass
from argparse import Namespace
from difflib import get_close_matches

import grpc

from turnfold.v1.game_pb2 import GameInfo
from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED, MatchView
from turnfold_ai.arena.players import BUILT_IN
from turnfold_ai.levels import LEVELS
from turnfold_cli.reporting import CommandError
from turnfold_cli.saved_seats import SavedMatch, SavedSeats
from turnfold_cli.table.terminal import Terminal
from turnfold_client import Client, TurnfoldError
from turnfold_engine.text import normalise
from turnfold_service import fields

DEFAULT_OPPONENT = "medium"
MATCHES_OFFERED = 5


class Lobby:
    def __init__(
        self, arguments: Namespace, client: Client, terminal: Terminal, saved_seats: SavedSeats
    ) -> None:
        self._arguments = arguments
        self._client = client
        self._terminal = terminal
        self._saved_seats = saved_seats

    def enter(self, games: list[GameInfo]) -> SavedMatch:
        if self._arguments.match:
            return self._enter_named_match()
        game = self._pick_game(games)
        if not (self._arguments.new or self._arguments.watch):
            resumed = self._offer_to_resume(game)
            if resumed:
                return resumed
        return self._create(game)

    def _pick_game(self, games: list[GameInfo]) -> GameInfo:
        wanted = normalise(self._arguments.game).replace(" ", "-").replace("_", "-")
        if not wanted:
            labels = [f"{g.title} ({g.name}), {_player_range(g)} players" for g in games]
            return games[self._terminal.pick("Which game?", labels)]
        for game in games:
            if wanted in (game.name, normalise(game.title).replace(" ", "-")):
                return game
        # The service says why it has no such game: it may be a plug-in that failed to load.
        self._client.create_match(wanted, [])
        raise CommandError(f"the service cannot describe the game {wanted!r}")

    def _enter_named_match(self) -> SavedMatch:
        arguments = self._arguments
        saved = (
            None if arguments.watch or arguments.join else self._saved_seats.find(arguments.match)
        )
        if saved:
            saved.finished = False
            return saved
        view = self._client.get_match(arguments.match, arguments.token)
        match = SavedMatch(view.match_id, view.game, self._saved_seats.server, {})
        if arguments.watch:
            return match
        if view.HasField("my_seat"):
            match.tokens[view.my_seat] = arguments.token
            self._saved_seats.save(match)
        elif arguments.join or any(seat.open for seat in view.seats):
            # With --match the game may be left out, and then the first word is a name.
            first = [] if normalise(arguments.game) in ("", view.game) else [arguments.game]
            for name in [*first, *arguments.seats] or ["me"]:
                self._join(match, name, None)
        else:
            self._terminal.note("Every seat is taken, so you are watching.")
        return match

    def _offer_to_resume(self, game: GameInfo) -> SavedMatch | None:
        unfinished: list[tuple[SavedMatch, MatchView]] = []
        for saved in self._saved_seats.newest_first():
            if saved.game == game.name and not saved.finished and len(unfinished) < MATCHES_OFFERED:
                try:
                    view = self._client.get_match(saved.match_id, next(iter(saved.tokens.values())))
                except TurnfoldError as error:
                    if error.code is grpc.StatusCode.UNAVAILABLE:
                        raise
                else:
                    if view.status != MATCH_STATUS_FINISHED:
                        unfinished.append((saved, view))
        if not unfinished:
            return None
        labels = [f"Resume {_summary(view)}" for _, view in unfinished]
        question = f"You have an unfinished match of {game.title}."
        choice = self._terminal.pick(question, [*labels, "Start a new match"])
        return unfinished[choice][0] if choice < len(unfinished) else None

    def _create(self, game: GameInfo) -> SavedMatch:
        seats = [seat.strip() for word in self._arguments.seats for seat in word.split(",")]
        seats = [seat for seat in seats if seat]
        people = [seat for seat in seats if _is_person(seat)]
        if self._arguments.watch and people:
            raise CommandError(f"with --watch a seat is a level or open, not {people[0]!r}")
        if not (self._arguments.watch or people):
            if len(seats) == game.max_players:
                raise CommandError("that leaves no seat for you; to watch, add --watch")
            seats, people = ["me", *seats], ["me"]
        seats += [DEFAULT_OPPONENT] * (game.min_players - len(seats))
        for name in people:
            _check_name(name)
        # People take open seats, so that each adds entropy after the service has fixed its seed.
        asked = ["open" if _is_person(seat) else seat for seat in seats]
        options, hints = self._arguments.options, self._arguments.hints
        view = self._client.create_match(game.name, asked, options=options, hints=hints).view
        match = SavedMatch(view.match_id, game.name, self._saved_seats.server, {})
        for number, seat in enumerate(seats):
            if _is_person(seat):
                self._join(match, seat, number)
        return match

    def _join(self, match: SavedMatch, name: str, seat: int | None) -> None:
        name = _login_name() if normalise(name) == "me" else name
        joined = self._client.join_match(match.match_id, name, self._arguments.token, seat=seat)
        match.tokens[joined.seat] = joined.seat_token
        self._saved_seats.save(match)


def _is_person(seat: str) -> bool:
    word = normalise(seat)
    return not (word == "open" or word.startswith("bot:") or fields.AI.fullmatch(word))


def _check_name(name: str) -> None:
    """A mistyped level would seat a person of that name, against an opponent nobody asked for."""
    fields.name(name)
    if (
        name.islower()
        and name != "me"
        and (name in BUILT_IN or get_close_matches(name, LEVELS, cutoff=0.74))
    ):
        levels = ", ".join(LEVELS)
        raise CommandError(f"the levels are {levels}; for a person, write {name.capitalize()}")


def _login_name() -> str:
    try:
        return getpass.getuser().capitalize()[: fields.MAX_NAME_LENGTH]
    except (KeyError, OSError):
        return ""


def _player_range(game: GameInfo) -> str:
    return " to ".join(map(str, sorted({game.min_players, game.max_players})))


def _summary(view: MatchView) -> str:
    names = [seat.name or "an open seat" for seat in view.seats]
    names[view.my_seat] += " (you)"
    if not view.scores:
        return f"{', '.join(names)}, not started"
    scores = ", ".join(f"{name} {score}" for name, score in zip(names, view.scores, strict=True))
    return f"at event {view.seq}: {scores}"
