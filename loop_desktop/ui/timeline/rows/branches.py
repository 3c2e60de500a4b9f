"""The rows at both ends of a branch: a few words, a rule, and buttons that lead to the other end."""

from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from loop_desktop.host.language import tr
from loop_desktop.timeline.branch_rows import BranchRow, OriginRow, RewoundRow
from loop_desktop.timeline.calls import OpenRewound, RowAction, RowRequest
from loop_desktop.timeline.rows import Row
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.controls import RowButton
from loop_desktop.ui.timeline.rows.layout import Layout, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import Line

R = TypeVar("R", bound=Row, covariant=True)

_NARROW = 560


class _LinkLayout(Layout[R]):
    icon = "git-branch"

    def place(self, actions: Sequence[tuple[str, str, RowRequest]]) -> None:
        """Each action comes after its icon and its title. A narrow row shows only the icons."""
        px = self.theme.px
        height = px(28)
        self.top = px(10)
        self.height = self.top + height + px(4)
        self._middle = self.top + height / 2
        self._buttons: list[RowButton] = []
        self._right: float = self.frame.width
        targets: list[Target] = []
        has_room = self.frame.width >= px(_NARROW)
        for icon, title, action in () if self.frame.on_paper else reversed(actions):
            button = RowButton(self.theme, self._right, self._middle, icon, title if has_room else "")
            self._buttons.insert(0, button)
            targets.insert(0, button.target(action, title))
            self._right = button.area.left() - px(2)
        self.targets = targets
        self._line = Line(self.row.spoken(), self.theme.body, px(24), self.top, height, self._right - px(28))

    def default_target(self) -> Target | None:
        return self.targets[-1] if self.targets else None

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        draw_icon(painter, self.icon, theme["muted"], QPointF(theme.px(8), self._middle), theme.px(16))
        if self.row.text():
            self._line.paint_selection(painter, theme, state)
        self._line.paint(painter, theme["muted"])
        left = round(self._line.area.right()) + theme.px(10)
        painter.fillRect(left, round(self._middle), max(0, round(self._right) - left - theme.px(4)), 1, theme["line"])
        for number, button in enumerate(self._buttons):
            button.paint(painter, lit=state.target == number)


class OriginLayout(_LinkLayout[OriginRow]):
    def lay_out(self) -> None:
        branch = self.row.branch
        actions = [("corner-up-left", tr("Open the original"), RowAction("open_source", branch))]
        if self.row.has_brief:
            actions.insert(0, ("file-text", tr("Read the summary"), RowAction("read_brief", branch)))
        self.place(actions)


class BranchLayout(_LinkLayout[BranchRow]):
    def lay_out(self) -> None:
        self.place([("corner-down-right", tr("Open the branch"), RowAction("open_branch", self.row.link.branch))])


class RewoundLayout(_LinkLayout[RewoundRow]):
    icon = "history"

    def lay_out(self) -> None:
        self.place([("eye", tr("Show what was rewound"), OpenRewound(self.row.messages))])
