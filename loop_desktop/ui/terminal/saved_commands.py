"""Choosing and editing a project's saved commands."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from loop_desktop.core.requests.terminals import DEV_SERVER, TEST, ProjectCommands, SavedCommand
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import IconButton
from loop_desktop.ui.widgets.dialogs import ConfirmDialog


def shown_name(name: str) -> str:
    return _usual_names().get(name, name)


def _usual_names() -> dict[str, str]:
    return {TEST: tr("Test"), DEV_SERVER: tr("Dev server")}


class SavedCommandsDialog(ConfirmDialog):
    def __init__(
        self, context: Context, parent: QWidget, commands: ProjectCommands, save: Callable[[list[SavedCommand]], object]
    ) -> None:
        text = tr("Each runs in the chat’s folder when you choose it. Test is also used to check an agent’s work.")
        super().__init__(parent, tr("Saved commands"), text, tr("Save"), lambda: save(self._entered()))
        self._context = context
        self._fields: dict[QWidget, tuple[QLineEdit, QLineEdit]] = {}
        self._rows = QVBoxLayout()
        self._problem = plain_text.label(name="problem")
        self._problem.hide()
        add = QPushButton(tr("Add a command"), autoDefault=False)
        add.clicked.connect(lambda: self._add(SavedCommand("", "")).setFocus())
        self.buttons.insertWidget(0, add)
        self.column.insertLayout(2, self._rows)
        self.column.insertWidget(3, self._problem)
        self.setMinimumWidth(min(560, parent.window().width() - 24))
        usual = [command for command in commands.suggested if command.name in _usual_names()]
        for command in commands.saved or usual or [SavedCommand(TEST, "")]:
            self._add(command)
        next(iter(self._fields.values()))[1].setFocus()

    def accept(self) -> None:
        names = [command.name for command in self._entered()]
        if all(names) and len(set(names)) == len(names):
            super().accept()
        else:
            self._problem.setText(tr("Give each command a name of its own."))
            self._problem.show()

    def focusNextPrevChild(self, forwards: bool, /) -> bool:
        from loop_desktop.ui.widgets.tab_order import step_focus

        return step_focus(self, forwards=forwards)

    def _add(self, command: SavedCommand) -> QLineEdit:
        def remove() -> None:
            del self._fields[row]
            self.yes.setFocus()
            row.deleteLater()

        name = QLineEdit(shown_name(command.name), placeholderText=tr("Name"))
        name.setAccessibleName(tr("Name"))
        line = QLineEdit(command.line, placeholderText=tr("Command, such as npm test"))
        line.setAccessibleName(tr("Command"))
        button = IconButton(self._context, "x", tr("Remove"))
        button.clicked.connect(remove)
        row = QWidget()
        fields = QHBoxLayout(row)
        fields.setContentsMargins(0, 0, 0, 0)
        fields.addWidget(name, 1)
        fields.addWidget(line, 3)
        fields.addWidget(button)
        self._rows.addWidget(row)
        self._fields[row] = name, line
        return name

    def _entered(self) -> list[SavedCommand]:
        stored_names = {shown.casefold(): stored for stored, shown in _usual_names().items()}
        typed = [(name.text().strip(), line.text().strip()) for name, line in self._fields.values()]
        return [SavedCommand(stored_names.get(name.casefold(), name), line) for name, line in typed if line]
