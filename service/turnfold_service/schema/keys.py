"""Where things are kept. All that belongs to a match shares a partition, and so a cluster slot."""

import re
import struct
from typing import NamedTuple

from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED, MATCH_STATUS_OPEN, MATCH_STATUS_PLAYING

MATCH_ID_LENGTH = 20
MATCH_ID = re.compile(f"[0-9a-f]{{{MATCH_ID_LENGTH}}}")

META = "tf:meta"
# These share its cluster slot, so that a server needs few nodes in order to start.
MEMORY, DIFFERENCES, PREDECESSORS, MIGRATION, REVOKED_KEYS = (
    f"tf:{{{META}}}:{name}"
    for name in ("memory", "differences", "predecessors", "migration", "revoked")
)
SIGNERS = "tf:signers"
JWKS = "tf:jwks"
WORKERS = "tf:workers"
DEAD_LETTERS = "tf:failed"
PULSE, GAME_PULSES, OUTAGES = "tf:{uptime}:pulse", "tf:{uptime}:games", "tf:{uptime}:outages"
SERVERS, SERVERS_RULES = "tf:{uptime}:servers", "tf:{uptime}:rules"
# A cursor has a position for each, so they are few.
FEED_SHARDS = 4
# With more, a list of matches comes from the feed's shards, and not from every partition.
FEW_PARTITIONS = 16
# A match's position in every list is its time of creation in hex, and then its ID.
TIME_DIGITS = 14
POSITION_LENGTH = TIME_DIGITS + MATCH_ID_LENGTH
# Each has an index of its own.
STATUSES = MATCH_STATUS_OPEN, MATCH_STATUS_PLAYING, MATCH_STATUS_FINISHED
# An entry of a player's feed is its time, its number in that millisecond, its kind, how many first
# bytes its summary shares with the next entry's, and then the rest of the summary.
PLAYER_FEED_ENTRY = struct.Struct(">QIcH")


class PlayerKeys(NamedTuple):
    """In the order that player_lists.lua takes them. The first three are by MatchStatus."""

    open: str
    playing: str
    finished: str
    turn: str
    versions: str
    events: str


class FeedShard:
    """The keys of one of the feed's shards, which lie in one cluster slot."""

    def __init__(self, number: int) -> None:
        self._prefix = prefix = f"tf:{{f{number}}}"
        self.stream = f"{prefix}:feed"
        self.checkpoints = f"{prefix}:checkpoints"
        self.leases = f"{prefix}:leases"
        self.wait_key = f"{prefix}:wait"
        self.mark = f"{prefix}:mark"

    def index(self, game: str, status: int, *, is_private: bool) -> str:
        return _index(self._prefix, game, status, is_private)


class Partition:
    """The keys of one group of matches and players, which lie in one cluster slot."""

    def __init__(self, number: int) -> None:
        self.number = number
        self._prefix = prefix = f"tf:{{p{number}}}"
        self.outbox = f"{prefix}:outbox"
        self.stubs = f"{prefix}:archived"
        self.erased = f"{prefix}:erased"
        self.erasure_times = f"{prefix}:erased:times"
        self.guests = f"{prefix}:guests"
        self.leases = f"{prefix}:leases"
        self.queue_names = f"{prefix}:queues"
        self.wait_key = f"{prefix}:wait"
        self.mark = f"{prefix}:mark"
        # Each unfinished match is in one of these three: by its deadline, or by its last event.
        self.deadlines = f"{prefix}:deadlines"
        self.activity = f"{prefix}:activity"
        self.saved = f"{prefix}:saved"
        self.finished = f"{prefix}:finished"

    def key(self, name: str) -> str:
        return f"{self._prefix}:{name}"

    def stream(self, match_id: str) -> str:
        return f"{self._prefix}:match:{match_id}"

    def people(self, match_id: str) -> str:
        return f"{self._prefix}:people:{match_id}"

    def jobs(self, queue: str) -> str:
        return f"{self._prefix}:jobs:{queue}"

    def player(self, digest: str) -> "PlayerKeys":
        prefix = f"{self._prefix}:player:{digest}:"
        return PlayerKeys._make([prefix + name for name in PlayerKeys._fields])

    def pool(self, digest: str) -> str:
        return f"{self._prefix}:pool:{digest}"

    def waiting(self, match_id: str) -> str:
        return f"{self._prefix}:waiting:{match_id}"

    def hints(self, match_id: str) -> str:
        return f"{self._prefix}:hints:{match_id}"

    def review(self, match_id: str) -> str:
        return f"{self._prefix}:review:{match_id}"

    def index(self, game: str, status: int, *, is_private: bool) -> str:
        return _index(self._prefix, game, status, is_private)


class Keys:
    """All of a store's partitions and feed shards."""

    def __init__(self, partitions: int) -> None:
        self.partitions = [Partition(number) for number in range(partitions)]
        self.first = first = self.partitions[0]
        """It also holds the notices about players, the seats that erasures free, and the acts."""
        self.acts = first.key("acts")
        self.revocations, self.evictions = first.key("revocations"), first.key("evictions")
        self.feed_shards = [FeedShard(number) for number in range(FEED_SHARDS)]
        self.has_many_partitions = partitions > FEW_PARTITIONS
        self.slots: list[Partition | FeedShard] = [*self.partitions, *self.feed_shards]
        """Each group of keys that lies in one cluster slot, and holds what must not be lost."""

    def of(self, name: str) -> Partition:
        """Return the partition of a match's ID, or of a player's or a pool's digest."""
        return self.partitions[int(name[:8], 16) % len(self.partitions)]

    def feed_shard_of(self, partition: Partition) -> FeedShard:
        return self.feed_shards[partition.number % FEED_SHARDS]


def _index(prefix: str, game: str, status: int, is_private: bool) -> str:
    return f"{prefix}:index:{'private' if is_private else 'public'}:{game}:{status}"


# This set has the key of each ready set that is not empty, apart from those of bots.
READY_KEYS = "tf:{jobs}:ready"


def ready_key(queue: str) -> str:
    """Says which partitions have a job in the queue. A claim reads many, so they share a slot."""
    return f"tf:{{jobs}}:ready:{queue}"


def in_any_partition(pattern: str) -> str:
    return f"tf:{{p*}}:{pattern}"
