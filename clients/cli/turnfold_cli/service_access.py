"""Connects a command to its service, as a player or as the operator."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import grpc

from turnfold_cli.environment import secret
from turnfold_cli.output.errors import CommandError
from turnfold_cli.table.saved_seats import SavedSeats
from turnfold_cli.targets import Service
from turnfold_client import Client, tls
from turnfold_local.data_folder import data_folder
from turnfold_local.service import local_service


def credentials(service: Service) -> grpc.ChannelCredentials | None:
    try:
        return tls.credentials(service.tls, service.tls_ca)
    except ValueError as error:
        raise CommandError(str(error)) from None


@contextmanager
def connected_client(
    service: Service, *, workers: int = 0, retry_s: float = 10
) -> Iterator[Client]:
    if credentials(service) and not service.server:
        raise CommandError("TLS needs --server; the data folder's service is reached without it")
    with (
        nullcontext(service.server)
        if service.server
        else local_service(data_folder(service.data), workers=workers) as address,
        Client(address, retry_s=retry_s, tls=service.tls, tls_ca=service.tls_ca) as client,
    ):
        yield client


def saved_seats(service: Service) -> SavedSeats:
    server = "" if _is_the_folders_own(service) else service.server
    return SavedSeats(data_folder(service.data).path, server or "")


def operator_token(service: Service, client: Client) -> str:
    """The one at hand, or "". Some calls would take a wrong one for none, so it is tried first."""
    if (token := _operator_token(service)) and token in (secret("operator"), secret("support")):
        client.get_status(token)
    return token


@contextmanager
def as_operator(service: Service) -> Iterator[tuple[Client, str]]:
    with connected_client(service) as client:
        if not (token := _operator_token(service)):
            raise CommandError("set TURNFOLD_OPERATOR_TOKEN to the service's operator token")
        yield client, token


def backend_token(service: Service) -> str:
    if token := secret("backend"):
        return token
    if _is_the_folders_own(service):
        return data_folder(service.data).token("backend")
    raise CommandError("set TURNFOLD_BACKEND_TOKEN to the service's backend token")


def _operator_token(service: Service) -> str:
    """Whoever can read the data folder is its operator. The support token does for reading."""
    if (token := secret("operator")) or not _is_the_folders_own(service):
        return token or secret("support")
    return data_folder(service.data).token("operator")


def _is_the_folders_own(service: Service) -> bool:
    return service.server in (None, data_folder(service.data).announced("address"))
