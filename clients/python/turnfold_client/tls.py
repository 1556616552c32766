"""Whom a TLS connection trusts."""

import re
import ssl
from os import PathLike
from pathlib import Path

import grpc

CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----")
MAX_FILE_BYTES = 2**22


def credentials(tls: bool, tls_ca: str | PathLike[str] | None) -> grpc.ChannelCredentials | None:
    """None for a connection in the clear. A file of authorities implies TLS."""
    if tls_ca is not None:
        return grpc.ssl_channel_credentials(_read_authorities(Path(tls_ca).expanduser()))
    if not tls:
        return None
    # Left alone, gRPC trusts only the list that it was built with.
    system = ssl.get_default_verify_paths().cafile
    return grpc.ssl_channel_credentials(Path(system).read_bytes() if system else None)


def ssl_context(tls_ca: str | PathLike[str] | None) -> ssl.SSLContext:
    """The same trust, for the socket."""
    if tls_ca is None:
        return ssl.create_default_context()
    return ssl.create_default_context(cadata=_read_authorities(Path(tls_ca).expanduser()).decode())


def _read_authorities(file: Path) -> bytes:
    """gRPC would report a bad file as a server out of reach."""
    try:
        with file.open("rb") as stream:
            certificates = b"\n".join(CERTIFICATE.findall(stream.read(MAX_FILE_BYTES)))
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificates.decode())
    except (ssl.SSLError, ValueError):
        raise ValueError(f"{file} holds no certificate in PEM") from None
    except OSError as error:
        raise ValueError(f"cannot read the certificate file {file}: {error.strerror}") from None
    return certificates + b"\n"
