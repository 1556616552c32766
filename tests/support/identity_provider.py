"""Signs JWTs, and publishes its keys in a JWKS file."""

import json
import time

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.players import Player

ISSUER, AUDIENCE = "https://login.example", "turnfold-tests"


class IdentityProvider:
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.file = folder / "jwks.json"
        self.keys = {}
        self.add_key("first")
        self.claims = {"iss": ISSUER, "aud": AUDIENCE}
        self.settings = {"jwt_keys": str(self.file), "jwt_issuer": ISSUER, "jwt_audience": AUDIENCE}

    @property
    def pem(self):
        formats = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
        return self.keys["first"].private_bytes(*formats, serialization.NoEncryption()).decode()

    def add_key(self, key_id):
        self.keys[key_id] = ec.generate_private_key(ec.SECP256R1())
        self.publish()

    def publish(self):
        as_jwk = jwt.algorithms.ECAlgorithm.to_jwk
        keys = [
            as_jwk(key.public_key(), as_dict=True) | {"kid": key_id}
            for key_id, key in self.keys.items()
        ]
        self.file.write_text(json.dumps({"keys": keys}))

    def token(self, subject, key_id="first", lifetime_s=3600, **claims):
        """A claim that is None is left out."""
        claims = self.claims | {"sub": subject, "exp": int(time.time()) + lifetime_s} | claims
        present = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(present, self.keys[key_id], "ES256", {"kid": key_id})

    def player(self, subject):
        return Player(subject, self.token(subject))
