"""The card kit's zones: they leak nothing, forget nothing, and are dealt only as they could lie."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turnfold_engine import CHANCE, OVER, CardGame, CardState, Rng
from turnfold_engine.views.packing import pack, state_from_view

SEATS = 3
VIEWERS = [None, *range(SEATS)]
DECK = ("ant", "ant", "ant", "bee", "bee", "cat", "dog", "eel", "fox", "gnu")


class Sandbox(CardState):
    cards = DECK
    every_move = ("wait", "done", "yes", "no", *(f"pass {card}" for card in DECK))
    public = ("log",)

    def __init__(self, players):
        super().__init__(players)
        self.vault = self.add_zone("vault", "nobody")
        self.stash = self.add_seat_zones("stash", "nobody", ["hen"])
        self.log = []

    def moves(self):
        return ["wait"]

    def play(self, move):
        pass

    def scores(self):
        return [0] * len(self.hands)

    def note(self, *words):
        self.log.append(list(words))

    def answers(self, seat):
        return ["yes", "no"]

    def answer(self, seat, move):
        self.note(seat, move)
        if move == "yes":
            self.ask_seat(0, "Really?", self.answers, self.note)

    def every_zone(self):
        return [self.draw_pile, self.discards, self.vault, *self.hands, *self.stash]


class Game(CardGame):
    name = title = "sandbox"
    min_players = max_players = SEATS
    state_type = Sandbox
    secret_verbs = ("pass",)


GAME = Game()
ZONES = st.integers(0, 2 + 2 * SEATS)
KINDS = ["deal", "deal", "deal", "give", "give", "face up", "all", "swap", "show", "lacks"]
SCRIPTS = st.lists(st.tuples(st.sampled_from(KINDS), ZONES, ZONES, st.integers(0, 11)), max_size=25)
properties = settings(max_examples=120, deadline=None, derandomize=True, database=None)


def sees(viewer, zone):
    return zone == 1 or (viewer is not None and zone == 3 + viewer)


def perform(state, step, rng):
    """Return what each viewer would see of the step at a real table."""
    kind, first, second, number = step
    source, target = state.every_zone()[first], state.every_zone()[second]
    sights = dict.fromkeys(VIEWERS)
    if first == second or not source:
        return sights
    cards, witnesses = [source[rng.below(len(source))]], []
    if kind == "deal":
        source.deal(target)
        cards = [GAME.action_text(state, action := state.random_action(rng))]
        state.apply(action)
    elif kind == "swap":
        cards = [sorted(source), sorted(target)]
        source.swap(target)
    elif kind == "show":
        source.show(to := VIEWERS[number % len(VIEWERS)])
        return {viewer: sorted(source) if to in (None, viewer) else None for viewer in VIEWERS}
    elif kind == "lacks":
        if lacks := (card := DECK[number % len(DECK)]) not in source:
            source.lacks([card])
        return dict.fromkeys(VIEWERS, lacks)
    else:
        cards = sorted(source) if kind == "all" else cards
        witnesses = VIEWERS if kind == "face up" else []
        source.give(cards, target, face_up=kind == "face up")
    witnesses = [v for v in VIEWERS if v in witnesses or sees(v, first) or sees(v, second)]
    return sights | dict.fromkeys(witnesses, cards)


def played(script, seed):
    state, rng = GAME.start(SEATS, {}), Rng(seed)
    return state, [perform(state, step, rng) for step in script]


def redealt(state, viewer, seed):
    twin = state_from_view(GAME, pack(GAME.observe(state, viewer)))
    twin.redeal(-1 if viewer is None else viewer, Rng(seed))
    return twin


@properties
@given(SCRIPTS)
def test_two_games_that_looked_alike_to_a_viewer_give_it_one_observation(script):
    games = [played(script, seed) for seed in range(6)]

    for viewer in VIEWERS:
        observations = {}
        for state, sights in games:
            seen = GAME.observe(state, viewer)
            assert observations.setdefault(repr([one[viewer] for one in sights]), seen) == seen


@properties
@given(SCRIPTS, st.sampled_from(VIEWERS))
def test_a_redeal_keeps_the_cards_the_sizes_and_the_viewers_observation(script, viewer):
    state, _ = played(script, 0)

    twin = redealt(state, viewer, 1)

    assert GAME.observe(twin, viewer) == GAME.observe(state, viewer)
    assert list(map(len, twin.every_zone())) == list(map(len, state.every_zone()))
    assert sum(map(Counter, twin.every_zone()), Counter()) == Counter([*DECK, *["hen"] * SEATS])
    for other in VIEWERS:
        assert GAME.observe(redealt(twin, other, 2), other) == GAME.observe(twin, other)


@properties
@given(SCRIPTS, st.sampled_from(VIEWERS))
def test_what_a_viewer_saw_of_a_zone_holds_in_every_redeal_until_a_card_moves_unseen(
    script, viewer
):
    state, rng = GAME.start(SEATS, {}), Rng(0)
    holds, lacks = [Counter() for _ in range(9)], [set() for _ in range(9)]
    for step in script:
        (kind, first, second, number), sight = step, perform(state, step, rng)[viewer]
        if kind == "lacks":
            lacks[first] |= {DECK[number % len(DECK)]} if sight else set()
        elif kind == "show":
            holds[first] = Counter(sight) if sight else holds[first]
        elif sight and kind != "swap":
            holds[first] -= Counter(sight)
            holds[second] += Counter(sight)
            lacks[second] -= set(sight)
        else:
            holds[first], lacks[second] = Counter(), set()
            if kind == "swap":
                holds[second], lacks[first] = Counter(), set()

    for seed in range(4):
        for number, zone in enumerate(redealt(state, viewer, seed).every_zone()):
            assert holds[number] <= Counter(zone)
            assert lacks[number].isdisjoint(zone)


def dealt(*hands):
    state = GAME.start(SEATS, {})
    for seat, hand in enumerate(hands):
        state.draw(seat, len(hand.split()))
        play(state, *hand.split())
    return state


def play(state, *texts):
    for text in texts:
        state.apply(next(a for a in state.legal_actions() if GAME.action_text(state, a) == text))


def test_a_card_goes_only_where_a_hidden_move_could_have_taken_it():
    state = dealt("cat", "dog", "eel")
    state.hands[0].give("cat", state.hands[1])
    state.hands[1].give("dog", state.vault)

    twins = [redealt(state, 0, seed) for seed in range(30)]

    places = {next(n for n, zone in enumerate(one.every_zone()) if "cat" in zone) for one in twins}
    assert places == {2, 4}


def test_a_tight_deal_is_always_found():
    state = dealt("ant ant ant bee bee cat dog", "eel", "fox")
    state.hands[1].lacks(["gnu"])
    state.hands[2].lacks(["eel"])
    state.draw_pile.lacks(["fox"])

    deals = {tuple(redealt(state, 0, seed).hands[1]) for seed in range(30)}

    assert deals == {("eel",), ("fox",)}


def test_a_question_that_a_reply_raises_comes_before_those_that_were_waiting():
    state = dealt()
    for seat in (1, 2):
        state.ask_seat(seat, "Well?", state.answers, state.answer)
    state.afterwards(state.note, "end")

    play(state, "yes")
    play(state := redealt(state, 0, 0), "no", "no")

    assert (state.log, state.to_move()) == ([[1, "yes"], [0, "no"], [2, "no"], ["end"]], 0)


def test_a_choice_of_cards_keeps_its_limits_and_its_secret():
    state = dealt("ant", "bee cat dog")
    state.ask_for_cards(
        1, "", "pass", state.hands[1], state.hands[2], least=1, most=2, then=state.note
    )

    def moves():
        return [GAME.action_text(state, action) for action in state.legal_actions()]

    assert moves() == ["pass bee", "pass cat", "pass dog"]
    assert GAME.move_seen_by(state, state.legal_actions()[0], 0) == "pass in secret"
    play(state, "pass bee")
    assert moves() == ["pass cat", "pass dog", "done"]
    play(state, "pass dog")
    assert (state.log, GAME.observe(state, 1)["hands"][2]) == ([[1, 2]], ["bee", "dog"])


def test_a_move_that_would_name_a_face_down_card_to_all_is_refused():
    class Careless(CardGame):
        state_type = Sandbox

    state = dealt("ant")
    state.ask_for_cards(0, "", "pass", state.hands[0], state.vault)

    with pytest.raises(ValueError, match="Add 'pass' to the game's secret_verbs"):
        Careless().effects(state, state.legal_actions()[0], None)


def test_a_die_has_its_weights_and_an_empty_pile_is_refilled():
    state = dealt("ant")
    state.discard(0, "ant")
    state.roll_die({"rain": 2, "sun": 1}, state.note)
    state.stash[0].deal(state.hands[0], 5, refill=state.discards)

    assert [GAME.action_text(state, a) for a in state.legal_actions()] == ["rain", "rain", "sun"]
    play(state, "sun", "hen", "ant")
    assert (state.log, state.hands[0]) == ([["sun"]], ["ant", "hen"])
    assert state.to_move() not in (CHANCE, OVER)


@pytest.mark.parametrize(
    ("mistake", "saying"),
    [
        (lambda state: state.add_zone("pot", "owner"), 'pot is seen by "all" or "nobody"'),
        (lambda state: state.add_zone("pot", "nobody", ordered=True), "has no order"),
        (lambda state: state.add_zone("hands", "all"), "'hands' is taken"),
        (lambda state: state.add_zone("pot", "all"), "must be kept in self.pot"),
        (lambda state: state.vault.give("ant", state.discards), "no 'ant' in vault"),
        (lambda state: state.draw_pile.lacks(["ant"]), "names a card that is in"),
        (lambda state: state.afterwards(lambda: None), "only a method of the state"),
        (lambda state: state.roll_die([1, 2], state.note), "faces that are texts"),
    ],
)
def test_a_mistake_is_named(mistake, saying):
    class Mistaken(Game):
        def new_state(self, players):
            mistake(state := Sandbox(players))
            return state

    with pytest.raises(ValueError, match=saying):
        Mistaken().start(SEATS, {})
