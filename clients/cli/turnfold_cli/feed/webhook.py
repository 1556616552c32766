"""Posts events as Standard Webhooks: https://www.standardwebhooks.com."""

import asyncio
import logging
import re
import time
from collections.abc import Callable
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import pyqwest
import standardwebhooks

from turnfold.v1.match_service_pb2 import WatchEventsResponse
from turnfold_cli.environment import PREVIOUS, WEBHOOK_SECRET, secret_in
from turnfold_cli.feed.backoff import pauses_s
from turnfold_cli.feed.payload import event_id, event_json
from turnfold_cli.output.errors import CommandError, printable
from turnfold_common.retry_after import retry_after_s

ATTEMPT_S = 15
MAX_PAUSE_S = 60
MAX_SECRET_CHARACTERS = 1024
# The library skips what is not base64, and would sign with a key that nobody meant.
SECRET = re.compile(r"(whsec_)?([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2,3}={0,2})?")
NETWORK_ERRORS = (OSError, pyqwest.ReadError, pyqwest.WriteError, pyqwest.RemoteProtocolError)
NOISE = re.compile(r"^.*client error \(\w+\): | for url \(\S*\)")

logger = logging.getLogger(__name__)


def read_secrets(file: Path | None) -> list[str]:
    """Return the secret, and then any previous one."""
    if file:
        try:
            with file.open(encoding="utf-8-sig", errors="replace") as stream:
                secret = stream.read(MAX_SECRET_CHARACTERS).strip()
        except OSError as error:
            raise CommandError(f"cannot read {file}: {error.strerror}") from None
    elif not (secret := secret_in(WEBHOOK_SECRET)):
        raise CommandError("--webhook needs TURNFOLD_WEBHOOK_SECRET or --webhook-secret-file")
    found = [_checked(secret, file or WEBHOOK_SECRET)]
    if previous := secret_in(WEBHOOK_SECRET + PREVIOUS):
        found.append(_checked(previous, WEBHOOK_SECRET + PREVIOUS))
    return found


def _checked(secret: str, source: Path | str) -> str:
    if not SECRET.fullmatch(secret):
        raise CommandError(
            f"{source} must hold only whsec_ and at least 24 bytes in "
            'base64, in UTF-8. Make one with: echo "whsec_$(openssl rand -base64 32)"'
        )
    return secret


class Webhook:
    """A receiver of events at a URL."""

    def __init__(self, url: str, *secrets: str, attempt_s: float = ATTEMPT_S) -> None:
        try:
            pyqwest.Request("POST", url)
        except ValueError as error:
            raise CommandError(f"--webhook: {error}") from None
        self._url = url
        # The rest of a URL often holds a secret, which must stay out of the log.
        self._host = urlsplit(url).netloc.rpartition("@")[2]
        self._signers = list(map(standardwebhooks.Webhook, secrets))
        self._attempt_s = attempt_s
        self._http = pyqwest.Client(
            pyqwest.HTTPTransport(
                tls_include_system_certs=True,
                use_system_dns=True,
                follow_redirects=False,
                enable_otel=False,
            )
        )

    def deliver(
        self, event: WatchEventsResponse, pause: Callable[[float], None] = time.sleep
    ) -> None:
        """Tries until the receiver acknowledges it. To skip one would break the order."""
        webhook_id, body = event_id(event), event_json(event).encode()
        for attempt, pause_s in enumerate(pauses_s(MAX_PAUSE_S), 1):
            # The blocking client would ignore Ctrl-C until its attempt was over.
            failure, asked_s = asyncio.run(self._post(webhook_id, body))
            if not failure:
                if attempt > 1:
                    logger.info("%s took %s at attempt %d", self._host, webhook_id, attempt)
                return
            pause_s = max(pause_s, min(asked_s, MAX_PAUSE_S))
            said = printable(f"cannot post {webhook_id} to {self._host}: {failure}")
            logger.warning("%s; attempt %d is in %.1f s", said, attempt + 1, pause_s)
            pause(pause_s)

    async def _post(self, webhook_id: str, body: bytes) -> tuple[str, float]:
        """What went wrong, if anything, and the seconds that the receiver asks us to wait."""
        # Signed afresh each time, as a receiver rejects an old timestamp.
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "user-agent": "turnfold",
            "webhook-id": webhook_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(one.sign(webhook_id, now, body) for one in self._signers),
        }
        try:
            # As a stream, so that an answer's body is never read, however long it is.
            async with (
                asyncio.timeout(self._attempt_s),
                self._http.stream("POST", self._url, headers, body) as response,
            ):
                status, retry_after = response.status, response.headers.get("retry-after") or ""
        except TimeoutError:
            return f"no answer within {self._attempt_s:g} s", 0
        except NETWORK_ERRORS as error:
            return NOISE.sub("", str(error)), 0
        if status == HTTPStatus.GONE:
            raise CommandError(
                f"{self._host} answered 410 Gone, which asks for no more webhooks. "
                f"The next run begins with {webhook_id}"
            )
        return _failure(status), retry_after_s(retry_after)


def _failure(status: int) -> str:
    if 200 <= status < 300:
        return ""
    if 300 <= status < 400:
        return f"it answered {status}, and redirects are not followed; give the final URL"
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return f"it answered {status}; check that it has the same secret"
    return f"it answered {status}"
