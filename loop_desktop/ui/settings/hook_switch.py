"""The switch for an agent's hooks. It shows what the agent's own files say, not what was last asked for."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from loop_desktop.core.requests.hooks import AGENT_NAMES, HookStatus
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.switch import Switch


def column_title() -> str:
    return tr("Undo for its terminal sessions too")


class HookSwitch(QWidget):
    wanted = Signal(bool)

    def __init__(self, context: Context, agent: str, *, is_included: bool) -> None:
        super().__init__()
        self.status: HookStatus | None = None
        self.title = plain_text.label(column_title(), "small")
        """It stands in for the column's, where the table is too narrow for columns."""
        self.switch = Switch(context, on=False)
        self.switch.setAccessibleName(tr("Undo for {agent} in your terminal", agent=AGENT_NAMES.get(agent, "")))
        self.switch.clicked.connect(self._ask)
        self.remark = plain_text.label(tr("Runs only in Loop Desktop") * is_included, "muted")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.switch)
        row.addWidget(self.title, 1)
        row.addWidget(self.remark, 1)
        self.switch.hide()
        self.title.hide()

    def show_status(self, status: HookStatus | None, *, is_stacked: bool) -> None:
        self.status = status
        self.switch.setVisible(status is not None)
        self.title.setVisible(is_stacked and status is not None)
        if status:
            self.switch.setChecked(status.is_on)
            self.switch.setAccessibleDescription(status.remark)
            self.remark.setText(status.remark)
            self.remark.setObjectName("caution")
            self.remark.style().polish(self.remark)

    def _ask(self, on: bool) -> None:
        self.switch.setChecked(not on)
        self.wanted.emit(on)
