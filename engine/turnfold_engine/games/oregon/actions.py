"""How Oregon's actions are numbered.

A placement is `form * SPACES + space`. Its form says what is placed and how it is paid for.
"""

from typing import Final

from mypy_extensions import i64

from turnfold_engine.games.oregon.components import KINDS, SPACES

# The forms of a farmer.
TWO_CARDS: Final = 0
JOKER_FOR_COLUMN: Final = 1
JOKER_FOR_ROW: Final = 2

# A building has a form for each kind and each way to pay.
FIRST_BUILD_FORM: Final = 3
PAY_COLUMN: Final = 0
PAY_ROW: Final = 1
PAY_JOKER: Final = 2
PAYMENTS: Final = 3

# A start tile has a form for each kind.
FIRST_START_FORM: Final = FIRST_BUILD_FORM + KINDS * PAYMENTS

PLACEMENTS: Final = (FIRST_START_FORM + KINDS) * SPACES
PASS: Final = PLACEMENTS
EXTRA: Final = PLACEMENTS + 1
END: Final = PLACEMENTS + 2
DRAW_LANDSCAPE: Final = PLACEMENTS + 3
DRAW_BUILDING: Final = PLACEMENTS + 4

# A draw's outcome is DRAWN + the face.
DRAWN: Final = PLACEMENTS + 5


def build_form(kind: i64, payment: i64) -> i64:
    return FIRST_BUILD_FORM + kind * PAYMENTS + payment


def kind_built(form: i64) -> i64:
    if form >= FIRST_START_FORM:
        return form - FIRST_START_FORM
    return (form - FIRST_BUILD_FORM) // PAYMENTS


def payment_of(form: i64) -> i64:
    return (form - FIRST_BUILD_FORM) % PAYMENTS
