"""Keeps the keys that a widget names up to date while the user changes them."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.keymap import Keymap


def follow_keys(context: Context, owner: QObject, show: Callable[[Keymap], object]) -> None:
    """Call `show` now, and after each change of the keys for as long as `owner` lasts."""
    _Follower(context, owner, show)


def hint_command(context: Context, button: QWidget, command: str) -> None:
    """Give a button that has no label its command's title and key, as its tooltip and its name."""

    def show(keymap: Keymap) -> None:
        button.setToolTip(keymap.hint(command))
        button.setAccessibleName(keymap.hint(command))

    follow_keys(context, button, show)


class _Follower(QObject):
    def __init__(self, context: Context, owner: QObject, show: Callable[[Keymap], object]) -> None:
        super().__init__(owner)
        self._context = context
        self._show = show
        context.keys_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self._show(self._context.keymap)
