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
        given_back_ms = self._heartbeat.given_back_ms if self._heartbeat.seq == view.seq else 0
        left_s = math.ceil((view.deadline_ms + given_back_ms) / 1000 - time.time() - self._ahead_s)
        return in_figures(min(max(left_s, 0), view.clock.turn_s))


def in_figures(seconds: int) -> str:
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days}d {hours}h"
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
