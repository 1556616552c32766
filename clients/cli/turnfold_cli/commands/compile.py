"""`turnfold compile`."""

from turnfold_cli.flags import command, positional


@command("compile")
@positional("module", "MODULE", "the plug-in's module or package, or its game's name", str.strip)
def compile_game(module: str) -> None:
    """Build a typed plug-in together with the search, for a faster AI."""
    from turnfold_cli.trials.compiling import run_compile

    run_compile(module)
