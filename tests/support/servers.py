"""A real server of the service, inside the test process so that a test can look into it."""

import asyncio
import threading
from functools import cache

import uvloop

from tests.support.api import Api
from turnfold_engine.rules.registry import installed_games
from turnfold_service.server import serving
from turnfold_service.settings import Settings

WORKER_TOKEN = "worker-token-for-tests"
OPERATOR_TOKEN = "operator-token-for-tests"
SUPPORT_TOKEN = "support-token-for-tests"
BACKEND_TOKEN = "backend-token-for-tests"


@cache
def background_loop():
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def in_background(coroutine):
    return asyncio.run_coroutine_threadsafe(coroutine, background_loop()).result(60)


class Server:
    def __init__(self, redis_url, games=None, **settings):
        tokens = {
            "worker_token": WORKER_TOKEN,
            "operator_token": OPERATOR_TOKEN,
            "support_token": SUPPORT_TOKEN,
            "backend_token": BACKEND_TOKEN,
        }
        self._serving = serving(
            Settings(redis_url, **{"port": 0} | tokens | settings), games or installed_games()
        )
        self.inside = in_background(self._serving.__aenter__())
        self.app = self.inside.app
        self.address = self.inside.address
        self.port = int(self.address.rpartition(":")[2])
        self.api = Api(self.address, WORKER_TOKEN)

    @property
    def live_watchers(self):
        """How many have read up to the present, and wait to be handed more."""
        return sum(bool(watcher.subscription.tail) for watcher in list(self.app.watches.watchers))

    def stop(self):
        if self._serving:
            self.api.channel.close()
            in_background(self._serving.__aexit__(None, None, None))
            self._serving = None
