"""`turnfold components`."""

from turnfold_cli.flags import command, positional


@command("components")
@positional("game", "GAME", "its name")
@positional("name", "SET", "one that the game ships (default: built-in)", count="optional")
def components(game: str, name: str | None) -> None:
    """Print a game's map and cards as TOML, to edit for --components."""
    from turnfold_cli.component_choice import is_file, text_of
    from turnfold_cli.output.errors import CommandError
    from turnfold_engine.rules.component_sets import BUILT_IN
    from turnfold_engine.rules.registry import installed_games

    if name and is_file(name):
        raise CommandError("to check a file, give it to turnfold check GAME --components FILE")
    print(text_of(installed_games().newest(game), name or BUILT_IN).strip())
