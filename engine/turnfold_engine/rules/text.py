"""How typed text is read."""

import unicodedata

MAX_MOVE_LENGTH = 200
MAX_NAME_LENGTH = 40


def normalise(text: str) -> str:
    """Forgive letter case, spacing, full-width letters and a byte-order mark."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\ufeff", "").lower().split())


def as_game_name(text: str) -> str:
    """So that "Cinque Terre" and "cinque_terre" both name "cinque-terre"."""
    return normalise(text).replace(" ", "-").replace("_", "-")


def as_name(text: str, limit: int = MAX_NAME_LENGTH) -> str:
    """A player's or a worker's name, tidied. A ValueError says why it cannot be one."""
    text = unicodedata.normalize("NFC", text).replace("\ufeff", "").strip()
    if any(map(is_control, text)):
        raise ValueError("a name may not hold control characters")
    name = " ".join(text.split())
    if len(name) > limit:
        raise ValueError(f"a name is at most {limit} characters, not {len(name)}")
    return name


def is_control(character: str) -> bool:
    """Whether a character can move a cursor, break a line or reverse the text around it."""
    return (
        unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
        or "\u202a" <= character <= "\u202e"
        or "\u2066" <= character <= "\u2069"
    )
