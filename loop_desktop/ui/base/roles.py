"""Roles for screen readers, for painted widgets and cards. Qt would call each of them a border."""

from functools import cache

from PySide6.QtCore import QObject
from PySide6.QtGui import QAccessible, QAccessibleInterface
from PySide6.QtWidgets import QAccessibleWidget, QWidget

_PROPERTY = "accessibleRole"


def set_role(widget: QWidget, role: QAccessible.Role) -> None:
    """Call this before the widget is named or shown, since Qt asks for its role only once."""
    _install()
    widget.setProperty(_PROPERTY, role.value)


def _interface_for(_: str, subject: QObject) -> QAccessibleInterface | None:
    if isinstance(subject, QWidget) and (role := subject.property(_PROPERTY)):
        return QAccessibleWidget(subject, QAccessible.Role(role))
    return None


@cache
def _install() -> None:
    QAccessible.installFactory(_interface_for)
