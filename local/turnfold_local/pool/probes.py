"""A pool's HTTP port: metrics, and the probes that an orchestrator asks."""

import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from prometheus_client import generate_latest

from turnfold_local.pool.pool import WorkerPool

STUCK_AFTER_S = 10


def serve_probes(listener: socket.socket, pool: WorkerPool) -> None:
    """Answer from a thread, until the process ends."""

    def respond(path: str) -> tuple[int, bytes]:
        if path == "/livez":
            is_stuck = time.monotonic() - pool.checked_at > STUCK_AFTER_S
            return (503, b"stuck\n") if is_stuck else (200, b"alive\n")
        if path == "/readyz":
            return (
                (200, b"ready\n")
                if pool.is_ready
                else (503, b"no worker has reached the service\n")
            )
        if path == "/metrics":
            return 200, generate_latest(pool.metrics.registry)
        return 404, b"This port has /metrics, /readyz and /livez.\n"

    class Handler(BaseHTTPRequestHandler):
        timeout = STUCK_AFTER_S

        def do_GET(self) -> None:
            status, body = respond(self.path)
            self.send_response(status)
            self.send_header("content-type", "text/plain; version=0.0.4")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any, **__: Any) -> None:
            """A probe every few seconds would fill the log."""

    server = ThreadingHTTPServer(("", 0), Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = listener
    threading.Thread(target=server.serve_forever, daemon=True).start()
