"""The offer to stop a background process of another version, here or on another machine."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind


class OtherVersionDialog(ConfirmDialog):
    def __init__(self, parent: QWidget, words: str, stop: Callable[[], object]) -> None:
        advice = tr(
            "A turn that asks you something cannot finish, because this version cannot answer it. "
            "If you stop the turns, your chats, drafts and queued prompts are kept."
        )
        title = tr("Stop the other version’s turns?")
        super().__init__(parent, title, f"{words}\n\n{advice}", tr("Stop them"), stop, DialogKind.DESTRUCTIVE)
        self.no.setText(tr("Let them finish"))
