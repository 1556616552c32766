"""Which transport an address asks for."""

from importlib.util import find_spec
from os import PathLike
from typing import get_args
from urllib.parse import urlsplit

from turnfold_client.grpc_transport import AsyncGrpcTransport, BlockingGrpcTransport
from turnfold_client.tls import credentials, ssl_context
from turnfold_client.tokens import TokenHeader
from turnfold_client.transport import Transport


def transport_for(
    address: str,
    tls: bool,
    tls_ca: str | PathLike[str] | None,
    token_header: TokenHeader,
    *,
    blocks: bool,
) -> Transport:
    if token_header not in get_args(TokenHeader):
        raise ValueError('token_header is "authorization" or "turnfold-token"')
    if not address.strip().lower().startswith(("ws://", "wss://")):
        over_grpc = BlockingGrpcTransport if blocks else AsyncGrpcTransport
        return over_grpc(address, credentials(tls, tls_ca), token_header)
    url = _socket_url(address, tls or tls_ca is not None)
    if find_spec("websockets") is None:
        raise ModuleNotFoundError(
            "a ws:// or wss:// address needs the client's extra `socket`: pip install websockets",
            name="websockets",
        )
    from turnfold_client.socket_transport import AsyncSocketTransport, BlockingSocketTransport

    transport = AsyncSocketTransport(url, ssl_context(tls_ca) if url.startswith("wss:") else None)
    return BlockingSocketTransport(transport) if blocks else transport


def _socket_url(address: str, tls: bool) -> str:
    """Whoever asks for TLS gets it, even with ws://."""
    parts = urlsplit(address.strip())
    if (
        not parts.hostname
        or parts.port == 0
        or parts.query
        or parts.fragment
        or "@" in parts.netloc
    ):
        raise ValueError("a socket's address is ws://HOST:PORT or wss://HOST:PORT, and any path")
    return parts._replace(scheme="wss" if tls else parts.scheme).geturl()
