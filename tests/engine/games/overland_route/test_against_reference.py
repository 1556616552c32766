"""The engine and the slow reference agree on every move list, draw, score and line."""

import random

import pytest

from tests.engine.games.overland_route.positions import OVERLAND_ROUTE, routes, undealt
from tests.engine.games.overland_route.reference import (
    CARDS,
    CHANCE,
    MEETS,
    OPPOSITE,
    Reference,
    segments,
)
from tests.support.positions import play_beside

# With parallel track on all of these, both lines from each terminus meet at c2.
CORRIDOR = ("b1", "b2", "d2", "d3", "e2", "f1", "f2")


def randomly(chance):
    return lambda game: chance.choice(game.options())


def guided(appeal, moves_weighed):
    """Takes the best of a few random moves, by the appeal of the position that it leaves."""

    def style(chance):
        def choose(game):
            if game.to_move == CHANCE:
                return chance.choice(game.options())
            moves = chance.sample(game.options(), moves_weighed)
            return max(moves, key=lambda move: appeal(game.after(move)))

        return choose

    return style


def finished_games(count, style):
    tables = [undealt() for _ in range(count)]
    for seed, position in enumerate(tables):
        reference = Reference()
        play_beside(position, reference, style(random.Random(seed)))
        assert segments_on(position.view().lines) == {
            (place, ends, "rb".index(colour))
            for place, ends, colour in reference.joined_to("a1") | reference.joined_to("g1")
        }
    return tables


def segments_on(lines):
    return {
        (step.place, frozenset((step.segment.from_end, step.segment.to_end)), step.segment.seat)
        for line in lines
        for step in line.steps
    }


@pytest.mark.slow
def test_random_games_agree():
    tables = finished_games(100, randomly)

    found = [route.split() for position in tables for route in routes(position)]
    assert {seat for position in tables for seat in position.state.winners()} == {0, 1}
    assert {"d1", "d4"} <= {place for route in found for place in route}
    assert any(len(route) > 5 for route in found)


def test_games_agree_when_both_avoid_a_route():
    tables = finished_games(5, guided(lambda game: not game.on_routes(), moves_weighed=4))

    assert "railway-failed" in {position.state.end_reason() for position in tables}


def test_games_agree_when_both_work_for_two_routes():
    """One route has an odd number of points, so only two can give a tie."""

    def appeal(game):
        shapes = {place: CARDS[card][side][0] for place, (card, side, _) in game.position.items()}
        parallels = sum(shapes[place] == "=" for place in CORRIDOR)
        # Loops on c2 hold both routes back until the rest is ready.
        is_ready = parallels == len(CORRIDOR)
        return 100 + (shapes["c2"] != "u") if is_ready else parallels + 2 * (shapes["c2"] == "u")

    tables = finished_games(40, guided(appeal, moves_weighed=60))

    doubles = [position for position in tables if len(routes(position)) == 2]
    assert {position.scores[0] == position.scores[1] for position in doubles} == {True, False}


def test_the_components_show_the_diamond_and_the_faces_of_the_rules():
    components = OVERLAND_ROUTE.components()

    assert {
        (place.name, end): (neighbour, OPPOSITE[end])
        for place in components.places
        for end, neighbour in place.neighbours.items()
    } == MEETS
    assert (len(components.cards), len(components.ways)) == (16, 4)
    for card in components.cards:
        for way in components.ways:
            shown = card.faces[way.name].segments
            expected = segments(card.name, way.name.split()[0], "rotated" in way.name)
            assert {(frozenset((s.from_end, s.to_end)), "rb"[s.seat]) for s in shown} == {
                (frozenset(ends), colour) for ends, colour in expected
            }
