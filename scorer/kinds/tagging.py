"""A tag for each token, in sentences."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from scorer.align import token_columns, tokens
from scorer.align.values import Aligned, Coder, within_line
from scorer.formats import conll, conllu, writing
from scorer.formats.document import Document
from scorer.formats.sheet import Sheet, starts_of
from scorer.kinds import tagging_gold
from scorer.kinds.breakdown import Breakdown, label_scores
from scorer.kinds.labelled import Labelled, gold_codes
from scorer.metrics import classification, entities, tagging
from scorer.problems import Log, quoted
from scorer.task import Floats, Gold, Task, Values


def _both_prefixes(tags: Sequence[str]) -> tuple[str, ...]:
    """A type that the gold only has on single tokens may still be predicted on several."""
    types = sorted({tag[2:] for tag in tags if tag != "O"})
    return ("O", *(prefix + name for name in types for prefix in ("B-", "I-")))


class Tagging(Labelled):
    metrics = tagging.METRICS
    default_metric = "entity_micro_f1"
    settings = frozenset(["labels", "multiword", "numbered"])
    suffix = ".conll"
    item = "token"
    layout = "a line for each token with the token, a tab and its tag, and a blank line between sentences."

    def read_gold(self, document: Document, task: Task, blind: bool, log: Log) -> Gold:
        sheet, ranges = tagging_gold.sheet_of(document, task), 0
        if sheet.ranges and not task.multiword:
            sheet, ranges = conllu.words_only(sheet), len(sheet.ranges)
            log.add("assumed", f"The gold's {ranges:,} multiword range rows (such as 7-8) are not tokens.")
        (keys, tags), values = tagging_gold.columns(sheet, task, blind, log), None
        if not blind:
            distinct = [tag for tag in dict.fromkeys(tags) if tag]
            if bio := entities.as_bio(distinct):
                log.add("assumed", "The gold's BIOES or BILOU tags are scored as BIO.")
                tags, distinct = ([bio.get(tag, tag) for tag in some] for some in (tags, distinct))
            if not task.labels and entities.is_bio(distinct):
                task = replace(task, labels=_both_prefixes(distinct))
            task, values = gold_codes(task, tags, sheet.lines, log)
        return Gold(task, keys, values, sheet.lines, sheet.sentence_starts, ranges_left_out=ranges)

    def sheet(self, document: Document, gold: Gold, coder: Coder, log: Log) -> Sheet:
        sheet = document.sheet(sentences=True)
        if sheet is None:
            return token_columns.read(document.text, gold, coder, log)
        return conll.with_sentence_ids(sheet) if sheet.starts is None else sheet

    def align(self, sheet: Sheet, gold: Gold, coder: Coder, size_hint: str, log: Log) -> Aligned | None:
        return tokens.align(sheet, gold, coder, size_hint, log)

    def lint(self, gold: Gold, run: Aligned, log: Log) -> None:
        spans = tagging.spans_in(gold, run.values)
        orphans = spans.first[spans.orphan]
        if len(orphans):
            tag = gold.task.labels[run.values[orphans[0]]]
            message = f"{quoted(tag)}{within_line(run.lines, orphans[0])} opens an entity "
            message += f"without {quoted('B' + tag[1:])}. Scored as written."
            log.add("invalid-transition", message, int(run.lines[orphans[0]]), len(orphans))

    def tally(self, gold: Gold, predicted: Values) -> tagging.Tally:
        return tagging.Tally(gold, predicted)

    def companion(self, task: Task) -> str | None:
        return "entity_macro_f1" if "entity" not in task.metric and entities.is_bio(task.labels) else None

    def reference_scores(self, gold: Gold, predicted: Values) -> dict[str, float]:
        from scorer.metrics import reference

        return reference.tagging(gold, predicted)

    def example(self, gold: Gold, item: int) -> tuple[str, str]:
        sentence = int(gold.unit_of[item])
        near = [
            at for at in range(max(item - 6, 0), min(item + 7, len(gold))) if gold.unit_of[at] == sentence
        ]
        return f"sentence {sentence + 1}", " ".join(
            f"⟦{gold.keys[at]}⟧" if at == item else gold.keys[at] for at in near
        )

    def breakdown(self, tallies: Sequence[classification.Tally], reveal: bool) -> Breakdown:
        found = super().breakdown(tallies, reveal)
        runs = [tally for tally in tallies if isinstance(tally, tagging.Tally)]
        types = [tally.types for tally in runs if tally.types is not None]
        if not types:
            return found
        outcomes = [entities.outcomes(*tally.spans) for tally in runs]
        errors = {name: sum(run[name] for run in outcomes) / len(runs) for name in outcomes[0]}
        return replace(found, entities=label_scores(types, only_predicted_too=True), entity_errors=errors)

    def placeholders(self, task: Task, chance: Floats) -> list[str]:
        openers = [tag for tag in task.labels if not tag.startswith("I-")] or list(task.labels)
        return [openers[int(number * len(openers))] for number in chance.tolist()]

    def write(self, gold: Gold, predictions: list[str] | None) -> str:
        return writing.conll(
            gold.keys, predictions or [tagging_gold.NO_TAG] * len(gold), starts_of(gold.lengths).tolist()
        )
