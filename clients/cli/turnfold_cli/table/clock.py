"""The time left for a turn. Deadlines are on the service's clock, and ours may differ from it."""

import math
import time

from turnfold.v1.match_pb2 import MatchView
from turnfold.v1.match_service_pb2 import WatchMatchResponse


class ServiceClock:
    def __init__(self) -> None:
        self._ahead_s = 0.0
        self._heartbeat = WatchMatchResponse()

    def set_time(self, now_ms: int) -> None:
        self._ahead_s = now_ms / 1000 - time.time()

    def hear(self, heartbeat: WatchMatchResponse) -> None:
        self.set_time(heartbeat.now_ms)
        self._heartbeat = heartbeat

    def time_left(self, view: MatchView) -> str:
        """Empty if no clock is running."""
        if not view.deadline_ms:
            return ""
        left_ms = view.deadline_ms + self._given_back_ms(view) - self.now_ms
        return _counted_down(min(left_ms, view.deadline_ms - view.running_since_ms))

    def bank_of(self, view: MatchView, seat: int) -> str:
        """Return what is left of the seat's bank now. It is empty for an AI, or with no bank."""
        if not view.remaining_ms or view.seats[seat].ai:
            return ""
        spent_ms = self.now_ms - view.running_since_ms - self._given_back_ms(view)
        is_running = view.deadline_ms and seat in view.movers
        return _counted_down(view.remaining_ms[seat] - (max(spent_ms, 0) if is_running else 0))

    def time_until(self, time_ms: int) -> str:
        return _counted_down(time_ms - self.now_ms)

    @property
    def now_ms(self) -> float:
        return 1000 * (time.time() + self._ahead_s)

    def _given_back_ms(self, view: MatchView) -> int:
        return self._heartbeat.given_back_ms if self._heartbeat.seq == view.seq else 0


def _counted_down(left_ms: float) -> str:
    return in_figures(max(math.ceil(left_ms / 1000), 0))


def in_figures(seconds: int) -> str:
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days}d {hours}h"
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
