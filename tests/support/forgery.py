"""What a dishonest operator could do, holding the seed and the signing key."""

import hashlib
import hmac
import json

import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.support.processes import ROOT

KEY = Ed25519PrivateKey.from_private_bytes(hashlib.sha256(b"a key for tests").digest())
PUBLIC_KEY = KEY.public_key().public_bytes_raw().hex()


def events_of(game):
    lines = (ROOT / f"tests/records/{game}-2.jsonl").read_bytes().splitlines()
    return [json.loads(line)["event"] for line in lines[:-1]]


def sealed(events, seed=None, key=KEY):
    """The lines of a record of these events, with every hash and the signature in order."""
    seal = {"match_id": events[0]["match_id"], "seq": len(events)} | (
        {"seed": seed} if seed else {}
    )
    salt = hmac.digest(bytes.fromhex(seed or events[-1]["seed"]), b"salt", "sha256")
    previous, lines = bytes(32), []
    for event in events:
        previous = hmac.digest(salt, previous + rfc8785.dumps(event), "sha256")
        lines.append({"event": event, "hash": previous.hex()})
    seal["hash"] = previous.hex()
    value = key.sign(b"turnfold seal\n" + rfc8785.dumps(seal)).hex()
    signature = {"key": key.public_key().public_bytes_raw().hex(), "value": value}
    return [
        rfc8785.dumps(line) + b"\n" for line in [*lines, {"seal": seal, "signature": signature}]
    ]
