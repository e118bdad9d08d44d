"""What all figures for a paper share: their style, their size and their files."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from io import BytesIO
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FigureFormat = Literal["svg", "pdf"]
COLUMN_WIDTH = 3.15  # inches, so that two fill the width of a paper's page
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.handlelength": 4,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "curves",
    "pdf.fonttype": 42,  # TrueType, because publishers refuse Type 3 fonts
}


def saved(draw: Callable[[], Figure], form: FigureFormat, signature: str) -> bytes:
    """Return the content of a figure's file. The same figure always gives the same bytes."""
    from matplotlib import style

    about = f"score-submission {signature}"
    metadata = (
        {"Date": None, "Description": about} if form == "svg" else {"CreationDate": None, "Subject": about}
    )
    file = BytesIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        if form == "svg":  # an SVG viewer supplies the fonts, so a glyph that is missing here does not matter
            warnings.filterwarnings("ignore", "Glyph .* missing")
        draw().savefig(file, format=form, metadata=metadata)
    return file.getvalue()
