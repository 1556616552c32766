"""Who else is at the table, and what they have signalled."""

from collections.abc import Collection

from turnfold.v1.match_pb2 import MatchView
from turnfold.v1.match_service_pb2 import WatchMatchResponse
from turnfold_cli.table.renderer import Renderer

# The browser table shows these and no others.
PHRASES = ("Hello!", "Good luck!", "Well played!", "Oops!", "One moment, please.", "Thanks!")


class Company:
    """Turns heartbeats into lines of news about the seats that are not at this keyboard."""

    def __init__(self, renderer: Renderer, own_seats: Collection[int]) -> None:
        self._renderer = renderer
        self._own_seats = own_seats
        self._away: set[int] = set()
        self._lacks_worker = False
        self.is_muted = False

    def hear(self, heartbeat: WatchMatchResponse, view: MatchView) -> list[str]:
        def name(seat: int) -> str:
            return self._renderer.label(view, seat).plain

        lines = []
        if heartbeat.no_worker and not self._lacks_worker:
            ai = " or ".join(sorted({view.seats[seat].ai for seat in view.movers} - {""}))
            lines.append(f"No worker that plays {ai} is connected. Play goes on when one is.")
        self._lacks_worker = heartbeat.no_worker
        # With nobody connected, not even we are, so the service does not know yet.
        if heartbeat.connected:
            people = {n for n, seat in enumerate(view.seats) if not (seat.ai or seat.open)}
            away = people - set(heartbeat.connected) - set(self._own_seats)
            lines += [f"{name(seat)} is not connected." for seat in sorted(away - self._away)]
            lines += [f"{name(seat)} is connected." for seat in sorted(people & self._away - away)]
            self._away = away
        if heartbeat.HasField("signal") and not self.is_muted:
            signal = heartbeat.signal
            if signal.seat < len(view.seats) and signal.seat not in self._own_seats:
                lines.append(f"{name(signal.seat)} says: {signal.text}")
        return lines
