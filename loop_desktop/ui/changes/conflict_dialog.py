"""The list for bringing work in when some files are in conflict. It shows both sides of each, to choose between."""

from collections.abc import Awaitable, Callable
from itertools import groupby, zip_longest
from typing import cast

from PySide6.QtCore import QLocale, QModelIndex
from PySide6.QtGui import QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QPlainTextEdit, QRadioButton, QWidget

from loop_desktop.core.requests.undo import PlannedFile, ShownPlan
from loop_desktop.core.requests.worktrees import Side, Sides
from loop_desktop.host.language import plural, tr
from loop_desktop.host.task_set import TaskSet
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.changes.plan_dialog import ROW_HEIGHT, PlanDialog
from loop_desktop.ui.composer.excerpt import visible
from loop_desktop.ui.widgets import plain_text

WIDTH = 860
ROWS_IN_SIGHT = 3
LONGEST_LINE = 1000

_Line = tuple[str, str]
"""Its text, and the name of its background's colour."""


class ConflictDialog(PlanDialog):
    shows_current = True

    def __init__(
        self,
        parent: QWidget,
        context: Context,
        plan: ShownPlan,
        sides_of: Callable[[str], Awaitable[Sides | None]],
        agreed: Callable[[dict[str, Side], set[str]], object],
    ) -> None:
        """`agreed` gets the sides that were taken, and the ticked files. The other conflicts are left for later."""
        self.taken: dict[str, Side] = {}
        title = tr("Bring this work into the main checkout?")
        super().__init__(parent, context, title, plan, lambda _, chosen: agreed(self.taken, chosen))
        self._context = context
        self._sides_of = sides_of
        self._loading = TaskSet()
        self._path = ""
        self.choices = {
            "main": QRadioButton(tr("Keep the main checkout’s side")),
            "worktree": QRadioButton(tr("Take the worktree’s side")),
            "": QRadioButton(tr("Leave this file for later")),
        }
        self.panes = _pane(tr("The main checkout’s side")), _pane(tr("The worktree’s side"))
        self.note = plain_text.label(name="muted")
        self._lay_out(parent.window())
        self.list.selectionModel().currentChanged.connect(self._show_file)
        self.finished.connect(self._loading.cancel)
        self._show_file(self.list.currentIndex())
        self.list.setFocus()

    def outcome_of(self, file: PlannedFile) -> str:
        if file.path not in self.taken:
            return super().outcome_of(file)
        if self.taken[file.path] == "main":
            return tr("Will keep the main checkout’s side of the conflict")
        return tr("Will take the worktree’s side of the conflict")

    def describe(self) -> None:
        super().describe()
        if self.chosen and any(file.conflict and file.path not in self.taken for file in self.files):
            count = len(self.chosen)
            self.yes.setText(plural(count, "Bring in the other {n} file", "Bring in the other {n} files"))

    def _lay_out(self, window: QWidget) -> None:
        grid = QGridLayout()
        grid.setVerticalSpacing(8)
        for column, (side, pane) in enumerate(zip(("main", "worktree"), self.panes, strict=True)):
            grid.addWidget(self.choices[side], 0, column)
            grid.addWidget(pane, 1, column)
            grid.setColumnStretch(column, 1)
            pane.setMinimumHeight(min(200, window.height() // 5))
            other = self.panes[1 - column]
            pane.verticalScrollBar().valueChanged.connect(other.verticalScrollBar().setValue)
        grid.addWidget(self.choices[""], 2, 0)
        grid.addWidget(self.note, 2, 1)
        group = QButtonGroup(self)
        for side, button in self.choices.items():
            group.addButton(button)
            button.clicked.connect(lambda _checked=False, side=side: self._take(side))
        self.column.insertLayout(self.column.indexOf(self.list) + 1, grid, 1)
        self.list.setFixedHeight(ROW_HEIGHT * min(ROWS_IN_SIGHT, len(self.files)) + 10)
        self.setMinimumWidth(min(WIDTH, window.width() - 16))

    def _show_file(self, index: QModelIndex) -> None:
        async def load() -> None:
            self._show_sides(file, await self._sides_of(file.path))

        file = self.files[index.row()]
        self._path = file.path
        self._loading.cancel()
        self.choices[self.taken.get(file.path, "")].setChecked(True)
        self.note.setText("" if file.conflict else tr("This file has no conflict."))
        for button in self.choices.values():
            button.setEnabled(False)
        for pane in self.panes:
            self._fill(pane, [])
        if file.conflict:
            self._loading.add(tasks.start(load(), self.note.setText))

    def _show_sides(self, file: PlannedFile, sides: Sides | None) -> None:
        if sides is None:
            self.note.setText(tr("No side can be taken: {reason}.", reason=file.conflict))
            return
        for pane, lines, size in zip(self.panes, _side_by_side(sides.lines), sides.sizes, strict=True):
            if size is None:
                lines = [(tr("Deleted"), "")]
            elif not lines:
                lines = [(tr("A file of {size}", size=QLocale().formattedDataSize(size, 1)), "")]
            self._fill(pane, lines)
        for button in self.choices.values():
            button.setEnabled(True)
        if sides.is_cut:
            self.note.setText(tr("Only the first lines are shown."))

    def _fill(self, pane: QPlainTextEdit, lines: list[_Line]) -> None:
        pane.clear()
        cursor = QTextCursor(pane.document())
        cursor.beginEditBlock()
        for number, (text, colour) in enumerate(lines):
            look = QTextBlockFormat()
            if colour:
                look.setBackground(self._context.theme[colour])
            if number:
                cursor.insertBlock()
            cursor.setBlockFormat(look)
            cursor.insertText(visible(text[:LONGEST_LINE]))
        cursor.endEditBlock()
        pane.moveCursor(QTextCursor.MoveOperation.Start)

    def _take(self, side: str) -> None:
        if side:
            self.taken[self._path] = cast("Side", side)
            self.chosen.add(self._path)
        else:
            self.taken.pop(self._path, None)
            self.chosen.discard(self._path)
        self.list.viewport().update()
        self.describe()


def _pane(name: str) -> QPlainTextEdit:
    pane = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    pane.setObjectName("field")
    pane.setAccessibleName(name)
    pane.setFont(font(12, mono=True))
    pane.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
    return pane


def _side_by_side(patch: list[str]) -> tuple[list[_Line], list[_Line]]:
    """The shorter side of a conflict is padded, so that the lines which both have stay level."""
    left: list[_Line] = []
    right: list[_Line] = []
    for differs, stretch in groupby(patch[1:], lambda line: line.startswith(("-", "+"))):
        lines = list(stretch)
        ours = theirs = [("⋯" if line.startswith("@") else line[1:], "") for line in lines]
        if differs:
            ours = [(line[1:], "removed") for line in lines if line.startswith("-")]
            theirs = [(line[1:], "added") for line in lines if line.startswith("+")]
        for one, other in zip_longest(ours, theirs, fillvalue=("", "")):
            left.append(one)
            right.append(other)
    return left, right
