"""Replays every stored match under the rules that are installed here, and changes nothing."""

import asyncio
import json
from functools import partial

from turnfold_cli.output.errors import printable
from turnfold_cli.records.batches import in_batches
from turnfold_cli.records.forks import CONSISTENT
from turnfold_cli.records.stored_audits import audit_stored, survey
from turnfold_cli.records.trust import Trust
from turnfold_engine.match.fingerprints import has_fingerprint
from turnfold_engine.rules.registry import installed_games
from turnfold_service.agreement.rules import rules_subject
from turnfold_service.log.games import version_name
from turnfold_service.storage import open_storage


def rehearse_store(url: str, archive: str, processes: int | None, as_json: bool) -> int:
    """Print each game and each match that differs, and return the exit status."""
    games = asyncio.run(_games_that_differ(url))
    for name, problem in games.items():
        print(
            json.dumps({"game": name, "problem": problem})
            if as_json
            else printable(f"{name}: {problem}")
        )
    match_ids, stored = asyncio.run(survey(url, archive, Trust((), False, takes_unverified=True)))
    replayed = differing = 0
    for match_id, found in in_batches(partial(audit_stored, stored, ()), match_ids, processes):
        replayed += 1
        if found.verdict not in CONSISTENT:
            differing += 1
            facts = {"match_id": match_id, "event": found.event, "problem": found.problem}
            where = f"{match_id}, event {found.event}" if found.event else match_id
            print(json.dumps(facts) if as_json else printable(f"{where}: {found.problem}"))
    if as_json:
        print(json.dumps({"replayed": replayed, "differing": differing}))
    else:
        print(f"{replayed} matches replayed, and {differing} differ under this build.")
    return 1 if games or differing else 0


async def _games_that_differ(url: str) -> dict[str, str]:
    found = dict((games := installed_games()).failures)
    async with open_storage(url, games) as storage:
        for game in games.every_version():
            known = await storage.database.memory.recall(rules_subject(game))
            if known and not has_fingerprint(game, known):
                found[version_name(game)] = (
                    "its rules have changed under the same rules_version, so a server of this "
                    "build would stop the game"
                )
    return found
