"""Calls that may meet an outage."""

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support.api import reason_of
from tests.support.waiting import until

# For a timer that must not go off, however slow the machine.
NEVER_MS = 600_000
ODD_PASSWORD = "s3cret p@ss:/w?rd#%41&+=é"


def attempt(call, *arguments, **fields):
    """Its result, or None if the store is away. Any other error fails the test."""
    try:
        return call(*arguments, **fields)
    except grpc.RpcError as error:
        status = error.code().name, reason_of(error)
    assert status == ("UNAVAILABLE", "STORE_UNAVAILABLE")
    return None


def retried(call, *arguments, **fields):
    return until(lambda: attempt(call, *arguments, **fields), timeout_s=90)


def is_serving(server):
    reply = health_pb2_grpc.HealthStub(server.api.channel).Check(health_pb2.HealthCheckRequest())
    return reply.status == health_pb2.HealthCheckResponse.SERVING


def stored_events(node, match_id):
    """How many that Redis holds, whether or not its replicas have them."""
    return sum(node.ask("XLEN", key) for key in node.ask("KEYS", f"*:match:{match_id}"))
