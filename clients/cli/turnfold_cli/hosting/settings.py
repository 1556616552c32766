"""Completes a server's settings with its secrets and keys, and checks that they fit together."""

import logging
import re
import secrets
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from turnfold_cli.environment import PREVIOUS, api_key, secret, secret_in
from turnfold_cli.hosting.server_flags import USUAL_HTTP_PORT, ServerFlags
from turnfold_cli.output.errors import CommandError
from turnfold_cli.store_access import signing_key
from turnfold_common.errors import SetupError
from turnfold_local.data_folder import DataFolder
from turnfold_service.auth.identity import MAX_TOKEN_LENGTH
from turnfold_service.auth.key_files import read_public_keys
from turnfold_service.settings import FLAGS, SECRET_VARIABLES, Settings
from turnfold_service.transport.ports import free_port

SAFE_TOKEN_LENGTH = 16
# A name, an IPv4 address, or an IPv6 address with any zone.
HOST = re.compile(r"[A-Za-z0-9._-]{1,253}|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*(%\w+)?")
HEADER_NAME = re.compile(r"[a-z0-9._-]*")

logger = logging.getLogger(__name__)


def settings_from(
    flags: ServerFlags, redis_url: str, folder: DataFolder | None, workers: int
) -> Settings:
    """`folder` is the data folder, if its Redis is the one in use."""
    tokens = {
        role: secret(role) or (folder.token(role) if folder else "")
        for role in ("worker", "operator", "support", "backend")
    }
    previous = {role: secret_in(variable + PREVIOUS) for role, variable in SECRET_VARIABLES.items()}
    settings = Settings(
        redis_url,
        **_defaults_for_audience(flags) | _with_homes(flags.settings),
        data_folder=folder.path if folder else None,
        has_local_clients=bool(folder or workers),
        worker_token=tokens["worker"] or (secrets.token_hex(16) if workers else ""),
        operator_token=tokens["operator"],
        support_token=tokens["support"],
        backend_token=tokens["backend"],
        api_key=api_key(),
        previous_secrets={role: value for role, value in previous.items() if value},
    )
    _check(settings, has_own_redis=folder is not None)
    _check_forms(settings)
    _check_secrets(settings)
    retired = read_public_keys(flags.retired_keys) if flags.retired_keys else []
    settings = replace(
        settings,
        signing_key=signing_key(flags.store, flags.signing_key_file),
        retired_keys=retired + (folder.public_keys() if folder else []),
    )
    _warn_of(settings)
    return settings


def with_browser_table(flags: ServerFlags) -> ServerFlags:
    """Picks an HTTP port, unless one was given or it was turned off."""
    if "http_port" in flags.settings:
        return flags
    _check_forms(given := Settings("", **flags.settings))
    http_port = _free_http_port(given)
    return flags._replace(settings={**flags.settings, "http_port": http_port})


def _defaults_for_audience(flags: ServerFlags) -> dict[str, Any]:
    if not Settings("", **flags.settings).is_exposed:
        return {}
    return {name: f.public_default for name, f in FLAGS.items() if f.public_default is not None}


def _with_homes(given: Mapping[str, Any]) -> dict[str, Any]:
    """No shell expands the ~ in a variable from a file, or in --flag=~/path."""
    try:
        return {name: v.expanduser() if isinstance(v, Path) else v for name, v in given.items()}
    except RuntimeError:
        raise CommandError("a path begins with the ~ of a user who has no home folder") from None


def _check(settings: Settings, *, has_own_redis: bool) -> None:
    if len({bool(settings.jwt_keys), bool(settings.jwt_issuer), bool(settings.jwt_audiences)}) > 1:
        raise CommandError("--jwt-keys, --jwt-issuer and --jwt-audience go together")
    if bool(settings.tls_cert) != bool(settings.tls_key):
        raise CommandError("--tls-cert and --tls-key go together")
    if settings.proxies > 1 and not settings.client_header:
        raise CommandError("--proxies needs --client-header")
    if settings.processes > 1 and sys.platform != "linux":
        raise CommandError("--processes needs Linux, which spreads a port's connections over them")
    if settings.replica_acks and has_own_redis:
        raise CommandError("--replica-acks needs a --redis that has Redis replicas")


def _check_forms(settings: Settings) -> None:
    """Refuse values that other tools take, and that here would start a server that cannot work."""
    if not HOST.fullmatch(settings.host):
        raise CommandError("--host is a name or an address with no port, such as 0.0.0.0 for all")
    if not HEADER_NAME.fullmatch(settings.client_header):
        raise CommandError("--client-header is only one header's name, such as x-forwarded-for")
    if not settings.max_matches:
        raise CommandError("with --max-matches 0, no match could be created; give a larger number")


def _check_secrets(settings: Settings) -> None:
    for role in settings.previous_secrets.keys() - settings.secrets.keys():
        raise CommandError(f"{SECRET_VARIABLES[role]}{PREVIOUS} needs {SECRET_VARIABLES[role]}")
    owners: dict[str, str] = {}
    for role, accepted in settings.secrets.items():
        for suffix, token in zip(("", PREVIOUS), accepted, strict=False):
            variable = SECRET_VARIABLES[role] + suffix
            if not (owner := owners.setdefault(token, variable)).startswith(SECRET_VARIABLES[role]):
                raise CommandError(
                    f"{variable} must differ from {owner}, or each could do all that the other can"
                )
            if len(token) > MAX_TOKEN_LENGTH:
                raise CommandError(f"{variable} may have at most {MAX_TOKEN_LENGTH:,} characters")
            if settings.is_exposed and len(token) < SAFE_TOKEN_LENGTH:
                raise CommandError(
                    f"other machines can reach this server, and could guess {variable}. It needs "
                    f"{SAFE_TOKEN_LENGTH} characters or more; make one with: openssl rand -hex 16"
                )


def _warn_of(settings: Settings) -> None:
    if not settings.worker_token:
        logger.warning("TURNFOLD_WORKER_TOKEN is not set, so no AI worker can connect")
    if settings.signing_key is None:
        logger.warning("with no --signing-key, records are not signed and no receipt is given")
    if settings.fixed_seed:
        logger.warning("with --fixed-seed, anybody can foresee every card; use it only for tests")


def _free_http_port(settings: Settings) -> int:
    # Whoever leaves the gRPC port to chance may be starting several at once.
    if settings.port in (0, USUAL_HTTP_PORT) or settings.metrics_port == USUAL_HTTP_PORT:
        return 0
    try:
        return free_port(settings.host, USUAL_HTTP_PORT, "--http-port")
    except SetupError:
        return 0
