"""Judges a record: what it proves, what it cannot, and where it first goes wrong."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from turnfold_engine.match.clocks import deadline_of
from turnfold_engine.match.events import (
    Agreed,
    ClockAdjusted,
    Ended,
    Event,
    Joined,
    Moved,
    Reclaimed,
    Reissued,
    Ruled,
    Stopped,
    TimedOut,
)
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import NOBODY, People
from turnfold_engine.records.json_lines import BadRecord
from turnfold_engine.records.record import Record, RulesMayDiffer, UnsoundRecord, read_record
from turnfold_engine.records.signatures import Receipt, Signature, is_signed
from turnfold_engine.rules.errors import RequestError
from turnfold_engine.rules.registry import Registry

# An entropy shorter than this could be guessed, and the seed picked to suit the guess.
MIN_PROTECTING_ENTROPY_BYTES = 8
LATE_AFTER_MS = 5_000
FIXED_DEAL = "the match was not fairly dealt: the service ran with a fixed seed"
SEED_EXPOSED = (
    "the match's seed was exposed: it was imported from an unfinished record at event {}, and "
    "whoever saw that record could know every hidden card and every draw to come"
)


@dataclass(frozen=True)
class SeatFacts:
    name: str
    ai: str
    added_entropy: bool
    moves_by_person: int
    moves_by_ai: int
    fallback_events: list[int]
    left_at: int | None
    """The event at which its person last resigned, ran out of time or failed to come."""
    reissue_events: list[int]
    """From each of these on, the operator could have played the seat."""
    player_id: str = ""
    """If the record discloses it."""
    walked_away_after_s: int | None = None
    """How long the match had lain idle when the seat forfeited, if it had no clock."""
    reclaim_events: Sequence[int] = ()
    """At each of these, its person took the seat back from the AI."""
    remaining_ms: int | None = None
    """This much was left of its bank, if it had one."""


@dataclass(frozen=True)
class RulingFacts:
    """What a referee did. The audit can show that it was done, but not that it was just."""

    event: int
    by: str
    decision: Literal["forfeits", "draw", "no result", "added time"]
    reason: str
    seats: Sequence[int] = ()
    add_s: int = 0


@dataclass(frozen=True)
class Agreement:
    """An offer that took effect."""

    event: int
    kind: str
    offered_by: int
    move_seq: int
    """In a take-back, this is the first move that no longer stands."""


@dataclass(frozen=True)
class Audit:
    """What an audit found. Only the command gives the verdicts "unverified" and "missing"."""

    verdict: Literal[
        "sound", "unverified", "unfinished", "unfair", "unsound", "missing", "unreadable"
    ]
    problem: str = ""
    line: int | None = None
    event: int | None = None
    """The first bad one."""
    match_id: str = ""
    game: str = ""
    events: int = 0
    hash: str = ""
    seats: list[SeatFacts] = field(default_factory=list)
    scores: Sequence[int] = ()
    winners: Sequence[int] = ()
    end_reason: str = ""
    hints: bool = False
    component_set: str = ""
    """What the service called the components, unless they are the game's built-in ones."""
    late_moves: Sequence[int] = ()
    """Events that were let in well after their deadline, as may happen after an outage."""
    abandoned_after_s: int | None = None
    rulings: Sequence[RulingFacts] = ()
    agreements: Sequence[Agreement] = ()
    given_back_ms: int = 0
    """The clocks got so much back for outages, for which there is only the service's word."""
    cancelled_by: str = ""
    """This is "creator", "backend" or "seat N", if the log says who cancelled the match."""
    deal_protected: bool = False
    seed_exposed_at: int | None = None
    """The event at which the match was imported from an unfinished record."""
    discounted_entropy: Sequence[int] = ()
    """Joins whose entropy protects nobody, as it came from the backend or from one who left."""
    signature: Literal["trusted", "untrusted", "none"] = "none"
    signed_by: str = ""
    receipts: int = 0
    """How many receipts for this match agree with it."""
    rules_may_differ: bool = False
    """Whether an unsound record is intact, so that the installed game may be what has changed."""
    hashes: Sequence[bytes] = field(default=(), repr=False)
    """Each event's hash, by which two records of one match are compared."""


