"""The server's TLS certificate, which each new connection finds as its files then stand."""

import codecs
import logging
import ssl
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import grpc
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from turnfold_common.errors import SetupError
from turnfold_service.settings import Tls

logger = logging.getLogger(__name__)


class Loaded(NamedTuple):
    """One certificate and its key, in the forms that the two ports need."""

    for_grpc: grpc.ServerCertificateConfiguration
    for_http: ssl.SSLContext
    expires: datetime


class Certificate:
    """Reads the files again whenever they have changed, and keeps the last good pair."""

    def __init__(self, tls: Tls) -> None:
        self._tls = tls
        # gRPC asks from threads of its own.
        self._reading = threading.Lock()
        self._stamp = _stamp_of(tls)
        self._loaded = _load(tls)

    def current(self) -> Loaded:
        with self._reading:
            if (stamp := _stamp_of(self._tls)) != self._stamp:
                self._stamp = stamp
                self._reload()
            return self._loaded

    def grpc_credentials(self) -> grpc.ServerCredentials:
        given = self._loaded

        def any_newer() -> grpc.ServerCertificateConfiguration | None:
            nonlocal given
            earlier, given = given, self.current()
            return None if given is earlier else given.for_grpc

        # The stubs lack the None with which gRPC is told to keep what it has.
        return grpc.dynamic_ssl_server_credentials(given.for_grpc, any_newer)  # type: ignore[arg-type]

    def http_context(self) -> ssl.SSLContext:
        # OpenSSL calls this in each handshake, also one that names no server.
        def use_current(connection: ssl.SSLObject | ssl.SSLSocket, *_: object) -> None:
            connection.context = self.current().for_http

        context = self._loaded.for_http
        context.sni_callback = use_current
        return context

    def _reload(self) -> None:
        try:
            loaded = _load(self._tls)
        except SetupError as error:
            logger.warning("the certificate stays as it was: %s", error)
            return
        # If a file changed during the reading, the next connection reads both again.
        if _stamp_of(self._tls) == self._stamp:
            self._loaded = loaded
            logger.info("the certificate is now one that expires on %s", f"{loaded.expires:%F}")


def _stamp_of(tls: Tls) -> object:
    try:
        files = tls.chain.stat(), tls.key.stat()
    except OSError:
        return None
    return [(file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns) for file in files]


def _load(tls: Tls) -> Loaded:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        chain, key = _pem(tls.chain), _pem(tls.key)
        context.load_cert_chain(tls.chain, tls.key, password="")
    except ssl.SSLError:
        message = f"{tls.chain} and {tls.key} are not a certificate and its unencrypted key, in PEM"
        raise SetupError(message) from None
    except OSError as error:
        raise SetupError(f"cannot read {error.filename or tls.chain}: {error.strerror}") from None
    expires = _usable(tls.chain, chain).not_valid_after_utc
    return Loaded(grpc.ssl_server_certificate_configuration([(key, chain)]), context, expires)


def _usable(file: Path, chain: bytes) -> x509.Certificate:
    """Refuse a certificate that loads, but with which no client could connect."""
    try:
        certificate = x509.load_pem_x509_certificate(chain)
    except ValueError as error:
        raise SetupError(f"{file} does not begin with a certificate: {error}") from None
    if (end := certificate.not_valid_after_utc) < datetime.now(UTC):
        raise SetupError(f"the certificate in {file} expired on {end:%Y-%m-%d}; renew it")
    key = certificate.public_key()
    curve = key.curve.name if isinstance(key, ec.EllipticCurvePublicKey) else ""
    if not (isinstance(key, rsa.RSAPublicKey) or curve in ("secp256r1", "secp384r1")):
        raise SetupError(f"gRPC clients cannot use the key in {file}; use RSA, P-256 or P-384")
    return certificate


def _pem(file: Path) -> bytes:
    return file.read_bytes().removeprefix(codecs.BOM_UTF8)
