"""Where things are kept. A match and its job share a partition, and so a cluster slot."""

from dataclasses import dataclass

META = "tf:meta"
WAKE_CHANNEL = "tf:wake"
# Stands for the AI in the name of a queue of analyses.
ANALYSIS = "analysis"


@dataclass(frozen=True)
class Keys:
    partitions: int

    def partition_of(self, match_id: str) -> int:
        return int(match_id[:8], 16) % self.partitions

    def stream(self, match_id: str) -> str:
        return f"tf:{{p{self.partition_of(match_id)}}}:match:{match_id}"

    def jobs(self, partition: int, queue: str) -> str:
        return f"tf:{{p{partition}}}:jobs:{queue}"

    def analysis(self, match_id: str, head_hash: bytes) -> str:
        return f"tf:{{p{self.partition_of(match_id)}}}:analysis:{head_hash.hex()}"

    def leases(self, partition: int) -> str:
        return f"tf:{{p{partition}}}:leases"


def queue_name(game: str, rules_version: int, ai: str, *, has_people: bool) -> str:
    return f"{'people' if has_people else 'unattended'}:{game}:{rules_version}:{ai}"


def job_name(match_id: str, seq: int) -> str:
    """With the seq in it, a name is never reused, so removing a stale job is always safe."""
    return f"{match_id}:{seq}"
