"""The list of what an undo, a redo or a discard would do, in which the user ticks the files."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from loop_desktop.changes.plans import FilePlan, RestorePlan
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.change_rows import some_of
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.changes.layouts import paint_tick_box
from loop_desktop.ui.timeline.rows.shapes import Line, card
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.dialogs import ConfirmDialog

ROW_HEIGHT = 42
ROWS_IN_SIGHT = 7


class PlanDialog(ConfirmDialog):
    def __init__(
        self,
        parent: QWidget,
        context: Context,
        title: str,
        plan: RestorePlan,
        agreed: Callable[[RestorePlan, Collection[str]], object],
    ) -> None:
        super().__init__(parent, title, _explanation(plan), "", lambda: agreed(plan, self.chosen))
        self._plan = plan
        self._files = plan.listed
        self.chosen = {file.path for file in self._files if not file.conflict and not file.doubted}
        self.list = QListWidget()
        self.list.setObjectName("plan")
        self.list.setAccessibleName(tr("Files"))
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setItemDelegate(_Delegate(self, context, plan))
        for file in self._files:
            self._describe(QListWidgetItem(self.list), file)
        self.list.itemClicked.connect(self._toggle)
        self.list.setFixedHeight(ROW_HEIGHT * min(ROWS_IN_SIGHT, len(self._files)) + 10)
        self.list.setVisible(bool(self._files))
        self.list.setCurrentRow(0)
        self.list.installEventFilter(self)
        self.column.insertWidget(2, self.list)
        for number, warning in enumerate(_warnings(plan), 3):
            self.column.insertWidget(number, plain_text.label(warning, "caution"))
        self.setMinimumWidth(min(540, parent.window().width() - 16))
        self._count()

    def offer_instead(self, title: str, chosen: Callable[[], object]) -> None:
        button = QPushButton(title)
        button.setAutoDefault(True)
        button.clicked.connect(self.reject)
        button.clicked.connect(chosen)
        self.buttons.insertWidget(0, button)

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        is_press = event.type() == QEvent.Type.KeyPress
        if isinstance(event, QKeyEvent) and is_press and event.key() == Qt.Key.Key_Space:
            self._toggle(self.list.currentItem())
            return True
        return False

    def _toggle(self, item: QListWidgetItem) -> None:
        file = self._files[self.list.row(item)]
        if not file.conflict and self._plan.kind != "bring":
            self.chosen ^= {file.path}
            self._describe(item, file)
            self._count()

    def _describe(self, item: QListWidgetItem, file: FilePlan) -> None:
        item.setText(f"{file.path}, {outcome_of(self._plan, file)}")
        item.setToolTip(plain_text.tooltip(file.path))
        item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
        if not file.conflict:
            item.setCheckState(Qt.CheckState.Checked if file.path in self.chosen else Qt.CheckState.Unchecked)

    def _count(self) -> None:
        count = len(self.chosen)
        if self._plan.kind == "undo":
            self.yes.setText(plural(count, "Undo {n} file", "Undo {n} files"))
        elif self._plan.kind == "redo":
            self.yes.setText(plural(count, "Bring back {n} file", "Bring back {n} files"))
        elif self._plan.kind == "bring":
            self.yes.setText(plural(count, "Bring in {n} file", "Bring in {n} files"))
        else:
            self.yes.setText(plural(count, "Discard {n} file", "Discard {n} files"))
        if not self._files:
            self.yes.setText(tr("OK"))
        is_blocked = self._plan.kind == "bring" and bool(self._plan.conflicts)
        self.yes.setEnabled(not is_blocked and (bool(count) or not self._files))


class _Delegate(QStyledItemDelegate):
    def __init__(self, parent: QWidget, context: Context, plan: RestorePlan) -> None:
        super().__init__(parent)
        self._context = context
        self._plan = plan
        self._files = plan.listed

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
        colour = "warning" if file.doubted else "muted"
        outcome = Line(outcome_of(self._plan, file), font(12), area.x() + 36, area.y() + 21, 17, room)
        outcome.paint(painter, theme["error" if file.conflict else colour])
        painter.restore()


def outcome_of(plan: RestorePlan, file: FilePlan) -> str:
    if file.conflict:
        return tr("Conflict, left as it is: {reason}", reason=file.conflict)
    if file.doubted:
        return tr("No tool of this chat named it, so the change may be someone else’s")
    words = {
        "delete": tr("Will be deleted"),
        "create": tr("Will come back"),
        "merge": tr("Will be restored, keeping later edits"),
        "restore": tr("Will be restored"),
    }
    if plan.kind == "bring":
        words |= {"create": tr("Will be added"), "restore": tr("Will be changed"), "merge": tr("Will be merged")}
    elif plan.kind == "discard":
        words["merge"] = words["restore"]
    return words[file.action]


def _explanation(plan: RestorePlan) -> str:
    if not plan.listed:
        return tr("No file needs changing.")
    if plan.kind == "bring" and plan.conflicts:
        return tr("There is a conflict, so nothing is brought in and both sides stay as they are.")
    if plan.kind == "bring":
        return tr("The files arrive uncommitted, and the worktree stays. What they replace is kept in a snapshot.")
    return tr("A snapshot is taken first, so you can take this back.")


def _warnings(plan: RestorePlan) -> list[str]:
    warnings = []
    if plan.left_out and plan.kind == "bring":
        warnings.append(tr("These stay behind: {paths}", paths=some_of(tuple(plan.left_out))))
    elif plan.left_out:
        warnings.append(tr("No checkpoint covers these, so they stay: {paths}", paths=some_of(tuple(plan.left_out))))
    if plan.is_partial:
        warnings.append(tr("Turns without a checkpoint are left out."))
    if plan.head_moved:
        warnings.append(tr("Git's HEAD moved in this turn. An undo does not move it back."))
    return warnings
