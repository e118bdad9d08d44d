"""Getting the pinned source files, from the network or from a folder, and checking them."""

from __future__ import annotations

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import file_digest
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from scorer.errors import ScorerError

TIMEOUT = 30  # seconds of silence
Progress = Callable[[str, int, int], None]  # a file's name, its bytes so far and in all


@dataclass(frozen=True)
class Source:
    name: str
    size: int
    sha256: str
    url: str


def pinned() -> dict[str, Source]:
    tables = tomllib.loads(Path(__file__).with_name("sources.toml").read_text(encoding="utf-8"))
    return {name: Source(name, **table) for name, table in tables.items()}


def _checked(source: Source, path: Path, origin: object) -> Path:
    with path.open("rb") as file:
        found = file_digest(file, "sha256").hexdigest()
    if found != source.sha256:
        raise ScorerError(
            f"{origin} is not the pinned file: its SHA-256 is {found}, expected {source.sha256}."
        )
    return path


def take(source: Source, folder: Path) -> Path:
    try:
        return _checked(source, folder / source.name, folder / source.name)
    except OSError as error:
        raise ScorerError(
            f"Cannot read {folder / source.name}: {error.strerror}. Get it from {source.url}"
        ) from None


def download(source: Source, folder: Path, progress: Progress) -> Path:
    remedy, done = "Try again, or put the source files in a folder and give it with --from.", 0
    try:
        with urlopen(source.url, timeout=TIMEOUT) as response, (folder / source.name).open("wb") as file:
            while done <= source.size and (chunk := response.read(2**16)):
                done += file.write(chunk)
                progress(source.name, done, source.size)
    except (OSError, HTTPException) as error:
        raise ScorerError(
            f"Cannot download {source.url}: {getattr(error, 'reason', error)}. {remedy}"
        ) from None
    if done < source.size:
        raise ScorerError(
            f"The download of {source.url} was cut off at {done:,} of {source.size:,} bytes. {remedy}"
        )
    return _checked(source, folder / source.name, source.url)
