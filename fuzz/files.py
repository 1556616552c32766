"""Records."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fuzz.target import Target
from turnfold_engine.match.events import Ended
from turnfold_engine.match.fold import begin, fold
from turnfold_engine.match.match import Match
from turnfold_engine.records.audit import audit
from turnfold_engine.records.json_lines import BadRecord, parse_exactly
from turnfold_engine.records.record import Line, record_lines
from turnfold_engine.rules.errors import BadEvent, GameFault, RequestError
from turnfold_engine.rules.registry import installed_games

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
