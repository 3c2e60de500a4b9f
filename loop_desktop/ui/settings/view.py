"""The page of settings, which shows one section, or what a search finds in all of them."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.settings.navigation import Navigation
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.settings_form import FarSettings, SettingsForm
from loop_desktop.ui.widgets.settings_page import SettingsPage
from loop_desktop.ui.widgets.split import NARROW
from loop_desktop.ui.widgets.tab_order import focus_first

WIDEST_COLUMN = 1016


class SettingsView(QWidget):
    left = Signal()
    """The user wants to go back to the chats."""

    def __init__(
        self, context: Context, pages: Sequence[SettingsPage], problem: str, far: FarSettings | None = None
    ) -> None:
        """Pages with the same title make one section. With `far`, those that are per machine are that one's."""
        super().__init__()
        self.setAccessibleName(tr("Settings"))
        forms: dict[str, SettingsForm] = {}
        sections = []
        for page in pages:
            if page.title not in forms:
                forms[page.title] = SettingsForm(context, page.title, far if page.is_per_machine else None)
                sections.append(page)
            page.fill(forms[page.title])
        self.forms = list(forms.values())
        self._per_machine = [forms[page.title] for page in sections if page.is_per_machine]
        self.fields = {name: field for form in self.forms for name, field in form.fields.items()}
        self.navigation = Navigation(context, sections)
        self.problem = plain_text.label(problem, "problem")
        self._nothing = plain_text.label(tr("No setting matches."), "lead")
        self.section = 0
        self._header = _header()
        self._area = self._scrolling([self.problem, self._nothing, *self.forms])
        self.problem.setVisible(bool(problem))
        body = QVBoxLayout()
        body.addWidget(self._header)
        body.addWidget(self._area, 1)
        self._frame = QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        self._frame.setContentsMargins(0, 0, 0, 0)
        self._frame.setSpacing(0)
        self._frame.addWidget(self.navigation)
        self._frame.addLayout(body, 1)
        self.navigation.back.clicked.connect(self.left)
        self.navigation.chosen.connect(self.show_section)
        self.navigation.search.textChanged.connect(self._show_matches)
        self.navigation.search.returnPressed.connect(lambda: focus_first(self._content))
        self.navigation.list.itemActivated.connect(lambda: focus_first(self._content))
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._keep_in_sight)
        self.show_section(0)

    def offer_machines(self, make_switch: Callable[[], QWidget]) -> None:
        for form in self._per_machine:
            form.add_beside_title(make_switch())

    def show_section(self, number: int) -> None:
        self.section = number
        self.navigation.mark(number)
        self.navigation.search.clear()
        self._show_matches("")

    def reveal(self, name: str) -> None:
        """Go to a field."""
        self.show_section(next(number for number, form in enumerate(self.forms) if name in form.fields))
        focus_first(self.fields[name])

    def start_search(self) -> None:
        self.navigation.search.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.navigation.search.selectAll()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        focused = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(focused, QPushButton):
            focused.click()
        elif event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.navigation.search.text():
            self.start_search()
            self.navigation.search.clear()
        else:
            self.left.emit()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        narrow = self.width() < NARROW
        self.navigation.arrange(narrow=narrow)
        self._header.setVisible(not narrow)
        if narrow:
            self._frame.setDirection(QBoxLayout.Direction.TopToBottom)
            self._column.setContentsMargins(14, 16, 14, 24)
        else:
            self._frame.setDirection(QBoxLayout.Direction.LeftToRight)
            self._column.setContentsMargins(32, 34, 32, 32)

    def _scrolling(self, parts: list[QWidget]) -> QScrollArea:
        self._content = QWidget()
        self._content.setMaximumWidth(WIDEST_COLUMN + 64)
        self._column = QVBoxLayout(self._content)
        self._column.setSpacing(28)
        for part in parts:
            self._column.addWidget(part)
        self._column.addStretch(1)
        area = QScrollArea(widgetResizable=True)
        area.setObjectName("bare")
        area.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(self._content)
        return area

    def _show_matches(self, query: str) -> None:
        words = query.casefold().split()
        for number, form in enumerate(self.forms):
            has_matches = form.narrow(words)
            form.setVisible(has_matches if words else number == self.section)
        found = [form.title for form in self.forms if not form.isHidden()]
        self._nothing.setVisible(not found)
        self._area.verticalScrollBar().setValue(0)
        if words:
            self.navigation.list.clearSelection()
            announce(self, tr(", ").join(found) or self._nothing.text())
        else:
            self.navigation.list.item(self.section).setSelected(True)

    def _keep_in_sight(self, _: QWidget | None, focused: QWidget | None) -> None:
        if focused and self._content.isAncestorOf(focused) and not QApplication.mouseButtons():
            self._area.ensureWidgetVisible(focused)


def _header() -> QFrame:
    header = QFrame()
    header.setObjectName("header")
    header.setFixedHeight(46)
    row = QHBoxLayout(header)
    row.setContentsMargins(18, 0, 11, 0)
    row.addWidget(plain_text.label(tr("Settings"), "title"))
    return header
