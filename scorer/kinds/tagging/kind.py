"""The tagging kind. Token metrics take each tag that occurs in the gold for a class, `O` too."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from scorer.align import tokens
from scorer.align.expected import Expected
from scorer.align.labels import LabelCoder
from scorer.align.values import Aligned, Coder, within_line
from scorer.arrays import Floats, Values
from scorer.columns import reader, writing
from scorer.columns.document import Document
from scorer.columns.layout import Layout
from scorer.columns.reader import Columns
from scorer.columns.sheet import starts_of
from scorer.declared import PLACES, key
from scorer.guess import gold_tokens, run_tokens
from scorer.kinds.breakdown import Breakdown, label_scores
from scorer.kinds.labelled import OneLabel, gold_codes
from scorer.kinds.tagging import schemes
from scorer.kinds.tagging.tally import TagTally
from scorer.kinds.task import Gold, Task
from scorer.metrics.base import Metric, by_name
from scorer.metrics.classes import OverClasses
from scorer.metrics.entities import OverEntities, outcomes
from scorer.problems import Log, quoted

_METRICS: dict[str, Metric[TagTally]] = by_name(
    *(
        OverClasses(family=f"{a}_f1", words=f"token {a} F1", average=a, measure="f1")
        for a in ("macro", "micro")
    ),
    *(
        OverEntities(
            family=f"{mode}entity_{a}_f1".replace(" ", "_"),
            words=f"{mode}entity {a} F1",
            average=a,
            measure="f1",
            strict=bool(mode),
        )
        for mode in ("", "strict ")
        for a in ("macro", "micro")
    ),
)
_BOTH_LEVELS = "NER metrics are over tokens, O included. Entity F1 is seqeval's macro F1."


def _both_prefixes(tags: Sequence[str]) -> tuple[str, ...]:
    """A type that the gold only has on single tokens may still be predicted on several."""
    types = sorted({tag[2:] for tag in tags if tag != "O"})
    return ("O", *(prefix + name for name in types for prefix in ("B-", "I-")))


@dataclass(frozen=True, kw_only=True)
class Tagging(OneLabel[TagTally]):
    name = "tagging"
    suffix = ".conll"
    item = "token"
    file_help = "a line for each token with the token, a tab and its tag, and a blank line between sentences."

    multiword: tuple[int, ...] = key(PLACES, ())

    def __post_init__(self) -> None:
        bio = schemes.as_bio(self.labels)
        object.__setattr__(self, "labels", tuple(dict.fromkeys(bio.get(tag, tag) for tag in self.labels)))

    def catalogue(self) -> Mapping[str, Metric[TagTally]]:
        return _METRICS

    def usual_metrics(self) -> Sequence[Metric[TagTally]]:
        return list(_METRICS.values())

    def default_metric(self) -> Metric[TagTally]:
        return _METRICS["entity_micro_f1" if schemes.is_bio(self.labels) else "macro_f1"]

    def companion(self, official: Metric[TagTally]) -> tuple[str, str, str] | None:
        shown = not official.of_entities and schemes.is_bio(self.labels)
        return ("entity_macro_f1", "entity F1", _BOTH_LEVELS) if shown else None

    def read_gold(self, document: Document, task: Task, blind: bool, log: Log) -> Gold:
        told = Layout(multiword=bool(self.multiword))
        layout = gold_tokens.propose(document, told, self.labels, task.column, blind, log)
        columns = reader.read(document, layout, "token")
        sheet, tags, values = columns.sheet, columns.labels, None
        if sheet.ranges_left_out:
            message = (
                f"The gold's {sheet.ranges_left_out:,} multiword range rows (such as 7-8) are not tokens."
            )
            log.add("assumed", message)
        if max(self.multiword, default=0) > len(sheet):
            log.add(
                "broken-gold",
                f"'multiword' names token {max(self.multiword):,}, but there are {len(sheet):,}.",
            )
        if not blind:
            distinct = [tag for tag in dict.fromkeys(tags) if tag]
            if bio := schemes.as_bio(distinct):
                log.add("assumed", "The gold's BIOES or BILOU tags are scored as BIO.")
                tags, distinct = ([bio.get(tag, tag) for tag in some] for some in (tags, distinct))
            labels = self.labels or (_both_prefixes(distinct) if schemes.is_bio(distinct) else ())
            labels, values = gold_codes(labels, tags, sheet.lines, log)
            task = task.having(labels=labels)
        return Gold(
            task=task,
            keys=columns.cells(columns.text) or [],
            values=values,
            lines=sheet.lines,
            starts=sheet.sentence_starts,
            multiword=self.multiword,
            ranges_left_out=sheet.ranges_left_out,
        )

    def coder(self, label_list: Sequence[str], lenient: bool) -> Coder:
        return LabelCoder(self.labels, label_list, lenient=lenient, numbered=self.numbered)

    def shape(self, document: Document, told: Layout, expected: Expected) -> Columns:
        return reader.read(document, run_tokens.shape(document, told, expected, Log()), "token")

    def read_run(self, document: Document, told: Layout, expected: Expected, log: Log) -> Columns:
        told = replace(told, multiword=bool(self.multiword))
        return reader.read(document, run_tokens.propose(document, told, expected, log), "token")

    def align(self, columns: Columns, expected: Expected, size_hint: str, log: Log) -> Aligned | None:
        return tokens.align(columns, expected, size_hint, log)

    def lint(self, gold: Gold, run: Aligned, log: Log) -> None:
        found, opened_inside = schemes.spans(run.values, starts_of(gold.lengths), self.labels)
        orphans = found.first[opened_inside]
        if len(orphans):
            tag = self.labels[run.values[orphans[0]]]
            message = f"{quoted(tag)}{within_line(run.lines, orphans[0])} opens an entity "
            message += f"without {quoted('B' + tag[1:])}. Scored as written."
            log.add("invalid-transition", message, int(run.lines[orphans[0]]), len(orphans))

    def tally(self, gold: Gold, predicted: Values) -> TagTally:
        return TagTally(gold, predicted, self.labels, None)

    def example(self, gold: Gold, item: int) -> tuple[str, str]:
        sentence = int(gold.unit_of[item])
        near = [
            at for at in range(max(item - 6, 0), min(item + 7, len(gold))) if gold.unit_of[at] == sentence
        ]
        return f"sentence {sentence + 1}", " ".join(
            f"⟦{gold.keys[at]}⟧" if at == item else gold.keys[at] for at in near
        )

    def breakdown(self, tallies: Sequence[TagTally], reveal: bool) -> Breakdown:
        found = super().breakdown(tallies, reveal)
        types = [counts for tally in tallies if (counts := tally.entity_counts(False))]
        if not types:
            return found
        runs = [outcomes(*tally.entities(False)) for tally in tallies]
        errors = {name: sum(run[name] for run in runs) / len(runs) for name in runs[0]}
        return replace(found, entities=label_scores(types, only_predicted_too=True), entity_errors=errors)

    def placeholders(self, chance: Floats) -> list[str]:
        openers = [tag for tag in self.labels if not tag.startswith("I-")] or list(self.labels)
        return [openers[int(number * len(openers))] for number in chance.tolist()]

    def write(self, gold: Gold, predictions: list[str] | None) -> str:
        tags = predictions or [gold_tokens.NO_TAG] * len(gold)
        return writing.conll(gold.keys, tags, starts_of(gold.lengths).tolist())
