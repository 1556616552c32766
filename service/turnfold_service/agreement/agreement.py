"""Keeps a server from serving what it and its store disagree on, until the operator accepts it."""

import asyncio
import logging
import shlex
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from turnfold_common.errors import SetupError
from turnfold_service.agreement.archive import compare_archive
from turnfold_service.agreement.rules import compare_rules, learn_defaults, rules_subject
from turnfold_service.agreement.settings import compare_data_folder, compare_issuer, compare_signing
from turnfold_service.archive.archive import Archive
from turnfold_service.auth.signers import PublishedKeys
from turnfold_service.errors import StoreError
from turnfold_service.feed.listings import Listings
from turnfold_service.log.games import version_name
from turnfold_service.log.reader import Log
from turnfold_service.schema.database import Database
from turnfold_service.schema.guard import RESTORE_OR_ACCEPT
from turnfold_service.schema.memory import REVISION, Difference
from turnfold_service.schema.meta import Meta, read_meta
from turnfold_service.settings import Settings

LOOK_EVERY_S = 1.0
# The guard keeps one objection for each of these.
OTHER_STORE, OTHER_SETTINGS = "store", "settings"

logger = logging.getLogger(__name__)


@dataclass
class Agreement:
    """Compares the server with the store at its start, and whenever the store's memory changes."""

    _database: Database
    _log: Log
    _listings: Listings
    _archive: Archive
    _public_keys: PublishedKeys
    _settings: Settings
    _revision: str | None = None
    """The memory's revision when it was last compared, or None if a comparison is due."""
    _differences: list[Difference] = field(default_factory=list)
    _archive_location: str = ""
    _reported_losses: set[str] = field(default_factory=set)
    """The IDs of the stores that this server has reported as lost."""

    async def reach(self) -> None:
        """Raise SetupError if the server must not start."""
        guard = self._database.guard
        await guard.look_now()
        await self._report_loss(self._database.meta)
        # A first comparison adds to the memory. A late second would withdraw another's report.
        while not guard.refusal and await self._is_comparison_due():
            await self._compare()
        if guard.refusal:
            raise SetupError(guard.refusal)

    async def keep_following(self) -> None:
        while True:
            await asyncio.sleep(LOOK_EVERY_S)
            with suppress(StoreError):
                await self._follow()

    async def report_any_loss(self) -> None:
        """Leave what the guard has just found for `accept-store`, ahead of the next look."""
        if loss := self._database.guard.loss:
            with suppress(StoreError):
                await self._report_as_lost(loss)

    async def _follow(self) -> None:
        database = self._database
        try:
            meta = await read_meta(database.connection.ungated)
            if (
                meta
                and meta.id != database.meta.id
                and await database.memory.succeeds(database.meta.id)
            ):
                self._go_on_with(meta)
                # A report may have come after the acceptance, which then did not take it away.
                await self._withdraw_losses()
            elif await self._report_loss(meta):
                return
            if await self._is_comparison_due():
                await self._compare()
        except SetupError as error:
            self._revision = None
            database.guard.set_objection(OTHER_SETTINGS, str(error))
        await self._report(*self._differences)

    async def _is_comparison_due(self) -> bool:
        return await self._database.memory.recall(REVISION) != self._revision

    def _go_on_with(self, meta: Meta) -> None:
        database = self._database
        if meta.partitions != database.meta.partitions:
            raise SetupError("the accepted store has other partitions; start this server again")
        database.guard.set_objection(OTHER_SETTINGS, "the store has only just been accepted")
        database.guard.set_objection(OTHER_STORE, "")
        database.become(meta)
        self._revision, self._differences = None, []

    async def _report_loss(self, meta: Meta | None) -> bool:
        """Return whether Redis lacks what this server has seen it hold."""
        database, own = self._database, self._database.meta
        is_ours = meta is not None and (meta.id, meta.token_key) == (own.id, own.token_key)
        what = "holds another store than it did" if meta else "has been emptied"
        objection = "" if is_ours else f"Redis {what}. {RESTORE_OR_ACCEPT}"
        database.guard.set_objection(OTHER_STORE, objection)
        if loss := database.guard.loss or objection:
            await self._report_as_lost(loss)
        else:
            await self._withdraw_losses()
        return bool(loss)

    async def _report_as_lost(self, message: str) -> None:
        own, location = self._database.meta, self._archive_location
        await self._report(Difference("store", own.id, message, location, own.partitions))
        self._reported_losses.add(own.id)

    async def _withdraw_losses(self) -> None:
        if store_ids := set(self._reported_losses):
            await self._database.memory.withdraw(*store_ids)
            self._reported_losses -= store_ids

    async def _compare(self) -> None:
        """Object to the store if it and the settings differ, and stop each game whose rules do."""
        database, settings, keys = self._database, self._settings, self._public_keys
        revision = await database.memory.recall(REVISION)
        found = [
            await compare_issuer(
                database.memory, settings.jwt_issuer, is_exposed=settings.is_exposed
            ),
            await compare_signing(database.memory, keys.signers, keys.current),
            await compare_archive(database, self._archive, settings.archive),
        ]
        _, location = await self._archive.remembered()
        if settings.data_folder:
            found.append(await compare_data_folder(database, settings.data_folder, location))
        self._differences = [difference for difference in found if difference]
        objection = ". Also, ".join(difference.message for difference in self._differences)
        database.guard.set_objection(OTHER_SETTINGS, objection)
        if not objection:
            await self._compare_rules()
            is_alone = settings.data_folder is not None
            await learn_defaults(database.memory, self._log.games, is_alone=is_alone)
            await keys.register()
            self._archive_location = location
        await self._report(*self._differences)
        self._revision = revision

    async def _compare_rules(self) -> None:
        log, memory, command = self._log, self._database.memory, self._accept_command
        stopped, agreed = {}, ["issuer", "signing", "archive"]
        for game in log.games.every_version():
            if difference := await compare_rules(memory, log, self._listings, game, command):
                self._differences.append(difference)
                stopped[name := version_name(game)] = difference.message
                if name not in log.games.stopped:
                    logger.error("%s", difference.message)
            else:
                agreed.append(rules_subject(game))
        if stopped != log.games.stopped:
            log.games.stopped = stopped
            log.cache.clear()
        await memory.withdraw(*agreed)

    async def _report(self, *differences: Difference) -> None:
        for difference in differences:
            signers = tuple(self._public_keys.all) if difference.kind == "store" else ()
            await self._database.memory.report(replace(difference, signers=signers))

    @property
    def _accept_command(self) -> str:
        """The command that accepts a difference.

        Players see it, so an exposed server omits the path.
        """
        folder = None if self._settings.is_exposed else self._settings.data_folder
        return shlex.join(
            ["turnfold", "accept-store", *(["--data", str(folder)] if folder else [])]
        )
