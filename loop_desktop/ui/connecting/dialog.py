"""The dialog that says how connecting is going, and asks what ssh and the set-up ask."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QProgressBar, QWidget

from loop_desktop.core.client.core import Core
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.remote.prompter import Prompter, Question
from loop_desktop.remote.saved import machine_named
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.dialogs import ConfirmDialog

UNNOTICED_MS = 400
WIDTH = 520
_STEPS = 1000


class Cancelled(UserError):
    def __init__(self) -> None:
        super().__init__(tr("Connecting was cancelled."))


class ConnectDialog(ConfirmDialog, Prompter):
    """It shows itself only if connecting takes a while, or needs an answer."""

    def __init__(self, parent: QWidget, machine: str, *, is_agreed: bool = False) -> None:
        """If the set-up `is_agreed` already, its plan is only shown."""
        super().__init__(parent, tr("Connect to {machine}", machine=machine), "", "", lambda: None)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        self.setMinimumWidth(min(WIDTH, parent.window().width() - 16))
        self.words = plain_text.StatusLabel()
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.secret = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.bar = QProgressBar(maximum=_STEPS, textVisible=False)
        self.bar.setAccessibleName(tr("Progress"))
        self._is_agreed = is_agreed
        self._agreed: asyncio.Future[None] | None = None
        self.text.hide()
        for place, widget in enumerate((self.words, self.secret, self.bar), 2):
            self.column.insertWidget(place, widget)
        for hidden in (self.secret, self.bar, self.yes):
            hidden.hide()

    async def attend(self, connect: Callable[[Prompter], Awaitable[object]]) -> None:
        """Raise `UserError` if connecting fails or is cancelled."""
        connecting = asyncio.ensure_future(connect(self))
        self.rejected.connect(connecting.cancel)
        appearing = QTimer(self, singleShot=True, interval=UNNOTICED_MS)
        appearing.timeout.connect(self._appear)
        appearing.start()
        try:
            await asyncio.wait([connecting])
        finally:
            connecting.cancel()
            appearing.stop()
            self.hide()
            self.deleteLater()
        if connecting.cancelled():
            raise Cancelled
        connecting.result()

    async def answer(self, question: Question) -> str:
        if question.kind == "notice":
            await self._ask(question.text, "")
        elif question.kind == "yes or no":
            await self._ask(question.text, tr("Yes"), enter_agrees=False)
        else:
            self.secret.setAccessibleName(question.text)
            self.secret.show()
            try:
                await self._ask(question.text, tr("Sign in"))
                return self.secret.text()
            finally:
                self.secret.clear()
                self.secret.hide()
        return "yes"

    async def agree(self, plan: str) -> None:
        if not self._is_agreed:
            await self._ask(plan, tr("Set up"))
        self.text.setText(plan)
        self.text.show()

    def report(self, words: str, fraction: float | None = None) -> None:
        if self._agreed is None:
            self._say(words, "muted")
            self.bar.setVisible(fraction is not None)
            self.bar.setValue(round((fraction or 0) * _STEPS))

    def accept(self) -> None:
        """The button answers a question, and the dialog stays."""
        if self._agreed and not self._agreed.done():
            self._agreed.set_result(None)

    async def _ask(self, text: str, verb: str, *, enter_agrees: bool = True) -> None:
        self._agreed = asyncio.get_running_loop().create_future()
        self.yes.setText(verb)
        self.yes.setVisible(bool(verb))
        usual = self.yes if verb and enter_agrees else self.no
        usual.setDefault(True)
        self._appear()
        self._say(text.strip(), "")
        (usual if self.secret.isHidden() else self.secret).setFocus()
        try:
            await self._agreed
        finally:
            self._agreed = None
            self.yes.hide()
            # A second Enter must not cancel.
            self.no.setDefault(False)
            self.no.setAutoDefault(False)
            self._say(tr("Working…"), "muted")

    def _appear(self) -> None:
        if not self.isVisible():
            self.open()

    def _say(self, words: str, style_name: str) -> None:
        if words != self.words.text():
            self.words.say(words, style_name)
        QTimer.singleShot(0, self, lambda: self.resize(self.width(), self.heightForWidth(self.width())))


async def reach_named(parent: QWidget, core: Core, name: str) -> None:
    """Connect to the machine that a command line names, and add it if it is new."""
    machine = await asyncio.to_thread(machine_named, name)
    try:
        await ConnectDialog(parent, name, is_agreed=True).attend(partial(core.machines.add, machine))
    except UserError as error:
        raise UserError(f"{name}: {error}") from error


async def reach(parent: QWidget, core: Core, machine: str) -> None:
    """Connect to a machine that the user has just asked for, unless it is connected or is this computer."""
    if machine and not (link := core.machines.named(machine).link).is_connected:
        try:
            await ConnectDialog(parent, machine).attend(link.connect)
        except UserError as error:
            raise UserError(f"{machine}: {error}") from error
