"""Keeps the latest receipt of each match played here, for `turnfold audit --receipt`."""

from pathlib import Path

from turnfold_cli.table.saved_seats import file_stem
from turnfold_cli.table.terminal import Terminal
from turnfold_client import Client, TurnfoldError
from turnfold_common.files import write_atomically
from turnfold_engine.records.json_lines import BadRecord, as_utf8, parse_exactly
from turnfold_engine.records.signatures import Receipt


class SavedReceipt:
    def __init__(self, data_folder: Path, match_id: str, client: Client) -> None:
        self._file = data_folder / "receipts" / f"{file_stem(match_id)}.json"
        self._match_id = match_id
        self._client = client
        self._saved = ""

    def keep_as_proof_if_contradicted(self, token: str, terminal: Terminal) -> None:
        """A newer receipt must not replace the one that shows a rewritten history."""
        try:
            point = parse_exactly(as_utf8(self._file.read_bytes()), Receipt).receipt
            if self._client.get_match(self._match_id, token, at_seq=point.seq).hash == point.hash:
                return
        except (FileNotFoundError, BadRecord):
            return
        except TurnfoldError as error:
            if error.reason != "MALFORMED_REQUEST":
                raise
        evidence = self._file.rename(self._file.with_stem(f"{self._file.stem}-{point.hash[:12]}"))
        terminal.warn(
            f"the service has lost or changed moves that it signed for. Proof: {evidence}"
        )

    def keep_latest(self) -> None:
        latest = self._client.latest_receipt(self._match_id)
        if latest and latest != self._saved:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._file, latest.encode())
            self._saved = latest
