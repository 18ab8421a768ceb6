"""Self-contained pages: no script and no request. Jinja escapes every value."""

import html
from functools import cache
from typing import TYPE_CHECKING, Any

from upliftstudy.report.common.axis import Axis
from upliftstudy.report.common.dots import dot_plot
from upliftstudy.report.common.escaping import printable
from upliftstudy.report.common.numbers import percent, typeset, with_interval

if TYPE_CHECKING:
    import jinja2


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("upliftstudy.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {"typeset": typeset, "percent": percent, "with_interval": with_interval}
    templates.globals |= {"Axis": Axis, "dot_plot": dot_plot}
    return templates


def render(template: str, **values: Any) -> str:
    return printable(_templates().get_template(template).render(values)) + "\n"


def framed(page: str, height: int) -> str:
    """A page for a notebook cell. The frame keeps its styles and the notebook's apart."""
    return f'<iframe sandbox srcdoc="{html.escape(page)}" style="width:100%;height:{height}px;border:0"></iframe>'
