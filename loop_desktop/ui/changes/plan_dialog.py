"""The list of what an undo, a redo or a discard would do, in which the user ticks the files."""

from collections.abc import Callable

from PySide6.QtCore import (
    QAbstractListModel,
    QEvent,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
)
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from loop_desktop.core.requests.undo import PlannedFile, ShownPlan
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.changes.layouts import paint_tick_box
from loop_desktop.ui.timeline.rows.shapes import Line, card
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind

ROW_HEIGHT = 42
ROWS_IN_SIGHT = 7


class PlanDialog(ConfirmDialog):
    def __init__(
        self,
        parent: QWidget,
        context: Context,
        title: str,
        plan: ShownPlan,
        agreed: Callable[[ShownPlan, set[str]], object],
    ) -> None:
        # Those that need a look come first, lest a long list hide them.
        files = sorted(plan.files, key=lambda file: -2 * bool(file.conflict) - bool(file.doubt))
        kind = DialogKind.DESTRUCTIVE if plan.kind == "discard" else DialogKind.ORDINARY
        super().__init__(parent, title, _explanation(plan, files), "", lambda: agreed(plan, self.chosen), kind)
        self._plan = plan
        self._files = files
        self._is_blocked = plan.kind == "bring" and any(file.conflict for file in files)
        self.chosen = {file.path for file in files if not file.conflict and not file.doubt}
        self.list = QListView()
        self.list.setObjectName("plan")
        self.list.setAccessibleName(tr("Files"))
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setLayoutMode(QListView.LayoutMode.Batched)
        self.list.setItemDelegate(_Delegate(self, context, plan, files))
        self.list.setModel(_Files(self, plan, files, self.chosen))
        self.list.clicked.connect(self._toggle)
        self.list.setFixedHeight(ROW_HEIGHT * min(ROWS_IN_SIGHT, len(self._files)) + 10)
        self.list.setVisible(bool(self._files))
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        self.list.installEventFilter(self)
        self.column.insertWidget(2, self.list)
        for number, warning in enumerate(_warnings(plan), 3):
            self.column.insertWidget(number, plain_text.label(warning, "caution"))
        self.setMinimumWidth(min(600, parent.window().width() - 16))
        self._count()

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        is_press = event.type() == QEvent.Type.KeyPress
        if watched is self.list and isinstance(event, QKeyEvent) and is_press and event.key() == Qt.Key.Key_Space:
            self._toggle(self.list.currentIndex())
            return True
        return super().eventFilter(watched, event)

    def _toggle(self, index: QModelIndex) -> None:
        file = self._files[index.row()]
        if not file.conflict and (self._plan.kind != "bring" or file.doubt):
            together = (other.path for other in self._files if file.group and other.group == file.group)
            self.chosen ^= {file.path, *together}
            self.list.model().dataChanged.emit(index, index)
            self.list.viewport().update()
            self._count()

    def _count(self) -> None:
        count = len(self.chosen)
        if self._plan.kind == "undo":
            self.yes.setText(plural(count, "Undo {n} file", "Undo {n} files"))
        elif self._plan.kind == "redo":
            self.yes.setText(plural(count, "Redo {n} file", "Redo {n} files"))
        elif self._plan.kind == "bring":
            self.yes.setText(plural(count, "Bring in {n} file", "Bring in {n} files"))
        else:
            self.yes.setText(plural(count, "Discard {n} file", "Discard {n} files"))
        if not self._files:
            self.yes.setText(tr("OK"))
        self.yes.setEnabled(not self._is_blocked and (bool(count) or not self._files))


