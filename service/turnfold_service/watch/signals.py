"""SendSignal: a seat's short text to the match's open watches. It is never stored."""

from turnfold.v1.match_service_pb2 import SendSignalRequest, SendSignalResponse, Signal
from turnfold_engine.match.decide import check_not_over
from turnfold_service import validation
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import TooManySignals
from turnfold_service.log.reader import Log
from turnfold_service.log.reading import read_match
from turnfold_service.token_buckets import TokenBuckets
from turnfold_service.watch.fanout import Fanout

SIGNAL = "signal"
BURST, EVERY_S = 5, 3
# A watcher that reads more slowly than signals come loses the oldest.
MAX_UNSENT = 8


class Signals:
    """Carries signals between servers, and holds each seat to its rate on all of them."""

    def __init__(self, log: Log, fanout: Fanout) -> None:
        self._log = log
        self._fanout = fanout
        self._buckets = TokenBuckets(1 / EVERY_S, BURST)
        log.notices.hearers[SIGNAL] = self._hear

    async def send_signal(
        self, request: SendSignalRequest, caller: Principal
    ) -> SendSignalResponse:
        text = validation.signal(request.text)
        read = await read_match(self._log, request.match_id, caller)
        match_id, seat = read.match.id, read.seat()
        check_not_over(read.match)
        if wait_s := self._deliver(match_id, Signal(seat=seat, text=text)):
            raise TooManySignals(
                f"a seat may send {BURST} signals at once, and then one every {EVERY_S} s; "
                f"try again in {max(wait_s, 0.1):.1f} s"
            )
        await self._log.notices.tell({match_id: (SIGNAL, f"{seat} {text}")})
        return SendSignalResponse()

    def _hear(self, match_id: str, server: str, words: str) -> None:
        seat, _, text = words.partition(" ")
        if seat.isdecimal():
            self._deliver(match_id, Signal(seat=int(seat), text=text))

    def _deliver(self, match_id: str, signal: Signal) -> float:
        """Hand it to this server's watchers, or else return how long its seat must wait."""
        if wait_s := self._buckets.take(f"{match_id}:{signal.seat}"):
            return wait_s
        for one in self._fanout.subscriptions_to(match_id):
            one.signals = (*one.signals, signal)[-MAX_UNSENT:]
            one.wakeup.set()
        return 0
