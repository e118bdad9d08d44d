"""Limits on the size of a submission. Each is checked before the memory is spent."""

from scorer.base.problems import Refusal

MIB = 2**20
FILE_BYTES = 128 * MIB
TOTAL_BYTES = 512 * MIB  # for an archive, packed or unpacked, or for all that is read from a folder
MEMBERS = 10_000  # files in a submission
PATH = 1_000  # characters, from the submission's root
ALL_PATHS = 1_000_000  # characters in all paths together
CONFIG_BYTES = 4 * MIB  # a larger config.json is not a model's configuration, and is skipped
LINE_BYTES = 4 * MIB  # JSON and XML are exempt: a whole file may be one line
LINES = 4_000_000
FIELDS = 16_000_000
COLUMNS = 50_000  # a score for each class may take tens of thousands
WORKSHEETS = 100
WORKBOOK_EXTRAS = 100_000  # XML elements that are not part of a cell, such as styles
CHUNKS = 100_000  # a Parquet file's columns times its row groups
NESTING = 100
RUNS = 200  # for each task
OFFSET = 16_000_000  # the largest character offset in a text
MAGNITUDE = 1e30  # the largest number, chosen so that the seed variance of a squared error cannot overflow

# What a run may have for each item of the test set. Fields and bytes grow with its labels and texts too.
ROWS_AN_ITEM = 2
LINES_AN_ITEM = 100  # quoted cells may contain line breaks
FIELDS_AN_ITEM = 1_000
BYTES_AN_ITEM = 50_000
# What all files of a task together may have beyond that.
SPARE = 100_000  # rows, lines or fields
SPARE_BYTES = MIB

# The time and memory for grading one team, for every TEAM_ITEMS items of the suite.
TEAM_ITEMS = 100_000
TEAM_SECONDS = 60
TEAM_MIB = 2048


def enforce(amount: int, limit: int, what: str, line: int | None = None) -> None:
    if amount > limit:
        raise Refusal(
            "too-large",
            f"Over the limit of {limit:,} {what}. Hand in the predictions alone, "
            "without models or training data.",
            line,
        )
