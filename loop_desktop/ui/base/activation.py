"""Putting a window in front of the user."""

from PySide6.QtWidgets import QWidget


def bring_forward(window: QWidget) -> None:
    if window.isMinimized():
        window.showNormal()
    window.show()
    window.raise_()
    window.activateWindow()
