"""Looks for a shorter way to the same failure."""

from collections.abc import Callable, Iterator, Sequence

from turnfold_ai.conformance.trial import THOROUGH_STEPS, Choose, Trial
from turnfold_engine import OVER, Rng, State

# Counts and not seconds, so that a report is the same on every machine.
SEQUENCES_TRIED_IN_ORDER = 600
STEPS_TRIED_AT_RANDOM = 4_000
STEPS_TRIED_BY_CUTTING = 30_000


def shrink(failed: Trial) -> Trial:
    """The shortest there is, if the game's tree is small enough, and else the shortest found."""
    assert failed.violation
    if failed.violation.check in ("ending", "fold"):
        return failed
    for actions in _shortest_first(failed):
        # Its beginnings have been tried already, so only its end needs a look.
        trial = failed.again().run(_following(actions), _from_step(len(actions) - 1))
        if _is_shorter(trial, failed):
            return trial
    return _cut(_try_at_random(failed))


def _is_shorter(trial: Trial, failed: Trial) -> bool:
    assert failed.violation
    is_same_check = trial.violation and trial.violation.check == failed.violation.check
    return bool(is_same_check) and len(trial.actions) < len(failed.actions)


def _from_step(first: int) -> Callable[[int], bool]:
    return lambda step: step >= first


def _following(actions: Sequence[int]) -> Choose:
    """Passes over any action that is not legal when its turn comes."""
    left = iter(actions)
    return lambda state: next((a for a in left if a in state.legal_actions()), None)


def _shortest_first(failed: Trial) -> Iterator[tuple[int, ...]]:
    queue: list[tuple[int, ...]] = [()]
    for actions in queue:
        if len(actions) >= min(len(failed.actions), THOROUGH_STEPS):
            return
        yield actions
        try:
            state = failed.game.start(failed.players, failed.options)
            for action in actions:
                state.apply(action)
            following = [] if state.to_move() == OVER else sorted(set(state.legal_actions()))
        except Exception:
            continue
        queue += [(*actions, action) for action in following]
        del queue[SEQUENCES_TRIED_IN_ORDER:]


def _try_at_random(failed: Trial) -> Trial:
    steps, rng = 0, Rng(0)
    while failed.actions and steps < STEPS_TRIED_AT_RANDOM:
        trial, limit = failed.again(), len(failed.actions) - 1

        def choose(state: State, trial: Trial = trial, limit: int = limit) -> int | None:
            return state.random_action(rng) if len(trial.actions) < limit else None

        trial.run(choose)
        steps += len(trial.actions) + THOROUGH_STEPS
        if _is_shorter(trial, failed):
            failed = trial
    return failed


def _cut(failed: Trial) -> Trial:
    """Drop ever smaller runs of actions, for as long as it still fails."""
    steps, size = 0, len(failed.actions) // 2
    while size and steps < STEPS_TRIED_BY_CUTTING:
        for start in range(len(failed.actions) - size + 1):
            kept = failed.actions[:start] + failed.actions[start + size :]
            trial = failed.again().run(_following(kept), _from_step(len(kept) - 1))
            steps += len(kept) + THOROUGH_STEPS
            if _is_shorter(trial, failed):
                failed = trial
                break
            if steps >= STEPS_TRIED_BY_CUTTING:
                break
        else:
            size //= 2
        size = min(size, len(failed.actions))
    return failed
