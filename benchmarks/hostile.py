"""What hostile uploads cost, at full size and under a 3 GB memory cap. For Linux.

The exit status is 1 if one ends otherwise than it should, or takes 20 times an honest upload's CPU time.
"""

import gzip
import json
import os
import re
import shutil
import sys
import tarfile
import zipfile
from collections.abc import Callable
from functools import partial
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from process import MIB, SCORER, Measured, measure

GOLD = Path(__file__).resolve().parent.parent / "gold" / "demo"
TASK, MEMBERS, BOMB = "demo-sentiment", 200_000, 4096 * MIB
RUN = GOLD.parent.parent / "examples" / "teams" / "large" / TASK / "seed1.tsv"
STORED = GOLD.parent.parent / "tests" / "uploads"
SLOWEST = 20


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


def honest(folder: Path, runs: int = 3) -> None:
    (folder / TASK).mkdir()
    for seed in range(runs):
        (folder / TASK / f"seed{seed}.tsv").write_bytes(RUN.read_bytes())


def _zipped(folder: Path, paths: list[str]) -> None:
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        for path in paths:
            archive.writestr(path, "")


def long_path(folder: Path) -> None:
    _zipped(folder, [(f"{TASK}-" * 63 + "/") * 50 + "seed1.tsv"])


def long_paths(folder: Path) -> None:
    """Each path, and all of them together, are just within the limits."""
    _zipped(folder, [f"{TASK}-" * 65 + f"{number}.tsv" for number in range(1_000)])


def wide_table(folder: Path) -> None:
    row = "\t".join(f"c{number}" for number in range(200_000))
    (folder / f"{TASK}.tsv").write_text(f"{row}\n" * 10)


def wide_header(folder: Path) -> None:
    (folder / f"{TASK}.csv").write_text("a," * 2_000_000 + "\n1\n")


def junk_columns(folder: Path) -> None:
    """Just within the limits."""
    rows = ("\t".join(f"x{row}y{column}" for column in range(990)) + "\n" for row in range(240))
    text = "".join(rows)
    for seed in range(10):
        (folder / f"demo-entailment-seed{seed}.tsv").write_text(text)


def long_label_list(folder: Path) -> None:
    (folder / "labels.txt").write_text("".join(f"label {number}\n" for number in range(100_000)))
    for seed in range(40):
        (folder / f"demo-entailment-seed{seed}.txt").write_text("0\n" * 240)


def _distinct(count: int, end: str = "\n") -> str:
    return end.join(f"x{number}" for number in range(count))


def distinct_lines(folder: Path) -> None:
    (folder / "demo-entailment.txt").write_text(_distinct(3_900_000))


def distinct_tags(folder: Path) -> None:
    (folder / "demo-ner-hr.conll").write_text(_distinct(900_000))


def distinct_json(folder: Path) -> None:
    (folder / "demo-entailment.json").write_text('["' + _distinct(3_900_000, '","') + '"]')


def long_runs(folder: Path) -> None:
    for seed in range(200):
        (folder / f"demo-entailment-seed{seed}.txt").write_text(_distinct(20_000))


def long_cells(folder: Path) -> None:
    rows = (f"{'word ' * 100_000}\t{number}\n" for number in range(180))
    (folder / f"{TASK}.tsv").write_text("text\tprediction\n" + "".join(rows))


def many_test_sets(folder: Path) -> None:
    entries = [{"test": f"x{number}", "predictions": []} for number in range(10_000)]
    for number in range(40):
        (folder / f"{number}.json").write_text(json.dumps({"predictions": entries}))


def stored(name: str) -> Callable[[Path], None]:
    return partial(_copy, STORED / name)


def _copy(file: Path, folder: Path) -> None:
    shutil.copyfile(file, folder / f"{TASK}{file.suffix}")


UPLOADS = {
    "an 8 GB file": huge_file,
    "JSON nested 200,000 deep": deep_json,
    "a .zip of 200,000 members": crowded_zip,
    "a .tar.gz of 200,000 members": crowded_tar,
    "a .zip that unpacks to 4 GB": zip_bomb,
    "a .tar.gz that unpacks to 4 GB": tar_bomb,
    "a link to the gold": link,
    "a path that repeats the task's name for 47,000 characters": long_path,
    "1,000 such paths of nearly 1,000 characters": long_paths,
    "a header of 2 million columns": wide_header,
    "10 rows of 200,000 columns": wide_table,
    "10 runs of 990 columns of junk": junk_columns,
    "a `labels.txt` of 100,000 lines, beside 40 runs": long_label_list,
    "3.9 million distinct lines": distinct_lines,
    "3.9 million distinct values in JSON": distinct_json,
    "900,000 distinct tags": distinct_tags,
    "200 runs of 20,000 distinct lines": long_runs,
    "180 texts of 100,000 words": long_cells,
    "40 JSON files that name 10,000 test sets each": many_test_sets,
    "a workbook of 2,000 sheets": stored("2000-sheets.xlsx"),
    "a workbook with a million styles": stored("million-styles.xlsx"),
    "an array with a huge axis and an empty one": stored("zero-dimension.npy"),
    "a Parquet file that stores one long text for all rows": stored("dictionary.parquet"),
}


def _scored(write: Callable[[Path], None]) -> Measured:
    with TemporaryDirectory() as folder:
        (writer := Process(target=write, args=[Path(folder)])).start()
        writer.join()
        return measure(SCORER, folder, "--gold", GOLD, memory_cap=3 * 10**9)


def _board() -> Measured:
    """Grade each of the stored uploads as a team."""
    with TemporaryDirectory() as folder:
        teams = shutil.copytree(STORED, Path(folder, "teams"), ignore=shutil.ignore_patterns("gold.csv"))
        options = ["--gold", STORED / "gold.csv", "--out", Path(folder, "site")]
        return measure(SCORER, "leaderboard", teams, *options, memory_cap=3 * 10**9)


def main() -> None:
    usual = sorted(_scored(honest).cpu_seconds for _ in range(3))[1]
    print(f"An honest upload takes {usual:.2f} s of CPU time.\n")
    print("| upload | exit status | error | CPU seconds | times the honest | peak MB |")
    print("| --- | --: | --- | --: | --: | --: |")
    failed = False
    for title, write in UPLOADS.items():
        found = _scored(write)
        codes = ", ".join(dict.fromkeys(re.findall(r"error\[(.+?)\]", found.output)))
        cost = f"{found.cpu_seconds:.1f} | {found.cpu_seconds / usual:.1f} | {found.megabytes:.0f}"
        print(f"| {title} | {found.status} | `{codes}` | {cost} |", flush=True)
        failed |= found.status != 1 or found.cpu_seconds > SLOWEST * usual
    board = _board()
    print(
        f"\nA board of the last four takes {board.cpu_seconds:.1f} CPU seconds and {board.megabytes:.0f} MB."
    )
    sys.exit(failed)


if __name__ == "__main__":
    main()
