"""The buttons that choose a chat's mode, model and effort."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from loop_desktop.conversation.state import Choice, Option
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.composer.agent_words import translated
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from loop_desktop.ui.widgets.menus import Menu

LONGEST_SECTION = 8
LONGEST_MENU = 20
"""More choices than this are offered in a list with a filter."""


def chosen(option: Option) -> str:
    return next((translated(choice.label) for choice in option.choices if choice.id == option.current), option.current)


def confirm_choice(over: QWidget, option: Option, choice: Choice, apply: Callable[[], None]) -> ConfirmDialog | None:
    """Make a choice at once, or return the open question that its agent wants asked first."""
    if not choice.warning or choice.id == option.current:
        apply()
        return None
    title = tr("Switch to {name}?", name=translated(choice.label))
    question = ConfirmDialog(over, title, translated(choice.warning), tr("Switch"), apply)
    question.open()
    return question


class Picker(FlatButton):
    finished = Signal()
    """Its menu, and any question that followed, has closed."""

    def __init__(self, context: Context, chat: ChatReplica, failed: Callable[[str], None], icon_name: str = "") -> None:
        super().__init__(context, icon_name=icon_name, muted=True)
        self._hand_over: Callable[[], None] | None = None
        self._chat = chat
        self._failed = failed
        self._options: list[Option] = []
        self._has_icon = bool(icon_name)
        self.clicked.connect(self.open)

    def offer_hand_over(self, hand_over: Callable[[], None]) -> None:
        """Have the menu end with the way to another agent."""
        self._hand_over = hand_over

    def offer(self, text: str, options: list[Option]) -> None:
        self._options = options
        self.trailing_icon = "chevron-down" if options and not self._has_icon else ""
        self.set_label(text)
        described = [f"{translated(option.label)}: {chosen(option)}" for option in options]
        self.setAccessibleName(", ".join(described) or text)
        self.setToolTip(plain_text.tooltip("\n".join(described)))
        self.setEnabled(bool(options) and not self._chat.locked)

    def minimumSizeHint(self) -> QSize:
        """What the agent may do matters more than the name of its model, which gives way first."""
        if self._has_icon:
            return self.sizeHint().boundedTo(QSize(150, 31))
        return super().minimumSizeHint()

    def open(self) -> None:
        menu = Menu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setAccessibleName(self.accessibleName())
        menu.aboutToHide.connect(self.finished)
        current = []
        for option in sorted(self._options, key=lambda option: option.category not in ("model", "mode")):
            section: QMenu = menu
            menu.addSeparator()
            if len(option.choices) > LONGEST_MENU:
                title = _literal(f"{translated(option.label)}: {chosen(option)}…")
                current.append(menu.addAction(title, partial(self._offer_list, option)))
                continue
            if len(self._options) > 1 and len(option.choices) > LONGEST_SECTION:
                section = Menu(menu)
                section.setTitle(_literal(f"{translated(option.label)}: {chosen(option)}"))
                current.append(menu.addMenu(section))
            else:
                menu.addAction(_literal(translated(option.label))).setEnabled(False)
            section.setObjectName("choices")
            section.setToolTipsVisible(True)
            for choice in option.choices:
                action = section.addAction(_literal(translated(choice.label)), partial(self._choose, option, choice))
                action.setCheckable(True)
                action.setChecked(choice.id == option.current)
                action.setToolTip(plain_text.tooltip(translated(choice.description or choice.label)))
                if action.isChecked():
                    current.append(action)
        if self._hand_over and self._chat.conversation.messages:
            menu.addSeparator()
            menu.addAction(tr("Hand over to another agent…"), self._hand_over)
        menu.popup(self.mapToGlobal(QPoint(0, -menu.sizeHint().height() - 4)))
        if current and current[0] in menu.actions():
            menu.setActiveAction(current[0])

    def _offer_list(self, option: Option) -> None:
        from loop_desktop.ui.reading.chooser import Chooser, Item

        items = [
            Item(translated(choice.label), translated(choice.description), partial(self._choose, option, choice))
            for choice in option.choices
        ]
        current = next((n for n, choice in enumerate(option.choices) if choice.id == option.current), 0)
        Chooser(self, self._context.theme, translated(option.label), items, current)

    def _choose(self, option: Option, choice: Choice) -> None:
        def apply() -> None:
            tasks.start(chats.choose(self._chat, option.id, choice.id), self._failed)

        if question := confirm_choice(self, option, choice, apply):
            question.finished.connect(self.finished)


def _literal(text: str) -> str:
    return " ".join(text.replace("&", "&&").split())
