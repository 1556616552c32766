"""How typed text is read."""

import unicodedata

MAX_MOVE_LENGTH = 200


def normalise(text: str) -> str:
    """Forgive letter case, spacing, full-width letters and a byte-order mark."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\ufeff", "").lower().split())


def as_game_name(text: str) -> str:
    """So that "Cinque Terre" and "cinque_terre" both name "cinque-terre"."""
    return normalise(text).replace(" ", "-").replace("_", "-")


def is_control(character: str) -> bool:
    """Whether a character can move a cursor, break a line or reverse the text around it."""
    return (
        unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
        or "\u202a" <= character <= "\u202e"
        or "\u2066" <= character <= "\u2069"
    )
