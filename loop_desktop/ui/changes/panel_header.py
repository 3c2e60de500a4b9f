"""The head of the Changes panel: its branch, its scopes, and how diffs are shown."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLayout, QTabBar, QVBoxLayout

from loop_desktop.core.requests.delivery import Standing
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton

ROOM_FOR_ONE_LINE = 880
ROOM_FOR_TITLE = 520


class PanelHeader(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("header")
        self._title = plain_text.LineLabel("title")
        self._title.setText(tr("Changes"))
        self.branch = FlatButton(context, muted=True)
        self.branch.hide()
        self.review = FlatButton(context, tr("Ask for a review"), icon_name="scan-search", muted=True)
        self.review.trailing_icon = "chevron-down"
        self.scopes = QTabBar()
        self.scopes.setObjectName("segments")
        self.scopes.setAccessibleName(tr("Which changes"))
        self.scopes.setDrawBase(False)
        self.scopes.setExpanding(False)
        self.scopes.setUsesScrollButtons(False)
        for title in (tr("This turn"), tr("This chat"), tr("Uncommitted"), tr("Branch")):
            self.scopes.addTab(title)
        self.files = IconButton(context, "folder-tree", context.keymap.hint("jump_to_file"))
        self.split = IconButton(context, "columns-2", context.keymap.hint("side_by_side"))
        self.split.setCheckable(True)
        self.more = IconButton(context, "ellipsis", tr("More for these changes"))
        self.close_button = IconButton(context, "x", tr("Close (Esc)"))
        self._first = QHBoxLayout()
        self._first.addStrut(45)
        self._first.addWidget(self._title)
        self._first.addWidget(self.branch)
        self._first.addStretch(1)
        self._first.addWidget(self.review)
        for button in (self.split, self.more, self.close_button):
            self._first.addWidget(button)
        self._second = QHBoxLayout()
        self._second.addStretch(1)
        self._second.addWidget(self.files)
        column = QVBoxLayout(self)
        column.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        column.setContentsMargins(13, 0, 8, 0)
        column.setSpacing(0)
        for line in (self._first, self._second):
            line.setSpacing(4)
            column.addLayout(line)
        self._arrange()

    def show_standing(self, standing: Standing) -> None:
        route = standing.route
        words = [route.branch or route.head[:7]]
        if route.default_branch and not route.is_on_default:
            words.append(f"→ {route.default_branch}")
        ahead = f"↑{standing.ahead}" * bool(standing.ahead and route.remote)
        behind = f"↓{standing.behind}" * bool(standing.behind)
        self.branch.hint = f"{ahead} {behind}".strip()
        self.branch.set_label(" ".join(words))
        lines = [tr("Switch or create a git branch…")]
        if route.pushed:
            counts = {"ahead": standing.ahead, "behind": standing.behind, "destination": route.destination}
            lines.append(tr("{ahead} ahead of {destination} and {behind} behind, when last fetched", **counts))
        self.branch.setToolTip(plain_text.tooltip("\n".join(lines)))
        self.branch.show()

    def show_reviewer(self, agent: str) -> None:
        self.review.set_label(tr("{agent} is reviewing…", agent=agent) if agent else tr("Ask for a review"))
        self.review.set_look("scan-search", accented=bool(agent))

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self._arrange()

    def _arrange(self) -> None:
        self._title.setVisible(self.width() >= ROOM_FOR_TITLE)
        is_one_line = self.width() >= ROOM_FOR_ONE_LINE
        line, other = (self._first, self._second) if is_one_line else (self._second, self._first)
        if line.indexOf(self.scopes) < 0:
            other.removeWidget(self.scopes)
            line.insertWidget(line.indexOf(self.review) + 1, self.scopes, 0, Qt.AlignmentFlag.AlignVCenter)
            self._second.setContentsMargins(0, 0, 0, 8 * (not is_one_line))
