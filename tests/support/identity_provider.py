"""Signs JWTs, and publishes its key in a JWKS file."""

import json
import time

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec


class IdentityProvider:
    def __init__(self, folder):
        key = ec.generate_private_key(ec.SECP256R1())
        self.pem = key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        ).decode()
        self.claims = {"iss": "https://sign-in.example", "aud": "turnfold"}
        jwks = folder / "jwks.json"
        public = jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), as_dict=True)
        jwks.write_text(json.dumps({"keys": [public]}))
        self.settings = {
            "jwt_keys": str(jwks),
            "jwt_issuer": self.claims["iss"],
            "jwt_audience": self.claims["aud"],
        }

    def token(self, player_id, lifetime_s=3600):
        claims = self.claims | {"sub": player_id, "exp": int(time.time()) + lifetime_s}
        return jwt.encode(claims, self.pem, "ES256")
