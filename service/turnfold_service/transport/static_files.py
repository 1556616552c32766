"""Serves the browser table, the console and plug-ins' boards from memory, each compressed once."""

import gzip
import hashlib
from functools import cached_property
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePath

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from turnfold_service.matches.boards import board_path, installed_boards

MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".webp": "image/webp",
}
HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data: blob:; "
    "frame-ancestors 'none'; base-uri 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    # Asked for again each time, so that an upgrade shows at once. An unchanged file costs a 304.
    "cache-control": "no-cache",
    "vary": "accept-encoding",
}
PAGES = {"/": "/index.html", "/console": "/console.html"}
# The table runs plug-ins' boards in the same origin, and must get no hold of the console's window.
CONSOLE_HEADERS = HEADERS | {"cross-origin-opener-policy": "same-origin"}


class StaticFile:
    """One file of the browser table, held in memory."""

    def __init__(self, content: bytes, media_type: str) -> None:
        self.content = content
        self.media_type = media_type
        self.etag = f'W/"{hashlib.sha256(content).hexdigest()[:20]}"'

    @cached_property
    def zipped(self) -> bytes:
        return gzip.compress(self.content, mtime=0)


class StaticFiles:
    """Serves the browser table's bundle and the plug-ins' boards."""

    def __init__(self) -> None:
        self._pages = _files_in(files("turnfold_service") / "web", "/")
        for game, folder in installed_boards().items():
            path = f"/{board_path(game)}"
            # The page asks every board for its styles and its module, and it may have neither.
            self._pages[f"{path}board.css"] = StaticFile(b"", MEDIA_TYPES[".css"])
            self._pages[f"{path}board.js"] = StaticFile(b"", MEDIA_TYPES[".js"])
            self._pages |= _files_in(folder, path)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._response(scope["path"], Headers(scope=scope))(scope, receive, send)

    def _response(self, path: str, asked: Headers) -> Response:
        if path == "/console/":
            return RedirectResponse("../console")
        if (page := self._pages.get(path := PAGES.get(path, path))) is None:
            return PlainTextResponse("There is no such page.\n", 404)
        headers = (CONSOLE_HEADERS if path == PAGES["/console"] else HEADERS) | {"etag": page.etag}
        if page.etag in asked.get("if-none-match", ""):
            return Response(None, 304, headers)
        if "gzip" in asked.get("accept-encoding", ""):
            return Response(
                page.zipped, 200, headers | {"content-encoding": "gzip"}, page.media_type
            )
        return Response(page.content, 200, headers, page.media_type)


def _files_in(folder: Traversable, path: str) -> dict[str, StaticFile]:
    return {
        path + file.name: StaticFile(file.read_bytes(), MEDIA_TYPES[suffix])
        for file in (folder.iterdir() if folder.is_dir() else ())
        if (suffix := PurePath(file.name).suffix.lower()) in MEDIA_TYPES and file.is_file()
    }
