"""Estimation: arrays in, small frozen results out.

Modules load on first use, so that `import core` is free and `core.linkage.fit` just works.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from core.checks import DataError

if TYPE_CHECKING:
    from core import dissection, genemap, linkage, mixture, multinomial, normal

__all__ = ["DataError", "dissection", "genemap", "linkage", "mixture", "multinomial", "normal"]


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(f"module 'core' has no attribute {name!r}")
    return import_module(f"core.{name}")
