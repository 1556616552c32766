"""The engine and the slow reference agree on every move list, draw, score and view."""

import random

import pytest

from tests.engine.games.cinque_terre.positions import CINQUE_TERRE, new_game
from tests.engine.games.cinque_terre.reference import FIELDS, PRODUCE, ROAD, Reference
from tests.support.positions import Position, play_beside
from turnfold_engine import CHANCE, IllegalMove, Rng

GAMES = 8
PLAYER_COUNTS = [2, 3, 4, 5]
EVERY_MOVE = [
    *("end", "keep", "show", "take deck"),
    *(f"start {field}" for field in FIELDS),
    *(f"move {distance}" for distance in range(6)),
    *(f"{verb} {produce}" for verb in ("take", "harvest", "sell") for produce in PRODUCE),
    *(f"harvest {produce} with {card}" for produce in PRODUCE for card in PRODUCE),
    *(f"claim {order}" for order in range(82)),
]


def guided_by(appeal, chance):
    def choose(game):
        if game.to_move == CHANCE:
            return chance.choice(game.options())
        farmer = game.farmers[game.to_move]
        return max(game.options(), key=lambda m: appeal(game, farmer, *m.split()) + chance.random())

    return choose


def randomly(game, farmer, *words):
    return 0


def hoarding(game, farmer, verb, *words):
    """Takes cards until the deck runs dry and gaps open, and sells nothing."""
    return {"take": 0.7, "sell": -1}.get(verb, 0)


def trading(game, farmer, verb, *words):
    """Works on the face-up order that is nearest to being met."""
    if verb not in ("take", "move", "harvest", "sell"):
        return 0
    wanted = min(map(farmer.missing, game.orders), key=len)
    to_harvest = [produce for _, produce in wanted if produce not in farmer.cart]
    if verb == "sell":
        return (
            9 if (farmer.place, words[0]) in wanted or words[0] not in dict(wanted).values() else -1
        )
    if verb == "harvest":
        return 9 if words[0] in to_harvest else -1
    if verb == "take":
        return 4 if len(farmer.hand) < 6 else 0
    place = ROAD[(ROAD.index(farmer.place) + int(words[0])) % 8]
    sells = any(village == place and produce in farmer.cart for village, produce in wanted)
    return 3 if sells or any(game.grows[produce] == place for produce in to_harvest) else 1


def stripping(game, farmer, verb, *words):
    """Harvests two kinds only, and sells them anywhere."""
    if verb == "harvest":
        return 9 if words[0] in ("garlic", "olives") else -1
    return {"sell": 9, "take": 2 if len(farmer.hand) < 8 else 0, "move": 1}.get(verb, 0)


def endings(players, style):
    found = set()
    for seed in range(GAMES):
        orders = 5 - (seed + players) % 4
        choose = guided_by(style, random.Random(seed))
        found.add(play_beside(new_game(players, orders), Reference(players, orders), choose))
    return found


@pytest.mark.slow
@pytest.mark.parametrize("players", PLAYER_COUNTS)
def test_random_games_agree(players):
    assert endings(players, randomly) & {"round-limit", "produce-gone"}


@pytest.mark.slow
@pytest.mark.parametrize("players", PLAYER_COUNTS)
@pytest.mark.parametrize(
    ("style", "ending"),
    [
        (hoarding, "round-limit"),
        (trading, "fifth-card"),
        (stripping, "produce-gone"),
    ],
)
def test_guided_games_agree(players, style, ending):
    assert ending in endings(players, style)


@pytest.mark.parametrize("players", PLAYER_COUNTS)
def test_a_whole_game_tells_each_seat_what_it_may_know_and_no_more(players):
    position, reference, chance = new_game(players), Reference(players), random.Random(players)
    choose, pieces = guided_by(trading, chance), CINQUE_TERRE.pieces(position.state)
    points = [0] * players
    while reference.options():
        text = choose(reference)
        for effect in position.effects(text):
            points[effect.seat or 0] += effect.points
        position.play(text)
        reference.play(text)
        assert points == position.scores
        if position.to_move != CHANCE and (chance.random() < 0.1 or "keep" in position.legal):
            assert CINQUE_TERRE.pieces(position.state) == pieces
            check_view(position, reference, chance.choice([None, *range(players)]))
            check_parser(position)
    check_view(position, reference, None)
    assert [
        sum(item.lire for item in seat.final_score) for seat in position.view().players
    ] == points


def check_view(position, reference, viewer):
    view = position.view(viewer)
    for seat, (seen, farmer) in enumerate(zip(view.players, reference.farmers, strict=True)):
        assert seen.hand == (sorted(farmer.hand) if seat == viewer else [])
        assert seen.seen_cards == sorted(farmer.seen)
        assert {row.village: row.cubes for row in seen.rows} == {
            village: sorted(row) for village, row in farmer.rows.items()
        }
    imagined = Position(CINQUE_TERRE, CINQUE_TERRE.from_observation(view))
    assert (imagined.view(viewer), imagined.scores) == (view, position.scores)
    if viewer == position.to_move:
        assert imagined.legal == position.legal
    real = Position(CINQUE_TERRE, position.state.clone())
    for one in (real, imagined):
        one.state.redeal(-1 if viewer is None else viewer, Rng(1))
    assert real.view(viewer) == view
    assert all(real.view(seat) == imagined.view(seat) for seat in range(len(view.players)))


def check_parser(position):
    def is_accepted(text):
        try:
            return CINQUE_TERRE.action_text(position.state, position.action(text)) == text
        except IllegalMove:
            return False

    assert set(filter(is_accepted, EVERY_MOVE)) == set(position.legal)
