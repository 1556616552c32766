"""Real writers, a real fan-out and a real Redis, under seeded, random orders of events.

The test stands in for the network alone: it holds back replies, and delivers or loses notices.
"""

import asyncio
import random
from itertools import count

import pytest
from msgspec.structs import replace

from tests.support.matches import seed_of
from turnfold_engine.match import decide
from turnfold_engine.match.events import Seat
from turnfold_engine.rules.registry import installed_games
from turnfold_service.auth.principal import ANONYMOUS
from turnfold_service.clocks.outages import Outages
from turnfold_service.clocks.timekeeper import Timekeeper
from turnfold_service.errors import HistoryLost, StoreUnavailable
from turnfold_service.log.notices import short_hash
from turnfold_service.log.writer import Change, Writer
from turnfold_service.metrics import Metrics
from turnfold_service.schema.database import Database
from turnfold_service.schema.guard import Tolerance
from turnfold_service.storage import Storage, open_storage
from turnfold_service.watch import subscription as subscription_module
from turnfold_service.watch.fanout import Fanout

MATCH_ID = "0" * 20
MAX_QUEUED_STEPS = 3
FAST = 10**6


class Network:
    """A server's connection to Redis. Each command runs at once, and its reply may be held."""

    def __init__(self, connection):
        self._connection = connection
        self.routes, self.ungated = connection.routes, connection.ungated
        self.in_flight = 0
        self.is_holding = False
        self.held = []
        self.reads = 0
        self.appended = set()
        """The last hash of each append that Redis took."""

    async def call(self, name, *arguments, **how):
        self.reads += name == "XRANGE"
        return await self._reply(self._connection.call(name, *arguments, **how))

    async def send_all(self, requests):
        return await self._reply(self._connection.send_all(requests))

    async def run(self, script, keys, arguments, **how):
        async def append():
            if (reply := await self._connection.run(script, keys, arguments, **how))[0]:
                event_count = arguments[8]
                self.appended.add(arguments[7 + 2 * event_count])
            return reply

        return await self._reply(append())

    async def _reply(self, command):
        self.in_flight += 1
        try:
            reply = await command
        finally:
            self.in_flight -= 1
        if self.is_holding:
            self.held.append(release := asyncio.get_running_loop().create_future())
            await release
        return reply


class Server:
    def __init__(self, store):
        self.network = Network(store.database.connection)
        store = Storage(Database(self.network, store.database.meta, Tolerance()), store.log.games)
        self.fanout = Fanout(store.log, poll_ms=0)
        timekeeper = Timekeeper(Outages(store.database, store.log.games, ""))
        self.writer = Writer(store.log, store.appender, timekeeper, Metrics())
        self.writer.on_append.append(self.fanout.publish)
        self.writer.on_unknown_outcome.append(self.fanout.refresh)


class Watcher:
    """Runs only when it is woken, and a slow one only for as many steps as it is allowed."""

    def __init__(self, fanout, after, allowance, could_see):
        self.hashes = [after.hash] if after else []
        self.could_see = could_see
        self.allowance = asyncio.Semaphore(allowance)
        self.is_fast = allowance == FAST
        self.is_lost = False
        self.task = asyncio.create_task(self._watch(fanout, after))

    async def _watch(self, fanout, after):
        with fanout.subscribe(MATCH_ID, after) as self.subscription:
            try:
                while True:
                    if step := await self.subscription.next_step():
                        assert (
                            [step.before.hash] == self.hashes[-1:]
                            if step.before
                            else not self.hashes
                        )
                        self.hashes.append(step.after.hash)
                        await self.allowance.acquire()
                    else:
                        await self.subscription.wakeup.wait()
            except HistoryLost:
                self.is_lost = True


