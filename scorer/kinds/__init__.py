"""All that differs between the kinds of task. Each is one file or folder, from its values to its metrics."""

from typing import cast

from scorer.kinds.base import Kind, Tally
from scorer.kinds.classification import Classification
from scorer.kinds.multilabel.kind import Multilabel
from scorer.kinds.regression.kind import Regression
from scorer.kinds.spans.kind import Spans
from scorer.kinds.tagging.kind import Tagging

# The one place where a kind's own type of tally is forgotten. That is safe because a task gets its metrics
# from its own kind's catalogue, and from nowhere else.
KINDS = {
    kind.name: cast(type[Kind[Tally]], kind)
    for kind in (Tagging, Classification, Regression, Multilabel, Spans)
}
