"""The games that a server serves: the installed ones, less any whose rules the store disowns."""

from turnfold_engine.rules.errors import GameUnavailable
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import Registry


def version_name(game: AnyGame) -> str:
    return f"{game.name}:{game.rules_version}"


def default_subject(name: str) -> str:
    """Return where the store's memory has the game's default rules version."""
    return f"default:{name}"


class ServedGames(Registry):
    """A registry that refuses a stopped game, and says why."""

    def __init__(self, installed: Registry) -> None:
        super().__init__(installed.every_version())
        self.failures = installed.failures
        self.stopped: dict[str, str] = {}
        """What to say of each, by GAME:RULES_VERSION."""
        self.defaults = {game.name: game.rules_version for game in self.newest_versions()}
        """It has each game's rules version for new matches, which is one that is installed."""

    @property
    def served(self) -> list[str]:
        """The games that are not stopped, each as GAME:RULES_VERSION."""
        return [
            name for name in map(version_name, self.every_version()) if name not in self.stopped
        ]

    def named(self, typed: str) -> str:
        """Return the name of the game that a user means, or raise."""
        return self.newest(typed).name

    def versions_of(self, name: str) -> list[AnyGame]:
        return [game for game in self.every_version() if game.name == name]

    def for_new_match(self, typed: str, rules_version: int = 0) -> AnyGame:
        name = self.named(typed)
        return self.exactly(name, rules_version or self.defaults[name])

    def exactly(self, name: str, rules_version: int) -> AnyGame:
        return self.checked(super().exactly(name, rules_version))

    def checked(self, game: AnyGame) -> AnyGame:
        if self.stopped and (why := self.stopped.get(version_name(game))):
            raise GameUnavailable(why)
        return game
