"""Which servers and workers have each version of each game's rules, and which is the default."""

from collections import Counter
from dataclasses import dataclass

from turnfold.v1 import operator_service_pb2 as pb
from turnfold_engine.rules.errors import GameUnavailable
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal
from turnfold_service.clocks.outages import Outages
from turnfold_service.jobs.names import Queue
from turnfold_service.jobs.registry import WorkerRegistry
from turnfold_service.log.games import ServedGames, default_subject
from turnfold_service.schema.memory import Memory


@dataclass
class RulesVersions:
    """Serves SetDefaultRules, and the rules' part of the status."""

    _memory: Memory
    _games: ServedGames
    _outages: Outages
    _registry: WorkerRegistry

    async def survey(self) -> tuple[int, list[pb.RulesStatus]]:
        """Return the number of servers, and each version that any of them has."""
        of_servers, workers = await self._outages.rules_of_servers(), Counter[str]()
        for worker in (await self._registry.workers()).values():
            queues = [Queue.for_ability(play, has_people=True) for play in worker.plays]
            workers.update({queue.version_name for queue in queues})
        found = []
        for name, servers in Counter(name for served in of_servers for name in served).items():
            game, _, version = name.partition(":")
            found.append(
                pb.RulesStatus(
                    game=game,
                    rules_version=int(version),
                    is_default=self._games.defaults.get(game) == int(version),
                    servers=servers,
                    workers=workers[name],
                )
            )
        return len(of_servers), sorted(found, key=lambda one: (one.game, one.rules_version))

    async def set_default_rules(
        self, request: pb.SetDefaultRulesRequest, caller: Principal
    ) -> pb.SetDefaultRulesResponse:
        policy.authorise(caller, policy.OPERATE)
        name, version = self._games.named(request.game), request.rules_version
        self._games.exactly(name, version)
        servers, rules = await self.survey()
        versions = {one.rules_version: one for one in rules if one.game == name}
        wanted, what = versions.get(version, pb.RulesStatus()), f"version {version} of {name}"
        if wanted.servers < servers:
            raise GameUnavailable(
                f"only {wanted.servers} of {servers} servers have {what}; install it on the "
                "rest. A server that has stopped counts for 4 more seconds"
            )
        if not wanted.workers and any(one.workers for one in versions.values()):
            raise GameUnavailable(f"no worker plays {what}; install it on the workers")
        await self._memory.replace(default_subject(name), str(version))
        self._games.defaults[name] = version
        return pb.SetDefaultRulesResponse()
