"""Esc twice stops the turn, as it does in an agent's own terminal."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.composer.composer import Composer
from loop_desktop.ui.timeline.view import TimelineView
from loop_desktop.ui.widgets import plain_text

SECOND_PRESS_MS = 1000


class DoubleEscape(QObject):
    """A press counts if it closed nothing, until another key. The hint is on show while a second would stop."""

    def __init__(self, composer: Composer, view: TimelineView, dock: QWidget, page: QWidget) -> None:
        super().__init__(dock)
        self._composer = composer
        self._view = view
        self._page = page
        self._left_composer = False
        self.hint = plain_text.label(tr("Press Esc again to stop"), "toast", page)
        self.hint.setWordWrap(False)
        self.hint.hide()
        self._timer = QTimer(self, singleShot=True, interval=SECOND_PRESS_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.hint.hide)
        composer.editor.escaped.connect(self._leave_composer)
        view.installEventFilter(self)
        dock.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        if event.key() != Qt.Key.Key_Escape:
            self.hint.hide()
        elif event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            if watched is self._view and self._view_has_something_to_close():
                self.hint.hide()
            else:
                self._count(leaves_composer=False)
        return False

    def _view_has_something_to_close(self) -> bool:
        view = self._view
        return bool(view.overlay or view.attention.focused_spot or view.attention.selected_range(view.timeline.rows))

    def _leave_composer(self) -> None:
        self._view.setFocus()
        self._count(leaves_composer=True)

    def _count(self, *, leaves_composer: bool) -> None:
        if not self._composer.can_stop:
            self.hint.hide()
        elif self.hint.isHidden():
            self._left_composer = leaves_composer
            self._show_hint()
        else:
            self.hint.hide()
            self._composer.stop()
            # What is typed next is a prompt, and must not run as the timeline's keys.
            if self._left_composer or leaves_composer:
                self._composer.setFocus()

    def _show_hint(self) -> None:
        self.hint.adjustSize()
        above = QPoint((self._composer.width() - self.hint.width()) // 2, -self.hint.height() - 6)
        self.hint.move(self._composer.mapTo(self._page, above))
        self.hint.show()
        self.hint.raise_()
        self._timer.start()
        announce(self._composer, self.hint.text())
