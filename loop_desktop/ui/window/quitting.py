"""Asking before quitting would stop a run, end a job or lose a chat."""

from PySide6.QtWidgets import QWidget

from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.host.language import plural, tr


class Quitting:
    def __init__(self, window: QWidget, chats: OpenChats) -> None:
        self._window = window
        self._chats = chats
        self._agreed = False
        self._asking = False

    def may_close(self) -> bool:
        running = len(self._chats.running)
        unsaved = len(self._chats.unsaved)
        jobs = sum(len(chat.jobs) for chat in self._chats.chats)
        if self._agreed or not (running or unsaved or jobs):
            return True
        if not self._asking:
            from loop_desktop.ui.widgets.dialogs import ConfirmDialog

            served = sum(chat.backend.runs_elsewhere for chat in self._chats.running)
            running -= served
            goes_on = plural(
                served,
                "{n} chat goes on running on its server, with nobody to answer its approvals.",
                "{n} chats go on running on their server, with nobody to answer their approvals.",
            )
            stops = plural(running, "{n} running chat will be stopped.", "{n} running chats will be stopped.")
            loses = plural(unsaved, "{n} unsaved chat will be lost.", "{n} unsaved chats will be lost.")
            ends = plural(jobs, "{n} background job will be ended.", "{n} background jobs will be ended.")
            counted = (stops, running), (goes_on, served), (ends, jobs), (loses, unsaved)
            text = " ".join(words for words, count in counted if count)
            question = ConfirmDialog(self._window, tr("Quit Loop Desktop?"), text, tr("Quit"), self._agree)
            question.finished.connect(self._answered)
            self._asking = True
            question.open()
        return False

    def _answered(self) -> None:
        self._asking = False

    def _agree(self) -> None:
        self._agreed = True
        self._window.close()
