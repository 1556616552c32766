"""Types a manual's commands as its reader would, beside a server with one finished match."""

import re
import shlex
import shutil
from pathlib import Path
from tempfile import mkdtemp

from cryptography.hazmat.primitives.serialization import load_pem_private_key

from rig.example_games import example_games
from tests.support.processes import turnfold
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN, WORKER_TOKEN
from tests.support.waiting import until
from turnfold_client import Client

# These name a host, a port or a path that is not a test's to use, so they are only parsed.
ELSEWHERE = re.compile(r"https?://|s3://|:6379|:50051|0\.0\.0\.0|/var/lib")
STAYS = re.compile(r"turnfold (serve|worker|events|play .*open)")
SMALL = {"GAMES": "2", "MINUTES": "0.03", "PROCESSES": "1", "SIMULATIONS": "2"}
SMALL |= {"PORT": "0", "HTTP_PORT": "0", "MIN_AGE_S": "0"}
TOKENS = {"WORKER_TOKEN": WORKER_TOKEN, "OPERATOR_TOKEN": OPERATOR_TOKEN}
TOKENS |= {"BACKEND_TOKEN": BACKEND_TOKEN}


class Reader:
    """A reader whose current folder holds the files that the pages take for granted."""

    def __init__(self, examples, start_server, redis_url, launch):
        self._launch, folder = launch, Path.cwd()
        shutil.copytree(examples, "examples")
        public_key = turnfold("keys", "--generate", key := folder / "signing-key.pem").stdout
        self.server = start_server(
            http_port=0, signing_key=load_pem_private_key(key.read_bytes(), None)
        )
        match = self.server.api.create()
        self.server.api.play(match)
        with Client(self.server.address) as client:
            next(iter(client.watch_match(match.id, match.tokens[0])))
            Path("receipt.json").write_text(client.latest_receipt(match.id))
            Path("match.jsonl").write_text(client.export_match(match.id))
        for name in ("data", "sets"):
            Path(name).mkdir()
        # The server stands in for the data folder's own, whose keys the audit trusts.
        for name in ("data/public-keys.txt", "keys.txt", "old-keys.txt"):
            Path(name).write_text(public_key)
        self._blanks = {"HOST:PORT": self.server.address, "MATCH": match.id, "URL": redis_url}
        self._blanks |= {"PLAYER_ID": "somebody", "RECEIPT_OR_FOLDER": "receipt.json"}
        settings = SMALL | TOKENS | {"SERVER": self.server.address, "DATA": str(folder / "data")}
        self._variables = {f"TURNFOLD_{name}": value for name, value in settings.items()}
        self._variables["XDG_CACHE_HOME"] = str(folder / "cache")
        launch("worker", **self._variables)

    def run(self, command):
        """Run one command on a small scale, and fail unless it succeeds."""
        if ELSEWHERE.search(command):
            return
        for blank, value in self._blanks.items():
            command = command.replace(blank, value)
        command = re.sub(r"(--games|--think-ms) \d+", r"\1 2", command)
        command = command.replace("hard hard --watch", "easy easy --watch")
        command, _, output = command.replace(">>", ">").partition(" > ")
        program, *words = shlex.split(command)
        variables = dict(self._variables)
        if words[0] == "play":
            # A new data folder has no match to resume, and its own service has any new game.
            variables["TURNFOLD_DATA"] = mkdtemp(dir=Path.cwd())
            if "PYTHONPATH" in variables:
                del variables["TURNFOLD_SERVER"]
        if words[0] == "backup":
            # The server's Redis stands in for the data folder's.
            variables["TURNFOLD_REDIS"] = self._blanks["URL"]
        if words[0] == "restore":
            # It takes only an empty store.
            words[-1] += "?db=1"
        if "--generate" in words:
            Path(words[-1]).unlink()
        if program == "uv":
            # The tutorial of a game runs a real install.
            folder = Path(words[-1]).resolve()
            self._variables |= example_games(folder.parent, Path.cwd(), folder)
        elif STAYS.search(command):
            self._start_and_stop(words, variables)
        else:
            self._run_to_the_end(words, variables, output)

    def _start_and_stop(self, words, variables):
        running = self._launch(*words, **variables)
        is_up = re.compile("ready|Waiting|following").search
        until(lambda: is_up(running.output) or running.process.poll())
        assert not running.process.poll(), running.output
        running.kill_all()

    def _run_to_the_end(self, words, variables, output):
        done = turnfold(*words, timeout=300, **variables)
        if "was not written" in done.stdout:
            # So little training seldom gives a model that is kept.
            shutil.copy(next(Path().glob("*.training/latest.npz")), words[-1])
        else:
            assert done.returncode == 0, (words, done.stderr)
        if output:
            Path(output).write_text(done.stdout)
