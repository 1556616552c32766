"""Wires one server together: its handlers, the RPC that each serves, and its background tasks."""

from collections.abc import Awaitable, Callable
from functools import partial

from turnfold.v1 import match_service_pb2, operator_service_pb2, worker_service_pb2
from turnfold_service.handlers.hints import Hints
from turnfold_service.handlers.jobs import Jobs
from turnfold_service.handlers.lobby import Lobby
from turnfold_service.handlers.moves import Moves
from turnfold_service.handlers.operator import Operator
from turnfold_service.handlers.play_stream import PlayStreams
from turnfold_service.handlers.records import Records
from turnfold_service.handlers.watch import Watches
from turnfold_service.live.fanout import Fanout
from turnfold_service.live.timeouts import Timeouts
from turnfold_service.live.writer import Writer
from turnfold_service.metrics import Metrics
from turnfold_service.settings import Settings
from turnfold_service.store.notices import NoticeSubscriber
from turnfold_service.store.store import Store
from turnfold_service.transport.methods import methods_of, rejected_move
from turnfold_service.transport.rate_limiter import RateLimiter


class App:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.rate_limiter, self.metrics = RateLimiter(settings), Metrics()
        fanout = Fanout(store.log, settings.poll_ms)
        self.notices = NoticeSubscriber(
            store.connection.routes, store.origin, fanout, settings.poll_ms
        )
        writer = Writer(store.log, store.games, fanout, self.metrics)

        lobby = Lobby(store, writer, settings)
        moves = Moves(store, writer, settings)
        records = Records(store, settings)
        hints = Hints(store, self.notices, settings)
        self.watches = Watches(store, fanout, settings)
        play_streams = PlayStreams(moves, self.watches, partial(rejected_move, self.metrics))
        self.jobs = Jobs(store, writer, self.notices, settings)
        self.operator = Operator(store, writer, settings)

        self.background_tasks: list[Callable[[], Awaitable[None]]] = [
            self.notices.stay_subscribed,
            fanout.keep_polling,
            self.watches.keep_sending_heartbeats,
            Timeouts(store, writer, settings).keep_sweeping,
        ]
        self.services = [
            methods_of(
                match_service_pb2.DESCRIPTOR.services_by_name["MatchService"],
                self.rate_limiter,
                self.metrics,
                ListGames=lobby.list_games,
                CreateMatch=lobby.create_match,
                ListMatches=lobby.list_matches,
                JoinMatch=lobby.join_match,
                CancelMatch=lobby.cancel_match,
                Rematch=lobby.rematch,
                GetMatch=moves.get_match,
                SubmitMove=moves.submit_move,
                UndoMove=moves.undo_move,
                ResignMatch=moves.resign_match,
                WatchMatch=self.watches.watch_match,
                PlayMatch=play_streams.play_match,
                Analyze=hints.analyze,
                ExportMatch=records.export_match,
                AuditMatch=records.audit_match,
                ListKeys=records.list_keys,
            ),
            methods_of(
                worker_service_pb2.DESCRIPTOR.services_by_name["WorkerService"],
                self.rate_limiter,
                self.metrics,
                ClaimJob=self.jobs.claim_job,
                AnswerJob=self.jobs.answer_job,
                AnswerAnalysis=hints.answer_analysis,
                ReturnJob=self.jobs.return_job,
            ),
            methods_of(
                operator_service_pb2.DESCRIPTOR.services_by_name["OperatorService"],
                self.rate_limiter,
                self.metrics,
                GetStatus=self.operator.get_status,
                AbortMatch=self.operator.abort_match,
                ReissueToken=self.operator.reissue_token,
                DeleteMatch=self.operator.delete_match,
            ),
        ]

    def close_streams(self) -> None:
        """Watches and claims never finish by themselves, and resume on another server."""
        self.watches.close()
        self.jobs.close()
