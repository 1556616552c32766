"""Judges a position of Oregon at the start of a turn, without playing on."""

import math
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.games.oregon.survey import (
    all_farmers,
    farmer_pay,
    farmers_of,
    has_station,
    has_warehouse,
    joined,
    makes_group,
    pay_by_kind,
    placements_left,
    survey,
)
from turnfold_ai.games.oregon.weights import SPREAD_AT_END, SPREAD_PER_PLACEMENT, VALUE_WEIGHTS
from turnfold_engine.games.oregon.components import (
    BAND_SIZE,
    BANDS,
    BUILDING,
    BUILDING_CARD,
    CHURCH,
    COLUMN_SYMBOL,
    GROUP_POINTS,
    KINDS,
    LAND,
    SITES,
    STATION,
    WAREHOUSE,
)
from turnfold_engine.games.oregon.state import OregonState
from turnfold_engine.rules.bits import lowest_bit
from turnfold_engine.rules.piles import zeros

# Every feature has a weight for each of these numbers of placements left, and a blend between.
STAGES: Final = vec[i64]([0, 2, 5, 14])
STAGE_COUNT: Final = 4
WEIGHTS: Final = vec[i64]([weight for row in VALUE_WEIGHTS.values() for weight in row])
WEIGHTS_PER_POINT: Final = 1000.0

# In points, when a placement wins the token back.
JOKER_WORTH: Final = 2
EXTRA_TURN_WORTH: Final = 4


def win_chances(position: OregonState) -> vec[float]:
    """A softmax of the expected final scores, which is sharper the nearer the end is."""
    left = placements_left(position)
    stage: i64 = 0
    while left > STAGES[stage + 1]:
        stage += 1
    early, late = left - STAGES[stage], STAGES[stage + 1] - left
    spread = math.sqrt(SPREAD_AT_END + SPREAD_PER_PLACEMENT * int(left))
    scale = WEIGHTS_PER_POINT * int(early + late) * spread
    around = survey(position)
    chances = vec[float]([0.0] * position.seats)
    total = 0.0
    for seat in range(position.seats):
        score: i64 = 0
        at = stage
        for feature in features(position, around, seat):
            score += feature * (late * WEIGHTS[at] + early * WEIGHTS[at + 1])
            at += STAGE_COUNT
        chances[seat] = math.exp(int(score) / scale)
        total += chances[seat]
    for seat in range(position.seats):
        chances[seat] /= total
    return chances


def features(position: OregonState, surroundings: vec[i64], seat: i64) -> vec[i64]:
    """What tells of the seat's final score, in the order of VALUE_WEIGHTS."""
    player, pay = position.players[seat], pay_by_kind(position)
    held, rivals = player.held, position.seats - 1
    joker_gain: i64 = 0 if player.joker else JOKER_WORTH
    extra_turn_gain: i64 = 0 if player.extra_turn else EXTRA_TURN_WORTH
    # The most that a farmer earns for each pair of symbols, and that each kind of building earns.
    by_symbols, by_kind = zeros(BANDS * BANDS), zeros(KINDS)
    building_now: i64 = 0
    group_spaces: i64 = 0
    pair_spaces: i64 = 0
    crowding: i64 = 0
    for row in range(i64(BANDS)):
        empty = LAND[row] & ~position.board.occupied[row]
        while empty != 0:
            offset = lowest_bit(empty)
            empty &= empty - 1
            around = surroundings[row * BAND_SIZE + offset]
            own, gain = farmers_of(around, seat), farmer_pay(around)
            if own == 0 and gain == 0:
                continue
            column = COLUMN_SYMBOL[offset]
            if has_warehouse(around):
                gain += joker_gain
            if has_station(around):
                gain += extra_turn_gain
            if makes_group(around, seat):
                gain += GROUP_POINTS
                group_spaces += 1
            elif joined(around, seat) == 1:
                gain += 1
                pair_spaces += 1
            symbols = min(row, column) * BANDS + max(row, column)
            by_symbols[symbols] = max(by_symbols[symbols], gain)
            if own == 0:
                continue
            crowding += own - 1
            everyone = all_farmers(around)
            for kind in range(i64(KINDS)):
                if (SITES[kind][row] >> offset) & 1 == 0 or position.stacks[kind] == 0:
                    continue
                each = everyone if kind == CHURCH else pay[kind]
                gain = each * own
                if everyone > own:
                    gain -= each * (everyone - own) // rivals
                if kind == WAREHOUSE:
                    gain += joker_gain
                elif kind == STATION:
                    gain += extra_turn_gain
                by_kind[kind] = max(by_kind[kind], gain)
                if held[BUILDING_CARD + kind] > 0 and held[row] + held[column] > 0:
                    building_now = max(building_now, gain)

    farmer_now: i64 = 0
    with_joker: i64 = 0
    farmer_best: i64 = 0
    farmer_total: i64 = 0
    symbols_held: i64 = 0
    for first in range(i64(BANDS)):
        if held[first] > 0:
            symbols_held += 1
        for second in range(first, i64(BANDS)):
            gain = by_symbols[first * BANDS + second]
            farmer_best = max(farmer_best, gain)
            farmer_total += gain if first == second else 2 * gain
            if held[first] > 0 and held[second] > (1 if first == second else 0):
                farmer_now = max(farmer_now, gain)
            elif held[first] + held[second] > 0:
                with_joker = max(with_joker, gain)
    building_held: i64 = 0
    building_total: i64 = 0
    pay_held: i64 = 0
    for kind in range(i64(KINDS)):
        building_total += by_kind[kind]
        if held[BUILDING_CARD + kind] > 0 and position.stacks[kind] > 0:
            building_held = max(building_held, by_kind[kind])
            pay_held = max(pay_held, pay[kind])
    now = max(farmer_now, building_now)
    joker_adds = max(max(with_joker, building_held) - now, i64(0)) if player.joker else 0
    in_turn: i64 = 1 if seat == position.turn else 0
    return vec[i64](
        [
            player.points + player.mine_points(),
            player.farmers_left,
            1 if player.joker else 0,
            1 if player.extra_turn else 0,
            1 if seat >= position.turn else 0,
            in_turn,
            now,
            now * in_turn,
            min(farmer_now, building_now),
            joker_adds,
            farmer_best,
            farmer_total,
            farmer_total * in_turn,
            building_held,
            building_total,
            pay_held,
            group_spaces,
            pair_spaces,
            crowding,
            symbols_held,
            player.count(BUILDING),
            min(player.farmers_left - placements_left(position), i64(2)),
        ]
    )
