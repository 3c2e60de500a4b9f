"""One agent in the settings: its name, whether it is installed, and the mode that its chats start in."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QProgressBar, QVBoxLayout, QWidget

from loop_desktop.core.requests.agents import KnownAgent, Outcome, Step
from loop_desktop.core.requests.hooks import HookStatus
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.settings.hook_switch import HookSwitch, column_title
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, Glyph, IconButton
from loop_desktop.ui.widgets.monogram import MonogramLabel
from loop_desktop.ui.widgets.select import Select
from loop_desktop.ui.widgets.settings_form import SettingsForm

_SHARES = 11, 13, 12, 14
_SELECT_WIDTH = 180


def columns(*cells: QWidget) -> QHBoxLayout:
    """Lay the cells of a row out in widths that do not depend on their content."""
    row = QHBoxLayout()
    row.setContentsMargins(16, 10, 16, 10)
    row.setSpacing(8)
    for cell, share in zip(cells, _SHARES, strict=True):
        cell.setSizePolicy(cell.sizePolicy().Policy.Ignored, cell.sizePolicy().Policy.Preferred)
        row.addWidget(cell, share)
    return row


class AgentRow(QFrame):
    install_wanted = Signal()
    cancel_wanted = Signal()
    going_back_wanted = Signal()
    removal_wanted = Signal()

    def __init__(self, form: SettingsForm, agent: KnownAgent) -> None:
        super().__init__()
        context = form.context
        self._form = form
        self.agent = agent
        self._context = context
        self._step: Step | None = None
        self._outcome: Outcome | None = None
        self._is_stacked = False
        self.setObjectName("agentRow")
        self.setAccessibleName(agent_name(agent.label))
        self._check = Glyph(context, "check", "success")
        self.state = plain_text.LineLabel()
        self.button = FlatButton(context)
        self.button.variant = "outlined"
        self.button.clicked.connect(self._press)
        self.back_button = IconButton(context, "undo-2", "")
        self.back_button.clicked.connect(self.going_back_wanted)
        self.remove_button = IconButton(context, "trash-2", tr("Remove {name}", name=agent.label))
        self.remove_button.clicked.connect(self.removal_wanted)
        self.mode = self._mode_choice()
        self.mode_title = plain_text.label(tr("Default mode"), "small")
        """It stands in for the column's, where the table is too narrow for columns."""
        self.mode_title.setWordWrap(False)
        self._mode_cell = _cell(self.mode_title, self.mode)
        self.hooks = HookSwitch(context, agent.id, is_included=agent.is_included)
        self._hook_status: HookStatus | None = None
        self._description = plain_text.label(name="small")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName(tr("Installing {agent}", agent=agent.label))
        self.message = plain_text.StatusLabel()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._lay_out()

    def searched_text(self) -> str:
        modes = map(tr, self.agent.modes.values())
        words = self.accessibleName(), self.agent.description, self.state.text(), self.button.label, *modes
        return " ".join((*words, tr("Default mode"), column_title() * bool(self._hook_status))).casefold()

    def fit(self, *, is_stacked: bool, is_first: bool) -> None:
        self._is_stacked = is_stacked
        self._cells.setDirection(QBoxLayout.Direction.TopToBottom if is_stacked else QBoxLayout.Direction.LeftToRight)
        self.setProperty("top", is_stacked and is_first)
        self.style().polish(self)
        self._refresh()

    def show_agent(self, agent: KnownAgent) -> None:
        before = self.agent
        self.agent = agent
        self._refresh()
        if (before.installed, before.version) != (agent.installed, agent.version):
            announce(self, f"{agent.label}: {self._state_in_words()}")

    def show_work(self, step: Step | None, outcome: Outcome | None) -> None:
        if step and not self._step:
            self.message.say("")
        if outcome and outcome != self._outcome:
            self.message.say(outcome.words, "failure" if outcome.is_failure else "muted")
        if (step, outcome) != (self._step, self._outcome):
            self._step = step
            self._outcome = outcome
            self._refresh()

    def show_hooks(self, status: HookStatus | None) -> None:
        self._hook_status = status
        self._refresh()

    def complain(self, problem: str) -> None:
        self.message.complain(problem)

    def _lay_out(self) -> None:
        agent = self.agent
        name = plain_text.LineLabel()
        name.setText(agent_name(agent.label))
        mark = plain_text.LineLabel("small")
        mark.setText(tr("Tested") if agent.is_tested else tr("Listed"))
        state = _cell(self._check, self.state, self.button, self.back_button, self.remove_button)
        title = _cell(MonogramLabel(self._context, agent.label), name, mark)
        self._cells = columns(title, state, self._mode_cell, self.hooks)
        self._cells.setContentsMargins(0, 0, 0, 0)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 11, 16, 11)
        column.addLayout(self._cells)
        for widget in (self._description, self.bar, self.message):
            column.addWidget(widget)
            widget.hide()

    def _mode_choice(self) -> QWidget:
        agent = self.agent
        if not agent.asks_first:
            return _cell(Glyph(self._context, "shield-off", "warning"), _line(tr("Never asks first"), "caution"))
        if not agent.modes:
            return _line(tr("Its own default"), "muted")
        select = Select()
        select.setAccessibleName(tr("Default mode of {agent}", agent=agent_name(agent.label)))
        select.addItem(tr("Default"), "")
        for mode, name in agent.modes.items():
            select.addItem(tr(name), mode)
        select.setCurrentIndex(max(0, select.findData(self._form.settings.agent_modes.get(agent.id, ""))))
        select.activated.connect(lambda: self._choose_mode(select.currentData()))
        # The style sheet's padding counts towards its width only from now on.
        select.ensurePolished()
        # Its column may be narrower than its longest name, which the open list still shows whole.
        select.setMinimumWidth(_SELECT_WIDTH)
        select.view().setMinimumWidth(select.sizeHint().width())
        return select

    def _choose_mode(self, chosen: str) -> None:
        modes = self._form.settings.agent_modes | {self.agent.id: chosen}
        self._form.change(agent_modes={name: mode for name, mode in modes.items() if mode})

    def _press(self) -> None:
        if self._step:
            self.cancel_wanted.emit()
        else:
            self.install_wanted.emit()

    def _refresh(self) -> None:
        agent = self.agent
        step = self._step
        self._check.setVisible(agent.installed and not step)
        self.state.setText(step.words if step else self._state_in_words())
        self._description.setText(agent.description)
        self._description.setVisible(bool(agent.description))
        self.mode.setVisible(agent.installed)
        self.mode_title.setVisible(self._is_stacked)
        self._mode_cell.setVisible(agent.installed or not self._is_stacked)
        self.hooks.show_status(self._hook_status, is_stacked=self._is_stacked)
        self.hooks.setVisible(self._hook_status is not None or not self._is_stacked)
        self.bar.setVisible(bool(step))
        if step:
            self.bar.setMaximum(0 if step.fraction is None and self._context.animates else 100)
            self.bar.setValue(round(100 * (step.fraction or 0)))
        self._show_buttons()

    def _show_buttons(self) -> None:
        agent = self.agent
        verb = tr("Update") if agent.is_ours else tr("Install")
        self.button.set_label(tr("Cancel") if self._step else verb)
        self.button.setAccessibleName(f"{self.button.label} {agent.label}")
        self.button.setVisible(agent.is_ours or not agent.installed)
        self.setFocusProxy(self.mode if self.button.isHidden() else self.button)
        if self._step and (self.back_button.hasFocus() or self.remove_button.hasFocus()):
            self.button.setFocus()
        back = tr("Switch to version {version}", version=agent.earlier_version)
        self.back_button.setAccessibleName(back)
        self.back_button.setToolTip(plain_text.tooltip(back))
        self.back_button.setVisible(bool(agent.earlier_version) and not self._step)
        self.remove_button.setToolTip(tr("Remove"))
        self.remove_button.setVisible(agent.is_ours and not self._step)

    def _state_in_words(self) -> str:
        if self.agent.is_included:
            return tr("Included")
        if self.agent.installed:
            return f"{tr('Installed')} {self.agent.version}".strip()
        return tr("Not installed")


def _line(text: str, style_name: str) -> QWidget:
    label = plain_text.LineLabel(style_name)
    label.setText(text)
    return label


def _cell(*widgets: QWidget) -> QWidget:
    cell = QWidget()
    row = QHBoxLayout(cell)
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(8)
    for widget in widgets:
        row.addWidget(widget)
    row.addStretch(1)
    return cell
