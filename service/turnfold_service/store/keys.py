"""Where things are kept. All that belongs to a match shares a partition, and so a cluster slot."""

import re

MATCH_ID_LENGTH = 20
MATCH_ID = re.compile(f"[0-9a-f]{{{MATCH_ID_LENGTH}}}")

META = "tf:meta"
WORKERS = "tf:workers"
DEAD_LETTERS = "tf:failed"
WAKE_CHANNEL = "tf:wake"
# Stands for the AI in the name of a queue of hints.
ANALYSIS = "analysis"


class Partition:
    def __init__(self, number: int) -> None:
        self._prefix = prefix = f"tf:{{p{number}}}"
        self.leases = f"{prefix}:leases"
        self.queue_names = f"{prefix}:queues"
        self.touch = f"{prefix}:touch"
        # Each unfinished match is in one of these two: by its deadline, or by its last event.
        self.clocks = f"{prefix}:clocks"
        self.activity = f"{prefix}:activity"

    def stream(self, match_id: str) -> str:
        return f"{self._prefix}:match:{match_id}"

    def jobs(self, queue: str) -> str:
        return f"{self._prefix}:jobs:{queue}"

    def analysis(self, head_hash: bytes) -> str:
        return f"{self._prefix}:analysis:{head_hash.hex()}"

    def index(self, game: str, status: int, *, is_private: bool) -> str:
        return f"{self._prefix}:index:{'private' if is_private else 'public'}:{game}:{status}"


class Keys:
    def __init__(self, partitions: int) -> None:
        self.partitions = [Partition(number) for number in range(partitions)]

    def of(self, match_id: str) -> Partition:
        return self.partitions[int(match_id[:8], 16) % len(self.partitions)]


def in_any_partition(pattern: str) -> str:
    return f"tf:{{p*}}:{pattern}"


def queue_name(game: str, rules_version: int, ai: str, *, has_people: bool) -> str:
    return f"{'people' if has_people else 'unattended'}:{game}:{rules_version}:{ai}"


def ability_for(queue: str) -> str:
    """GAME:RULES_VERSION:AI, which a worker must play to serve the queue."""
    return queue.partition(":")[2]


def queues_for(ability: str) -> list[str]:
    return [f"people:{ability}", f"unattended:{ability}"]


def job_name(match_id: str, seq: int) -> str:
    """With the seq in it, a name is never reused, so removing a stale job is always safe."""
    return f"{match_id}:{seq}"
