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
    shows_current = False
    """The current row stays marked while the focus is elsewhere."""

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
        self.files = files
        self.chosen = {file.path for file in files if not file.conflict and not file.doubt}
        self.list = QListView()
        self.list.setObjectName("plan")
        self.list.setAccessibleName(tr("Files"))
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setLayoutMode(QListView.LayoutMode.Batched)
        self.list.setItemDelegate(_Delegate(self, context))
        self.list.setModel(_Files(self))
        self.list.clicked.connect(self._toggle)
        self.list.setFixedHeight(ROW_HEIGHT * min(ROWS_IN_SIGHT, len(self.files)) + 10)
        self.list.setVisible(bool(self.files))
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        self.list.installEventFilter(self)
        self.column.insertWidget(2, self.list)
        for number, warning in enumerate(_warnings(plan), 3):
            label = plain_text.label(warning, "caution")
            label.setToolTip(plain_text.tooltip("\n".join(plan.left_out)))
            self.column.insertWidget(number, label)
        self.setMinimumWidth(min(600, parent.window().width() - 16))
        self.describe()

    def outcome_of(self, file: PlannedFile) -> str:
        return outcome_of(self._plan, file)

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        is_press = event.type() == QEvent.Type.KeyPress
        if watched is self.list and isinstance(event, QKeyEvent) and is_press and event.key() == Qt.Key.Key_Space:
            self._toggle(self.list.currentIndex())
            return True
        return super().eventFilter(watched, event)

    def _toggle(self, index: QModelIndex) -> None:
        file = self.files[index.row()]
        if not file.conflict and (self._plan.kind != "bring" or file.doubt):
            together = (other.path for other in self.files if file.group and other.group == file.group)
            self.chosen ^= {file.path, *together}
            self.list.model().dataChanged.emit(index, index)
            self.list.viewport().update()
            self.describe()

    def describe(self) -> None:
        count = len(self.chosen)
        if self._plan.kind == "undo":
            self.yes.setText(plural(count, "Undo {n} file", "Undo {n} files"))
        elif self._plan.kind == "redo":
            self.yes.setText(plural(count, "Redo {n} file", "Redo {n} files"))
        elif self._plan.kind == "bring":
            self.yes.setText(plural(count, "Bring in {n} file", "Bring in {n} files"))
        else:
            self.yes.setText(plural(count, "Discard {n} file", "Discard {n} files"))
        if not self.files:
            self.yes.setText(tr("OK"))
        self.yes.setEnabled(bool(count) or not self.files)


class _Files(QAbstractListModel):
    """The rows are described only when they are asked for, since a plan can have tens of thousands."""

    def __init__(self, dialog: PlanDialog) -> None:
        super().__init__(dialog)
        self._dialog = dialog
        self._files = dialog.files
        self._chosen = dialog.chosen

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex = QModelIndex(), /) -> int:  # noqa: B008
        return len(self._files)

    def data(self, index: QModelIndex | QPersistentModelIndex, /, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        file = self._files[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{file.path}, {self._dialog.outcome_of(file)}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_text.tooltip(f"{file.path}\n{self._dialog.outcome_of(file)}")
        if role != Qt.ItemDataRole.CheckStateRole or file.conflict:
            return None
        if file.path in self._chosen:
            return Qt.CheckState.Checked.value
        return Qt.CheckState.Unchecked.value


class _Delegate(QStyledItemDelegate):
    def __init__(self, dialog: PlanDialog, context: Context) -> None:
        super().__init__(dialog)
        self._dialog = dialog
        self._context = context
        self._files = dialog.files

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
        is_open = bool(file.conflict) and file.path not in self._dialog.chosen
        if option.state & QStyle.StateFlag.State_HasFocus:
            card(painter, QRectF(area), 7, theme["code"], theme["focus"], ends=(True, True))
        elif self._dialog.shows_current and index == self._dialog.list.currentIndex():
            card(painter, QRectF(area), 7, theme["code"], theme["line"], ends=(True, True))
        centre = QRectF(area.x(), area.y(), 36, area.height()).center()
        if is_open:
            draw_icon(painter, "triangle-alert", theme["error"], centre, 16)
        else:
            paint_tick_box(painter, theme, centre, ticked=file.path in self._dialog.chosen)
        room = area.width() - 44
        Line(file.path, font(13), area.x() + 36, area.y() + 3, 19, room, is_path=True).paint(painter, theme["ink"])
        colour = "warning" if file.doubt else "muted"
        outcome = Line(self._dialog.outcome_of(file), font(12), area.x() + 36, area.y() + 21, 17, room)
        outcome.paint(painter, theme["error" if is_open else colour])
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


def staying_behind(paths: list[str]) -> str:
    return tr("These stay behind in the worktree: {paths}", paths=some_of(tuple(paths)))


def needs_a_look(plan: ShownPlan) -> bool:
    """Tell whether a plan has a conflict, a doubt or a warning, which only this dialog shows."""
    return bool(_warnings(plan)) or any(file.conflict or file.doubt for file in plan.files)


def _explanation(plan: ShownPlan, files: list[PlannedFile]) -> str:
    if not files:
        return tr("No file needs changing.")
    if plan.kind == "bring" and any(file.conflict for file in files):
        return tr(
            "Both sides changed some files. Taking a side decides only the lines in conflict, and keeps the other "
            "changes of both. Files that are replaced are backed up first."
        )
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
        warnings.append(staying_behind(plan.left_out))
    elif plan.left_out:
        warnings.append(tr("Also changed, but cannot be undone: {paths}", paths=some_of(tuple(plan.left_out))))
    if plan.is_partial:
        warnings.append(tr("Turns without a checkpoint are left out."))
    if plan.head_moved:
        warnings.append(
            tr("This turn made a commit or switched branch. Undo restores the files, but leaves that as it is.")
        )
    return warnings
