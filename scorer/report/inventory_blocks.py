"""The tasks of suites as tables."""

from scorer.report.blocks import ABSENT, Block
from scorer.scoring.results.inventory import Inventory


def of_inventory(inventory: Inventory) -> list[Block]:
    suites: dict[str, list[list[str]]] = {}
    for task in inventory.tasks:
        items = ABSENT if task.items is None else f"{task.items:,}"
        row = [
            task.name,
            task.kind,
            task.metric,
            str(task.runs),
            items,
            task.fingerprint or ABSENT,
            task.state,
        ]
        suites.setdefault(task.suite, []).append(row)
    header = ["task", "kind", "metric", "runs", "items", "fingerprint", "state"]
    return [Block(suite, header, "lllrrll", rows) for suite, rows in suites.items()]
