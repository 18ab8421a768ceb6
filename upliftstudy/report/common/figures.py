"""What every Matplotlib figure shares. Importing this module imports Matplotlib, so callers do it late."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from rich.text import Text

from upliftstudy.errors import InputError
from upliftstudy.report.common.escaping import one_line
from upliftstudy.report.common.text import wrapped

INK, SOFT, OURS, PALE, REGION = "#1b1f24", "#555e69", "#17457f", "#c9d8ec", "#e4ebe6"
FAILING = "#b8480a"
# Okabe and Ito's colours, each with its own dash and marker, so that no plot relies on colour alone.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1b1f24")
_DASHES = ("-", "--", "-.", (0, (1, 1)), (0, (5, 1, 1, 1, 1, 1)))
_MARKERS = "os^Dv<>P"
_STYLE: Any = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": SOFT,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "legend.frameon": False,
    "text.parse_math": False,  # A dollar sign in a model's name is text.
    "text.usetex": False,
    "pdf.fonttype": 42,  # Many journals refuse the default, Type 3.
    "svg.fonttype": "none",
    "svg.hashsalt": "upliftstudy",
}
_UNDATED: dict[str, Any] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": dict.fromkeys(("CreationDate", "Creator", "Producer")),
    "png": {},
}


class Plot(Figure):
    """A figure that shows itself in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        return image(self, "png")


@contextmanager
def new_figure(width: float, height: float) -> Iterator[Figure]:
    with matplotlib.style.context(["default", _STYLE]):
        yield Plot(figsize=(width, height), layout="constrained")


def image(figure: Figure, kind: str) -> bytes:
    if kind not in _UNDATED:
        raise InputError(f'cannot draw a ".{kind}" file. End its name in .svg, .pdf or .png.')
    content = io.BytesIO()
    # A glyph that the bundled font lacks is still text in an SVG, and not worth a warning.
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings(action="ignore", category=UserWarning):
        figure.savefig(content, format=kind, dpi=150, metadata=_UNDATED[kind])
    return content.getvalue()


def embedded(figure: Figure) -> str:
    """The address of an image that a page carries within itself."""
    return "data:image/svg+xml;base64," + base64.b64encode(image(figure, "svg")).decode()


def look(index: int) -> dict[str, Any]:
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "marker": _MARKERS[index % len(_MARKERS)],
    }


def label(text: str, longest: int = 44) -> str:
    shortened = Text(one_line(text))
    shortened.truncate(longest, overflow="ellipsis")
    return shortened.plain


def shortened(text: str, width: int, most_lines: int) -> list[str]:
    """Wrapped, and cut short with an ellipsis if that takes more lines."""
    lines = wrapped(text, width)
    return [*lines[: most_lines - 1], label(" ".join(lines[most_lines - 1 :]), width)] if lines[most_lines:] else lines
