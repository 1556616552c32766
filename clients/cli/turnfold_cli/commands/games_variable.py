"""TURNFOLD_GAMES is names to a worker and a count to other commands. Each ignores the other's."""


def is_names(value: str) -> bool:
    return not value.isdecimal() and _are_installed(value)


def is_count(value: str) -> bool:
    return value.isdecimal() and not _are_installed(value)


def _are_installed(names: str) -> bool:
    from turnfold_engine.rules.registry import installed_games
    from turnfold_engine.rules.text import as_game_name

    installed = {game.name for game in installed_games().newest_versions()}
    return any(as_game_name(name) in installed for name in names.split(","))
