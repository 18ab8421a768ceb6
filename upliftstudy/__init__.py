"""Checkable claims about uplift (CATE) models.

Only the names in `__all__`, here and in `upliftstudy.metrics` and `upliftstudy.kinds`, are public.
They are listed in `_public.py`, and load on first use, so that a command imports only what it runs.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from upliftstudy._public import *  # noqa: F403
    from upliftstudy._public import __all__ as __all__
else:

    def __getattr__(name):
        if name.isidentifier() and find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        public = import_module(f"{__name__}._public")
        if name not in (*public.__all__, "__all__"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(public, name))

    def __dir__():
        return {*globals(), *__getattr__("__all__")}
