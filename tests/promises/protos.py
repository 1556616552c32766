"""What the .proto files promise: their schema, and the errors that their comments list."""

import re
import subprocess

import grpc

from tests.support.processes import ROOT

BUF = ROOT / "node_modules/.bin/buf"
STATUSES = "|".join(code.name for code in grpc.StatusCode)
LISTED_ERROR = re.compile(rf"^ *// {{3}}({STATUSES}) +([A-Z_]+)\b", re.M)


def write_image(checkout, file):
    subprocess.run([BUF, "build", "--exclude-source-info", "-o", file], cwd=checkout, check=True)


def listed_errors(checkout):
    """Each reason's gRPC status."""
    statuses = {}
    for file in checkout.glob("protos/turnfold/v1/*.proto"):
        for status, reason in LISTED_ERROR.findall(file.read_text()):
            assert statuses.setdefault(reason, status) == status, f"{reason} has two statuses"
    return statuses
