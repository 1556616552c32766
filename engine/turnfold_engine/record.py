"""A record: a match's whole log as JSON Lines. See docs/log-format.md."""

import codecs
import json
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from turnfold_engine.events import Count, Digest, Ended, Event, Stored, canonical_json
from turnfold_engine.match import Match, begin, fold
from turnfold_engine.refusals import BadEvent
from turnfold_engine.registry import Registry

MAX_RECORD_BYTES = 16 * 2**20


class Line(Stored, frozen=True):
    event: Event
    hash: Digest


class Seal(Stored, frozen=True):
    """Names the last event, so that a record cut short is never taken for a whole one."""

    match_id: str
    seq: Count
    hash: Digest
    seed: Digest | None = None


class LastLine(Stored, frozen=True):
    seal: Seal


class BadRecord(Exception):
    def __init__(self, line_number: int | None, cause: str) -> None:
        super().__init__(f"line {line_number}: {cause}" if line_number else cause)


class UnreadableRecord(BadRecord):
    """The file is not in the record format."""


class UnsoundRecord(BadRecord):
    """The file is in the format, but no match could have left it."""


def record_lines(history: Sequence[Match]) -> Iterator[bytes]:
    for match in history:
        yield b'{"event":%b,"hash":"%b"}\n' % (match.event_json, match.hash.hex().encode())
    yield canonical_json(LastLine(_seal_of(history[-1]))) + b"\n"


def read_record(games: Registry, data: bytes) -> list[Match]:
    """The match after each event, with the chain of hashes and every move's legality checked."""
    lines, seal_line_number, seal = _parse(data)
    last_event = lines[-1][1].event
    seed = last_event.seed if isinstance(last_event, Ended) else seal.seed
    if seed is None:
        raise UnsoundRecord(seal_line_number, "the match has no last event, and the seal no seed")
    history: list[Match] = []
    for number, line in lines:
        try:
            if history:
                history.append(fold(history[-1], line.event))
            else:
                history.append(begin(games, line.event, bytes.fromhex(seed)))
        except BadEvent as error:
            raise UnsoundRecord(number, str(error)) from None
        if history[-1].hash.hex() != line.hash:
            raise UnsoundRecord(number, f"event {line.event.seq} does not match its hash")
    if seal != _seal_of(history[-1]):
        raise UnsoundRecord(seal_line_number, "the seal does not name the record's last event")
    return history


def _seal_of(match: Match) -> Seal:
    return Seal(match.id, match.seq, match.hash.hex(), None if match.is_over else match.seed.hex())


def _parse(data: bytes) -> tuple[list[tuple[int, Line]], int, Seal]:
    if len(data) > MAX_RECORD_BYTES:
        raise UnreadableRecord(None, f"a record is at most {MAX_RECORD_BYTES // 2**20} MiB")
    # Not splitlines(), which would also split inside a string at characters such as U+0085.
    texts = _decode(data).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    parsed = [(n, _parse_line(n, text)) for n, text in enumerate(texts, 1) if text.strip()]
    if not parsed:
        raise UnreadableRecord(None, "the file is empty")
    *body, (last_number, last) = parsed
    lines: list[tuple[int, Line]] = []
    for number, line in body:
        if isinstance(line, LastLine):
            raise UnsoundRecord(number, "more lines follow the seal; a record holds one match")
        lines.append((number, line))
    if not isinstance(last, LastLine):
        raise UnsoundRecord(last_number, "the record is cut short: its last line is not the seal")
    if not lines:
        raise UnsoundRecord(last_number, "no event comes before the seal")
    return lines, last_number, last.seal


def _decode(data: bytes) -> str:
    # Windows PowerShell redirects output as UTF-16.
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise UnreadableRecord(data.count(b"\n", 0, error.start) + 1, "not UTF-8 text") from None


def _parse_line(number: int, text: str) -> Line | LastLine:
    try:
        value = json.loads(text.strip(), object_pairs_hook=_without_repeated_keys)
        is_last = isinstance(value, dict) and "seal" in value
        line = msgspec.convert(value, LastLine) if is_last else msgspec.convert(value, Line)
        # The hash is checked over the parsed event, so the text must hold that and no more.
        if canonical_json(value) != canonical_json(line):
            raise ValueError("a field at its default value must be left out")
    except json.JSONDecodeError as error:
        cause = f"not a line of JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        raise UnreadableRecord(number, cause) from None
    except RecursionError:
        raise UnreadableRecord(number, "the JSON is nested too deeply") from None
    except (msgspec.ValidationError, ValueError) as error:
        raise UnreadableRecord(number, f"not a line of a record: {error}") from None
    return line


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a key is repeated")
    return fields
