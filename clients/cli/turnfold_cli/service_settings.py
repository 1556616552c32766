"""Turns the flags and variables of `up` and `serve` into the service's settings."""

import ipaddress
import logging
import secrets
from argparse import Namespace

from turnfold_cli.environment import api_key, secret, signing_key
from turnfold_cli.output.errors import CommandError
from turnfold_cli.service_arguments import OFF, PUBLIC_LIMITS, USUAL_HTTP_PORT
from turnfold_common.errors import SetupError
from turnfold_local.data_folder import DataFolder
from turnfold_service.admin.key_files import read_public_keys
from turnfold_service.settings import Settings, Tls
from turnfold_service.transport.ports import listen

SAFE_TOKEN_LENGTH = 16

logger = logging.getLogger(__name__)


def settings_from(arguments: Namespace, redis_url: str, folder: DataFolder | None) -> Settings:
    worker_token, operator_token = secret("worker"), secret("operator")
    if folder:
        worker_token = worker_token or folder.token("worker")
        operator_token = operator_token or folder.token("operator")
    elif arguments.workers:
        worker_token = worker_token or secrets.token_hex(16)
    creating_key = api_key()
    if worker_token and worker_token == operator_token:
        raise CommandError("the worker token must differ from the operator's, which sees all")
    if creating_key and creating_key in (worker_token, operator_token):
        raise CommandError("the API key must differ from the worker's and the operator's tokens")
    if bool(arguments.tls_cert) != bool(arguments.tls_key):
        raise CommandError("--tls-cert and --tls-key go together")
    if arguments.replica_acks and folder:
        raise CommandError("--replica-acks needs a --redis that has replicas")
    host = arguments.host.strip("[]")
    is_public = bool(arguments.client_header) or not _is_loopback(host)
    limits = {
        name: usual * is_public if (given := getattr(arguments, name)) is None else given
        for name, usual in PUBLIC_LIMITS.items()
    }
    retired = read_public_keys(arguments.retired_keys) if arguments.retired_keys else []
    settings = Settings(
        redis_url=redis_url,
        host=host,
        port=arguments.port,
        http_port=_http_port(arguments, host),
        metrics_port=None if arguments.metrics_port == OFF else arguments.metrics_port,
        tls=Tls(arguments.tls_cert, arguments.tls_key) if arguments.tls_cert else None,
        has_local_clients=bool(folder or arguments.workers),
        cors_origins=arguments.cors_origins or (),
        replica_acks=arguments.replica_acks,
        worker_token=worker_token,
        operator_token=operator_token,
        api_key=creating_key,
        signing_key=signing_key(arguments),
        retired_keys=retired + (folder.public_keys() if folder else []),
        fixed_seed=arguments.fixed_seed or "",
        calls_per_s=limits["calls_per_s"],
        creates_per_minute=limits["creates_per_minute"],
        watchers_per_client=limits["watchers_per_client"],
        client_header=arguments.client_header,
        max_watchers=arguments.max_watchers,
        max_matches=arguments.max_matches,
        abandon_ms=1000 * arguments.abandon_s,
        drain_s=arguments.drain_s,
    )
    _warn_of(settings)
    return settings


def _warn_of(settings: Settings) -> None:
    if not settings.worker_token:
        logger.warning("TURNFOLD_WORKER_TOKEN is not set, so no AI worker can connect")
    if settings.signing_key is None:
        logger.warning("with no --signing-key, records are not signed and no receipt is given")
    if settings.fixed_seed:
        logger.warning("with --fixed-seed, anybody can foresee every card; use it only for tests")
    given = (settings.worker_token, settings.operator_token, settings.api_key)
    if settings.calls_per_s and any(0 < len(token) < SAFE_TOKEN_LENGTH for token in given):
        logger.warning("a token is short enough to guess; make each with: openssl rand -hex 16")
    if not (settings.tls or settings.client_header or _is_loopback(settings.host)):
        logger.warning("without --tls-cert or a proxy, tokens cross the network in the clear")


def _http_port(arguments: Namespace, host: str) -> int | None:
    if arguments.http_port is not None:
        return None if arguments.http_port == OFF else int(arguments.http_port)
    if arguments.workers is None:
        return None
    # Whoever leaves the gRPC port to chance may be starting several at once.
    if arguments.port in (0, USUAL_HTTP_PORT):
        return 0
    try:
        listen(host, USUAL_HTTP_PORT, "--http-port").close()
    except SetupError:
        return 0
    return USUAL_HTTP_PORT


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
