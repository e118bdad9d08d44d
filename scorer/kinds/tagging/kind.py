"""The tagging kind. Token metrics treat each tag that occurs in the gold as a class, including `O`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from scorer.align.base import Aligned, GoldFile
from scorer.align.items import Items
from scorer.align.tokens import Tokens
from scorer.base.arrays import LABEL, Values
from scorer.base.problems import Log, Refusal, Remedy, quoted
from scorer.base.toml_keys import PLACES, key, one_of
from scorer.fields import gold_labels
from scorer.fields.base import Field, Spelling, within_line
from scorer.kinds.base import Gold, Task
from scorer.kinds.labelled import Labelled
from scorer.kinds.tagging import schemes, tagset
from scorer.kinds.tagging.pair import TagPair
from scorer.kinds.tagging.schemes import Scheme, Tagged
from scorer.kinds.tagging.tagset import CLASS, ILL_FORMED, SCHEME, TagField, TagSet
from scorer.metrics import agreement, classes, entities
from scorer.metrics.base import Known, Metric
from scorer.read.cells import Cells, whole_number
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.names import name_words

_METRICS: dict[str, Metric[TagPair]] = {
    **classes.catalogue("token ", gold_only=True),
    "accuracy": classes.accuracy("token "),
    **agreement.METRICS,
    **entities.catalogue(),
    **entities.catalogue(strict=True),
}
_USUAL_METRICS = (
    "macro_f1",
    "micro_f1",
    "entity_macro_f1",
    "entity_micro_f1",
    "strict_entity_macro_f1",
    "strict_entity_micro_f1",
    "accuracy",
)
_SCHEME_NAME = one_of(*sorted(schemes.BY_NAME))
_ENTITY_F1_NOTE = "NER metrics are over tokens, O included. Entity F1 is seqeval's macro F1."


@dataclass(frozen=True, kw_only=True)
class Tagging(Labelled[TagPair]):
    name = "tagging"

    multiword: tuple[int, ...] = key(PLACES, ())
    documents: tuple[int, ...] = key(PLACES, ())
    scheme: str | None = key(_SCHEME_NAME, None)
    run_scheme: str | None = key(_SCHEME_NAME, None)

    keeps_ranges: bool = False  # multiword range rows are tokens, even though `multiword` is empty
    scheme_seen: str | None = None  # the scheme found in the gold, once the gold is read

    def fields(self, task: Task, spelling: Spelling) -> Mapping[str, Field]:
        scheme = schemes.BY_NAME.get(self.run_scheme or "") or self._expected_scheme
        if self._counts_as_bio(scheme) and not self.run_scheme:
            scheme = schemes.IOB2
        return {LABEL: TagField(self.tags, spelling, self.order, scheme, self.run_scheme == "IO")}

    @property
    def alignment(self) -> Tokens:
        return Tokens(self.keeps_ranges or bool(self.multiword), self.multiword, self.documents)

    def metrics(self) -> Mapping[str, Metric[TagPair]]:
        return _METRICS

    def pair(self, gold: Gold, run: Values) -> TagPair:
        return TagPair(gold, run, self.tags, self.positive_label)

    @cached_property
    def tags(self) -> TagSet:
        """The tag set. The classes of BIOES and BILOU gold are BIO's, unless the task names its scheme."""
        classes = self.labels if self.scheme else tagset.as_bio(self.labels)
        return TagSet(classes, unprefixed="IO" in (self.scheme, self.scheme_seen))

    @property
    def _is_entity_task(self) -> bool:
        return bool(self.scheme) or tagset.are_mostly_entity_tags(self.labels)

    @property
    def _gold_scheme(self) -> Scheme | None:
        return schemes.BY_NAME.get(self.scheme or self.scheme_seen or "")

    @property
    def _expected_scheme(self) -> Scheme:
        return self._gold_scheme or schemes.IOB2

    @property
    def _token_scheme(self) -> Scheme:
        """The scheme in which token metrics compare tags."""
        return schemes.IOB2 if self._counts_as_bio(self._expected_scheme) else self._expected_scheme

    def _counts_as_bio(self, scheme: Scheme | None) -> bool:
        """Return whether the scheme is BIOES while the task's classes have only B- and I- prefixes."""
        return scheme is schemes.BIOES and all(prefix in "BI" for prefix, _ in self.tags.class_of)

    def usual_metrics(self) -> Sequence[str]:
        return _USUAL_METRICS

    def quick_metrics(self) -> Sequence[str]:
        return "entity_micro_f1", "entity_macro_f1", "strict_entity_micro_f1", "accuracy", "macro_f1"

    def default_metric(self) -> str:
        return "entity_micro_f1" if self._is_entity_task else "macro_f1"

    def companion(self, official: Metric[TagPair]) -> tuple[str, str, str] | None:
        is_shown = not official.of_entities and self.tags.has_entities
        return ("entity_macro_f1", "entity F1", _ENTITY_F1_NOTE) if is_shown else None

    def read_gold(self, task: Task, document: Document, layout: Layout, blind: bool, log: Log) -> GoldFile:
        """Read the gold. In CoNLL-U Plus, `_` is read as O, unless the task's keys give it a meaning."""
        file = super().read_gold(task, document, layout, blind, log)
        if not has_unexplained_blanks(task, document, file.cells.get(LABEL, ())):
            return file
        return replace(file, cells={LABEL: ["O" if tag == "_" else tag for tag in file.cells[LABEL]]})

    def gold_values(
        self, task: Task, items: Items, cells: Mapping[str, Cells], log: Log
    ) -> tuple[Task, Values]:
        kind = self
        if not self.labels:
            task = replace(task, found_labels=_tag_counts(task, items, cells[LABEL]))
            written = gold_labels.found_in(task.found_labels)
            kind = replace(self, labels=tagset.completed(written if self.scheme else tagset.as_bio(written)))
        if task.metric.of_entities and not kind._is_entity_task and "O" in kind.labels:
            kind = replace(kind, scheme_seen="IO")
        field = TagField(kind.tags, Spelling(), self.order)
        tags = gold_labels.coded(field, task.label_map, cells[LABEL], items.lines, log)
        if (self.scheme or task.metric.of_entities) and not kind.tags.has_entities:
            stray = tagset.strays(kind.labels)[0]
            message = (
                f"Found {quoted(stray)}, which is not an entity tag, so {task.metric.title} is undefined."
            )
            line = int(items.lines[(tags == kind.tags.tags.index(stray)).argmax()])
            remedies: list[Remedy] = [
                {"label_map": {stray: "O"}},
                {"unlabelled": [stray]},
                {"metric": "macro_f1"},
            ]
            log.add("broken-gold", message, line, remedies=remedies)
        tagged = kind.tags.tagged(tags, items)
        scheme = kind._scheme_of_gold(tagged, log)
        values = kind.tags.values(tags, scheme, tagged.ill_formed(scheme))
        return task.having(labels=kind.labels, scheme_seen=scheme.name), values

    def _scheme_of_gold(self, tagged: Tagged, log: Log) -> Scheme:
        scheme = self._gold_scheme or tagged.scheme()
        if not tagged.fits(scheme):
            message = f"The gold has prefixes that {self.scheme} does not have. Correct `scheme`."
            log.add("broken-gold", message)
        elif not self.scheme and scheme is not schemes.IOB2:
            message = f"The gold's tags are {scheme.name}."
            if self._counts_as_bio(scheme):
                message += " Token metrics convert them to BIO, unless `scheme` is set."
            log.add("assumed", message)
        return scheme

    def finish(self, task: Task, items: Items, run: Aligned, log: Log) -> Aligned:
        """Detect the run's scheme, to decode its entities, and convert its tags for the token metrics."""
        tags = run.values[LABEL]
        tagged = self.tags.tagged(tags, items)
        expected = self._expected_scheme
        scheme = schemes.BY_NAME.get(self.run_scheme or "") or tagged.scheme(expected, bool(self.scheme))
        if not tagged.fits(scheme):
            message = f"Found prefixes that {self.run_scheme} does not have. Correct `run_scheme`."
            log.add("unknown-label", message)
        if scheme is not expected and not run.layout.has_spans:
            log.add("adapted", f"Read the tags as {scheme.name}.")
        values = Values(run.values | self.tags.values(tags, scheme, tagged.ill_formed(scheme)))
        if self._needs_conversion(scheme):
            prefixes = tagged.written_in(self._token_scheme)
            values[CLASS][tagged.positions] = self.tags.class_table[prefixes, tagged.types]
        return replace(run, values=values)

    def _needs_conversion(self, scheme: Scheme) -> bool:
        """Return whether a run's tags in this scheme are rewritten before token metrics compare them."""
        target = self._token_scheme
        if scheme is target or (self._counts_as_bio(scheme) and target is schemes.IOB2):
            return False
        return bool(self.run_scheme) or scheme.prefixes != target.prefixes

    def schemes_of(self, run: Aligned) -> tuple[Scheme, Scheme, Scheme]:
        """Return the run's scheme, the gold's scheme, and the scheme in which token metrics compare tags."""
        return schemes.ALL[run.values[SCHEME][0]], self._expected_scheme, self._token_scheme

    def is_as_expected(self, run: Aligned) -> bool:
        run_scheme, gold_scheme, token_scheme = self.schemes_of(run)
        return run_scheme in (gold_scheme, token_scheme)

    def lint(self, task: Task, items: Items, run: Aligned, log: Log) -> None:
        wrong = np.flatnonzero(run.values[ILL_FORMED])
        if not len(wrong):
            return
        scheme = schemes.ALL[run.values[SCHEME][0]]
        tag = quoted(self.tags.tags[run.values[LABEL][wrong[0]]]) + within_line(run.lines, wrong[0])
        fault = (
            "opens an entity without B-" if scheme is schemes.IOB2 else f"is not valid here in {scheme.name}"
        )
        log.add(
            "invalid-transition", f"{tag} {fault}. Scored as written.", int(run.lines[wrong[0]]), len(wrong)
        )

    def digest(self, run: Values) -> str:
        """Hash only the tokens' classes, so that the same predictions in two schemes count as identical."""
        return super().digest(Values({CLASS: run[CLASS]}))

    def known(self) -> Known:
        return Known(self.tags.classes, self.tags.types[:-1], self.positive_label)

    def faults(self, task: Task) -> list[str]:
        return super().faults(task) + ([] if task.inputs is None else ["A tagging task takes no 'inputs'."])

    def scoring_keys(self) -> dict[str, Any]:
        return super().scoring_keys() | ({"labels": list(self.tags.classes)} if self.labels else {})

    def with_more_labels(self, labels: Collection[str]) -> Self:
        written = (*self.labels, *sorted(labels))
        return replace(self, labels=tagset.completed(written if self.scheme else tagset.as_bio(written)))

    def for_another_part(self) -> Self:
        return replace(self, multiword=(), documents=(), keeps_ranges=self.alignment.keeps_ranges)

    def for_a_pack(self) -> Self:
        """Record an unusual scheme as a key, since a blind pack has no tags to detect it from."""
        is_usual = self._gold_scheme in (None, schemes.IOB2) or self._counts_as_bio(self._gold_scheme)
        unusual_scheme = None if is_usual else self.scheme_seen
        return replace(self, documents=(), scheme=self.scheme or unusual_scheme)


def has_unexplained_blanks(task: Task, document: Document, tags: Cells) -> bool:
    """Return whether a CoNLL-U Plus file has the tag `_`, and no key of the task says what it means."""
    is_explained = "_" in (*task.unlabelled, *task.label_map)
    return document.text.startswith("# global.columns") and "_" in tags and not is_explained


def _tag_counts(task: Task, items: Items, cells: Cells) -> Counter[str]:
    """Return how often the gold has each tag, for a task that lists none."""
    counts = gold_labels.counted(cells)
    if tagset.are_mostly_entity_tags(list(counts)):
        for stray in task.label_map.keys() & tagset.strays(list(counts)):
            counts[task.label_map[stray]] += counts.pop(stray)
    needs_names = task.metric.of_entities or {"ner", "ne"} & set(name_words(items.label_name or ""))
    if needs_names and None not in map(whole_number, counts):
        message = (
            "The tags are numbers, and entities need their names. Put labels.txt beside the gold file if it "
            "has no suite, or list `labels` in order with `numbered = true`."
        )
        raise Refusal("unknown-label", message, int(items.lines[0]))
    return counts
