"""How often the leak test stops a gold whose labels are shuffled, and one whose labels are not."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from scorer.organize import guard
from scorer.suites.folder import Suite

SIZES, TRIALS = (12, 20, 40, 200), 100
SUITE = 'format = 2\nname = "s"\n[tasks.t]\nkind = "{}"\ngold = "t.tsv"\nmetric = "{}"\n'
Labels = Callable[[np.random.Generator, int], np.ndarray]


def neighbours(rng: np.random.Generator, size: int) -> np.ndarray:
    """Return two classes, of which a row has its neighbour's three times in four."""
    return np.cumsum(np.r_[0, 1, rng.random(size - 2) < 0.25]).astype(int) % 2


GOLDS: dict[str, Labels] = {
    "two classes, shuffled": lambda rng, size: rng.permutation(size) % 2,
    "four classes, shuffled": lambda rng, size: rng.permutation(size) % 4,
    "numbers, shuffled": lambda rng, size: rng.random(size),
    "two classes, where a row repeats the previous label 3 times in 4": neighbours,
    "two classes, sorted": lambda rng, size: np.arange(size) // (size // 2),
    "two classes, alternating": lambda rng, size: np.arange(size) % 2,
    "sorted, a tenth of the labels changed": (
        lambda rng, size: np.arange(size) // (size // 2) ^ (rng.permutation(size) < size // 10)
    ),
    "numbers, sorted": lambda rng, size: np.sort(rng.random(size)),
}


def is_stopped(labels: np.ndarray) -> bool:
    with TemporaryDirectory() as name:
        folder = Path(name)
        keys = ("regression", "mae") if labels.dtype == float else ("classification", "accuracy")
        (folder / "suite.toml").write_text(SUITE.format(*keys))
        (folder / "t.tsv").write_text("id\tlabel\n" + "".join(f"i{n}\t{x}\n" for n, x in enumerate(labels)))
        return bool(guard.leaks_of(Suite.open(folder), "t"))


def main() -> None:
    rng = np.random.default_rng(0)
    sizes = " | ".join(f"{size} items" for size in SIZES)
    print(f"| gold files reported as leaking, of {TRIALS} | {sizes} |")
    print("| --- |" + " --: |" * len(SIZES))
    for title, labels in GOLDS.items():
        counts = (sum(is_stopped(labels(rng, size)) for _ in range(TRIALS)) for size in SIZES)
        print(f"| {title} | " + " | ".join(map(str, counts)) + " |", flush=True)


if __name__ == "__main__":
    main()
