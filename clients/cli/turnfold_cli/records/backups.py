"""A backup is a folder: the store's file, and a data folder's secrets under their own names."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from turnfold_cli.output.errors import CommandError, complain
from turnfold_cli.output.progress import progress
from turnfold_cli.records.admin import Counts
from turnfold_cli.records.new_folder import check_is_new, draft_of
from turnfold_cli.store_access import redis_url
from turnfold_cli.targets import Store
from turnfold_common.files import sync, write_atomically
from turnfold_engine.rules.registry import installed_games
from turnfold_local.data_folder import data_folder
from turnfold_local.redis_process import running_redis
from turnfold_service.admin.report import Report
from turnfold_service.agreement.settings import STORE_ID_FILE
from turnfold_service.archive.buckets import OWNER_ONLY, open_bucket
from turnfold_service.backup.checking import check_backup
from turnfold_service.backup.restoring import restore_backup
from turnfold_service.backup.taking import take_backup
from turnfold_service.errors import ArchiveUnavailable, StoreError, StoreFull
from turnfold_service.redis.address import read_address
from turnfold_service.redis.connection import connected, unusable
from turnfold_service.storage import open_storage

STORE_FILE = "store.gz"
OWN_FILES = (
    "*-token",
    "signing-key.pem",
    "public-keys.txt",
    "guests/**/*",
    "seats/**/*",
    "receipts/**/*",
)
# Fewer matches take no time worth showing.
MANY_MATCHES = 1_000


def run_backup(store: Store, folder: Path, archive: str, *, with_archive: bool) -> Counts:
    """The folder gets its name only once all in it has been read back."""
    check_is_new(folder, "a backup")
    report = Report(complain)

    async def take(url: str, file: Path) -> None:
        async with open_storage(url, installed_games()) as storage:
            await storage.archive.use_remembered(archive)
            try:
                await take_backup(storage, file, report, with_archive, _progress)
            except ArchiveUnavailable:
                raise CommandError(
                    "the store's archive cannot be read from here. Name its place with --archive, "
                    "or leave it out with --without-archive"
                ) from None

    with redis_url(store) as url:
        with draft_of(folder) as draft:
            asyncio.run(take(url, draft / STORE_FILE))
            if not store.redis:
                _copy_own_files(data_folder(store.data).path, draft)
            check_backup(draft / STORE_FILE, report)
            sync(draft)
        sync(folder.parent)
    return report.counts


def run_restore(store: Store, folder: Path, archive: str, partitions: int | None) -> Counts:
    if not (file := folder / STORE_FILE).is_file():
        raise CommandError(
            f"{folder} is no folder that `turnfold backup` wrote: it lacks {STORE_FILE}", 2
        )
    # A damaged match is named as it is restored.
    check_backup(file, checked := Report(lambda message: None))
    bucket, report = open_bucket(archive) if archive else None, Report(complain)

    async def restore(url: str) -> None:
        async with connected(address := read_address(url)) as connection:
            try:
                with _progress(checked.counts["matches"] + checked.counts["failed"]) as advance:
                    await restore_backup(
                        connection, installed_games(), file, report, bucket, partitions, advance
                    )
            except StoreFull:
                raise CommandError(
                    "Redis is full. Give it more memory, or put the archived matches elsewhere "
                    "with --archive, and restore again"
                ) from None
            except StoreError as error:
                raise unusable(address, error.__cause__) from None
            except OSError as error:
                raise CommandError(f"cannot use the archive: {error.strerror or error}") from None

    if store.redis:
        asyncio.run(restore(store.redis))
        return report.counts
    with ExitStack() as stack:
        lock = stack.enter_context((home := data_folder(store.data)).locked())
        asyncio.run(restore(stack.enter_context(running_redis(home.path, lock)).url))
        (home.path / STORE_ID_FILE).unlink(missing_ok=True)
        for kept in _copy_own_files(folder, home.path):
            complain(f"kept {kept}, which differs from the backup's")
    return report.counts


def _copy_own_files(source: Path, target: Path) -> list[Path]:
    """Copy those that the target lacks, and return those that it has with other contents."""
    differing = []
    for file in (one for pattern in OWN_FILES for one in source.glob(pattern) if one.is_file()):
        copy, contents = target / file.relative_to(source), file.read_bytes()
        if not copy.exists():
            copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(copy, contents, mode=OWNER_ONLY)
        elif copy.read_bytes() != contents:
            differing.append(copy)
    return differing


def _progress(total: int) -> AbstractContextManager[Callable[[], None]]:
    return progress("Matches", total, is_shown=total > MANY_MATCHES)
