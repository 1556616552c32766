"""`turnfold dev`."""

from turnfold_cli.flags import command, flag, positional, switch
from turnfold_common.parsers import number


@command("dev")
@positional("game", "GAME", "its name, or its folder if it is not installed")
@flag("--dev-port", "PORT", "the page's, on this machine only; 0 picks one", number(0, 65535), 8090)
@flag("--seed", "N", "picks the deals", number(0, 2**63), 0)
@switch("--no-browser", "do not open the page")
def dev(game: str, dev_port: int, seed: int, no_browser: bool) -> None:
    """Play every seat of your game in one page, which follows each edit that you save."""
    from turnfold_cli.dev.server import serve
    from turnfold_cli.dev.source import find_source

    serve(find_source(game), dev_port, seed, opens_browser=not no_browser)
