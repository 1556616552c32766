"""Sums up a position of Oregon as one seat knows it, for the model."""

from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from turnfold_ai.games.oregon.patterns import patterns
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
    room,
    survey,
)
from turnfold_engine.games.oregon.components import (
    BAND_SIZE,
    BANDS,
    BUILDING,
    BUILDING_CARD,
    CHURCH,
    COAL,
    COLUMN_SYMBOL,
    GOLD,
    HAND_SIZE,
    KINDS,
    LANDSCAPE,
    STATION,
    WAREHOUSE,
)
from turnfold_engine.games.oregon.state import (
    ASKING_EXTRA,
    NOT_ENDING,
    PLACING,
    REFILLING,
    OregonSeat,
    OregonState,
)
from turnfold_engine.rules.bits import lowest_bit
from turnfold_engine.rules.piles import zeros

PER_POINT: Final = 0.1
# In points, when a placement wins the token back.
JOKER_VALUE: Final = 3
EXTRA_TURN_VALUE: Final = 4
GOOD_GAIN: Final = 5
GREAT_GAIN: Final = 9
LATE_PLACEMENTS: Final = 4


@final
class Openings:
    """What the map offers one seat, whatever its cards."""

    def __init__(self, position: OregonState, surroundings: vec[i64], seat: i64) -> None:
        self.farmers = zeros(BANDS * BANDS)
        """By row and column, and the same again by column and row: the most that one earns."""
        self.buildings = zeros(KINDS * BANDS)
        """By kind and symbol."""
        self.good: i64 = 0
        self.great: i64 = 0
        self.group_spaces: i64 = 0
        self.pair_spaces: i64 = 0
        self.crowding: i64 = 0
        self.open_to_rivals: i64 = 0
        self.token_spaces: i64 = 0
        player, pay = position.players[seat], pay_by_kind(position)
        self._group_gain = position.components.group_points
        self._joker_gain: i64 = 0 if player.joker else JOKER_VALUE
        self._extra_turn_gain: i64 = 0 if player.extra_turn else EXTRA_TURN_VALUE
        for row in range(i64(BANDS)):
            empty = position.components.land[row] & ~position.board.occupied[row]
            while empty != 0:
                offset = lowest_bit(empty)
                empty &= empty - 1
                around = surroundings[row * BAND_SIZE + offset]
                if farmers_of(around, seat) > 0:
                    self._add_site(position, pay, around, farmers_of(around, seat), row, offset)
                elif farmer_pay(around) == 0:
                    continue
                self._add_space(around, seat, row, COLUMN_SYMBOL[offset])

    def _add_space(self, around: i64, seat: i64, row: i64, column: i64) -> None:
        gain, farmers = farmer_pay(around), self.farmers
        if has_warehouse(around):
            gain += self._joker_gain
            self.token_spaces += 1
        if has_station(around):
            gain += self._extra_turn_gain
            self.token_spaces += 1
        if makes_group(around, seat):
            gain += self._group_gain
            self.group_spaces += 1
        elif joined(around, seat) == 1:
            gain += 1
            self.pair_spaces += 1
        if gain >= GOOD_GAIN:
            self.good += 1
        if gain >= GREAT_GAIN:
            self.great += 1
        if gain > farmers[row * BANDS + column]:
            farmers[row * BANDS + column] = gain
            farmers[column * BANDS + row] = gain

    def _add_site(
        self, position: OregonState, pay: vec[i64], around: i64, own: i64, row: i64, offset: i64
    ) -> None:
        everyone, buildings, column = all_farmers(around), self.buildings, COLUMN_SYMBOL[offset]
        self.crowding += own - 1
        self.open_to_rivals += room(around) if own > 1 else 0
        sites = position.components.sites
        for kind in range(i64(KINDS)):
            if (sites[kind][row] >> offset) & 1 == 0 or position.stacks[kind] == 0:
                continue
            each = everyone if kind == CHURCH else pay[kind]
            gain = each * own
            if everyone > own:
                gain -= each * (everyone - own) // (position.seats - 1)
            if kind == WAREHOUSE:
                gain += self._joker_gain
            elif kind == STATION:
                gain += self._extra_turn_gain
            buildings[kind * BANDS + row] = max(buildings[kind * BANDS + row], gain)
            buildings[kind * BANDS + column] = max(buildings[kind * BANDS + column], gain)

    def best_farmer(self, symbols: i64, doubled: i64) -> i64:
        """With cards of the symbols in one mask, and two of those in the other."""
        best: i64 = 0
        for first in range(i64(BANDS)):
            if symbols >> first & 1 == 1:
                for second in range(first if doubled >> first & 1 == 1 else first + 1, BANDS):
                    if symbols >> second & 1 == 1:
                        best = max(best, self.farmers[first * BANDS + second])
        return best

    def best_building(self, kinds: i64, symbols: i64) -> i64:
        best: i64 = 0
        while kinds != 0:
            kind = lowest_bit(kinds)
            kinds &= kinds - 1
            for symbol in range(i64(BANDS)):
                if symbols >> symbol & 1 == 1:
                    best = max(best, self.buildings[kind * BANDS + symbol])
        return best


