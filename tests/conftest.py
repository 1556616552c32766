import itertools
import os
import signal
import tomllib
from collections import Counter
from pathlib import Path

import pytest
import redis as redis_py
from hypothesis import settings

pytest.register_assert_rewrite("tests.support", "tests.web.visitor", "tests.web.clicking")

from tests.support.processes import ROOT, Running  # noqa: E402
from tests.support.proxy import Proxy  # noqa: E402
from tests.support.servers import WORKER_TOKEN, Server  # noqa: E402
from turnfold_local.data_folder import DataFolder  # noqa: E402
from turnfold_local.redis_binary import find_redis  # noqa: E402
from turnfold_local.redis_process import running_redis  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    # A background shell ignores SIGINT, and every child would inherit that. A handler is not
    # inherited, so with this one the run still ignores it, and its children start as usual.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda number, frame: None)


def pytest_sessionstart():
    patterns = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["turnfold"]["compiled"]
    for source in (path for pattern in patterns for path in ROOT.glob(pattern)):
        built = next(source.parent.glob(f"{source.stem}.*.so"), None)
        if built is None or built.stat().st_mtime < source.stat().st_mtime:
            raise pytest.UsageError(f"{source} is not compiled as it stands; run make install")
    # A command that is given a cache of its own would otherwise fetch Redis again.
    os.environ["PATH"] += f"{os.pathsep}{find_redis().parent}"


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Put the files with the most slow tests first, so that no worker ends long after the rest."""
    slow = Counter(item.path for item in items if item.get_closest_marker("slow"))
    items.sort(key=lambda item: -slow[item.path])


@pytest.fixture(scope="session")
def redis_process(tmp_path_factory):
    folder = DataFolder(tmp_path_factory.mktemp("redis"))
    with folder.locked() as lock, running_redis(folder.path, lock) as process:
        yield process


@pytest.fixture
def redis(redis_process):
    """A client of a real Redis, which is empty."""
    with redis_py.Redis.from_url(redis_process.url) as client:
        client.config_set("maxmemory", 0)
        client.flushall()
        yield client


@pytest.fixture
def start_server(redis, redis_process):
    servers = []

    def start(redis_url=redis_process.url, **settings):
        servers.append(Server(redis_url, **settings))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def api(server):
    return server.api


@pytest.fixture
def start_proxy():
    proxies = []
    yield lambda target: proxies.append(Proxy(target)) or proxies[-1]
    for proxy in proxies:
        proxy.close()


@pytest.fixture
def redis_proxy(start_proxy, redis_process):
    proxy = start_proxy(Path(redis_process.url.removeprefix("unix://")))
    proxy.url = f"redis://127.0.0.1:{proxy.port}"
    return proxy


@pytest.fixture
def launch(tmp_path):
    """Starts `turnfold ...` in the background, and kills what is left of it after the test."""
    started, numbers = [], itertools.count()

    def start(*arguments, **settings):
        started.append(Running(tmp_path / f"output-{next(numbers)}.log", *arguments, **settings))
        return started[-1]

    yield start
    for running in started:
        running.kill_all()


@pytest.fixture
def start_worker(launch):
    def start(address, **variables):
        # A pool's child is a cold interpreter, which most tests need not wait for.
        usual = {"TURNFOLD_WORKER_TOKEN": WORKER_TOKEN, "TURNFOLD_PROCESSES": "0"}
        return launch("worker", "--server", address, **usual | variables)

    return start
