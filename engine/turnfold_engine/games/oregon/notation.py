"""Oregon's moves as text, and the rule that each illegal one breaks."""

from functools import cache

from turnfold_engine import IllegalMove, Verb
from turnfold_engine.games.oregon import actions, components
from turnfold_engine.games.oregon.board import BUILT, EMPTY
from turnfold_engine.games.oregon.components import (
    BUILDING_CARD,
    BUILDINGS,
    SPACE_NAMES,
    SPACES,
    START_TILE,
    SYMBOLS,
)
from turnfold_engine.games.oregon.state import (
    ASKING_EXTRA,
    PLACING,
    REFILLING,
    STARTING,
    OregonState,
)

JOKER = "joker"

GRAMMAR = (
    Verb("start", ("building", "space"), "Place your start tile."),
    Verb("farmer", ("space", "column card", "row card"), "Place a farmer; one card may be joker."),
    Verb("build", ("building", "space", "landscape card"), "Build; the card may be joker."),
    Verb("extra", (), "Spend the extra turn, and place again."),
    Verb("end", (), "Decline the extra turn."),
    Verb("draw", ("deck",), "Draw from the landscape deck or the building deck."),
    Verb("pass", (), "With nothing to place, discard the hand and draw a new one."),
)
WORDS_BY_VERB = {verb.name: verb.words for verb in GRAMMAR}

PLAIN_MOVES = {
    "pass": actions.PASS,
    "extra": actions.EXTRA,
    "end": actions.END,
    "draw landscape": actions.DRAW_LANDSCAPE,
    "draw building": actions.DRAW_BUILDING,
}

# For each phase: the verbs that it takes, and what it waits for.
EXPECTED = {
    STARTING: (("start",), "place your start tile first, with start BUILDING SPACE"),
    PLACING: (("farmer", "build", "pass"), "place something, with farmer or build"),
    ASKING_EXTRA: (("extra", "end"), "take your extra turn with extra, or decline it with end"),
    REFILLING: (("draw",), "refill your hand, with draw landscape or draw building"),
}


def action_text(state: OregonState, action: int) -> str:
    if action < actions.DRAWN:
        return _move_text(action)
    face = action - actions.DRAWN
    pile, name = components.FACE_PILE[face], state.components.face_names[face]
    return name if face < START_TILE else f"{components.PILE_NAMES[pile]} {name}"


@cache
def _move_text(action: int) -> str:
    if action >= actions.PLACEMENTS:
        return next(text for text, plain in PLAIN_MOVES.items() if plain == action)
    form, space = divmod(action, SPACES)
    column, row = symbols_of(space)
    if form < actions.FIRST_BUILD_FORM:
        column = JOKER if form == actions.JOKER_FOR_COLUMN else column
        row = JOKER if form == actions.JOKER_FOR_ROW else row
        return f"farmer {SPACE_NAMES[space]} {column} {row}"
    building = f"{BUILDINGS[actions.kind_built(form)]} {SPACE_NAMES[space]}"
    if form >= actions.FIRST_START_FORM:
        return f"start {building}"
    return f"build {building} {(column, row, JOKER)[actions.payment_of(form)]}"


def parse_move(state: OregonState, text: str) -> int:
    text = text.replace("post office", "post-office").replace(" mine", "-mine")
    verb, *words = text.split(" ")
    verbs, task = EXPECTED[state.phase]
    if verb not in verbs:
        fault = f"{verb} is not possible now" if verb in WORDS_BY_VERB else f"{verb!r} is no move"
        raise IllegalMove(f"{fault}: {task}")
    if len(words) != len(WORDS_BY_VERB[verb]):
        form = " ".join(word.upper().replace(" ", "-") for word in WORDS_BY_VERB[verb])
        raise IllegalMove(f"write it as: {verb} {form}".strip())
    if verb == "start":
        return _start(state, *words)
    if verb == "farmer":
        return _farmer(state, words[0], words[1:])
    if verb == "build":
        return _build(state, *words)
    return _plain_move(state, text)


