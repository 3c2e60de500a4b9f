"""Shows exactly what switching an agent's hooks on or off would change, and does it when the user agrees."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import hooks
from loop_desktop.core.requests.hooks import AGENT_NAMES
from loop_desktop.host.language import tr
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.widgets.dialogs import ConfirmDialog


class HookDialog(ConfirmDialog):
    def __init__(self, parent: QWidget, agent: str, plan: hooks.ShownSwitching, *, on: bool) -> None:
        name = AGENT_NAMES[agent]
        title = tr("Turn off undo for {agent} in your terminal?", agent=name)
        text = tr("Only Loop Desktop’s own hooks are removed. The checkpoints that they took stay.")
        if on:
            title = tr("Turn on undo for {agent} in your terminal?", agent=name)
            text = tr("Loop Desktop adds these hooks, which keep a copy of your files before and after each turn.")
        verb = tr("Turn on") if on else tr("Turn off")
        super().__init__(parent, title, f"{text} {plan.advice}".strip(), verb, lambda: None)
        self.diff = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.diff.setObjectName("field")
        self.diff.setAccessibleName(tr("The exact change"))
        self.diff.setFont(font(12, mono=True))
        self.diff.setPlainText(plan.diff)
        self.diff.setMinimumHeight(min(280, parent.window().height() // 3))
        self.column.insertWidget(2, self.diff, 1)
        self.setMinimumWidth(min(720, parent.window().width() - 16))


async def offer_switching(parent: QWidget, core: MachineCore, agent: str, *, on: bool) -> str | None:
    """Return what the user must still do, or None if they declined."""
    plan = await hooks.plan_switching(core, agent, on)
    if plan.diff and not await HookDialog(parent, agent, plan, on=on).ask():
        return None
    await hooks.switch(core, plan.token)
    return plan.advice
