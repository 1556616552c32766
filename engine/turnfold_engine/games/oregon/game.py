"""Oregon as a plug-in."""

from collections import Counter
from collections.abc import Mapping
from statistics import fmean

from turnfold.v1 import oregon_pb2 as pb
from turnfold_engine import Effect, Game, WithMetrics
from turnfold_engine.games.oregon import components, effects, notation, observation
from turnfold_engine.games.oregon.board import BUILT, EMPTY
from turnfold_engine.games.oregon.state import OregonState

RULES = """\
Settle farmers next to buildings. The highest score wins; a tie goes to the most farmers placed.

First each player puts a start tile on any space that suits it. Then, in each turn:

1. Place a farmer or a building. A farmer costs two landscape cards, the symbols of its column and
   its row, and stands on any empty land. A building costs its card and one landscape card, the
   symbol of its column or its row. An active joker stands for one landscape card.
2. Score. A new farmer earns from every building in the eight spaces around it. A new building
   pays every farmer around it, whoever owns it. A farmer that makes a new group of three of its
   colour, joined by edges, earns 5.
3. If your extra turn is active, you may spend it to place again, before drawing.
4. Refill your hand to four cards, with at least one of each kind.

{buildings}

The last round is the one in which somebody places a 14th farmer, or as many stacks of buildings
are empty as there are players. Then the mine tiles are shown and added.
""".format(
    buildings="\n".join(
        f"{name:<12} on {terrain:<20} {earns}"
        for name, terrain, _, earns in components.BUILDING_KINDS
    )
)


class Oregon(Game[OregonState, pb.OregonView], WithMetrics):
    name = "oregon"
    title = "Oregon"
    min_players = 2
    max_players = 4
    rules = RULES
    grammar = notation.GRAMMAR
    observation_type = pb.OregonView

    def start(self, players: int, options: Mapping[str, str]) -> OregonState:
        return OregonState(players)

    def action_text(self, state: OregonState, action: int) -> str:
        return notation.action_text(action)

    def parse_move(self, state: OregonState, text: str) -> int:
        return notation.parse_move(state, text)

    def observe(self, state: OregonState, viewer: int | None) -> pb.OregonView:
        return observation.observe(state, viewer)

    def from_observation(self, view: pb.OregonView, /) -> OregonState:
        return observation.from_observation(view)

    def effects(self, state: OregonState, action: int, viewer: int | None) -> list[Effect]:
        return list(effects.effects(state, action, viewer))

    def reveals(self, state: OregonState, action: int) -> bool:
        return False

    def pieces(self, state: OregonState) -> Counter[str]:
        found = Counter({"farmer": sum(player.farmers_left for player in state.players)})
        for cell in state.board.cells:
            if cell != EMPTY:
                found[
                    "farmer" if cell < BUILT else f"{components.BUILDINGS[cell - BUILT]} tile"
                ] += 1
        for kind, building in enumerate(components.BUILDINGS):
            found[f"{building} tile"] += state.stacks[kind]
        piles = [state.decks, state.discards, state.removed, *(p.held for p in state.players)]
        for face, name in enumerate(components.FACE_NAMES):
            pile = components.FACE_PILE[face]
            kind_of_piece = "tile" if pile == components.START else components.PILE_NAMES[pile]
            found[f"{name} {kind_of_piece}"] += sum(counts[face] for counts in piles)
        return found

    def components(self) -> pb.OregonComponents:
        return pb.OregonComponents(
            spaces=[
                pb.OregonSpace(
                    name=name,
                    terrain=components.TERRAIN[space],
                    column_symbol=components.SYMBOLS[components.COLUMN_SYMBOL[space]],
                    row_symbol=components.SYMBOLS[components.ROW_SYMBOL[space]],
                )
                for space, name in enumerate(components.SPACE_NAMES)
            ],
            columns=components.WIDTH,
            symbols=components.SYMBOLS,
            buildings=[
                pb.OregonBuildingKind(name=name, stands_on=terrain, earns=earns)
                for name, terrain, _, earns in components.BUILDING_KINDS
            ],
            farmers=components.FARMERS,
        )

    def metrics(self, state: OregonState) -> dict[str, float]:
        """For one player."""
        players = state.players
        return {
            "farmers placed": fmean(components.FARMERS - int(one.farmers_left) for one in players),
            "points from mines": fmean(int(one.mine_points()) for one in players),
        }
