"""Reading .zip and .tar.gz in place. Sizes and counts are checked before anything is unpacked."""

from __future__ import annotations

import gzip
import mmap
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, cast

from scorer.base import limits
from scorer.base.problems import Refusal
from scorer.read.member import Member, check_paths, is_hidden, unsafe

_SUPPORTED = re.compile(r"(.+?)\.(zip|tar\.gz|tgz|tar)", re.IGNORECASE | re.DOTALL)
_UNSUPPORTED = re.compile(
    r"(.+?)\.(rar|7z|(?:tar\.)?(?:bz2|xz|zst)|tbz2?|txz|zipx)", re.IGNORECASE | re.DOTALL
)
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, tarfile.TarError, zlib.error)
_HEADER_BYTES = 2**20
_ENCRYPTED = 1
_METHODS = {9: "Deflate64", 12: "bzip2", 14: "LZMA", 93: "Zstandard", 95: "xz", 98: "PPMd"}


def without_suffix(name: str) -> str | None:
    """Return the name of a supported archive without its suffix, or None for any other name."""
    match = _SUPPORTED.fullmatch(name)
    return match[1] if match else None


def unopened(name: str) -> str | None:
    """Return the name of an unsupported archive, such as a .rar, without its suffix, or else None."""
    match = _UNSUPPORTED.fullmatch(name)
    return match[1] if match else None


def is_packed(name: str) -> bool:
    return bool(without_suffix(name) or unopened(name))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        message = f"Cannot read the archive ({str(error)[:80]}). It may be cut off: pack it again."
        raise Refusal("unreadable", message) from None


def members(path: Path, stack: ExitStack) -> list[Member]:
    limits.enforce(path.stat().st_size, limits.TOTAL_BYTES, "bytes in an archive")
    with _refusing_damage():
        inside = _zip(path, stack) if path.name.lower().endswith(".zip") else _tar(path)
    check_paths([member.path for member in inside])
    listed: dict[str, Member] = {}
    for member in inside:
        name = posixpath.normpath(member.path.replace("\\", "/"))
        if _leads_out(name):
            listed[name] = unsafe(name, "This path leads out of the archive.")
        elif name in listed:
            refusal = Refusal("duplicate-run", "The archive has two files of this name. Pack it again.")
            listed[name] = replace(listed[name], refusal=refusal)
        elif not any(map(is_hidden, name.split("/"))):
            listed[name] = replace(member, path=name)
    return list(listed.values())


def _leads_out(name: str) -> bool:
    return name.startswith("/") or name.split("/")[0] == ".." or bool(re.match(r"[A-Za-z]:/", name))


def _link(name: str) -> Member:
    return unsafe(name, "Links in an archive are not followed.")


def _check_method(info: zipfile.ZipInfo) -> None:
    """Refuse encryption, and any compression but Deflate.

    Python cannot unpack some of the other methods, and unpacks the rest with no limit on their size.
    """
    if info.flag_bits & _ENCRYPTED:
        raise Refusal("unreadable", "This file is encrypted. Pack it without a password.")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        method = _METHODS.get(info.compress_type, f"method {info.compress_type}")
        message = (
            f"This file is compressed with {method}, and only plain Deflate is read. Choose Deflate as the "
            "method, or pack it with `python -m zipfile -c submission.zip FOLDER`."
        )
        raise Refusal("unreadable", message)


def _zip(path: Path, stack: ExitStack) -> list[Member]:
    # zipfile makes an object for each entry as it opens, so count the entries' signatures first.
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        entries = sum(1 for _ in islice(re.finditer(b"PK\x01\x02", data), limits.MEMBERS + 1))
    limits.enforce(entries, limits.MEMBERS, "files in an archive")
    archive = stack.enter_context(zipfile.ZipFile(path))
    files = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    limits.enforce(sum(info.file_size for info in files), limits.TOTAL_BYTES, "bytes in an unpacked archive")

    def read(info: zipfile.ZipInfo) -> bytes:
        _check_method(info)
        with _refusing_damage(), archive.open(info) as file:
            return file.read(info.file_size + 1)

    return [
        _link(info.filename)
        if stat.S_ISLNK(info.external_attr >> 16)
        else Member(info.filename, info.file_size, partial(read, info))
        for info in files
    ]


class _Bounded:
    """A file with a limit on each read, since tarfile reads an extended header of any size at once."""

    def __init__(self, file: Any) -> None:
        self.file = file
        self.seek = file.seek
        self.tell = file.tell
        self.allowed = _HEADER_BYTES

    def read(self, size: int) -> bytes:
        limits.enforce(size if size >= 0 else self.allowed + 1, self.allowed, "bytes in an archive's header")
        limits.enforce(self.tell() + size, limits.TOTAL_BYTES, "bytes in an unpacked archive")
        return bytes(self.file.read(size))


def _tar(path: Path) -> list[Member]:
    """Check the limits in one pass, since a gzip stream has no index, and read the files in a second."""
    with path.open("rb") if path.name.lower().endswith(".tar") else gzip.open(path) as file:
        stream = _Bounded(file)
        with tarfile.TarFile(fileobj=cast(IO[bytes], stream)) as archive:
            total = 0
            for count, info in enumerate(archive, 1):
                total += info.size
                limits.enforce(count, limits.MEMBERS, "files in an archive")
                limits.enforce(total, limits.TOTAL_BYTES, "bytes in an unpacked archive")
            while stream.read(_HEADER_BYTES):  # gzip verifies its checksum only at the end of the stream
                pass
            stream.allowed = limits.FILE_BYTES
            return _tar_members(archive)


def _tar_members(archive: tarfile.TarFile) -> list[Member]:
    inside: list[Member] = []
    by_name: dict[str, Member] = {}
    for info in archive:
        if info.islnk() and info.linkname in by_name:  # a hard link is a second name for an earlier file
            inside.append(replace(by_name[info.linkname], path=info.name))
        elif info.isfile():
            content = archive.extractfile(info) if info.size <= limits.FILE_BYTES else None
            data = content.read() if content else b""
            by_name[info.name] = Member(info.name, info.size, partial(bytes, data))
            inside.append(by_name[info.name])
        elif not info.isdir():
            inside.append(_link(info.name))
    return inside
