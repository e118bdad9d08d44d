"""The tagging kind. Token metrics take each tag that occurs in the gold for a class, `O` too."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from scorer.align import tokens
from scorer.align.expected import Expected
from scorer.align.items import Items
from scorer.align.labels import Spelling
from scorer.align.values import Aligned, Coder, within_line
from scorer.arrays import Floats, Values
from scorer.columns import reader, writing
from scorer.columns.document import Document
from scorer.columns.layout import LINE, Layout
from scorer.columns.sheet import Sheet, starts_of
from scorer.declared import PLACES, key, one_of
from scorer.guess import gold_tokens, run_tokens
from scorer.guess.clues import GoldClues
from scorer.kinds import gold_labels
from scorer.kinds.base import GoldFile
from scorer.kinds.breakdown import Breakdown, Example, with_entities
from scorer.kinds.labelled import OneLabel
from scorer.kinds.mistakes import Mistake
from scorer.kinds.tagging import excerpts, from_spans, schemes, tagset
from scorer.kinds.tagging import gold as reading
from scorer.kinds.tagging.schemes import Scheme, Tagged
from scorer.kinds.tagging.tagset import TagCoder, TagSet
from scorer.kinds.tagging.tally import TagTally
from scorer.kinds.task import Gold, Task
from scorer.metrics import agreement, classes, entities
from scorer.metrics.base import Known, Metric
from scorer.metrics.counts import NO_ANSWER
from scorer.problems import Log, quoted
from scorer.readings import Question, setting

_METRICS: dict[str, Metric[TagTally]] = {
    **classes.catalogue("token ", gold_only=True),
    "accuracy": classes.accuracy("token "),
    **agreement.METRICS,
    **entities.catalogue(),
    **entities.catalogue(strict=True),
}
_USUAL = [
    f"{level}{average}_f1" for level in ("", "entity_", "strict_entity_") for average in ("macro", "micro")
]
_SCHEME = one_of(*sorted(schemes.BY_NAME))
_BOTH_LEVELS = "NER metrics are over tokens, O included. Entity F1 is seqeval's macro F1."


@dataclass(frozen=True, kw_only=True)
class Tagging(OneLabel[TagTally]):
    name = "tagging"
    suffix = ".conll"
    item = "token"
    file_help = "a line for each token with the token, a tab and its tag, and a blank line between sentences."

    multiword: tuple[int, ...] = key(PLACES, ())
    documents: tuple[int, ...] = key(PLACES, ())
    scheme: str | None = key(_SCHEME, None)
    run_scheme: str | None = key(_SCHEME, None)

    keeps_ranges: bool = False  # range rows are tokens, though `multiword` does not say where
    found: str | None = None  # the gold's scheme, once that is read

    @cached_property
    def tags(self) -> TagSet:
        """The classes of BIOES and BILOU gold are BIO's, unless the task names its scheme."""
        classes = self.labels if self.scheme else tagset.as_bio(self.labels)
        return TagSet(classes, unprefixed="IO" in (self.scheme, self.found))

    @property
    def _has_ranges(self) -> bool:
        return bool(self.multiword) or self.keeps_ranges

    @property
    def _of_entities(self) -> bool:
        return bool(self.scheme) or tagset.are_mostly_entity_tags(self.labels)

    @property
    def _gold_scheme(self) -> Scheme | None:
        return schemes.BY_NAME.get(self.scheme or self.found or "")

    def known(self) -> Known:
        return Known(self.tags.classes, self.tags.types[:-1], self.positive)

    def values_help(self) -> str:
        return f"Labels: {', '.join(self.tags.classes)}."

    def scoring_keys(self) -> dict[str, Any]:
        return super().scoring_keys() | ({"labels": list(self.tags.classes)} if self.labels else {})

    def catalogue(self) -> Mapping[str, Metric[TagTally]]:
        return _METRICS

    def usual_metrics(self) -> Sequence[Metric[TagTally]]:
        return [_METRICS[name] for name in _USUAL]

    def default_metric(self) -> Metric[TagTally]:
        return _METRICS["entity_micro_f1" if self._of_entities else "macro_f1"]

    def companion(self, official: Metric[TagTally]) -> tuple[str, str, str] | None:
        shown = not official.of_entities and self.tags.has_entities
        return ("entity_macro_f1", "entity F1", _BOTH_LEVELS) if shown else None

    def gold_file(self, document: Document, task: Task, clues: GoldClues, log: Log) -> GoldFile:
        told = replace(task.gold_layout, multiword=self._has_ranges)
        return reading.file_of(
            document, replace(task, gold_layout=told), clues, self.multiword, self.documents, log
        )

    def gold_values(self, task: Task, items: Items, cells: Sequence[str], log: Log) -> tuple[Task, Values]:
        kind = self
        if not self.labels:
            written = reading.labels_in(task, items, cells, log)
            kind = replace(self, labels=tagset.completed(written if self.scheme else tagset.as_bio(written)))
        if task.metric.of_entities and not kind._of_entities and "O" in kind.labels:
            kind = replace(kind, found="IO")
        tags = gold_labels.coded(
            TagCoder(kind.tags, Spelling(), self.order()), task.label_map, cells, items.lines, log
        )
        if (self.scheme or task.metric.of_entities) and not kind.tags.has_entities:
            stray = tagset.strays(kind.labels)[0]
            message = f"Found {quoted(stray)}, which is no entity tag, so {task.metric.title} does not exist."
            remedy = (
                "Say what it is with `label_map` or `unlabelled`, by "
                "--set or in suite.toml, or choose another metric."
            )
            log.add(
                "broken-gold",
                f"{message} {remedy}",
                int(items.lines[(tags == kind.tags.tags.index(stray)).argmax()]),
            )
        scheme = kind._scheme_of_gold(tagged := kind.tags.tagged(tags, items), log)
        values = kind.tags.values(tags, scheme, tagged.ill_formed(scheme))
        return task.having(labels=kind.labels, found=scheme.name), values

    def _scheme_of_gold(self, tagged: Tagged, log: Log) -> Scheme:
        scheme = self._gold_scheme or tagged.scheme()
        if not tagged.fits(scheme):
            log.add("broken-gold", f"The gold has prefixes that {self.scheme} does not. Correct `scheme`.")
        elif not self.scheme and scheme is not schemes.IOB2:
            folded = " Token metrics take them as BIO, unless `scheme` is set." if self._folds(scheme) else ""
            log.add("assumed", f"The gold's tags are {scheme.name}.{folded}")
        return scheme

    def _folds(self, scheme: Scheme | None) -> bool:
        return scheme is schemes.BIOES and all(prefix in "BI" for prefix, _ in self.tags.class_of)

    def coder(self, task: Task, spelling: Spelling) -> Coder:
        return TagCoder(self.tags, spelling, self.order(), unprefixed=self.run_scheme == "IO")

    def shape(self, document: Document, told: Layout, expected: Expected) -> Sheet:
        told = replace(told, multiword=self._has_ranges)
        return reader.sheet_of(document, run_tokens.shape(document, told, expected, Log()), "token")

    def align(self, document: Document, told: Layout, expected: Expected, log: Log) -> Aligned | None:
        if (tagged := from_spans.as_tags(document, told, expected, log)) is not document:
            document, told = tagged, Layout()
        layout = run_tokens.propose(document, replace(told, multiword=self._has_ranges), expected, log)
        return tokens.align(reader.read(document, layout, "token"), expected, log)

    def finish(self, task: Task, items: Items, run: Aligned, log: Log) -> Aligned:
        """Entities are found in the run's own scheme. Its tokens' classes are those of the gold's."""
        tagged, golds = self.tags.tagged(run.values, items), self._gold_scheme
        scheme = schemes.BY_NAME.get(self.run_scheme or "") or tagged.scheme(
            golds or schemes.IOB2, bool(self.scheme)
        )
        if not tagged.fits(scheme):
            log.add(
                "unknown-label", f"Found prefixes that {self.run_scheme} does not have. Correct `run_scheme`."
            )
        values = self.tags.values(run.values, scheme, tagged.ill_formed(scheme))
        target = schemes.IOB2 if self._folds(golds) else golds or schemes.IOB2
        if scheme is not (golds or schemes.IOB2):
            log.add("adapted", f"Read the tags as {scheme.name}.")
        if scheme is target or (self._folds(scheme) and target is schemes.IOB2):
            return replace(run, values=values)
        if self.run_scheme or scheme.prefixes != target.prefixes:
            values["label"][tagged.at] = self.tags.class_table[tagged.written_in(target), tagged.types]
        elif not task.metric.of_entities:
            question = Question(
                "the tags' classes", setting(f"run_scheme={scheme.name}", f"run_scheme={target.name}")
            )
            question.doubt("as they are written", f"converted from {scheme.name} to {target.name}", log)
        return replace(run, values=values)

    def coded(self, values: Values) -> Values:
        return values["tag"].astype(np.intp)

    def digest(self, values: Values) -> str:
        return super().digest(np.ascontiguousarray(values["label"]))

    def lint(self, task: Task, items: Items, run: Aligned, log: Log) -> None:
        scheme = schemes.ALL[run.values["scheme"][0]]
        wrong = np.flatnonzero(run.values["ill_formed"])
        if len(wrong):
            tag = f"{quoted(self.tags.tags[run.values['tag'][wrong[0]]])}{within_line(run.lines, wrong[0])}"
            fault = (
                "opens an entity without B-"
                if scheme is schemes.IOB2
                else f"cannot stand here in {scheme.name}"
            )
            log.add(
                "invalid-transition",
                f"{tag} {fault}. Scored as written.",
                int(run.lines[wrong[0]]),
                len(wrong),
            )

    def tally(self, gold: Gold, predicted: Values) -> TagTally:
        return TagTally(gold, predicted, self.tags, self.positive)

    def elements(self, items: Items, values: Values) -> list[list[str | None]]:
        names = [*self.tags.tags, None]
        tags, starts = [names[code] for code in values["tag"].tolist()], starts_of(items.lengths).tolist()
        return [tags[start:end] for start, end in pairwise([*starts, len(tags)])]

    def shown(self, gold: Gold, item: int, value: Any) -> str:
        return [*self.tags.classes, NO_ANSWER][int(value["label"])]

    def place(self, gold: Gold, item: int) -> tuple[str, str]:
        sentence, start, near = excerpts.around(gold, item, item)
        text = " ".join(f"⟦{gold.keys[at]}⟧" if at == item else gold.keys[at] for at in near)
        return f"sentence {sentence}, token {item - start + 1}", text if gold.has_keys else ""

    def example(self, gold: Gold, mistake: Mistake) -> Example:
        return excerpts.example(gold, mistake)

    def breakdown(self, tallies: Sequence[TagTally], reveal: bool) -> Breakdown:
        return with_entities(super().breakdown(tallies, reveal), tallies)

    def for_another_part(self) -> Self:
        return replace(self, multiword=(), documents=(), keeps_ranges=self._has_ranges)

    def for_a_pack(self) -> Self:
        """A pack has no tags to tell its scheme by."""
        plain = self._gold_scheme in (None, schemes.IOB2) or self._folds(self._gold_scheme)
        return replace(self, documents=(), scheme=self.scheme or (None if plain else self.found))

    def placeholders(self, chance: Floats) -> list[str]:
        """Each is O, or a whole entity."""
        scheme = schemes.BY_NAME.get(self.run_scheme or "") or self._gold_scheme or schemes.IOB2
        alone = {
            "IOB2": "B",
            "IOE2": "E",
            "BIOES": "B" if self._folds(scheme) and not self.run_scheme else "S",
        }.get(scheme.name, "I")
        pairs = zip(self.tags.tags, self.tags.meanings, strict=False)
        tags = [tag for tag, meaning in pairs if meaning is None or meaning[0] == alone] or list(self.labels)
        return [tags[int(number * len(tags))] for number in chance.tolist()]

    def write(self, items: Items, predictions: list[str] | None, layout: Layout) -> str:
        words = items.keys if items.has_keys else [gold_tokens.NO_TAG] * len(items)
        starts = starts_of(items.lengths).tolist()
        if predictions is None:
            return writing.conll(words, [gold_tokens.NO_TAG] * len(items), starts)
        if layout.sentence == LINE:
            lines = [
                " ".join(predictions[a : a + n]) for a, n in zip(starts, items.lengths.tolist(), strict=True)
            ]
            return writing.by_layout(layout.filled(header=bool(layout.names)), {"label": lines}, {})
        sentences = list(map(str, items.unit_of.tolist()))
        return writing.by_layout(
            layout, {"text": words, "label": predictions}, {"sentence": sentences}, starts
        )
