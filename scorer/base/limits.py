"""What a submission may cost. Each limit is checked before the memory is spent."""

from scorer.base.problems import Refusal

MIB = 2**20
FILE_BYTES = 128 * MIB
TOTAL_BYTES = 512 * MIB  # an archive, packed or unpacked, and all that is read from a folder
MEMBERS = 10_000
PATH = 1_000  # characters, from the submission's root
ALL_PATHS = 1_000_000
CONFIG_BYTES = 4 * MIB  # a larger config.json is no model's, and is passed over
LINE_BYTES = 4 * MIB  # JSON and XML are exempt: a whole file may be one line
LINES = 4_000_000
FIELDS = 16_000_000
COLUMNS = 50_000  # a score for each class may take tens of thousands
WORKSHEETS = 100
WORKBOOK_EXTRAS = 100_000  # XML elements that are no part of a cell, such as styles
CHUNKS = 100_000  # of a Parquet file: its columns times its row groups
NESTING = 100
RUNS = 200  # of one task
OFFSET = 16_000_000  # of a character in one text
MAGNITUDE = 1e30  # of a number: the seed variance of a squared error must not overflow

# What a run may have for each item of the test set. Fields and bytes grow with its labels and texts too.
ROWS_AN_ITEM = 2
LINES_AN_ITEM = 100  # where cells in quotes hold line ends
FIELDS_AN_ITEM = 1_000
BYTES_AN_ITEM = 50_000
# What all files of a task together may have beyond that.
SPARE = 100_000  # rows, lines or fields
SPARE_BYTES = MIB

# What grading one team may take, for every so many items of the suite.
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
