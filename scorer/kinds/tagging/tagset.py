"""A task's tags: how they are spelt, and the prefix and entity type of each."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from scorer.align.items import Items
from scorer.base.arrays import LABEL, Floats, Ints, Values, starts_of
from scorer.base.problems import suggestion
from scorer.fields.base import Spelling
from scorer.fields.labels import NO_ANSWER, Cause, Decoded, LabelField, caseless
from scorer.kinds.tagging import schemes
from scorer.kinds.tagging.schemes import PREFIXES, Scheme, Tagged
from scorer.metrics.matching import Entities
from scorer.read import lists
from scorer.read.cells import Cell, is_number, number_of, text_of

# A token's LABEL field is its tag. These fields are derived from the tags.
CLASS = "class"  # the token's class for the token metrics
SCHEME = "scheme"  # the scheme of the token's file, as an index into schemes.ALL
ILL_FORMED = "ill_formed"  # whether the token is the first of its entity to break that scheme
UNTYPED = "entity"
Tag = tuple[str, str]  # its prefix, as one of BIES, and its type
_LETTERS = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}
_STYLES = [
    re.compile(style, re.DOTALL)
    for style in (
        "(?P<letter>[BIESLUM])[-_](?P<type>.+)",
        "(?P<type>.+)[-_](?P<letter>[BIESLUM])",
        "(?P<letter>[BIESLUM])(?P<type>)",
    )
]
_AS_BIO = {"S-": "B-", "U-": "B-", "E-": "I-", "L-": "I-"}


def _matches(labels: Iterable[str]) -> dict[str, re.Match[str]]:
    """Return each label's prefix letter and type, for the labels that are in the most common style."""
    labels = list(labels)
    best = max(({m.string: m for m in map(style.fullmatch, labels) if m} for style in _STYLES), key=len)
    are_entity_tags = any(match["letter"] in "BI" or match["type"] for match in best.values())
    return best if are_entity_tags else {}


def strays(labels: Sequence[str]) -> list[str]:
    """Return the labels that are neither O nor entity tags."""
    known = _matches(labels)
    return [label for label in labels if label != "O" and label not in known]


def are_mostly_entity_tags(labels: Sequence[str]) -> bool:
    return len(strays(labels)) < len(labels) / 2


def as_bio(labels: Sequence[str]) -> tuple[str, ...]:
    """Return BIOES and BILOU tags as BIO. Any others stay as they are."""
    if not all(label == "O" or (label[:2] in (*_AS_BIO, "B-", "I-") and label[2:]) for label in labels):
        return tuple(labels)
    if not any(label[0] in "BSU" for label in labels):  # IOE
        return tuple(labels)
    return tuple(dict.fromkeys(_AS_BIO.get(label[:2], label[:2]) + label[2:] for label in labels))


def completed(labels: Sequence[str]) -> tuple[str, ...]:
    """Return every type with every prefix, since a run may use a prefix that a type lacks in the gold."""
    if strays(labels):
        return tuple(labels)
    parts = _matches(labels)
    types = sorted({tag["type"] for tag in parts.values()})
    if all(label == "O" or label[:2] in ("B-", "I-") for label in labels):
        return ("O", *(prefix + name for name in types for prefix in ("B-", "I-")))
    return tuple(dict.fromkeys(["O", *_spelt_like(parts.values(), types), *labels]))


def _spelt_like(tags: Iterable[re.Match[str]], types: Sequence[str]) -> Iterator[str]:
    """Yield every type with every prefix letter of these tags, in the tags' style."""
    in_order = sorted(tags, key=lambda tag: "BIMELSU".index(tag["letter"]))
    examples = {tag["letter"]: tag for tag in in_order}
    for name in types:
        for tag in examples.values():
            yield tag.string[: tag.start("type")] + name + tag.string[tag.end("type") :]


def _meanings(classes: Sequence[str], unprefixed: bool) -> dict[str, Tag]:
    """Return the prefix and type of each class that is an entity tag."""
    if unprefixed and strays(classes):
        return {label: ("I", label) for label in classes if label != "O"}
    matches = _matches(classes)
    return {label: (_LETTERS[match["letter"]], match["type"] or UNTYPED) for label, match in matches.items()}


