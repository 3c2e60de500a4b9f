"""Telling screen readers of something that has no focus."""

from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QWidget


def announce(source: QWidget, message: str) -> None:
    QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(source, message))
