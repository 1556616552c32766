"""How Cinque Terre's actions are numbered: each kind has a range, which begins at its name."""

from typing import Final

from mypy_extensions import i64

from turnfold_engine.games.cinque_terre.components import (
    DIE_FACES,
    FIELDS,
    FIRST_STARTING_ORDER,
    KINDS,
    LONGEST_MOVE,
    PARTS,
)

START: Final = 0  # + field
TAKE: Final = START + FIELDS  # + produce
TAKE_DECK: Final = TAKE + KINDS
MOVE: Final = TAKE_DECK + 1  # + distance - 1
HARVEST: Final = MOVE + LONGEST_MOVE  # + produce * KINDS + the kind of card that pays
SELL: Final = HARVEST + KINDS * KINDS  # + produce
END: Final = SELL + KINDS
KEEP: Final = END + 1
SHOW: Final = KEEP + 1
CLAIM: Final = SHOW + 1  # + order

# The outcomes of draws.
PLANTED: Final = CLAIM + FIRST_STARTING_ORDER  # + field * KINDS + produce
ROLLED: Final = PLANTED + FIELDS * KINDS  # + part * DIE_FACES + pips - 1
CARD_DRAWN: Final = ROLLED + PARTS * DIE_FACES  # + produce
ORDER_DRAWN: Final = CARD_DRAWN + KINDS  # + order


def move(distance: i64) -> i64:
    return MOVE + distance - 1


def distance_moved(action: i64) -> i64:
    return action - MOVE + 1


def harvest(produce: i64, card: i64) -> i64:
    return HARVEST + produce * KINDS + card


def produce_and_card(action: i64) -> tuple[i64, i64]:
    return (action - HARVEST) // KINDS, (action - HARVEST) % KINDS


def field_and_produce(action: i64) -> tuple[i64, i64]:
    return (action - PLANTED) // KINDS, (action - PLANTED) % KINDS


def part_and_pips(action: i64) -> tuple[i64, i64]:
    return (action - ROLLED) // DIE_FACES, (action - ROLLED) % DIE_FACES + 1
