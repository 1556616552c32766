"""Where archived records lie: a folder, or an S3-compatible bucket."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Protocol

from turnfold_common.errors import SetupError
from turnfold_common.files import write_atomically

TIMEOUT = timedelta(seconds=5)


class Bucket(Protocol):
    """Each method raises OSError if the bucket is away."""

    async def get(self, name: str) -> bytes | None: ...

    async def put(self, name: str, data: bytes) -> None: ...

    async def delete(self, name: str) -> None: ...


def open_bucket(location: str) -> Bucket:
    scheme, is_url, rest = location.partition("://")
    if not is_url or scheme.lower() == "file":
        return Folder(Path(rest if is_url else location).expanduser().absolute())
    if scheme.lower() != "s3":
        raise SetupError(f"--archive takes a folder or s3://BUCKET[/PREFIX], not {scheme}://")
    return S3Bucket(f"s3://{rest}")


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"cannot use {path} as the archive: {error.strerror}") from None

    async def get(self, name: str) -> bytes | None:
        return await asyncio.to_thread(self._read, name)

    async def put(self, name: str, data: bytes) -> None:
        try:
            await asyncio.to_thread(write_atomically, self._path / name, data)
        except SetupError as error:
            raise OSError(str(error)) from None

    async def delete(self, name: str) -> None:
        if await self.get(name) is not None:
            await asyncio.to_thread((self._path / name).unlink, missing_ok=True)

    def _read(self, name: str) -> bytes | None:
        try:
            return (self._path / name).read_bytes()
        except FileNotFoundError:
            # A folder that is itself gone is away, and not empty.
            self._path.stat()
            return None


class S3Bucket:
    """Its endpoint, region and credentials come from the usual AWS_* variables."""

    def __init__(self, url: str) -> None:
        try:
            from obstore.exceptions import BaseError
            from obstore.store import S3Store
        except ImportError:
            raise SetupError("an s3:// archive needs the extra s3: pip install obstore") from None
        self._error_type = BaseError
        try:
            self._store = S3Store.from_url(
                url,
                client_options={"timeout": TIMEOUT, "allow_http": True},
                retry_config={"max_retries": 1, "retry_timeout": TIMEOUT},
            )
        except (BaseError, ValueError) as error:
            raise SetupError(f"cannot use {url} as the archive: {_first_line(error)}") from None

    async def get(self, name: str) -> bytes | None:
        try:
            with self._as_os_error():
                return bytes(await (await self._store.get_async(name)).bytes_async())
        except FileNotFoundError:
            return None

    async def put(self, name: str, data: bytes) -> None:
        with self._as_os_error():
            await self._store.put_async(name, data, use_multipart=False)

    async def delete(self, name: str) -> None:
        with self._as_os_error():
            await self._store.delete_async(name)

    @contextmanager
    def _as_os_error(self) -> Iterator[None]:
        try:
            yield
        except self._error_type as error:
            raise OSError(_first_line(error)) from None


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
