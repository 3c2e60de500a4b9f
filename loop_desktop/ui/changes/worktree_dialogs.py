"""Asking how a worktree is to be made, and showing what its removal would take."""

from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton, QScrollArea, QVBoxLayout, QWidget

from loop_desktop.core.requests.worktrees import Leftovers, WorktreeOrder
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind

WIDTH = 500
MOST_IN_SIGHT = 6


class NewWorktreeDialog(ConfirmDialog):
    """Agreeing to it is what approves the set-up command."""

    def __init__(self, parent: QWidget, order: WorktreeOrder, agreed: Callable[[WorktreeOrder], object]) -> None:
        if order.start:
            text = tr("The agent works in a separate copy of the project, with the files as they were at that turn.")
        elif order.base:
            text = tr("The agent works in a separate copy of the project, made from {branch}.", branch=order.base)
        else:
            text = tr(
                "The agent works in a separate copy of the project, made from the last commit. Uncommitted "
                "changes are not copied."
            )
        super().__init__(parent, tr("Work in a new worktree"), text, tr("Create"), lambda: agreed(self._filled_in()))
        self._order = order
        self.name = self._add_field(tr("Branch name (it starts with {prefix})", prefix=order.prefix), order.name)
        self.copied = self._add_field(tr("Ignored files to copy, separated by commas"), ", ".join(order.recipe.copied))
        self.set_up = self._add_field(
            tr("Set-up command, which runs there before the first prompt"), order.recipe.set_up
        )
        self.set_up.setPlaceholderText(tr("Optional, such as npm install"))
        if "#" in order.base:
            warning = tr(
                "The set-up command and the agent may run this pull request’s code, with the copied files in reach."
            )
            self.column.insertWidget(self.column.count() - 1, plain_text.label(warning, "caution"))
        self.setMinimumWidth(min(WIDTH, parent.window().width() - 16))
        self.name.selectAll()
        self.name.setFocus()

    def _add_field(self, title: str, value: str) -> QLineEdit:
        field = QLineEdit(value)
        field.setAccessibleName(title)
        field.setCursorPosition(0)
        pair = QVBoxLayout()
        pair.setSpacing(4)
        pair.addWidget(plain_text.label(title, "caption"))
        pair.addWidget(field)
        self.column.insertLayout(self.column.count() - 1, pair)
        QWidget.setTabOrder(field, self.no)
        QWidget.setTabOrder(self.no, self.yes)
        return field

    def _filled_in(self) -> WorktreeOrder:
        patterns = tuple(filter(None, map(str.strip, self.copied.text().split(","))))
        recipe = replace(self._order.recipe, copied=patterns, set_up=self.set_up.text().strip())
        return self._order._replace(name=self.name.text(), recipe=recipe)


class RemoveWorktreeDialog(ConfirmDialog):
    def __init__(
        self, parent: QWidget, leftovers: Leftovers, agreed: Callable[[], object], title: str = "", text: str = ""
    ) -> None:
        title = title or tr("Remove this worktree?")
        text = text or tr("Its folder is deleted. The branch {branch} and the chat stay.", branch=leftovers.branch)
        super().__init__(parent, title, text, tr("Remove"), agreed, DialogKind.DESTRUCTIVE)
        self.boxes: list[QCheckBox] = []
        if count := len(leftovers.unmerged):
            title = plural(count, "{n} commit is only on that branch", "{n} commits are only on that branch")
            self._add_list(title, leftovers.unmerged)
        if leftovers.dirty:
            self._add_list(tr("Not committed, and backed up first"), leftovers.dirty)
        if leftovers.ignored:
            self._add_list(tr("Ignored by git, and backed up first"), leftovers.ignored)
        if leftovers.stashes:
            self._add(plain_text.label(tr("The changes that a rebase or merge set aside go to git’s stash list.")))
        if leftovers.unsaved:
            self._add(
                plain_text.label(tr("These cannot be backed up. Tick each one to delete it permanently."), "caution")
            )
            self._add(self._boxes_for(leftovers.unsaved))
        if len(self.boxes) > MOST_IN_SIGHT:
            tick_all = QPushButton(tr("Tick all {count}", count=len(self.boxes)))
            tick_all.clicked.connect(self._tick_all)
            self.buttons.insertWidget(0, tick_all)
        self.setMinimumWidth(min(WIDTH, parent.window().width() - 16))
        self._count()

    def _add(self, widget: QWidget) -> None:
        self.column.insertWidget(self.column.count() - 1, widget)

    def _add_list(self, title: str, names: tuple[str, ...]) -> None:
        pair = QVBoxLayout()
        pair.setSpacing(2)
        pair.addWidget(plain_text.label(title, "caption"))
        listed = plain_text.label(some_of(names))
        listed.setToolTip(plain_text.tooltip("\n".join(names)))
        pair.addWidget(listed)
        self.column.insertLayout(self.column.count() - 1, pair)

    def _boxes_for(self, paths: tuple[str, ...]) -> QWidget:
        holder = QWidget()
        column = QVBoxLayout(holder)
        column.setContentsMargins(0, 0, 0, 0)
        for path in paths:
            # A single ampersand would make a shortcut.
            box = QCheckBox(path.replace("&", "&&"))
            box.toggled.connect(self._count)
            column.addWidget(box)
            self.boxes.append(box)
        area = QScrollArea(widgetResizable=True)
        area.setAccessibleName(tr("Files that cannot be backed up"))
        area.setObjectName("bare")
        area.setWidget(holder)
        area.setFixedHeight(26 * min(MOST_IN_SIGHT, len(paths)))
        return area

    def _tick_all(self) -> None:
        for box in self.boxes:
            box.setChecked(True)

    def _count(self) -> None:
        self.yes.setEnabled(all(box.isChecked() for box in self.boxes))
