"""Finds and reads the records and receipts that a user names."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from turnfold_cli.output.errors import CommandError
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import NOBODY, People
from turnfold_engine.records.json_lines import MAX_FILE_BYTES, BadRecord, as_utf8, parse_exactly
from turnfold_engine.records.record import UnsoundRecord, read_record
from turnfold_engine.records.signatures import Receipt, is_signed
from turnfold_engine.rules.errors import RequestError
from turnfold_engine.rules.registry import installed_games

UNSOUND, UNREADABLE = 1, 2
RECORD_ENDINGS = (".jsonl", ".jsonl.gz")


def files_in(paths: Sequence[Path], endings: tuple[str, ...] = RECORD_ENDINGS) -> Iterator[Path]:
    """Each file named, and in each folder all those with one of the endings."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        found = sorted(f for f in path.rglob("[!.]*") if f.name.lower().endswith(endings))
        if not found:
            raise CommandError(f"{path} holds no {' or '.join(endings)} file", UNREADABLE)
        yield from found


def read_file(file: Path) -> bytes:
    """No further than a record may be long."""
    try:
        with file.open("rb") as stream:
            return stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise CommandError(f"cannot read {file}: {error.strerror}", UNREADABLE) from None


def read_history(file: Path) -> tuple[list[Match], People, UnsoundRecord | None]:
    """A disputed record can be stepped through as far as it is sound."""
    try:
        record = read_record(installed_games(), read_file(file))
        return record.history, record.people, None
    except UnsoundRecord as fault:
        if fault.sound:
            return fault.sound, NOBODY, fault
        raise CommandError(f"{file}: {fault}", UNSOUND) from None
    except (BadRecord, RequestError) as error:
        raise CommandError(f"{file}: {error}", UNREADABLE) from None


def read_receipts(path: Path, trusted_keys: Sequence[str]) -> list[Receipt]:
    """A forged receipt must not condemn an honest record, so it is rejected before any audit."""
    receipts = []
    for file in files_in([path], (".json",)):
        try:
            receipt = parse_exactly(as_utf8(read_file(file)), Receipt)
        except BadRecord as error:
            raise CommandError(f"the receipt {file}: {error}", UNREADABLE) from None
        if not is_signed(receipt.receipt, receipt.signature):
            raise CommandError(f"the receipt {file} does not fit its signature", UNREADABLE)
        if not trusted_keys or receipt.signature.key in trusted_keys:
            receipts.append(receipt)
        elif not path.is_dir():
            # A folder may well hold the receipts of other services too.
            raise CommandError(f"the receipt {file} is not signed by a trusted key", UNREADABLE)
    return receipts