def audit(
    games: Registry,
    data: bytes,
    trusted_keys: Collection[str] = (),
    receipts: Sequence[Receipt] = (),
) -> Audit:
    """With trusted keys, a record must be signed by one of them. Receipts are trusted."""
    try:
        record = read_record(games, data)
    except UnsoundRecord as fault:
        facts = _facts(fault.sound) if fault.sound else Audit("unsound")
        if isinstance(fault, RulesMayDiffer):
            # A stranger's forgery is as intact as any record, and gets no benefit of the doubt.
            if problem := _signer_problem(fault.signature, trusted_keys):
                return replace(facts, verdict="unsound", problem=problem)
            facts = replace(facts, rules_may_differ=True)
        return replace(
            facts, verdict="unsound", problem=fault.cause, line=fault.line_number, event=fault.seq
        )
    except BadRecord as fault:
        return Audit("unreadable", fault.cause, fault.line_number)
    except RequestError as error:
        return Audit("unreadable", str(error))
    return audit_record(record, trusted_keys, receipts)


def audit_record(
    record: Record, trusted_keys: Collection[str] = (), receipts: Sequence[Receipt] = ()
) -> Audit:
    """The part of the audit that `read_record` leaves."""
    own = [receipt for receipt in receipts if receipt.receipt.match_id == record.seal.match_id]
    facts = _facts(record.history, record.people)
    if signature := record.signature:
        standing: Literal["trusted", "untrusted"]
        standing = "trusted" if signature.key in trusted_keys else "untrusted"
        facts = replace(facts, signature=standing, signed_by=signature.key)
    if problem := _signature_problem(record, trusted_keys):
        return replace(facts, verdict="unsound", problem=problem, signature="none", signed_by="")
    for receipt in sorted(own, key=lambda receipt: receipt.receipt.seq):
        if problem := _receipt_problem(record.history, receipt):
            return replace(facts, verdict="unsound", problem=problem, event=receipt.receipt.seq)
    if record.history[0].created.fixed_deal:
        facts = replace(facts, verdict="unfair", problem=FIXED_DEAL, deal_protected=False)
    elif facts.seed_exposed_at:
        problem = SEED_EXPOSED.format(facts.seed_exposed_at)
        facts = replace(facts, verdict="unfair", problem=problem, deal_protected=False)
    return replace(facts, receipts=len(own))


def _signature_problem(record: Record, trusted_keys: Collection[str]) -> str:
    if record.signature and not is_signed(record.seal, record.signature):
        return "the signature does not fit the record"
    return _signer_problem(record.signature, trusted_keys)


def _signer_problem(signature: Signature | None, trusted_keys: Collection[str]) -> str:
    if signature is None:
        return "expected a signature by a trusted key, found none" if trusted_keys else ""
    if trusted_keys and signature.key not in trusted_keys:
        return f"expected a signature by a trusted key, found one by {signature.key}"
    return ""


def _receipt_problem(history: Sequence[Match], receipt: Receipt) -> str:
    seq, promised = receipt.receipt.seq, receipt.receipt.hash
    if not 1 <= seq <= len(history):
        return f"a receipt shows an event {seq}, but the record ends at event {len(history)}"
    if (found := history[seq - 1].hash.hex()) != promised:
        return (
            f"the history was rewritten at or before event {seq}: expected the hash {promised}, "
            f"which a receipt shows, found {found}"
        )
    return ""


def _has_left(match: Match, joined: Joined) -> bool:
    return any(one.number == joined.seat and one.seq > joined.seq for one in match.departures)


def _left_at(history: Sequence[Match], seat: int) -> int | None:
    if seat not in history[-1].left:
        return None
    return next(match.seq + 1 for match in reversed(history) if seat not in match.left)