def _plain_move(state: OregonState, text: str) -> int:
    if text not in PLAIN_MOVES:
        raise IllegalMove("the decks are landscape and building")
    if PLAIN_MOVES[text] in state.legal_actions():
        return PLAIN_MOVES[text]
    raise IllegalMove(
        {
            "pass": "only a player who can place nothing may pass",
            "extra": "the cards left in your hand allow no placement, so end is the only answer",
            "draw building": "the building deck and its discard pile are both empty",
        }[text]
    )


def _start(state: OregonState, building: str, space_name: str) -> int:
    kind, held = _kind(building), state.players[state.turn].held
    if not held[START_TILE + kind]:
        own = next(name for n, name in enumerate(BUILDINGS) if held[START_TILE + n])
        raise IllegalMove(f"your start tile is the {own}, not the {building}")
    return (actions.FIRST_START_FORM + kind) * SPACES + building_site(state, kind, space_name)


def _farmer(state: OregonState, space_name: str, cards: list[str]) -> int:
    space = empty_space(state, space_name)
    if state.components.terrain[space] == "water":
        raise IllegalMove(f"{space_name} is water, and a farmer must stand on land")
    if state.players[state.turn].farmers_left == 0:
        raise IllegalMove(f"you have placed all {state.components.farmers} of your farmers")
    if cards == [JOKER, JOKER]:
        raise IllegalMove("the joker stands for one card only")
    column, row = symbols_of(space)
    for form, payment in (
        (actions.TWO_CARDS, [column, row]),
        (actions.JOKER_FOR_ROW, [column, JOKER]),
        (actions.JOKER_FOR_COLUMN, [JOKER, row]),
    ):
        if sorted(cards) == sorted(payment):
            _check_held(state, cards)
            return form * SPACES + space
    raise IllegalMove(f"a farmer on {space_name} costs {column}, its column, and {row}, its row")


def _build(state: OregonState, building: str, space_name: str, card: str) -> int:
    kind = _kind(building)
    if not state.players[state.turn].held[BUILDING_CARD + kind]:
        raise IllegalMove(f"you hold no {building} card")
    if state.stacks[kind] == 0:
        raise IllegalMove(f"the {building} stack is empty")
    space = building_site(state, kind, space_name)
    column, row = symbols_of(space)
    if card not in (column, row, JOKER):
        either = column if column == row else f"{column}, its column, or {row}, its row"
        raise IllegalMove(f"a building on {space_name} costs {either}")
    _check_held(state, [card])
    return actions.build_form(kind, (column, row, JOKER).index(card)) * SPACES + space


def _check_held(state: OregonState, cards: list[str]) -> None:
    player = state.players[state.turn]
    for card in cards:
        if card == JOKER:
            if not player.joker:
                raise IllegalMove("your joker is inactive; a warehouse turns it active again")
        elif (held := player.held[SYMBOLS.index(card)]) < cards.count(card):
            raise IllegalMove(f"you hold {'only one' if held else 'no'} {card} card")


def building_site(state: OregonState, kind: int, space_name: str) -> int:
    space = empty_space(state, space_name)
    if not state.components.may_stand(kind, space):
        needs = state.components.stands_on[kind]
        found = state.components.terrain[space]
        found = "not next to water" if needs.startswith(found) else found
        raise IllegalMove(f"{space_name} is {found}, and a {BUILDINGS[kind]} must stand on {needs}")
    return space


def empty_space(state: OregonState, name: str) -> int:
    if name not in components.SPACE_BY_NAME:
        raise IllegalMove(f"{name!r} is not a space; the map runs from a1 to o10")
    space = components.SPACE_BY_NAME[name]
    if (cell := state.board.cells[space]) != EMPTY:
        occupant = BUILDINGS[cell - BUILT] if cell >= BUILT else "farmer"
        raise IllegalMove(f"{name} is not empty: a {occupant} stands there")
    return space


def _kind(building: str) -> int:
    if building not in BUILDINGS:
        raise IllegalMove(f"the buildings are {', '.join(BUILDINGS)}, not {building!r}")
    return BUILDINGS.index(building)


def symbols_of(space: int) -> tuple[str, str]:
    return SYMBOLS[components.COLUMN_SYMBOL[space]], SYMBOLS[components.ROW_SYMBOL[space]]