class LiveMatch:
    """One match, written by this server and another, and watched on this one."""

    def __init__(self, loop, store, redis):
        self.loop, self.store, self.redis = loop, store, redis
        self.stream = store.database.keys.of(MATCH_ID).stream(MATCH_ID)
        self.here, self.there = Server(store), Server(store)
        self.network, self.times = self.here.network, count(1)
        self.log = []
        """The hashes that Redis holds now."""
        self.histories = {}
        """Up to each event that it has ever held, by that event's hash."""
        self.announced = set()
        """The heads that this server has been told of."""
        self.notices, self.watchers, self.tasks = [], [], []
        games, seats = self.store.log.games, [Seat(token_hash="0" * 64)] * 2
        events = decide.create(
            games,
            match_id=MATCH_ID,
            game_name="oregon",
            options={},
            seats=seats,
            seed=seed_of(0),
            time_ms=0,
        )
        self.start(self.there.writer.create(ANONYMOUS, events, seed_of(0)))
        self.subscribe(0, FAST)
        self.subscribe(0, 0)

    def append_here(self, events, reply="prompt"):
        self.start(self.here.writer.change(MATCH_ID, None, self.some_change(events)), reply)

    def append_there(self, events, notice="prompt", reply="prompt"):
        self.start(self.there.writer.change(MATCH_ID, None, self.some_change(events)))
        if notice != "lost":
            self.notices.append(self.log[-1])
        if notice == "prompt":
            self.deliver_a_notice(-1, reply)

    def deliver_a_notice(self, pick, reply="prompt"):
        self.announced.add(head := self.notices.pop(pick % len(self.notices)))
        self.do(lambda: self.here.fanout.notice(MATCH_ID, short_hash(head)), reply)

    def end_the_wait_for_a_reply(self, pick, is_lost, reply="prompt"):
        release = self.network.held.pop(pick % len(self.network.held))
        if is_lost:
            self.do(lambda: release.set_exception(StoreUnavailable("the reply was lost")), reply)
        else:
            self.do(lambda: release.set_result(None), reply)

    def fail_over_and_lose_the_head(self, pick):
        kept = self.redis.xrange(self.stream)[: -1 - pick % min(len(self.log) - 2, 2)]
        self.redis.delete(self.stream)
        for entry_id, fields in kept:
            self.redis.xadd(self.stream, fields, entry_id)
        self.do(lambda: None)

    def poll(self):
        self.announced.add(self.log[-1])
        self.start(self.here.fanout.poll())

    def subscribe(self, behind, allowance, reply="prompt"):
        after = self.histories[self.log[-1 - behind]][-1] if behind < len(self.log) else None
        # A reply that is still on its way may bring a step that has been lost since.
        could_see = set(self.histories if self.network.held else self.log)
        self.do(
            lambda: self.watchers.append(Watcher(self.here.fanout, after, allowance, could_see)),
            reply,
        )

    def let_a_watcher_take_a_step_or_leave(self, pick, leaves, reply):
        watcher = self.watchers[pick % len(self.watchers)]
        self.do(watcher.task.cancel if leaves else watcher.allowance.release, reply)

    def do_anything(self, chance):
        pick, reply = chance.randrange(6), chance.choice(["prompt", "held"])
        notice, is_rare = chance.choice(["prompt", "prompt", "late", "lost"]), chance.random() < 0.3
        # Each with its weight, which is 0 where it cannot happen.
        actions = [
            (3, self.append_here, chance.choice([1, 2]), reply),
            (4, self.append_there, chance.choice([1, 1, 2, 5]), notice, reply),
            (2 * bool(self.notices), self.deliver_a_notice, pick, reply),
            (12 * bool(self.network.held), self.end_the_wait_for_a_reply, pick, is_rare, reply),
            (len(self.log) > 2, self.fail_over_and_lose_the_head, pick),
            (0.5, self.poll),
            (2, self.subscribe, pick, chance.choice([0, 1, FAST, FAST]), reply),
            (
                2 * bool(self.watchers),
                self.let_a_watcher_take_a_step_or_leave,
                pick,
                is_rare,
                reply,
            ),
        ]
        ((_, action, *arguments),) = chance.choices(actions, [weight for weight, *_ in actions])
        print(action.__name__, *arguments)
        action(*arguments)

    def check_that_no_watcher_hoards_steps_or_got_one_that_was_lost_before_it_came(self):
        for watcher in self.watchers:
            assert set(watcher.hashes) <= watcher.could_see
            assert len(watcher.subscription._queue) <= MAX_QUEUED_STEPS

    def check_that_fast_watchers_have_all_that_their_server_wrote_or_was_told_of(self):
        due = (self.announced | self.network.appended) & set(self.log)
        for watcher in self.watchers:
            if watcher.is_fast and not self.network.held:
                assert due <= {match.hash for match in self.histories[watcher.hashes[-1]]}

    def heal_and_close(self):
        """Once the network has healed, one poll brings every watcher to the head or to an error."""
        try:
            while self.network.held:
                self.end_the_wait_for_a_reply(0, is_lost=False)
            self.do(lambda: [w.allowance.release() for w in self.watchers for _ in self.histories])
            self.poll()
            for watcher in self.watchers:
                assert watcher.hashes == self.log[-len(watcher.hashes) :]
            for task in self.tasks:
                assert isinstance(task.exception(), StoreUnavailable | None)
        finally:
            self.do(lambda: [watcher.task.cancel() for watcher in self.watchers])
        assert not self.here.fanout._topics

    def some_change(self, events):
        """Reissues, as any number may follow each other, and each has a time of its own."""

        def reissue(match, people):
            (first,) = decide.reissue(match, seat=0, token_hash="0" * 64, time_ms=next(self.times))
            return Change([replace(first, seq=first.seq + n) for n in range(events)])

        return reissue

    def start(self, coroutine, reply="prompt"):
        self.do(lambda: self.tasks.append(asyncio.create_task(coroutine)), reply)

    def do(self, action, reply="prompt"):
        """Run the action, and then every task until all of them wait for the test."""
        self.network.is_holding = reply == "held"
        self.loop.run_until_complete(self._until_quiet(action))
        self.network.held = [release for release in self.network.held if not release.done()]
        for watcher in [watcher for watcher in self.watchers if watcher.task.done()]:
            self.watchers.remove(watcher)
            if watcher.is_lost:
                assert watcher.hashes[-1] not in self.log
            elif not watcher.task.cancelled():
                with pytest.raises(StoreUnavailable):
                    watcher.task.result()

    async def _until_quiet(self, action):
        action()
        quiet_turns = 0
        while quiet_turns < 10:
            await asyncio.sleep(0)
            quiet_turns = (
                0 if self.network.in_flight or self.there.network.in_flight else quiet_turns + 1
            )
        self.log = [fields[b"hash"] for _, fields in self.redis.xrange(self.stream)]
        known = [self.histories[one] for one in self.log if one in self.histories]
        history = known[-1] if known else []
        if len(history) < len(self.log):
            async for match in self.store.log.read(MATCH_ID, history[-1] if history else None):
                history = self.histories[match.hash] = [*history, match]
        for watcher in self.watchers:
            watcher.could_see.update(self.log)


