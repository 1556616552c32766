import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.matches import played_match
from turnfold_engine.match.fold import fold
from turnfold_engine.records.json_lines import BadRecord, UnreadableRecord
from turnfold_engine.records.record import UnsoundRecord, read_record, record_lines
from turnfold_engine.rules.errors import BadEvent
from turnfold_engine.rules.registry import installed_games

HISTORY = played_match()
LINES = list(record_lines(HISTORY))
RECORD = b"".join(LINES)


def read(data):
    return read_record(installed_games(), data).history


@pytest.mark.parametrize(
    "saved",
    [
        RECORD,
        RECORD.replace(b"\n", b"\r\n"),
        RECORD.replace(b"\n", b"  \n\n"),
        RECORD.rstrip(),
        gzip.compress(RECORD),
        b"\xef\xbb\xbf" + RECORD,
        RECORD.decode().encode("utf-16"),
        "\n".join(json.dumps(dict(reversed(json.loads(line).items()))) for line in LINES).encode(),
    ],
    ids=[
        "plain",
        "crlf",
        "blank lines",
        "no last newline",
        "gzip",
        "bom",
        "utf-16",
        "keys reordered",
    ],
)
def test_a_record_saved_another_way_reads_the_same(saved):
    assert [match.hash for match in read(saved)] == [match.hash for match in HISTORY]


def test_an_unfinished_record_carries_its_seed_in_the_seal():
    last = read(b"".join(record_lines(HISTORY[:20])))[-1]

    assert (last.hash, last.is_over) == (HISTORY[19].hash, False)


@pytest.mark.parametrize(
    ("data", "fault", "saying"),
    [
        (b"", UnreadableRecord, "no event"),
        (b"\xff\x00", UnreadableRecord, "line 1: not UTF-8"),
        (LINES[0] + b"{oops\n", UnreadableRecord, "line 2: not a line of JSON"),
        (b"[" * 100_000, UnreadableRecord, "nested too deeply"),
        (b" " * 2**25, UnreadableRecord, "at most 16 MiB"),
        (gzip.compress(b" " * 2**25), UnreadableRecord, "at most 16 MiB, unzipped"),
        (gzip.compress(RECORD)[:-20], UnreadableRecord, "gzip data is cut short"),
        (gzip.compress(RECORD) + gzip.compress(LINES[3]), UnsoundRecord, "follow the seal"),
        (b"[" * 2**21, UnreadableRecord, "a line is at most 1 MiB"),
        (RECORD.replace(b'"seq":4,', b'"seq":4,"note":"",'), UnreadableRecord, "line 4: .*note"),
        (RECORD.replace(b'"seq":4,', b'"seq":9,"seq":4,'), UnreadableRecord, "line 4: .*repeated"),
        (RECORD.replace(b'"seq":4,', b'"seq":4,"draws":[],'), UnreadableRecord, "line 4"),
        (b"".join(LINES[:-1]), UnsoundRecord, "cut short"),
        (
            b"".join(LINES[:9] + LINES[10:]),
            UnsoundRecord,
            "line 10: .*expected event 10, found event 11",
        ),
        (
            RECORD.replace("Zoë".encode(), b"Zed"),
            UnsoundRecord,
            "line 2: event 2: expected the hash",
        ),
        (gzip.compress(b"") * 100_000, UnreadableRecord, "more than 300 members"),
        (b"".join(record_lines(HISTORY[:-1])), UnsoundRecord, "a start or an end is stored"),
        (b"".join(record_lines(HISTORY[:2])), UnsoundRecord, "a start or an end is stored"),
        (
            RECORD.replace(HISTORY[0].seed.hex().encode(), b"0" * 64),
            UnsoundRecord,
            f"line {len(HISTORY)}: .*commitment",
        ),
        (RECORD + RECORD, UnsoundRecord, "one match"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_record_is_rejected_with_its_line_and_cause(data, fault, saying):
    with pytest.raises(fault, match=saying):
        read(data)


@given(position=st.integers(0, len(RECORD) - 1), byte=st.integers(33, 255))
def test_no_changed_byte_passes_or_crashes(position, byte):
    byte ^= byte == RECORD[position]

    with pytest.raises(BadRecord):
        read(RECORD[:position] + bytes([byte]) + RECORD[position + 1 :])


@pytest.mark.parametrize(
    ("index", "change", "saying"),
    [
        (1, {"seat": 1}, "seat 1 is not open"),
        (2, {"draws": HISTORY[2].event.draws[:-1]}, "a draw is missing"),
        (2, {"draws": ("church",)}, "'church' cannot be drawn"),
        (3, {"seat": 1}, "expected a move by seat 0, found one by seat 1"),
        (3, {"move": "pass"}, "expected a legal move"),
        (3, {"by": "ai"}, "seat 0 is a person's"),
        (3, {"time_ms": 1}, "expected a time of"),
        (3, {"draws": ("wagon",)}, "'wagon' cannot be drawn"),
        (-1, {"scores": (999, 0)}, r"found the end .*\[999, 0\]"),
    ],
)
def test_the_fold_rejects_an_event_that_the_rules_do_not_give(index, change, saying):
    with pytest.raises(BadEvent, match=saying):
        fold(HISTORY[index - 1], replace(HISTORY[index].event, **change))