class TagSet:
    """Codes for tags: first the task's classes, then other schemes' tags for its types, then no answer."""

    def __init__(self, classes: Sequence[str], unprefixed: bool) -> None:
        """With `unprefixed`, a label without a prefix is an entity type, as in the IO scheme."""
        self.classes = tuple(classes)
        meanings = _meanings(classes, unprefixed)
        self.has_entities = len(meanings) + ("O" in classes) == len(classes)
        meanings = meanings if self.has_entities else {}
        self.types = [*dict.fromkeys(name for _, name in meanings.values()), NO_ANSWER]
        self.class_of = {meanings[label]: code for code, label in enumerate(classes) if label in meanings}
        others = self._other_tags()
        self.tags = [*classes, *(f"{prefix}-{name}" for prefix, name in others)]
        self.code_of = self.class_of | {tag: len(classes) + index for index, tag in enumerate(others)}
        self.meanings = [*(meanings.get(label) for label in classes), *others, None]
        self.label = np.array([*range(len(classes)), *map(self._folded, others), len(classes)])

    @cached_property
    def prefix(self) -> Ints:
        """Each tag's prefix, as an index into PREFIXES."""
        return np.array([PREFIXES.index(tag[0]) if tag else schemes.OUTSIDE for tag in self.meanings])

    @cached_property
    def type(self) -> Ints:
        """Each tag's type, as an index into `types`, or -1 if it has none."""
        return np.array([self.types.index(tag[1]) if tag else -1 for tag in self.meanings])

    def _other_tags(self) -> list[Tag]:
        used = {prefix for prefix, _ in self.class_of}
        tags = [(prefix, name) for name in self.types[:-1] for prefix in "BIES" if prefix not in used]
        return [tag for tag in tags if used != {"B", "I"} or self._folded(tag) < len(self.classes)]

    def _folded(self, tag: Tag) -> int:
        """Return the class of a tag from another scheme, with S read as B and E as I, or else no answer."""
        prefix, name = tag
        bio_prefix = {"S": "B", "E": "I"}.get(prefix, prefix)
        return self.class_of.get((bio_prefix, name), len(self.classes))

    def tagged(self, tags: Ints, items: Items) -> Tagged:
        opens_sentence = np.zeros(len(items), bool)
        opens_sentence[items.unit_starts] = True
        positions = np.flatnonzero((self.type >= 0).take(tags))
        return Tagged(positions, self.prefix[tags[positions]], self.type[tags[positions]], opens_sentence)

    def unanswered(self, tags: Ints, items: Items) -> Entities:
        """Return each stretch of invalid tags as an entity of the type NO_ANSWER, which is always wrong."""
        positions = np.flatnonzero(tags == len(self.tags))
        if not len(positions):
            return Entities(positions, positions, positions)
        opens = (np.diff(positions, prepend=-2) > 1) | (np.diff(items.unit_of[positions], prepend=-1) > 0)
        return Entities(
            positions[opens], positions[np.roll(opens, -1)], np.full(opens.sum(), len(self.types) - 1)
        )

    def values(self, tags: Ints, scheme: Scheme, ill_formed: Ints) -> Values:
        """Return all fields of these tags. `ill_formed` are the tokens that break the scheme."""
        breaks_scheme = np.zeros(len(tags), bool)
        breaks_scheme[ill_formed] = True
        schemes_used = np.full(len(tags), schemes.ALL.index(scheme), np.int8)
        return Values({LABEL: tags, CLASS: self.label[tags], SCHEME: schemes_used, ILL_FORMED: breaks_scheme})

    def of_entities(self, entities: Entities, items: Items, scheme: Scheme) -> Values:
        """Return the values of a run with these entities. Its tokens' classes follow the given scheme."""
        lengths = entities.last - entities.first + 1
        tokens = np.repeat(entities.first - starts_of(lengths), lengths) + np.arange(lengths.sum())
        owner = np.full(len(items), -1)
        owner[tokens] = np.repeat(np.arange(len(lengths)), lengths)
        inside = np.flatnonzero(owner >= 0)
        prefixes = np.where(np.diff(owner, prepend=-1)[inside] == 0, schemes.INSIDE, schemes.BEGIN)
        codes = np.array(
            [[self.code_of.get((p, name), len(self.tags)) for name in self.types] for p in PREFIXES]
        )
        tags = np.full(len(items), self.tags.index("O") if "O" in self.tags else len(self.tags))
        tags[inside] = codes[prefixes, entities.type[owner[inside]]]
        values = self.values(tags, schemes.IOB2, inside[:0])
        tagged = self.tagged(tags, items)
        values[CLASS][tagged.positions] = self.label[codes[tagged.written_in(scheme), tagged.types]]
        return values

    @cached_property
    def class_table(self) -> Ints:
        """The class of each prefix and type."""
        return np.array(
            [[self.class_of.get((p, name), len(self.classes)) for name in self.types] for p in PREFIXES]
        )


