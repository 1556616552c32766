"""Looks into a backend's labels: for a search, and for the ID of a player who is erased."""

import re
from collections.abc import Mapping

# A shorter number, or a shorter word, turns up in labels by chance: "round: 3", "spring-open".
SHORTEST_TELLING_ID = 9
WORD_FOR_A_PERSON = re.compile(
    r"\b(?:account|by|challenger|creator|guest|host|loser|member|opponent|owner|player|sub|uid|user"
    r"|vs|winner)(?:s? ?ids?)?$"
)


def has_label(labels: Mapping[str, str], sought: str) -> bool:
    """Return whether one of the labels is KEY=VALUE, or has that as its key or its value."""
    wanted = {_plain(sought), "=".join(map(_plain, sought.split("=", 1)))}
    pairs = [(_plain(key), _plain(value)) for key, value in labels.items()]
    return any(wanted & {key, value, f"{key}={value}"} for key, value in pairs)


def without_id(text: str, player_id: str) -> str:
    return re.sub(_as_a_word(player_id), "[a player]", text, flags=re.IGNORECASE)


def holds_id(key: str, value: str, player_id: str) -> bool:
    whole = _as_a_word(player_id)
    could_be_chance = player_id.isdecimal() or player_id.isalpha()
    if len(player_id) >= SHORTEST_TELLING_ID or not could_be_chance:
        return any(re.search(whole, text, re.IGNORECASE) for text in (key, value))
    if player_id.isalpha() and player_id in re.split(r"[\s,;|\[\]\"']+", value):
        return True
    return any(
        _ends_with_a_person(f"{key} {value[: found.start()]}")
        or re.match(r"[\W_]+vs(?![^\W_])", value[found.end() :], re.IGNORECASE)
        for found in re.finditer(whole, value)
    )


def _plain(text: str) -> str:
    return text.strip().casefold()


def _as_a_word(player_id: str) -> str:
    """Return a pattern by which the player u42 does not take the label "u421" with them."""
    return rf"(?<![^\W_]){re.escape(player_id)}(?![^\W_])"


def _ends_with_a_person(text: str) -> bool:
    """It holds for "player1", "hostId" and "user_ids", but not for "players", which may count."""
    words = " ".join(re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+", text)).lower()
    return bool(WORD_FOR_A_PERSON.search(words))
