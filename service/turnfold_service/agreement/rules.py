"""Compares each installed game with the fingerprint that the store has of its rules."""

from turnfold_engine.match.fingerprints import fingerprint_of, has_fingerprint
from turnfold_engine.rules.errors import RequestError
from turnfold_engine.rules.game import AnyGame
from turnfold_service.errors import RulesDiffer, StoreError
from turnfold_service.feed.listings import Listings, Selection, Span
from turnfold_service.log.games import ServedGames, default_subject, version_name
from turnfold_service.log.reader import Log
from turnfold_service.schema.keys import STATUSES
from turnfold_service.schema.memory import Difference, Memory

# This many are sampled of each status.
SAMPLED_MATCHES = 5


async def compare_rules(
    memory: Memory, log: Log, listings: Listings, game: AnyGame, command: str
) -> Difference | None:
    """Compare a game with its fingerprint. The message of a difference names that command."""
    known = await memory.recall(subject := rules_subject(game))
    if not known and await _folds_a_sample(log, listings, game):
        known = await memory.remember(subject, fingerprint_of(game))
    return None if known and has_fingerprint(game, known) else changed_rules(game, command)


async def learn_defaults(memory: Memory, games: ServedGames, *, is_alone: bool) -> None:
    """Take each game's default rules from the store, which keeps the first that it is told of.

    A server that is alone on its store has nobody to wait for, and so tells it of none.
    """
    for newest in games.newest_versions():
        subject, version = default_subject(newest.name), newest.rules_version
        chosen = await memory.recall(subject)
        if not (chosen or is_alone):
            chosen = await memory.remember(subject, str(version))
        installed = [game.rules_version for game in games.versions_of(newest.name)]
        games.defaults[newest.name] = int(chosen) if int(chosen or 0) in installed else version


def rules_subject(game: AnyGame) -> str:
    return f"rules:{version_name(game)}"


def changed_rules(game: AnyGame, command: str) -> Difference:
    message = (
        f"the rules of {game.name} have changed, but its rules_version is still "
        f"{game.rules_version}, so its matches are not served. Put the old rules back, and give "
        f"the new ones a new version; or, to go on with the new rules alone, run `{command}`"
    )
    return Difference("rules", rules_subject(game), message, fingerprint_of(game))


async def _folds_a_sample(log: Log, listings: Listings, game: AnyGame) -> bool:
    """Return whether the newest stored matches of these rules bear the installed ones out."""
    for status in STATUSES:
        selection = Selection([game.name], [status], with_private=True)
        for place in await listings.newest(selection, Span("", 0, 0).bounds(), SAMPLED_MATCHES):
            try:
                await log.load(place.match_id)
            except RulesDiffer as error:
                if error.version_name == version_name(game):
                    return False
            except StoreError:
                raise
            except RequestError:
                continue
    return True
