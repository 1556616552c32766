"""Wires the use cases of one replica together."""

from collections.abc import Awaitable, Callable

from turnfold.v1 import match_service_pb2, operator_service_pb2, worker_service_pb2
from turnfold_engine.rules.registry import Registry
from turnfold_service.handlers.hints import Analyses
from turnfold_service.handlers.jobs import Jobs
from turnfold_service.handlers.lobby import Lobby
from turnfold_service.handlers.moves import Matches
from turnfold_service.handlers.operator import Operating
from turnfold_service.handlers.play_stream import Playing
from turnfold_service.handlers.records import Records
from turnfold_service.handlers.watch import Watching
from turnfold_service.live.fanout import Fanout
from turnfold_service.live.timeouts import Deadlines
from turnfold_service.live.writer import Writer
from turnfold_service.metrics import Metrics
from turnfold_service.settings import Settings
from turnfold_service.store.log import Log
from turnfold_service.store.notices import Notices
from turnfold_service.store.queues import Queues
from turnfold_service.store.redis.connection import Connection
from turnfold_service.store.roster import Roster
from turnfold_service.store.timers import Timers
from turnfold_service.transport.methods import methods_of
from turnfold_service.transport.rate_limiter import RateLimiter


class App:
    def __init__(self, connection: Connection, games: Registry, settings: Settings) -> None:
        self.gate, self.metrics = RateLimiter(settings), Metrics()
        log, queues, roster = Log(connection, games), Queues(connection), Roster(connection)
        self.feeds = Fanout(log, settings.poll_ms)
        self.wakeups = Notices(connection, self.feeds, settings.poll_ms)
        writer = Writer(log, self.feeds, self.metrics)
        deadlines = Deadlines(log, writer, Timers(connection), settings)
        lobby = Lobby(connection, log, writer, deadlines, games, settings)
        matches = Matches(log, writer, lobby, roster, settings)
        records = Records(log, games, settings)
        analyses = Analyses(log, queues, self.feeds, settings)
        self.watching = Watching(log, self.feeds, roster, settings)
        self.jobs = Jobs(log, writer, queues, roster, self.wakeups, settings)
        self.operating = Operating(connection, log, writer, roster, settings)
        self.chores: list[Callable[[], Awaitable[None]]] = [
            self.wakeups.stay_subscribed,
            self.feeds.keep_polling,
            self.watching.keep_time,
            deadlines.keep,
        ]
        self.services = [
            methods_of(
                match_service_pb2.DESCRIPTOR.services_by_name["MatchService"],
                self.gate,
                self.metrics,
                ListGames=lobby.list_games,
                CreateMatch=lobby.create,
                ListMatches=lobby.list_matches,
                JoinMatch=lobby.join,
                CancelMatch=lobby.cancel,
                Rematch=lobby.rematch,
                GetMatch=matches.get,
                SubmitMove=matches.submit_move,
                UndoMove=matches.undo,
                ResignMatch=matches.resign,
                WatchMatch=self.watching.watch,
                PlayMatch=Playing(matches, self.watching, self.metrics).play,
                Analyze=analyses.analyze,
                ExportMatch=records.export,
                AuditMatch=records.audit,
                ListKeys=records.list_keys,
            ),
            methods_of(
                worker_service_pb2.DESCRIPTOR.services_by_name["WorkerService"],
                self.gate,
                self.metrics,
                ClaimJob=self.jobs.claim,
                AnswerJob=self.jobs.answer,
                AnswerAnalysis=analyses.answer,
                ReturnJob=self.jobs.give_back,
            ),
            methods_of(
                operator_service_pb2.DESCRIPTOR.services_by_name["OperatorService"],
                self.gate,
                self.metrics,
                GetStatus=self.operating.get_status,
                AbortMatch=self.operating.abort,
                ReissueToken=self.operating.reissue,
                DeleteMatch=self.operating.delete,
            ),
        ]

    def close_streams(self) -> None:
        """Watches and claims never finish by themselves, and resume on another replica."""
        self.watching.close()
        self.jobs.close()
