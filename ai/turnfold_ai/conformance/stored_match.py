"""Checks that a match of the game, stored and folded, is the game as it was played."""

from collections.abc import Mapping

from turnfold_ai.conformance.snapshots import require, require_same, whole
from turnfold_ai.conformance.trial import Trial
from turnfold_engine import CHANCE, Rng, State
from turnfold_engine.match import decide
from turnfold_engine.match.events import Moved, Seat, Started
from turnfold_engine.match.fold import begin_new, fold_new
from turnfold_engine.match.match import Match
from turnfold_engine.records.record import read_record, record_lines
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import Registry
from turnfold_engine.views.event_view import event_view
from turnfold_engine.views.game_info import game_info
from turnfold_engine.views.match_view import match_view


def fold_trial(game: AnyGame, players: int, options: Mapping[str, str], seed: int) -> Trial:
    """A trial that plays in step with a real match, and makes that match's draws."""
    games, rng, draws = Registry([game]), Rng(seed), list[str]()
    history: list[Match] = []
    chosen: list[tuple[int, str]] = []

    def take_in(matches: list[Match]) -> None:
        for step in matches:
            for viewer in (None, *range(players)):
                match_view(step, viewer)
                event_view(history[-1] if history else None, step, viewer)
            history.append(step)
            draws.extend(step.event.draws if isinstance(step.event, Started | Moved) else ())

    def choose(live: State) -> int:
        if not history:
            game_info(game)
            match_seed = seed.to_bytes(32)
            events = decide.create(
                games,
                match_id="0" * 20,
                game_name=game.name,
                options=options,
                seats=[Seat(ai="easy")] * players,
                seed=match_seed,
                time_ms=0,
            )
            take_in(begin_new(games, events, match_seed))
        if live.to_move() == CHANCE:
            drawn = draws.pop(0)
            return next(a for a in live.legal_actions() if game.action_text(live, a) == drawn)
        match, action = history[-1], live.random_action(rng)
        assert match.state is not None
        if not chosen:
            detail = "the folded match differs from the game as played in {}"
            looks = whole(game, live, players), whole(game, match.state, players)
            require_same(*looks, "fold", detail)
        chosen.append((live.to_move(), game.action_text(live, action)))
        if len(chosen) < len(match.movers):
            return action
        # A round's moves may arrive in any order.
        while chosen:
            seat, text = chosen.pop(rng.below(len(chosen)))
            events = decide.move(
                history[-1], seat=seat, text=text, expected_seq=match.seq, by="ai", time_ms=0
            )
            take_in(fold_new(history[-1], events))
        if history[-1].is_over:
            reread = read_record(games, b"".join(record_lines(history)))
            require(
                reread.history[-1].hash == history[-1].hash, "fold", "its record folds otherwise"
            )
        return action

    return Trial(game, players, options).run(choose, lambda step: False)
