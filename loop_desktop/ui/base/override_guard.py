"""Keeps an exception in a method that Qt calls from crashing the process.

Python 3.11 builds the object of an exception such as `AttributeError` only when a handler first meets it. PySide6 6.12
reads that object without checking, so one that reaches it unbuilt is a segmentation fault instead of a traceback.
From Python 3.12 on, an exception is built when it is raised.
"""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject


def guard_overrides() -> None:
    """Give a handler to every method with which a later class of ours overrides one of Qt's."""
    if sys.version_info < (3, 12):
        QObject.__init_subclass__ = classmethod(_guard_class)  # type: ignore[assignment,method-assign]


def _guard_class(cls: type) -> None:
    if cls.__module__.startswith("loop_desktop."):
        qt_base = next(base for base in cls.__mro__ if base.__module__.startswith("PySide6."))
        for name, method in list(vars(cls).items()):
            if inspect.isfunction(method) and not name.startswith("_") and hasattr(qt_base, name):
                setattr(cls, name, _with_handler(method))


def _with_handler(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def guarded(*arguments: Any, **named: Any) -> Any:
        try:
            return method(*arguments, **named)
        except Exception:
            raise

    return guarded
