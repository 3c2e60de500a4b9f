"""Offering, once and in the settings, to keep our own copy of saved chats."""

from PySide6.QtCore import QLocale, QObject
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from loop_desktop.core.requests import library
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind
from loop_desktop.ui.widgets.settings_form import SettingsForm
from loop_desktop.ui.widgets.switch import Switch


def _reason() -> str:
    return tr("Claude Code deletes its chats after 30 days. Keep a backup, so that you don’t lose them.")


def _choose(shell: Shell, keeps: bool) -> None:
    async def index_again() -> None:
        await shell.context.saved()
        await library.index_again(shell.core)

    shell.context.change(keep_chats=keeps, keeping_was_offered=True)
    tasks.start(index_again(), shell.context.show_toast)


class KeepOffer(QObject):
    """A card in the sidebar, from when there is a saved chat until it is answered."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self._card: QWidget | None = None
        shell.follow(shell.core.directory.changed, self._refresh)
        shell.follow(shell.context.settings.changed, self._refresh)

    def _refresh(self) -> None:
        settings = self._shell.context.settings.current
        if settings.keeping_was_offered or settings.keep_chats:
            if self._card:
                self._card.hide()
        elif not self._card and self._has_saved_chat():
            self._card = self._make_card()
            self._shell.notice_posted.emit(self._card)

    def _has_saved_chat(self) -> bool:
        return any(not entry.ours for entry in self._shell.core.directory.listing.saved)

    def _make_card(self) -> QWidget:
        card = QFrame()
        set_role(card, QAccessible.Role.Grouping)
        card.setObjectName("card")
        card.setAccessibleName(tr("Back up your chats?"))
        buttons = QHBoxLayout()
        for title, variant, keeps in ((tr("Keep a backup"), "primary", True), (tr("No thanks"), "flat", False)):
            button = FlatButton(self._shell.context, title, muted=not keeps)
            button.variant = variant
            button.clicked.connect(lambda _checked=False, keeps=keeps: _choose(self._shell, keeps))
            buttons.addWidget(button)
        buttons.addStretch(1)
        column = QVBoxLayout(card)
        column.setContentsMargins(12, 10, 12, 10)
        column.setSpacing(6)
        column.addWidget(plain_text.label(tr("Back up your chats?"), "title"))
        column.addWidget(plain_text.label(_reason(), "small"))
        column.addLayout(buttons)
        return card


def add_keeping(shell: Shell, form: SettingsForm) -> None:
    switch = Switch(shell.context, on=form.settings.keep_chats)
    switch.toggled.connect(lambda on: form.change(keep_chats=on) if form.machine else _choose(shell, on))
    form.add_labelled("keep_chats", tr("Keep a backup of every saved chat"), switch)
    form.add_note(_reason())
    form.add_field("kept", _KeptSize(shell, form.machine))


class _KeptSize(QWidget):
    def __init__(self, shell: Shell, machine: str) -> None:
        super().__init__()
        self._core = shell.core.on(machine)
        self._shell = shell
        self.size_label = plain_text.label()
        self._delete = QPushButton(tr("Delete the backups…"), autoDefault=False)
        self._delete.setObjectName("risky")
        self._delete.clicked.connect(self._confirm)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.size_label, 1)
        row.addWidget(self._delete)
        self.destroyed.connect(shell.core.directory.changed.connect(self._measure))
        self._measure()

    def _measure(self) -> None:
        async def measure() -> None:
            size = await library.kept_size(self._core)
            amount = QLocale().formattedDataSize(size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
            self.size_label.setText(tr("The backups use {size}.", size=amount) if size else tr("There are no backups."))
            self._delete.setEnabled(bool(size))

        self.destroyed.connect(tasks.start(measure(), self._shell.context.show_toast).cancel)

    def _confirm(self) -> None:
        async def delete() -> None:
            await library.delete_kept_copies(self._core)
            self._shell.core.directory.changed.emit()

        def agreed() -> None:
            tasks.start(delete(), self._shell.context.show_toast)

        text = tr("Chats whose originals are gone will be lost permanently.")
        ConfirmDialog(self, tr("Delete all backups?"), text, tr("Delete"), agreed, DialogKind.DESTRUCTIVE).open()
