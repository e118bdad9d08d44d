"""Getting the pinned source files, from the network or from a folder, and checking them."""

from __future__ import annotations

import time
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha1, sha256
from pathlib import Path
from typing import TYPE_CHECKING

from scorer.base.output import new_file
from scorer.base.problems import ScorerError

if TYPE_CHECKING:
    from requests import Response

TIMEOUT = 30  # seconds of silence
_RETRIES = 5
_LONGEST_WAIT = 60  # seconds, whatever the server asks for
_LARGEST = 2**30  # the limit in bytes for a file whose size is not pinned
_REMEDY = "Try again, or put the source files in a folder and give it with --from."


@dataclass(frozen=True)
class Watcher:
    progress: Callable[[str, int, int], None]  # takes a file's name, the bytes so far and the total bytes
    say: Callable[[str], None]


class _TemporaryFault(Exception):
    """A fault that may be gone at the next try."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait  # the seconds that the server has asked for


class Missing(ScorerError):
    """The file is not there, and trying again will not bring it."""


@dataclass(frozen=True)
class Source:
    name: str
    url: str
    size: int = _LARGEST
    sha256: str = ""
    blob: str = ""  # its Git blob id, which is checked in place of a SHA-256

    def fault(self, data: bytes) -> str | None:
        if self.blob:
            checksum = sha1(b"blob %d\0" % len(data) + data).hexdigest()
            return None if checksum == self.blob else f"its Git blob id is {checksum}, expected {self.blob}"
        checksum = sha256(data).hexdigest()
        return None if checksum == self.sha256 else f"its SHA-256 is {checksum}, expected {self.sha256}"


def pinned() -> dict[str, Source]:
    tables = tomllib.loads(Path(__file__).with_name("sources.toml").read_text(encoding="utf-8"))
    return {name: Source(name, **table) for name, table in tables.items()}


def _check(source: Source, data: bytes, origin: object) -> None:
    if fault := source.fault(data):
        raise ScorerError(f"{origin} is not the pinned file: {fault}.")


def take(source: Source, folder: Path) -> Path:
    path = folder / source.name
    try:
        _check(source, path.read_bytes(), path)
    except OSError as error:
        raise Missing(f"Cannot read {path}: {error.strerror}. Get it from {source.url}") from None
    return path


def download(source: Source, kept: Path, watcher: Watcher) -> Path:
    """Download the file into the folder `kept`, unless it is there. Only a verified file is stored."""
    path = kept / source.name
    if not path.is_file() or source.fault(path.read_bytes()):
        data = _received(source, watcher)
        _check(source, data, source.url)
        with new_file(path) as staged:
            staged.write_bytes(data)
    return path


def _received(source: Source, watcher: Watcher) -> bytes:
    """Return the file. Each try starts at its pinned address, since a redirect may expire."""
    retries = 0
    while True:
        try:
            return _one_try(source, watcher)
        except _TemporaryFault as fault:
            if retries == _RETRIES:
                raise ScorerError(f"Cannot download {source.url}: {fault}. {_REMEDY}") from None
            wait = min(2**retries if fault.wait is None else fault.wait, _LONGEST_WAIT)
            retries += 1
            watcher.say(f"{source.name}: {fault}. Waiting {wait:.0f} s before retry {retries} of {_RETRIES}.")
            time.sleep(wait)


def _one_try(source: Source, watcher: Watcher) -> bytes:
    import requests
    from urllib3.exceptions import MaxRetryError

    try:
        with requests.get(source.url, timeout=TIMEOUT, stream=True) as response:
            _require_success(source, response)
            return _body(source, response, watcher)
    except requests.exceptions.ChunkedEncodingError:
        raise _TemporaryFault("the download was cut off") from None
    except requests.ReadTimeout:
        raise _TemporaryFault("the server timed out") from None
    except requests.RequestException as error:
        was_connected = not any(isinstance(cause, MaxRetryError) for cause in error.args)
        if isinstance(error, requests.ConnectionError) and was_connected:
            raise _TemporaryFault("the connection was dropped") from None
        raise ScorerError(f"Cannot download {source.url}: {error}. {_REMEDY}") from None


def _body(source: Source, response: Response, watcher: Watcher) -> bytes:
    data = bytearray()
    for chunk in response.iter_content(2**16):
        data += chunk
        watcher.progress(source.name, len(data), source.size)
        if len(data) > source.size:  # it cannot be the pinned file, as its checksum will show
            return bytes(data)
    # urllib3 1 lets a body end early, and a server need not give a length.
    if response.raw.length_remaining or len(data) < source.size < _LARGEST:
        raise _TemporaryFault("the download was cut off")
    return bytes(data)


def _require_success(source: Source, response: Response) -> None:
    status = f"{response.status_code} {response.reason}"
    if response.status_code == 429 or response.status_code >= 500:
        raise _TemporaryFault(status, _asked_wait(response))
    if not response.ok:
        fault = Missing if response.status_code in (404, 410) else ScorerError
        raise fault(f"Cannot download {source.url}: {status}. {_REMEDY}")


def _asked_wait(response: Response) -> float | None:
    """Return the seconds of `Retry-After`, which may be a number or a date."""
    from urllib3 import Retry
    from urllib3.exceptions import InvalidHeader

    try:
        return Retry().parse_retry_after(response.headers["Retry-After"])
    except (KeyError, InvalidHeader, ValueError, OverflowError):
        return None