class _Files(QAbstractListModel):
    """The rows are described only when they are asked for, since a plan can have tens of thousands."""

    def __init__(self, parent: QWidget, plan: ShownPlan, files: list[PlannedFile], chosen: set[str]) -> None:
        super().__init__(parent)
        self._plan = plan
        self._files = files
        self._chosen = chosen

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex = QModelIndex(), /) -> int:  # noqa: B008
        return len(self._files)

    def data(self, index: QModelIndex | QPersistentModelIndex, /, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        file = self._files[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{file.path}, {outcome_of(self._plan, file)}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_text.tooltip(f"{file.path}\n{outcome_of(self._plan, file)}")
        if role != Qt.ItemDataRole.CheckStateRole or file.conflict:
            return None
        if file.path in self._chosen:
            return Qt.CheckState.Checked.value
        return Qt.CheckState.Unchecked.value


class _Delegate(QStyledItemDelegate):
    def __init__(self, parent: QWidget, context: Context, plan: ShownPlan, files: list[PlannedFile]) -> None:
        super().__init__(parent)
        self._context = context
        self._plan = plan
        self._files = files

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /) -> QSize:
        return QSize(100, ROW_HEIGHT)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /
    ) -> None:
        theme = self._context.theme
        file = self._files[index.row()]
        area: QRect = option.rect
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_HasFocus:
            card(painter, QRectF(area), 7, theme["code"], theme["focus"], ends=(True, True))
        centre = QRectF(area.x(), area.y(), 36, area.height()).center()
        if file.conflict:
            draw_icon(painter, "triangle-alert", theme["error"], centre, 16)
        else:
            is_ticked = index.data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.Checked.value
            paint_tick_box(painter, theme, centre, ticked=is_ticked)
        room = area.width() - 44
        Line(file.path, font(13), area.x() + 36, area.y() + 3, 19, room, is_path=True).paint(painter, theme["ink"])
        colour = "warning" if file.doubt else "muted"
        outcome = Line(outcome_of(self._plan, file), font(12), area.x() + 36, area.y() + 21, 17, room)
        outcome.paint(painter, theme["error" if file.conflict else colour])
        painter.restore()


def outcome_of(plan: ShownPlan, file: PlannedFile) -> str:
    if file.conflict:
        return tr("Conflict, left as it is: {reason}", reason=file.conflict)
    if file.doubt:
        return tr("Check first: {reason}", reason=file.doubt)
    if file.moved_from:
        return tr("Will be moved back from {path}", path=file.moved_from)
    words = {
        "delete": tr("Will be deleted"),
        "create": tr("Will be recreated"),
        "merge": tr("Will be restored, keeping later edits"),
        "restore": tr("Will be restored"),
    }
    if plan.kind == "bring":
        words |= {"create": tr("Will be added"), "restore": tr("Will be changed"), "merge": tr("Will be merged")}
    elif plan.kind == "discard":
        words["merge"] = words["restore"]
    return words[file.action]


def needs_a_look(plan: ShownPlan) -> bool:
    """Tell whether a plan has a conflict, a doubt or a warning, which only this dialog shows."""
    return bool(_warnings(plan)) or any(file.conflict or file.doubt for file in plan.files)


def _explanation(plan: ShownPlan, files: list[PlannedFile]) -> str:
    if not files:
        return tr("No file needs changing.")
    if plan.kind == "bring" and any(file.conflict for file in files):
        return tr("There is a conflict, so nothing is brought in and both sides stay as they are.")
    if plan.kind == "bring":
        return tr(
            "The changes are copied in without a commit, and the worktree stays. Files that they replace "
            "are backed up first."
        )
    return tr("Your files are backed up first, so you can reverse this.")


def _warnings(plan: ShownPlan) -> list[str]:
    warnings = []
    if plan.other_agent:
        text = tr("{agent} seems to be working in this folder now. An undo may spoil its work.", agent=plan.other_agent)
        warnings.append(text)
    if plan.left_out and plan.kind == "bring":
        warnings.append(tr("These files are not brought in: {paths}", paths=some_of(tuple(plan.left_out))))
    elif plan.left_out:
        warnings.append(tr("Also changed, but cannot be undone: {paths}", paths=some_of(tuple(plan.left_out))))
    if plan.is_partial:
        warnings.append(tr("Turns without a checkpoint are left out."))
    if plan.head_moved:
        warnings.append(
            tr("This turn made a commit or switched branch. Undo restores the files, but leaves that as it is.")
        )
    return warnings
