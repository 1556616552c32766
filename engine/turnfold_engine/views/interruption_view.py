"""The parts of a view or a summary that few matches have: offers, a pause and a ruling."""

from turnfold.v1 import match_pb2
from turnfold_engine.match.events import ClockAdjusted, OfferKind, Ruled
from turnfold_engine.match.match import Match
from turnfold_engine.match.offers import kinds_open_to

OFFER_KINDS: dict[OfferKind, match_pb2.OfferKind.ValueType] = {
    "draw": match_pb2.OFFER_KIND_DRAW,
    "take_back": match_pb2.OFFER_KIND_TAKE_BACK,
    "pause": match_pb2.OFFER_KIND_PAUSE,
}


def add_offer(message: match_pb2.MatchView | match_pb2.MatchSummary, match: Match) -> None:
    message.paused_until_ms = match.paused_until_ms
    if offer := match.offers.open:
        view = message.offer
        view.seq, view.seat, view.kind = offer.seq, offer.seat, OFFER_KINDS[offer.kind]
        view.awaited.extend(match.offers.awaited)


def add_allowed_offers(view: match_pb2.MatchView, match: Match) -> None:
    view.offers.extend(sorted(OFFER_KINDS[kind] for kind in match.created.offers))
    view.pause_s = match.created.pause_s


def add_own_offers(view: match_pb2.MatchView, match: Match, seat: int) -> None:
    view.can_offer.extend(sorted(OFFER_KINDS[kind] for kind in kinds_open_to(match, seat)))


def write_ruling(view: match_pb2.Ruling, ruling: Ruled | ClockAdjusted) -> None:
    view.by, view.reason = ruling.by, ruling.reason
