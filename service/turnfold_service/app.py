"""Wires one server together: its handlers, the RPC that each serves, and its background tasks."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from turnfold.v1 import match_service_pb2, operator_service_pb2, worker_service_pb2
from turnfold_engine.rules.registry import Registry
from turnfold_service.admin.acts import Acts
from turnfold_service.admin.deletion import Deleter
from turnfold_service.admin.erasure import Erasures
from turnfold_service.admin.operator import Operator
from turnfold_service.admin.player_export import PlayerExports
from turnfold_service.admin.rules_versions import RulesVersions
from turnfold_service.admin.status import Status
from turnfold_service.agreement.agreement import Agreement
from turnfold_service.archive.adoption import Adopter
from turnfold_service.archive.archiver import Archiver
from turnfold_service.auth.accounts import Accounts
from turnfold_service.auth.identity import Identities
from turnfold_service.auth.signers import PublishedKeys
from turnfold_service.clocks.outages import Outages
from turnfold_service.clocks.timekeeper import Timekeeper
from turnfold_service.clocks.timeouts import Timeouts
from turnfold_service.errors import StoreError
from turnfold_service.feed.events import Feeds
from turnfold_service.feed.lists import Lists
from turnfold_service.feed.projector import Projector
from turnfold_service.feed.reader import Retention
from turnfold_service.feed.schedule import ProjectorSchedule
from turnfold_service.jobs.analyses import Analyses
from turnfold_service.jobs.hints import Hints
from turnfold_service.jobs.registry import WorkerRegistry
from turnfold_service.jobs.reviews import Reviews
from turnfold_service.jobs.workers import Workers
from turnfold_service.log.writer import Writer
from turnfold_service.matches.catalogue import Catalogue
from turnfold_service.matches.component_sets import ComponentSets
from turnfold_service.matches.factory import MatchFactory
from turnfold_service.matches.lobby import Lobby
from turnfold_service.matches.matchmaking import Matchmaking
from turnfold_service.matches.moves import Moves
from turnfold_service.matches.offers import Offers
from turnfold_service.matches.pools import Pools
from turnfold_service.matches.records import Records
from turnfold_service.matches.referee import Rulings
from turnfold_service.matches.rematches import Rematches
from turnfold_service.matches.waiting import WaitingPlayers
from turnfold_service.metrics import Metrics
from turnfold_service.observing import SlowCalls
from turnfold_service.schema.guard import Tolerance
from turnfold_service.settings import Settings
from turnfold_service.storage import Storage, open_storage
from turnfold_service.transport.health import Health
from turnfold_service.transport.methods import methods_of, rejected_move
from turnfold_service.transport.rate_limiter import RateLimiter
from turnfold_service.watch.fanout import Fanout
from turnfold_service.watch.play_stream import PlayStreams
from turnfold_service.watch.presence import Presence
from turnfold_service.watch.signals import Signals
from turnfold_service.watch.waiting_rooms import WaitingRooms
from turnfold_service.watch.watchers import Watches

CACHED_MATCHES = 20_000

logger = logging.getLogger(__name__)


class App:
    """One server's features, each of which is given only the parts that it uses."""

    def __init__(self, storage: Storage, settings: Settings) -> None:
        self.storage = storage
        database, log, appender = storage.database, storage.log, storage.appender
        self.rate_limiter, self.metrics = RateLimiter(settings), Metrics()
        slow_calls = SlowCalls(self.metrics, settings.slow_ms)
        self.outages = Outages(database, log.games, log.notices.origin)
        timekeeper = Timekeeper(self.outages)
        writer = Writer(log, appender, timekeeper, self.metrics)

        # auth
        accounts = Accounts(database, storage.token_key, storage.revocations)
        self._jwts = None
        if settings.jwt_keys:
            # It is imported here, so that a server without JWTs starts sooner.
            from turnfold_service.auth.jwts import JwtVerifier

            self._jwts = JwtVerifier(database.connection, settings)
        self.identities = identities = Identities(storage.token_key, accounts, self._jwts, settings)
        database.on_change.append(identities.forget_all)
        public_keys = PublishedKeys(storage.signers, settings)

        # feed
        listings, player_lists = storage.listings, storage.player_lists
        retention = Retention(1000 * settings.feed_keep_s)
        self.projector = Projector(database, log, appender, retention)
        schedule = ProjectorSchedule(database.keys, self.projector)
        self._feeds = Feeds(database, log, listings, retention, timekeeper.amend, settings)
        lists = Lists(log, listings, player_lists, timekeeper.amend)

        # clocks
        timeouts = Timeouts(writer, appender, storage.timers, self.outages, timekeeper, settings)

        # jobs
        registry = WorkerRegistry(database.connection)
        analyses = Analyses(database, storage.queues, log.notices)
        hints = Hints(log, analyses, settings)
        self._reviews = reviews = Reviews(log, analyses, registry, settings)
        self._workers = workers = Workers(log, writer, storage.queues, registry, reviews, settings)

        # archive
        archive = storage.archive
        adopter = Adopter(database, log, archive, storage.signers)
        archiver = Archiver(database.keys, log, archive, adopter, self.metrics, settings)

        # matches
        sets, pools = ComponentSets(log.games, settings.component_sets), Pools(database)
        factory = MatchFactory(log, writer, storage.timers, player_lists, schedule, settings)
        rematches = Rematches(log, archive, storage.token_key)
        lobby = Lobby(log, writer, factory, sets, rematches, storage.token_key, settings)
        waiting = WaitingPlayers(database, log.people, settings)
        matchmaking = Matchmaking(log, writer, factory, sets, pools, waiting, settings)
        moves = Moves(log, writer, registry, rematches, waiting, timekeeper, settings)
        offers, rulings = Offers(writer), Rulings(writer)
        records = Records(log, public_keys, settings)

        # watch
        fanout = Fanout(log, settings.poll_ms)
        presence, signals = Presence(fanout, log.notices, self.outages), Signals(log, fanout)
        self.watches = Watches(log, fanout, presence, timekeeper, registry, settings)
        waiting_rooms = WaitingRooms(self.watches.watchers, waiting, pools)
        play_streams = PlayStreams(
            moves, self.watches, partial(rejected_move, self.metrics), slow_calls
        )

        # admin and agreement
        self._agreement = Agreement(database, log, listings, archive, public_keys, settings)
        rules = RulesVersions(database.memory, log.games, self.outages, registry)
        self.status = Status(
            database,
            log.games,
            registry,
            storage.queues,
            storage.timers,
            self.projector,
            archiver,
            rules,
            self._agreement.report_any_loss,
        )
        deleter = Deleter(database, log, listings, archive, storage.queues)
        erasures = Erasures(log, writer, accounts, player_lists, self.projector, archive)
        operator = Operator(database.connection, writer, self.status, deleter, erasures, settings)
        acts, player_exports = Acts(database), PlayerExports(log, player_lists, self.projector)

        writer.on_append += fanout.publish, schedule.after_append, pools.after_append
        # A server does not act on its own notices, so it must read such a match again.
        writer.on_unknown_outcome.append(fanout.refresh)

        self.background_tasks: list[Callable[[], Awaitable[None]]] = [
            storage.revocations.keep_renewing,
            public_keys.keep_registering,
            schedule.keep_projecting,
            schedule.keep_sweeping,
            self._feeds.keep_checking_tokens,
            self.outages.keep_beating,
            timeouts.keep_sweeping,
            fanout.keep_listening,
            fanout.keep_resyncing,
            fanout.keep_polling,
            self.watches.keep_sending_heartbeats,
            presence.keep_telling,
            waiting_rooms.keep_attending,
            erasures.keep_evicting,
            self._agreement.keep_following,
        ]
        if self._jwts:
            self.background_tasks.append(self._jwts.keep_refreshing)
        if settings.archive:
            self.background_tasks.append(archiver.keep_archiving)

        serve = partial(methods_of, identities, self.rate_limiter, self.metrics, slow_calls)
        self.services = [
            serve(
                match_service_pb2.DESCRIPTOR.services_by_name["MatchService"],
                ListGames=Catalogue(log.games, sets).list_games,
                CreateGuest=identities.create_guest,
                ReplaceGuestToken=identities.replace_guest_token,
                CreateMatch=lobby.create_match,
                ListMatches=lists.list_matches,
                FindMatch=matchmaking.find_match,
                JoinMatch=lobby.join_match,
                LeaveMatch=lobby.leave_match,
                CancelMatch=lobby.cancel_match,
                Rematch=lobby.rematch,
                GetMatch=moves.get_match,
                PreviewMove=moves.preview_move,
                SubmitMove=moves.submit_move,
                UndoMove=moves.undo_move,
                ResignMatch=moves.resign_match,
                MakeOffer=offers.make_offer,
                AnswerOffer=offers.answer_offer,
                ResumeMatch=offers.resume_match,
                ReclaimSeat=offers.reclaim_seat,
                SendSignal=signals.send_signal,
                EndMatch=acts.logged(rulings.end_match),
                AdjustClock=acts.logged(rulings.adjust_clock),
                WatchMatch=self.watches.watch_match,
                PlayMatch=play_streams.play_match,
                Analyze=hints.analyze,
                ReviewMatch=reviews.review_match,
                ExportMatch=records.export_match,
                AuditMatch=records.audit_match,
                WatchEvents=self._feeds.watch_events,
                ListKeys=records.list_keys,
            ),
            serve(
                worker_service_pb2.DESCRIPTOR.services_by_name["WorkerService"],
                ClaimJob=workers.claim_job,
                AnswerJob=workers.answer_job,
                AnswerAnalysis=hints.answer_analysis,
                AnswerReview=reviews.answer_review,
                ReturnJob=workers.return_job,
                GetHistory=workers.get_history,
            ),
            serve(
                operator_service_pb2.DESCRIPTOR.services_by_name["OperatorService"],
                GetStatus=operator.get_status,
                AbortMatch=acts.logged(operator.abort_match),
                ReissueToken=acts.logged(operator.reissue_token),
                DeleteMatch=acts.logged(operator.delete_match),
                ErasePlayer=acts.logged(operator.erase_player),
                ExportPlayer=player_exports.export_player,
                SetDefaultRules=acts.logged(rules.set_default_rules),
                ListActs=acts.list_acts,
            ),
        ]
        self.health = health = Health(
            database, [methods[0].service_name for methods in self.services]
        )
        self.background_tasks.append(health.follow_store)
        self.metrics.watchers.set_function(lambda: self.rate_limiter.streams.total)
        self.metrics.store_up.set_function(lambda: health.is_store_up)
        self.metrics.reader_lag.set_function(self._feeds.reader_lag_s)
        self.metrics.stopped_games.set_function(lambda: len(log.games.stopped))

    async def start(self) -> None:
        await self._agreement.reach()
        await self.outages.set_clock()
        await self.storage.revocations.renew_lease()
        if self._jwts:
            await self._jwts.start()
        # An outage is a gap after a pulse, so the first comes before any call. It says that players
        # can move, and so follows the keys that let them in. If it fails, so does every move.
        with suppress(StoreError):
            await self.outages.beat()
        await self.health.check_store()

    def close_streams(self) -> None:
        """End the watches, reviews and claims.

        They take too long to wait for, and resume elsewhere.
        """
        self.watches.close()
        self._feeds.close()
        self._reviews.close()
        self._workers.close()


@asynccontextmanager
async def started_app(settings: Settings, games: Registry) -> AsyncIterator[App]:
    url, tolerance = settings.redis_url, Tolerance(settings.accept_loss, settings.replica_acks)
    async with open_storage(
        url, games, tolerance, cache_size=CACHED_MATCHES, partitions=settings.partitions
    ) as storage:
        await (app := App(storage, settings)).start()
        for risk in [] if settings.is_prefork_child else storage.database.guard.risks:
            logger.warning("%s", risk)
        yield app
