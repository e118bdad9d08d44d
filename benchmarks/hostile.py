"""How fast hostile uploads are refused, at full size and under a 3 GB memory cap. For Linux."""

import gzip
import os
import re
import sys
import tarfile
import zipfile
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from process import MIB, SCORER, measure

GOLD = Path(__file__).resolve().parent.parent / "gold" / "demo"
TASK, MEMBERS, BOMB = "demo-sentiment", 200_000, 4096 * MIB


def huge_file(folder: Path) -> None:
    (folder / f"{TASK}.tsv").touch()
    os.truncate(folder / f"{TASK}.tsv", 8192 * MIB)


def deep_json(folder: Path) -> None:
    (folder / f"{TASK}.json").write_text("[" * 200_000 + "]" * 200_000)


def crowded_zip(folder: Path) -> None:
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        for seed in range(MEMBERS):
            archive.writestr(f"{TASK}/seed{seed}.tsv", "")


def crowded_tar(folder: Path) -> None:
    with tarfile.open(folder / "a.tar.gz", "w:gz", compresslevel=1) as archive:
        for seed in range(MEMBERS):
            archive.addfile(tarfile.TarInfo(f"{TASK}/seed{seed}.tsv"))


def zip_bomb(folder: Path) -> None:
    with (
        zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(f"{TASK}/seed1.tsv", "w", force_zip64=True) as member,
    ):
        for _ in range(BOMB // MIB):
            member.write(b"1" * MIB)


def tar_bomb(folder: Path) -> None:
    """No one member is over a limit."""
    size = 64 * MIB
    content = gzip.compress(b"1" * size)
    with (folder / "a.tar.gz").open("wb") as file:
        for seed in range(BOMB // size):
            info = tarfile.TarInfo(f"{TASK}/seed{seed}.tsv")
            info.size = size
            file.write(gzip.compress(info.tobuf()) + content)


def link(folder: Path) -> None:
    (folder / f"{TASK}.tsv").symlink_to(GOLD / f"{TASK}.tsv")


UPLOADS = {
    "an 8 GB file": huge_file,
    "JSON nested 200,000 deep": deep_json,
    "a .zip of 200,000 members": crowded_zip,
    "a .tar.gz of 200,000 members": crowded_tar,
    "a .zip that unpacks to 4 GB": zip_bomb,
    "a .tar.gz that unpacks to 4 GB": tar_bomb,
    "a link to the gold": link,
}


def main() -> None:
    print("| upload | exit status | error | seconds | peak MB |\n| --- | --: | --- | --: | --: |")
    statuses = set()
    for title, write in UPLOADS.items():
        with TemporaryDirectory() as folder:
            (writer := Process(target=write, args=[Path(folder)])).start()
            writer.join()
            found = measure(SCORER, folder, "--gold", GOLD, memory_cap=3 * 10**9)
        codes = ", ".join(re.findall(r"error\[(.+?)\]", found.output))
        print(f"| {title} | {found.status} | `{codes}` | {found.seconds:.1f} | {found.megabytes:.0f} |")
        statuses.add(found.status)
    sys.exit(statuses != {1})


if __name__ == "__main__":
    main()
