"""A certificate that is accepted at the start is one with which clients can connect."""

import codecs
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from rig.certificate import make_certificate
from turnfold_client import Client
from turnfold_common.errors import SetupError
from turnfold_service.settings import Tls
from turnfold_service.transport.certificate import Certificate


@pytest.mark.parametrize(
    ("curve", "days_left", "saying"),
    [(ec.SECP521R1(), 1, "use RSA, P-256 or P-384"), (ec.SECP256R1(), -1, "expired on")],
)
def test_one_that_no_client_could_use_is_refused(tmp_path, curve, days_left, saying):
    key, end = ec.generate_private_key(curve), datetime.now(UTC) + timedelta(days_left)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, end - timedelta(9), end)
    pem, file = serialization.Encoding.PEM, tmp_path / "both.pem"
    file.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        + builder.sign(key, hashes.SHA256()).public_bytes(pem)
    )

    with pytest.raises(SetupError, match=saying):
        Certificate(Tls(file, file))


def test_files_saved_with_a_byte_order_mark_serve(start_server, tmp_path):
    tls = make_certificate(tmp_path)
    for file in (tls.chain, tls.key):
        file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))

    server = start_server(tls_cert=tls.chain, tls_key=tls.key)

    with Client(server.address, tls_ca=tls.chain) as client:
        assert client.list_games()
