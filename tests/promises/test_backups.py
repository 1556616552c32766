"""A backup in each format still restores whole. A new format adds a folder here."""

from pathlib import Path

import pytest

from tests.support.api import rejected
from tests.support.forgery import KEY, PUBLIC_KEY
from tests.support.processes import turnfold
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN
from turnfold_service.backup.file import FORMAT


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_stored_backup_restores(number, start_server, redis_process, tmp_path):
    backup = Path(__file__).with_name(f"backup-{number}")

    restored = turnfold("restore", backup, "--redis", redis_process.url)

    assert restored.returncode == 0, restored.stderr
    api = start_server(signing_key=KEY).api
    running, over = api.call("ListMatches", BACKEND_TOKEN, player_id="p-red").matches
    assert [(one.labels["cup"], one.end_reason) for one in (running, over)] == [
        ("spring", ""),
        ("winter", "ruled-draw"),
    ]
    assert [[seat.name for seat in one.seats] for one in (running, over)] == [
        ["Red", "Blue"],
        ["Red", "Player 2"],
    ]
    (tmp_path / "over.jsonl").write_text(api.export(over.match_id, BACKEND_TOKEN))
    assert turnfold("audit", tmp_path / "over.jsonl", "--key", PUBLIC_KEY).returncode == 0
    assert [act.call for act in api.call("ListActs", OPERATOR_TOKEN).acts] == [
        "ErasePlayer",
        "EndMatch",
    ]
    with rejected("FAILED_PRECONDITION", "PLAYER_ERASED"):
        api.call("CreateMatch", BACKEND_TOKEN, game="oregon", seats=[{"player_id": "p-erased"}, {}])
