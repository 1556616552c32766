"""ListGames: the games that a new match may choose from."""

from turnfold.v1 import match_service_pb2 as pb
from turnfold_engine.rules.errors import RequestError
from turnfold_engine.views.game_info import game_info
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import log_game_fault
from turnfold_service.log.games import ServedGames
from turnfold_service.matches.boards import board_path, installed_boards
from turnfold_service.matches.component_sets import ComponentSets


class Catalogue:
    """Describes each installed game, with its sets of components and any board of its own."""

    def __init__(self, games: ServedGames, sets: ComponentSets) -> None:
        self._games = games
        self._sets = sets

    async def list_games(
        self, request: pb.ListGamesRequest, caller: Principal
    ) -> pb.ListGamesResponse:
        response = pb.ListGamesResponse()
        for name, default in self._games.defaults.items():
            versions = {game.rules_version: game for game in self._games.versions_of(name)}
            try:
                info = game_info(game := versions[default], self._sets.names(game))
                info.rules_versions.extend(versions)
                info.board_path = board_path(game.name) if game.name in installed_boards() else ""
                response.games.append(info)
            except RequestError as fault:
                # One broken plug-in must not hide the other games.
                log_game_fault(fault)
        return response
