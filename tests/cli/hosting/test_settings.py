"""From the flags of `serve` and `up` to a server's settings."""

import os

import pytest

from turnfold_cli.hosting import server
from turnfold_cli.hosting.settings import settings_from
from turnfold_cli.main import TURNFOLD
from turnfold_service.settings import Settings


@pytest.fixture
def settings_of(monkeypatch):
    """Runs the command as far as the start of its server."""
    for name in [name for name in os.environ if name.startswith("TURNFOLD_")]:
        monkeypatch.delenv(name)
    started = []
    monkeypatch.setattr(server, "run_server", lambda flags, *workers: started.append(flags))

    def run(line):
        with TURNFOLD.parse([*line.split(), "--redis", "url"]) as context:
            context.command.invoke(context)
        return settings_from(started.pop(), "url", None, 0)

    return run


def test_a_flag_or_a_variable_sets_its_field_and_no_other(settings_of, monkeypatch):
    monkeypatch.setenv("TURNFOLD_ABANDON_S", "3")

    settings = settings_of("serve --max-matches 7")

    assert settings == Settings("url", max_matches=7, abandon_s=3, retired_keys=[])
    assert settings.abandon_ms == 3000


@pytest.mark.parametrize(
    ("flags", "limits"),
    [
        ("", (0, 0, 0)),
        ("--host [::1] --calls-per-s 5", (5, 0, 0)),
        ("--host 0.0.0.0", (100, 30, 100)),
        ("--client-header x-real-ip --creates-per-minute 0", (100, 0, 100)),
    ],
)
def test_the_limits_are_on_once_other_machines_can_connect(settings_of, flags, limits):
    found = settings_of(f"serve {flags}")

    assert (found.calls_per_s, found.creates_per_minute, found.watchers_per_client) == limits


@pytest.mark.parametrize(
    ("line", "http_port"),
    [("serve", None), ("up --port 0", 0), ("up --http-port off", None), ("up --http-port 9", 9)],
)
def test_only_up_serves_the_browser_table_unasked(settings_of, line, http_port):
    assert settings_of(line).http_port == http_port