def _walked_away_after_s(history: Sequence[Match], seat: int) -> int | None:
    if (seq := _left_at(history, seat)) is None or history[0].created.clock:
        return None
    before, leaving = history[seq - 2].event, history[seq - 1].event
    return (leaving.time_ms - before.time_ms) // 1000 if isinstance(leaving, TimedOut) else None


def _ruling(event: Ruled | ClockAdjusted) -> RulingFacts:
    if isinstance(event, ClockAdjusted):
        return RulingFacts(
            event.seq, event.by, "added time", event.reason, [event.seat], event.add_s
        )
    if event.forfeits:
        return RulingFacts(event.seq, event.by, "forfeits", event.reason, event.forfeits)
    return RulingFacts(event.seq, event.by, "draw" if event.draw else "no result", event.reason)


def _cancelled_by(event: Event) -> str:
    if not isinstance(event, Stopped):
        return ""
    return f"seat {event.seat}" if event.by == "seat" else event.by


def _facts(history: Sequence[Match], people: People = NOBODY) -> Audit:
    last = history[-1]
    moves = [match.event for match in history if isinstance(match.event, Moved)]
    counts = Counter([(move.seat, move.by) for move in moves])
    fallbacks = [move for move in moves if move.by == "fallback"]
    reissues = [match.event for match in history if isinstance(match.event, Reissued)]
    reclaims = [match.event for match in history if isinstance(match.event, Reclaimed)]
    with_entropy = [j for j in last.joins if len(j.entropy) >= 2 * MIN_PROTECTING_ENTROPY_BYTES]
    discounted = [j.seq for j in with_entropy if j.by_backend or _has_left(last, j)]
    protecting = {j.seat for j in with_entropy if j.seq not in discounted}
    seats = [
        SeatFacts(
            name=people.name_of(seat.pseudonym, seat.name),
            player_id=people.player_of(seat.pseudonym),
            ai=seat.ai,
            added_entropy=number in protecting,
            moves_by_person=counts[number, "person"],
            moves_by_ai=counts[number, "ai"],
            fallback_events=[move.seq for move in fallbacks if move.seat == number],
            left_at=_left_at(history, number),
            walked_away_after_s=_walked_away_after_s(history, number),
            reissue_events=[event.seq for event in reissues if event.seat == number],
            reclaim_events=[event.seq for event in reclaims if event.seat == number],
            remaining_ms=last.clocks.banks_ms[number]
            if last.clocks and last.clocks.banks_ms
            else None,
        )
        for number, seat in enumerate(last.seats)
    ]
    facts = Audit(
        "unfinished",
        match_id=last.id,
        game=last.game.name,
        events=last.seq,
        hash=last.hash.hex(),
        hashes=[match.hash for match in history],
        seats=seats,
        hints=last.created.hints,
        component_set=last.created.component_set,
        late_moves=[
            after.seq
            for before, after in pairwise(history if last.created.clock else ())
            if isinstance(move := after.event, Moved)
            and 0
            < deadline_of(before, move.seat)
            < move.time_ms - move.given_back_ms - LATE_AFTER_MS
        ],
        rulings=[
            _ruling(match.event)
            for match in history
            if isinstance(match.event, (Ruled, ClockAdjusted))
        ],
        agreements=[
            Agreement(match.seq, match.event.kind, match.offers.agreed[-1], match.event.move_seq)
            for match in history
            if isinstance(match.event, Agreed)
        ],
        given_back_ms=sum(match.event.given_back_ms for match in history),
        cancelled_by=_cancelled_by(history[-2].event) if last.is_over else "",
        abandoned_after_s=(
            (last.event.time_ms - history[-3].event.time_ms) // 1000
            if last.is_over and last.cut_short == "abandoned"
            else None
        ),
        deal_protected=bool(protecting),
        seed_exposed_at=last.exposed_at or None,
        discounted_entropy=discounted,
    )
    if isinstance(end := last.event, Ended):
        return replace(
            facts, verdict="sound", scores=end.scores, winners=end.winners, end_reason=end.reason
        )
    return facts
