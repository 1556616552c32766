"""Connects a command to its service, as a player or as the operator."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import grpc

from turnfold_cli.environment import data_folder, secret
from turnfold_cli.output.errors import CommandError
from turnfold_client import tls
from turnfold_client.operating import OperatorClient
from turnfold_local.service import local_service


def credentials(arguments: Namespace) -> grpc.ChannelCredentials | None:
    try:
        return tls.credentials(arguments.tls, arguments.tls_ca)
    except ValueError as error:
        raise CommandError(str(error)) from None


def same_tls_flags(arguments: Namespace) -> list[str]:
    """For another command that is to reach the same service."""
    return ["--tls-ca", str(arguments.tls_ca)] if arguments.tls_ca else ["--tls"] * arguments.tls


@contextmanager
def connected_client(
    arguments: Namespace, *, workers: int = 0, retry_s: float = 10
) -> Iterator[OperatorClient]:
    if credentials(arguments) and not arguments.server:
        raise CommandError("TLS needs --server; the data folder's service is reached without it")
    with (
        nullcontext(arguments.server)
        if arguments.server
        else local_service(data_folder(arguments), workers=workers) as address,
        OperatorClient(
            address, retry_s=retry_s, tls=arguments.tls, tls_ca=arguments.tls_ca
        ) as client,
    ):
        yield client


def operator_tokens(arguments: Namespace) -> list[str]:
    """Those at hand, best first. Whoever can read the data folder is its operator."""
    folder = data_folder(arguments)
    is_own = arguments.server in (None, folder.announced("address"))
    return list(filter(None, [secret("operator"), folder.token("operator") if is_own else ""]))


@contextmanager
def as_operator(arguments: Namespace) -> Iterator[tuple[OperatorClient, str]]:
    with connected_client(arguments) as client:
        if not (tokens := operator_tokens(arguments)):
            raise CommandError("set TURNFOLD_OPERATOR_TOKEN to the service's operator token")
        yield client, tokens[0]
