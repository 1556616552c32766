"""Says what an action in Oregon brought about, by applying it to a copy and looking."""

from collections.abc import Iterator

from turnfold.v1 import oregon_pb2 as pb
from turnfold_engine import Effect
from turnfold_engine.games.oregon.actions import DRAWN, PASS
from turnfold_engine.games.oregon.board import BUILT
from turnfold_engine.games.oregon.components import (
    BUILDINGS,
    CARD_NAMES,
    COAL,
    FACE_PILE,
    PILE_NAMES,
    SPACE_NAMES,
    START,
    START_TILE,
)
from turnfold_engine.games.oregon.state import ENDINGS, FINISHED, NO_SPACE, Earning, OregonState

TOKENS = {"warehouse": "joker", "station": "extra-turn"}
ENDING_TEXTS = {
    "last-farmer": "A player has placed every farmer: this round is the last",
    "empty-stacks": "As many stacks are empty as there are players: this round is the last",
    "passes": "Everybody has passed for three rounds",
}


def effects(before: OregonState, action: int, viewer: int | None) -> Iterator[Effect]:
    after = before.clone()
    earnings: list[Earning] = []
    after.earnings = earnings
    after.apply(action)
    if action >= DRAWN:
        yield _drawn(before, action - DRAWN, viewer)
    if action == PASS:
        for face in range(START_TILE):
            name = CARD_NAMES[face]
            discarded = Effect(f"discards {name}", before.turn, 0, pb.OregonEffect(discarded=name))
            yield from [discarded] * before.players[before.turn].held[face]
    for earning in earnings:
        yield from _earned(after, earning)
    yield from _removed(before, after)
    if after.ending != before.ending:
        ending = ENDINGS[after.ending]
        yield Effect(ENDING_TEXTS[ending], detail=pb.OregonEffect(ending=ending))
    if after.phase == FINISHED:
        for seat, player in enumerate(after.players):
            if points := player.mine_points():
                detail = pb.OregonEffect(mine_points=points)
                yield Effect(f"shows mine tiles worth {points}", seat, points, detail)


def _drawn(state: OregonState, face: int, viewer: int | None) -> Effect:
    seat, pile = state.drawer, FACE_PILE[face]
    seen = state.components.face_names[face] if viewer == seat or pile == START else ""
    if pile == START:
        text = f"draws the {seen} start tile"
    elif pile >= COAL:
        text = f"draws a {PILE_NAMES[pile]} tile" + (f" worth {seen}" if seen else "")
    else:
        text = f"draws {seen}" if seen else f"draws a {PILE_NAMES[pile]} card"
    drawn = pb.OregonDrawn(pile=PILE_NAMES[pile], face=seen)
    return Effect(text, seat, detail=pb.OregonEffect(drawn=drawn))


def _earned(after: OregonState, earning: Earning) -> Iterator[Effect]:
    earned = pb.OregonEarned(farmer=SPACE_NAMES[earning.farmer], source="group")
    text = f"earns {earning.points} for a new group of three"
    if earning.building != NO_SPACE:
        earned.source = BUILDINGS[after.board.cells[earning.building] - BUILT]
        earned.building = SPACE_NAMES[earning.building]
        text = f"earns {earning.points} from the {earned.source} on {earned.building}"
    owner = after.board.cells[earning.farmer]
    yield Effect(text, owner, earning.points, pb.OregonEffect(earned=earned))
    if earning.activates:
        token = TOKENS[earned.source]
        text = f"gets the {token.replace('-', ' ')} back"
        yield Effect(text, owner, detail=pb.OregonEffect(activated=token))


def _removed(before: OregonState, after: OregonState) -> Iterator[Effect]:
    for face in range(START_TILE):
        for _ in range(after.removed[face] - before.removed[face]):
            text = f"shows a {CARD_NAMES[face]} card, which leaves the game: its stack is empty"
            yield Effect(text, before.turn, detail=pb.OregonEffect(removed=CARD_NAMES[face]))
