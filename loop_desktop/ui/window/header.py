"""The bar above a chat: its title, its project, and a few buttons."""

from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QWidget

from loop_desktop.host.folders import folder_name
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.key_hints import hint_command
from loop_desktop.ui.widgets.buttons import IconButton
from loop_desktop.ui.widgets.plain_text import LineLabel, tooltip

ROOM_FOR_PROJECT = 560
"""In less, the title, the project and the branch would all be cut to a few letters."""
FEWEST_LETTERS = 6


class _Aside(LineLabel):
    """It is left blank where it would be cut to a letter or two."""

    def paintEvent(self, event: QPaintEvent, /) -> None:
        least = self.fontMetrics().horizontalAdvance(self.text()[:FEWEST_LETTERS])
        if self.contentsRect().width() + 1 >= least:
            super().paintEvent(event)


class Header(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._folder = ""
        self._branch = ""
        self._marks_focus = False
        self.setObjectName("header")
        self.setFixedHeight(46)
        self.title = LineLabel("title")
        self.project = _Aside("muted")
        self.thinking = _command_button(context, "brain", "thinking")
        self.thinking.setCheckable(True)
        self.thinking.clicked.connect(lambda shown: context.change(show_thinking=shown))
        self.follow = _command_button(context, "chevrons-down", "follow")
        self.follow.setCheckable(True)
        self.sidebar = _command_button(context, "panel-left", "sidebar")
        self.find_button = _command_button(context, "search", "find")
        self.outline = _command_button(context, "list-tree", "outline")
        self.more = _command_button(context, "ellipsis", "menu")
        row = QHBoxLayout(self)
        self._row = row
        row.setContentsMargins(18, 0, 11, 0)
        row.setSpacing(2)
        row.addWidget(self.sidebar)
        row.addWidget(self.title)
        row.addSpacing(6)
        row.addWidget(self.project)
        self.beside_title = QHBoxLayout()
        self.beside_title.setContentsMargins(6, 0, 0, 0)
        row.addLayout(self.beside_title)
        row.addStretch(1)
        row.addSpacing(12)
        self.buttons = QHBoxLayout()
        """Features add theirs here."""
        row.addLayout(self.buttons)
        self._extras = QWidget()
        """The menu has these too, so they give way to the title."""
        extras = QHBoxLayout(self._extras)
        extras.setContentsMargins(0, 0, 0, 0)
        extras.setSpacing(2)
        for button in (self.follow, self.thinking, self.find_button, self.outline):
            extras.addWidget(button)
        row.addWidget(self._extras)
        row.addWidget(self.more)
        context.changed.connect(self._follow_settings)
        self._follow_settings()

    def describe(self, title: str, project: str) -> None:
        self.title.setText(title)
        self.title.setToolTip(tooltip(title))
        self._folder = project
        self.name_branch(self._branch)

    def name_branch(self, branch: str) -> None:
        self._branch = branch
        project = "" if branch and self.width() < ROOM_FOR_PROJECT else folder_name(self._folder)
        self.project.setText(" · ".join(filter(None, (project, branch))))
        self.project.setToolTip(tooltip(f"{self._folder}\n{branch}".strip()))

    def offer_sidebar(self, offered: bool) -> None:
        self.sidebar.setVisible(offered)
        self._row.setContentsMargins(9 if offered else 18, 0, 11, 0)

    def mark_focus_below(self, is_marked: bool) -> None:
        """Colour the lower edge, to show that the keyboard is in the timeline."""
        if is_marked != self._marks_focus:
            self._marks_focus = is_marked
            self.update()

    def paintEvent(self, event: QPaintEvent, /) -> None:
        super().paintEvent(event)
        if self._marks_focus:
            with QPainter(self) as painter:
                painter.fillRect(0, self.height() - 1, self.width(), 1, self._context.theme["focus"])

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self.name_branch(self._branch)
        self._extras.setVisible(self.width() >= ROOM_FOR_PROJECT)

    def _follow_settings(self) -> None:
        self.thinking.setChecked(self._context.settings.current.show_thinking)


def _command_button(context: Context, icon: str, command: str) -> IconButton:
    button = IconButton(context, icon, "")
    hint_command(context, button, command)
    return button
