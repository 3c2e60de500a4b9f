"""Lets a page, such as the settings, take the whole window for a while."""

from PySide6.QtWidgets import QStackedWidget, QWidget
from shiboken6 import isValid

from loop_desktop.ui.base.context import Context
from loop_desktop.ui.chat.pages import ChatPages
from loop_desktop.ui.widgets.toast import Toast


class Cover(QStackedWidget):
    def __init__(self, context: Context, usual: QWidget, pages: ChatPages, toast: Toast) -> None:
        super().__init__()
        self._context = context
        self._pages = pages
        self._toast = toast
        self._toast_home = toast.parentWidget() or usual
        self._keymap = context.keymap
        self._focused: QWidget | None = None
        self.addWidget(usual)

    def show_page(self, page: QWidget | None) -> None:
        self._pages.is_covered = page is not None
        self._toast.float_over(page or self._toast_home)
        if page:
            self._keymap = self._context.keymap
            self._focused = self.window().focusWidget()
            self.setCurrentIndex(self.addWidget(page))
        else:
            self._uncover()
        self._pages.update_seen()

    def _uncover(self) -> None:
        if page := self.widget(1):
            self.removeWidget(page)
        if self._focused and isValid(self._focused) and self._focused.isVisible():
            self._focused.setFocus()
        else:
            self._pages.setFocus()
        if self._keymap is not self._context.keymap:
            # A chat's page names keys in many places.
            self._pages.rebuild_page()