def features(position: OregonState, seat: i64) -> vec[float]:
    around, player = survey(position), position.players[seat]
    own = Openings(position, around, seat)
    numbers = _add_hand(_add_clock(vec[float](capacity=128), position, seat), position, player, own)
    numbers = _add_seat(numbers, position, seat, own)
    # The rivals count as one, by their mean.
    first, share = len(numbers), 1.0 / float(position.seats - 1)
    mine, total, best, in_mines = _points(player, True), i64(0), i64(0), i64(0)
    for step in range(i64(1), position.seats):
        rival = (seat + step) % position.seats
        total += _points(position.players[rival], False)
        best = max(best, _points(position.players[rival], False))
        in_mines += _points(position.players[rival], False) - position.players[rival].points
        theirs = _add_seat(
            vec[float](capacity=32), position, rival, Openings(position, around, rival)
        )
        for index in range(len(theirs)):
            if step == 1:
                numbers = append(numbers, 0.0)
            numbers[first + index] += share * theirs[index]
    numbers = append(numbers, PER_POINT * (float(mine) - share * float(total)))
    # The lead in points goes past the network, which must add what the mine tiles will bring.
    numbers = append(numbers, PER_POINT * (float(mine - player.points) - share * float(in_mines)))
    numbers = append(numbers, PER_POINT * (float(best) - share * float(total)))
    return extend(numbers, patterns(position, around, seat))


def _points(player: OregonSeat, is_own: bool) -> i64:
    coal, gold = player.components.mean_coal, player.components.mean_gold
    points = player.points + coal * player.coal_owed + gold * player.gold_owed
    if is_own:
        return points + player.mine_points()
    return points + coal * player.count(COAL) + gold * player.count(GOLD)


def _flag(numbers: vec[float], is_set: bool) -> vec[float]:
    return append(numbers, 1.0 if is_set else 0.0)


def _add_clock(numbers: vec[float], position: OregonState, seat: i64) -> vec[float]:
    left, in_turn = placements_left(position), seat == position.turn
    numbers = append(numbers, 0.1 * float(left))
    for late in range(i64(LATE_PLACEMENTS)):
        numbers = _flag(numbers, left == late)
    numbers = append(numbers, 0.5 * float(position.seats - 2))
    numbers = _flag(numbers, position.phase < PLACING)
    numbers = _flag(numbers, position.extra_turn_taken)
    # A mine tile that is being drawn is no longer owed, and not yet held.
    coal, gold = position.components.mean_coal, position.components.mean_gold
    tile = gold if position.drawing == GOLD else coal if position.drawing == COAL else 0
    numbers = append(numbers, PER_POINT * float(tile if position.drawer == seat else -tile))
    numbers = _flag(numbers, in_turn and position.drawing == LANDSCAPE)
    numbers = _flag(numbers, in_turn and position.drawing == BUILDING)
    for kind in range(i64(KINDS)):
        numbers = append(numbers, 0.25 * float(4 - position.stacks[kind]))
    return numbers


def _may_place_now(position: OregonState, seat: i64) -> bool:
    if seat != position.turn or position.phase == REFILLING:
        return False
    if position.drawing in (COAL, GOLD):
        return position.players[seat].extra_turn and not position.extra_turn_taken
    return position.phase in (PLACING, ASKING_EXTRA)