@pytest.fixture
def match(redis, redis_process, monkeypatch):
    monkeypatch.setattr(subscription_module, "MAX_QUEUED_STEPS", MAX_QUEUED_STEPS)
    monkeypatch.setattr("turnfold_service.log.reader.ENTRIES_PER_READ", 4)
    loop = asyncio.new_event_loop()
    opening = open_storage(redis_process.url, installed_games(), Tolerance())
    store = loop.run_until_complete(opening.__aenter__())
    yield LiveMatch(loop, store, redis)
    loop.run_until_complete(opening.__aexit__(None, None, None))
    loop.close()


@pytest.mark.parametrize("seed", range(20))
def test_each_watcher_gets_each_step_once_and_in_order_whatever_the_network_does(match, seed):
    chance = random.Random(seed)

    for _ in range(60):
        match.do_anything(chance)

        match.check_that_no_watcher_hoards_steps_or_got_one_that_was_lost_before_it_came()
        match.check_that_fast_watchers_have_all_that_their_server_wrote_or_was_told_of()
    match.heal_and_close()


def test_live_watchers_share_one_read_of_another_server_s_step_and_need_none_of_ours(match):
    for _ in range(5):
        match.subscribe(behind=0, allowance=FAST)
    match.append_here(1)
    reads_before = match.here.network.reads

    match.append_there(2)
    match.append_here(2)

    assert match.here.network.reads == reads_before + 1
    assert [watcher.hashes for watcher in match.watchers[2:]] == [match.log[1:]] * 5
    match.heal_and_close()