def _with_all_prefixes(label_map: Mapping[str, str], tags: TagSet) -> dict[str, str]:
    """Extend the label map, so that an entry such as PER → person also maps B-PER to B-person, and so on."""
    prefixed = {
        f"{letter}{separator}{spelling}": "O" if target == "O" else f"{letter}-{target}"
        for spelling, target in label_map.items()
        if tags.has_entities and target in ("O", *tags.types)
        for letter in _LETTERS
        for separator in "-_"
    }
    return prefixed | dict(label_map)


class TagField(LabelField):
    """A value is an index into the tag set's tags, whichever scheme and style the file uses."""

    def __init__(
        self,
        tags: TagSet,
        spelling: Spelling,
        order: Sequence[str] = (),
        template_scheme: Scheme = schemes.IOB2,
        unprefixed: bool = False,
    ) -> None:
        self.tagset = tags
        self.template_scheme = template_scheme
        self.unprefixed = unprefixed
        self.types = {caseless(name): name for name in tags.types[:-1]}
        super().__init__(
            tags.tags, replace(spelling, label_map=_with_all_prefixes(spelling.label_map, tags)), order
        )
        self.offered = tags.classes

    def respelt(self, folded: str) -> Decoded | None:
        matches = filter(None, (style.fullmatch(folded.upper()) for style in _STYLES))
        tags = [(_LETTERS[match["letter"]], caseless(match["type"]) or UNTYPED) for match in matches]
        if self.unprefixed:
            tags.append(("I", folded))
        for prefix, name in tags:
            if (code := self.tagset.code_of.get((prefix, self.types.get(name, "")))) is not None:
                return Decoded(code)
        return None

    def _numbered(self, cell: Cell) -> Decoded:
        """Read a list with a score for each class as the number of the class with the highest score."""
        scores = lists.flat(cell) if self.listed and lists.is_list(cell) else None
        if not scores or len(scores) != len(self.listed) or not all(map(is_number, scores)):
            return super()._numbered(cell)
        best = super()._numbered(int(np.argmax(list(map(number_of, scores)))))
        return Decoded(best.code, "Took the class with the highest score.")

    def is_well_formed(self, cell: Cell) -> bool:
        if not self.tagset.has_entities:
            return super().is_well_formed(cell)
        text = text_of(cell)
        return bool(_STYLES[0].fullmatch(text.strip())) and not strays([*self.offered, text])

    def respells(self, name: str, unused: Sequence[str]) -> bool:
        """For an entity tag, compare only its type with the task's types that the run never uses."""
        if not self.tagset.has_entities:
            return super().respells(name, unused)
        used_types = {tag[2:] for tag in self.offered if tag not in unused}
        unused_types = [type_name for type_name in self.types.values() if type_name not in used_types]
        return super().respells(name[2:], unused_types)

    def cause(self, cell: Cell) -> Cause:
        text = text_of(cell)
        if caseless(text) in self.types:
            return " Entity types need B- on their first token and I- on the others.", [{"run_scheme": "IO"}]
        if self.types and _STYLES[0].fullmatch(text.strip()):
            advice = f"{suggestion(text, self.offered)} Use only the task's entity types."
            return advice, [{"label_map": ...}, {"lenient": True}]
        return super().cause(cell)

    def placeholders(self, chance: Floats) -> list[str]:
        """Return random tags, each of which is O or a complete entity of one token."""
        single_prefix = {"IOB2": "B", "IOE2": "E", "BIOES": "S"}.get(self.template_scheme.name, "I")
        meanings = zip(self.tagset.tags, self.tagset.meanings, strict=False)
        tags = [
            tag for tag, meaning in meanings if meaning is None or meaning[0] == single_prefix
        ] or self.offered
        return [tags[int(number * len(tags))] for number in chance.tolist()]
