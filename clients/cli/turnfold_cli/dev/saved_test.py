"""Writes a position as a test for pytest."""

from itertools import count
from pathlib import Path

from turnfold_cli.dev.match import DraftMatch
from turnfold_cli.dev.source import Source
from turnfold_engine.views.match_view import legal_moves

TEMPLATE = """\
from {module} import {kind}

# These are the moves and the draws that lead to the position.
ACTIONS = {actions}


def test_position_{number}():
    game = {kind}()
    state = game.start({players}, {options})
    for text in ACTIONS:
        legal = {{game.action_text(state, action): action for action in state.legal_actions()}}
        assert text in legal
        state.apply(legal[text])

    assert state.to_move() == {to_move}
    assert list(state.scores()) == {scores}
    assert sorted(game.action_text(state, action) for action in state.legal_actions()) == {moves}
"""


def save_test(source: Source, match: DraftMatch) -> Path:
    """Write a new file beside the game's module or package, and overwrite none."""
    folder = source.folder.parent if (source.folder / "__init__.py").exists() else source.folder
    stem, state = match.game.name.replace("-", "_"), match.state
    files = ((n, folder / f"test_{stem}_position_{n}.py") for n in count(1))
    number, file = next((n, file) for n, file in files if not file.exists())
    text = TEMPLATE.format(
        module=source.module,
        kind=source.class_name,
        actions=_listed(match.texts(), ""),
        number=number,
        players=match.players,
        options=dict(match.options),
        to_move=state.to_move(),
        scores=[int(score) for score in state.scores()],
        moves=_listed(sorted(legal_moves(match.game, state)), "    "),
    )
    with file.open("x", encoding="utf-8") as written:
        written.write(text)
    return file


def _listed(texts: list[str], indent: str) -> str:
    return "[\n" + "".join(f"{indent}    {text!r},\n" for text in texts) + f"{indent}]"
