"""What the window takes from the desktop around it. Tests pass in their own."""

from PySide6 import QtWidgets
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from loop_desktop.host.clock import now_ms


class Desktop(QObject):
    changed = Signal()
    """A preference has changed."""

    def __init__(self) -> None:
        super().__init__()
        # The bindings invalidate the second of these as soon as nothing refers to the first.
        self._style = QGuiApplication.styleHints()
        self._hints = self._style.accessibility()
        self._read_stillness()
        self.changed.connect(self._read_stillness)
        self._hints.contrastPreferenceChanged.connect(self.changed)
        self._hints.motionPreferenceChanged.connect(self.changed)
        self._style.colorSchemeChanged.connect(self.changed)

    def has_tray(self) -> bool:
        return QtWidgets.QSystemTrayIcon.isSystemTrayAvailable()

    def prefers_dark(self) -> bool:
        return self._style.colorScheme() == Qt.ColorScheme.Dark

    def prefers_stillness(self) -> bool:
        """Tell whether reduced motion or high contrast is asked for; both turn the animations off."""
        return self._prefers_stillness

    def _read_stillness(self) -> None:
        self._prefers_stillness = (
            self._hints.motionPreference() == Qt.MotionPreference.ReducedMotion
            or self._hints.contrastPreference() == Qt.ContrastPreference.HighContrast
        )

    def now(self) -> int:
        return now_ms()

    def copy(self, text: str) -> bool:
        """Put text on the clipboard, and return whether it got there."""
        clipboard = QGuiApplication.clipboard()
        clipboard.setText(text)
        return clipboard.ownsClipboard() or clipboard.text() == text

    def open_url(self, url: str) -> bool:
        from PySide6.QtCore import QUrl
        from PySide6.QtGui import QDesktopServices

        return QDesktopServices.openUrl(QUrl(url))