def _add_seat(
    numbers: vec[float], position: OregonState, seat: i64, offers: Openings
) -> vec[float]:
    """Only what all may know."""
    player, is_placing = position.players[seat], _may_place_now(position, seat)
    is_first = is_placing and position.phase == PLACING and position.drawing < 0
    is_done = position.ending != NOT_ENDING and seat <= position.turn and not is_placing
    numbers = _flag(_flag(_flag(numbers, is_placing), is_first), is_done)
    numbers = _flag(numbers, seat > position.turn)
    # Nothing else matters to a seat that has had its last turn.
    scale = 0.0 if is_done else PER_POINT
    numbers = append(numbers, scale * float(player.farmers_left))
    numbers = append(numbers, scale * 5.0 * float(max(3 - player.farmers_left, i64(0))))
    numbers = _flag(_flag(numbers, player.joker and not is_done), player.extra_turn and not is_done)
    numbers = append(numbers, scale * 5.0 * float(player.count(BUILDING)))
    best, total, by_rows = i64(0), i64(0), i64(0)
    for row in range(i64(BANDS)):
        best_in_row: i64 = 0
        for column in range(i64(BANDS)):
            total += offers.farmers[row * BANDS + column]
            best_in_row = max(best_in_row, offers.farmers[row * BANDS + column])
        best, by_rows = max(best, best_in_row), by_rows + best_in_row
    numbers = append(numbers, scale * float(best))
    numbers = append(numbers, scale * float(total) / 12.0)
    numbers = append(numbers, scale * float(by_rows) / 5.0)
    for kind in range(i64(KINDS)):
        most, all_symbols = i64(0), i64(0)
        for symbol in range(i64(BANDS)):
            most = max(most, offers.buildings[kind * BANDS + symbol])
            all_symbols += offers.buildings[kind * BANDS + symbol]
        numbers = append(numbers, scale * (0.5 * float(most) + 0.15 * float(all_symbols)))
    numbers = append(append(numbers, scale * float(offers.good)), scale * 3.0 * float(offers.great))
    numbers = append(numbers, scale * 2.0 * float(offers.group_spaces))
    numbers = append(numbers, scale * 2.0 * float(offers.pair_spaces))
    numbers = append(numbers, scale * float(offers.crowding))
    numbers = append(numbers, scale * 0.3 * float(offers.open_to_rivals))
    return append(numbers, scale * 0.5 * float(offers.token_spaces))


def _add_hand(
    numbers: vec[float], position: OregonState, player: OregonSeat, offers: Openings
) -> vec[float]:
    symbols, doubled, kinds, different = i64(0), i64(0), i64(0), i64(0)
    for symbol in range(i64(BANDS)):
        if player.held[symbol] > 0:
            symbols, different = symbols | 1 << symbol, different + 1
        if player.held[symbol] > 1:
            doubled |= 1 << symbol
    for kind in range(i64(KINDS)):
        is_held = player.held[BUILDING_CARD + kind] > 0 and position.stacks[kind] > 0
        numbers = _flag(numbers, is_held)
        if is_held:
            kinds |= 1 << kind
    has_farmers, every_symbol = player.farmers_left > 0, i64((1 << BANDS) - 1)
    farmer = offers.best_farmer(symbols, doubled) if has_farmers else 0
    building = offers.best_building(kinds, symbols)
    now = max(farmer, building)
    # What one more card would allow: a landscape, or the joker in its place, or a building.
    with_landscape, with_joker, farmer_then, with_building = i64(0), now, i64(0), i64(0)
    for symbol in range(i64(BANDS)):
        more = symbols | 1 << symbol
        gain = offers.best_farmer(more, doubled | symbols & 1 << symbol) if has_farmers else 0
        farmer_then += gain
        gain = max(gain, offers.best_building(kinds, more))
        with_landscape, with_joker = with_landscape + gain, max(with_joker, gain)
    for kind in range(i64(KINDS)):
        with_building += max(now, offers.best_building(1 << kind, symbols))
    cards = player.count(LANDSCAPE) + player.count(BUILDING)
    usable = max(now, with_joker - JOKER_VALUE) if player.joker else now
    is_placing = player is position.players[position.turn] and _may_place_now(
        position, position.turn
    )
    for points in (farmer, building, now, with_joker - now if player.joker else 0):
        numbers = append(numbers, PER_POINT * float(points))
    numbers = append(numbers, PER_POINT * float(usable if is_placing else 0))
    numbers = append(numbers, PER_POINT * float(offers.best_building(kinds, every_symbol)))
    numbers = append(numbers, PER_POINT * float(with_landscape) / BANDS)
    numbers = append(numbers, PER_POINT * float(farmer_then) / BANDS)
    numbers = append(numbers, PER_POINT * float(with_building) / KINDS)
    numbers = append(numbers, 0.5 * float(HAND_SIZE - cards))
    return append(numbers, 0.5 * float(different))
