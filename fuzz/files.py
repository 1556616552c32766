"""Records, and files of components."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fuzz.target import Target
from turnfold_ai.search.playout import play_randomly
from turnfold_engine import Rng
from turnfold_engine.match.events import Ended
from turnfold_engine.match.fold import begin, fold
from turnfold_engine.match.match import Match
from turnfold_engine.records.audit import audit
from turnfold_engine.records.json_lines import BadRecord, parse_exactly
from turnfold_engine.records.record import Line, record_lines
from turnfold_engine.rules.component_sets import set_from_file, shipped_files, with_set
from turnfold_engine.rules.errors import BadComponents, BadEvent, GameFault, RequestError
from turnfold_engine.rules.registry import installed_games, resolve_options

RECORDS = sorted(Path(__file__).parents[1].glob("tests/records/*.jsonl"))
EVENTS_IN_A_SEED = 14
GAMES = installed_games()


@contextmanager
def record() -> Iterator[Target]:
    shortest = sorted(map(Path.read_bytes, RECORDS), key=len)[:3]
    utf16 = shortest[0].decode().encode("utf-16")
    yield Target(_audit, [*shortest, gzip.compress(shortest[0], mtime=0), utf16])


@contextmanager
def events() -> Iterator[Target]:
    """A forger makes the hashes fit, so a change gets past the chain to the rules."""
    seeds = []
    for path in RECORDS:
        lines = [parse_exactly(line, Line) for line in path.read_bytes().splitlines()]
        seed = next(line.event.seed for line in lines if isinstance(line.event, Ended))
        kept = path.read_bytes().splitlines()[:EVENTS_IN_A_SEED]
        seeds.append(bytes.fromhex(seed) + b"\n".join(kept))
    yield Target(_forge, seeds)


@contextmanager
def components() -> Iterator[Target]:
    files = [text for game in GAMES.newest_versions() for text in shipped_files(game).values()]
    yield Target(_play_with, [text.encode() for text in files])


def _play_with(data: bytes) -> None:
    """A set that is accepted must be one that can be played."""
    for game in GAMES.newest_versions():
        with suppress(BadComponents):
            game = with_set(game, set_from_file(game, data.decode(errors="replace")))
            play_randomly(state := game.start(game.max_players, resolve_options(game, {})), Rng(0))
            assert not state.legal_actions()


def _audit(data: bytes) -> None:
    found = audit(GAMES, data)
    assert found.verdict in ("sound", "unfinished") or found.problem
    assert " raised " not in found.problem


def _forge(data: bytes) -> None:
    seed, history = data[:32], list[Match]()
    with suppress(BadRecord, BadEvent):
        try:
            for text in data[32:].splitlines():
                if (event := parse_exactly(text, Line).event) and not history:
                    history.append(begin(GAMES, event, seed))
                elif event:
                    history.append(fold(history[-1], event, checks_draws=True))
        except GameFault:
            raise
        except RequestError:
            pass
    if history:
        _audit(b"".join(record_lines(history)))
