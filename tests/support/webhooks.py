"""A receiver of Standard Webhooks, which answers as a test tells it to."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from standardwebhooks import Webhook

SECRET = "whsec_" + "c2VjcmV0" * 4
SILENCE, HANG_UP = "silence", "hang up"


class Post(NamedTuple):
    path: str
    id: str
    event: dict
    answer: object


class Receiver:
    """Gives each of `answers` once, then `usual`. It notes only what is rightly signed."""

    def __init__(self):
        self.posts, self.answers, self.usual, self.headers = [], [], 204, {}
        self._closing = threading.Event()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                receiver._answer(self)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/hook"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    @property
    def acknowledged(self):
        return [post.event for post in self.posts if post.answer == 204]

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request):
        body = request.rfile.read(int(request.headers["content-length"]))
        event = Webhook(SECRET).verify(body, dict(request.headers))
        answer = self.answers.pop(0) if self.answers else self.usual
        self.posts.append(Post(request.path, request.headers["webhook-id"], event, answer))
        if answer == SILENCE:
            self._closing.wait()
        elif answer != HANG_UP:
            request.send_response(answer)
            for name, value in self.headers.items():
                request.send_header(name, value)
            request.end_headers()
