"""The clients, the worker and the commands, against a service with TLS, an API key and limits."""

import pytest

from tests.support.certificates import make_certificate
from tests.support.processes import Running, turnfold
from tests.support.servers import OPERATOR_TOKEN, WORKER_TOKEN
from turnfold_client import Client, TurnfoldError

API_KEY = "api-key-for-tests"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    certificate, key = make_certificate(folder)
    running = Running(
        folder / "output.log",
        *("serve", "--data", folder, "--port", 0, "--tls-cert", certificate, "--tls-key", key),
        TURNFOLD_API_KEY=API_KEY,
        TURNFOLD_WORKER_TOKEN=WORKER_TOKEN,
        TURNFOLD_OPERATOR_TOKEN=OPERATOR_TOKEN,
    )
    running.certificate = certificate
    yield running.ready()
    running.kill_all()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["sync", "asyncio"])
def test_a_client_trusts_a_file_or_the_system_and_sends_the_api_key(
    connect, guarded, tmp_path, monkeypatch
):
    from_windows = tmp_path / "authority.pem"
    from_windows.write_text(guarded.certificate.read_text(), "utf-8-sig", newline="\r\n")
    client = connect(guarded.address, tls_ca=from_windows)

    with pytest.raises(TurnfoldError) as caught:
        client.create_match("oregon", ["open", "easy"])
    view = client.create_match("oregon", ["open", "easy"], api_key=API_KEY).view

    assert caught.value.reason == "TOKEN_REQUIRED"
    with pytest.raises(TurnfoldError, match="certificate"):
        connect(guarded.address, tls=True, connect_s=0).list_games()
    monkeypatch.setenv("SSL_CERT_FILE", str(guarded.certificate))
    assert connect(guarded.address, tls=True).get_match(view.match_id).hash == view.hash


def test_leaving_out_tls_or_giving_a_bad_file_is_named(guarded, tmp_path):
    (tmp_path / "empty.pem").touch()

    failed = turnfold("keys", "--server", guarded.address, "--tls-ca", tmp_path / "empty.pem")

    assert (failed.returncode, failed.stderr[-28:]) == (1, "holds no certificate in PEM\n")
    with pytest.raises(ValueError, match=r"cannot read the certificate file .*absent"):
        Client(guarded.address, tls_ca=tmp_path / "absent")
    with pytest.raises(TurnfoldError, match="TLS"), Client(guarded.address, connect_s=0) as client:
        client.list_games()


@pytest.mark.slow
def test_a_pool_and_the_table_work_over_tls(guarded, start_worker, tmp_path):
    trust = {"TURNFOLD_TLS_CA": str(guarded.certificate)}
    start_worker(guarded.address, TURNFOLD_PROCESSES="2", **trust)
    play = ["play", "oregon", "easy", "me", "--server", guarded.address, "--data", tmp_path]

    without_key = turnfold(*play, **trust)
    played = turnfold(*play, TURNFOLD_API_KEY=f"\ufeff{API_KEY}\r\n", **trust)

    assert "set TURNFOLD_API_KEY" in without_key.stderr
    assert "Easy AI (R): start" in played.stdout
    assert f"--tls-ca {guarded.certificate}" in played.stdout
