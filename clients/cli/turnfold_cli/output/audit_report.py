"""An audit, in words."""

from collections.abc import Sequence

from turnfold_engine.records.audit import Agreement, Audit, RulingFacts, SeatFacts

HEADLINES = {
    "sound": "SOUND. The match is finished, and every move and draw checks out.",
    "unverified": "UNVERIFIED.",
    "unfinished": "UNFINISHED. It is sound as far as it goes, but the match has not ended.",
    "unfair": "UNFAIR.",
    "unsound": "UNSOUND.",
    "missing": "MISSING.",
    "unreadable": "UNREADABLE.",
}
BY_THESE_RULES = "UNSOUND under the rules that are installed here."
NOT_PROVED = (
    "so nothing proves that this is the match that was played: anybody can write such a log"
)


def caveats(found: Audit, *, is_stored: bool, has_receipts: bool) -> list[str]:
    """What a record that passed does not prove."""
    if found.verdict not in ("sound", "unfinished"):
        return []
    warnings = []
    if is_stored and found.signature == "none":
        warnings.append("a stored match has no signature, so only a receipt can show a rewrite")
    elif found.signature == "untrusted":
        warnings.append(f"no trusted key signed the record, {NOT_PROVED}")
    elif found.signature == "none":
        warnings.append(f"the record is not signed, {NOT_PROVED}")
    if has_receipts and not found.receipts:
        warnings.append("none of the receipts is for this match and by a trusted key")
    if not found.deal_protected:
        who = "no player who stayed" if found.discounted_entropy else "no joiner"
        warnings.append(f"{who} added entropy, so the service could have picked the deal")
    if found.late_moves:
        warnings.append("a move was let in well after its deadline")
    if any(seat.reissue_events for seat in found.seats):
        warnings.append("the operator reissued a seat's token, and so could have played that seat")
    if found.rulings:
        warnings.append(
            "a referee ruled in this match, and no audit can show that a ruling was just"
        )
    return warnings


def in_brief(source: str, found: Audit) -> str:
    if found.problem:
        where = f"Line {found.line}, " if found.line else ""
        headline = BY_THESE_RULES if found.rules_may_differ else HEADLINES[found.verdict]
        return f"{source}: {headline} {where}{found.problem}".replace("\n", " ")
    fallbacks = sorted(seq for seat in found.seats for seq in seat.fallback_events)
    listed = f" Fallback moves: events {', '.join(map(str, fallbacks))}." if fallbacks else ""
    if found.rulings:
        listed += f" Rulings: events {', '.join(str(one.event) for one in found.rulings)}."
    return f"{source}: {HEADLINES[found.verdict]}{listed}".replace("\n", " ")


def in_full(source: str, found: Audit, warnings: Sequence[str]) -> str:
    lines = [in_brief(source, found)]
    if found.verdict == "unverified" or not found.problem:
        hints = ", hints allowed" * found.hints
        lines.append(f"  match      {found.match_id}, {found.game}, {found.events} events{hints}")
        if found.component_set:
            lines.append(f"  components {found.component_set}, as the record's first line has them")
        lines += [f"  seat {n}     {_seat(seat)}" for n, seat in enumerate(found.seats)]
        if found.end_reason:
            winners = " and ".join(f"seat {seat}" for seat in found.winners) or "nobody"
            scores = ", ".join(map(str, found.scores)) or "no scores"
            lines.append(f"  result     {scores}; won by {winners} ({found.end_reason})")
        lines += [f"  ruling     {_ruling(ruling)}" for ruling in found.rulings]
        lines += [f"  agreed     {_agreement(agreement)}" for agreement in found.agreements]
        if found.cancelled_by:
            lines.append(f"  cancelled  by {found.cancelled_by}")
        if found.given_back_ms:
            lines.append(
                f"  outages    {found.given_back_ms / 1000:,.1f} s given back to the clocks"
            )
        if found.abandoned_after_s is not None:
            lines.append(f"  abandoned  after {found.abandoned_after_s:,} s without an event")
        if found.late_moves:
            lines.append(f"  late       events {', '.join(map(str, found.late_moves))}")
        if protecting := [f"seat {n}" for n, seat in enumerate(found.seats) if seat.added_entropy]:
            lines.append(f"  deal       protected by entropy from {' and '.join(protecting)}")
        if found.discounted_entropy:
            joins = ", ".join(map(str, found.discounted_entropy))
            lines.append(
                f"  entropy    not counted in events {joins}: the backend's, or a leaver's"
            )
        if found.signed_by:
            lines.append(f"  signature  by the {found.signature} key {found.signed_by}")
        if found.receipts:
            lines.append(f"  receipts   {found.receipts} in agreement")
    lines += [f"Warning: {warning}." for warning in warnings]
    return "\n".join(line.replace("\n", " ") for line in lines)


def _ruling(ruling: RulingFacts) -> str:
    seats = " and ".join(f"seat {seat}" for seat in ruling.seats)
    decisions = {
        "forfeits": f"a forfeit by {seats}",
        "added time": f"{ruling.add_s:,} s for {seats}",
    }
    decision = decisions.get(ruling.decision, ruling.decision)
    reason = f", because {ruling.reason!r}" if ruling.reason else ""
    return f"event {ruling.event}, by the {ruling.by}: {decision}{reason}"


def _agreement(agreement: Agreement) -> str:
    back_to = f" to before event {agreement.move_seq}" if agreement.move_seq else ""
    kind = agreement.kind.replace("_", "-")
    return f"event {agreement.event}: a {kind}{back_to}, which seat {agreement.offered_by} offered"


def _seat(seat: SeatFacts) -> str:
    moves = {
        "by the token's holder": seat.moves_by_person,
        f"by the AI {seat.ai}".rstrip(): seat.moves_by_ai,
        "by fallback": len(seat.fallback_events),
    }
    chosen = ", ".join(f"{count} {who}" for who, count in moves.items() if count)
    left = f"; left at event {seat.left_at}" if seat.left_at else ""
    if seat.walked_away_after_s is not None:
        left += f", forfeiting with no clock after {seat.walked_away_after_s:,} s without an event"
    reissues = "".join(f"; token reissued at event {seq}" for seq in seat.reissue_events)
    left += "".join(f"; reclaimed at event {seq}" for seq in seat.reclaim_events)
    if seat.remaining_ms is not None and (seat.moves_by_person or not seat.ai):
        left += f"; {seat.remaining_ms / 1000:,.1f} s left in its bank"
    player = f" (player {seat.player_id!r})" if seat.player_id else ""
    return f"{seat.name!r}{player}, moves: {chosen or 'none'}{left}{reissues}"
