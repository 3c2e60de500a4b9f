"""How the lines look that record a commit, a push, a pull request and a second opinion."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from loop_desktop.conversation.delivery import MilestoneKind
from loop_desktop.host.language import tr
from loop_desktop.timeline.calls import RowAction
from loop_desktop.timeline.milestone_rows import MilestoneRow
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.controls import RowButton
from loop_desktop.ui.timeline.rows.layout import Layout, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import Line
from loop_desktop.ui.widgets.monogram import draw_monogram

_ICONS = {
    MilestoneKind.COMMIT: "git-commit-horizontal",
    MilestoneKind.PUSH: "arrow-up-from-line",
    MilestoneKind.FORCED_PUSH: "arrow-up-from-line",
    MilestoneKind.PULL_REQUEST: "git-pull-request",
    MilestoneKind.STRAY_EDIT: "triangle-alert",
}


class MilestoneLayout(Layout[MilestoneRow]):
    def lay_out(self) -> None:
        done = self.row.milestone
        theme = self.theme
        px = theme.px
        self.height = px(32)
        right: float = self.frame.width
        self._undo = None
        if done.snapshots and not self.frame.on_paper:
            self._undo = RowButton(theme, right, self.height / 2, "undo-2", tr("Undo"), outlined=True)
            self.targets = [self._undo.target(RowAction("undo_stray_edit", done.id))]
            right = self._undo.area.left() - px(8)
        is_review = done.kind is MilestoneKind.REVIEW
        self._is_link = bool(done.url) or (is_review and bool(done.count or done.has_reply))
        self._summary = Line(self.row.summary(), theme.body, px(24), 0, self.height, right - px(24))
        x = round(self._summary.area.right()) + px(5)
        detail_font = theme.body if done.url or is_review else theme.panel
        self._detail = Line(self.row.detail(), detail_font, x, 0, self.height, right - x)
        if done.url:
            self.targets = [Target([self._detail.area], lambda host: host.open_link(done.url), done.url, done.url)]
        elif self._is_link:
            action = RowAction("show_findings", done.reviewed, done.subject)
            self.targets = [Target([self._detail.area], lambda host: host.ask(action), self.row.detail())]

    def default_target(self) -> Target | None:
        return self.targets[0] if self.targets else None

    def tooltip_at(self, point: QPointF) -> str:
        is_cut = self._summary.is_cut or self._detail.is_cut
        return super().tooltip_at(point) or (self.row.text() if is_cut else "")

    def paint(self, painter: QPainter, state: PaintState) -> None:
        done = self.row.milestone
        theme = self.theme
        ink = theme["warning" if done.kind is MilestoneKind.STRAY_EDIT else "muted"]
        centre = QPointF(theme.px(8), self.height / 2)
        if done.kind in _ICONS:
            draw_icon(painter, _ICONS[done.kind], ink, centre, theme.px(16))
        else:
            draw_monogram(painter, theme, done.agent, centre, theme.px(18))
        self._summary.paint_selection(painter, theme, state)
        self._summary.paint(painter, ink)
        self._detail.paint(painter, theme["accent" if self._is_link else "muted"])
        if self._undo:
            self._undo.paint(painter, lit=state.target == 0)
