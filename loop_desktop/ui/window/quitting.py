"""Asking before quitting would stop a run, end a job or lose a chat or a draft."""

from PySide6.QtWidgets import QWidget

from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base import tasks


class Quitting:
    def __init__(self, window: QWidget, chats: OpenChats) -> None:
        self._window = window
        self._chats = chats
        self._agreed = False
        self._asking = False
        self._has_just_saved = False

    def may_close(self) -> bool:
        running = len(self._chats.running)
        unsaved = len(self._chats.unsaved)
        jobs = sum(len(chat.jobs) for chat in self._chats.chats)
        drafts = sum(chat.has_unsaved_draft for chat in self._chats.chats)
        if self._agreed or not (running or unsaved or jobs or drafts):
            return True
        if drafts and not self._has_just_saved:
            tasks.start(self._save_drafts_and_close(), lambda _: None)
            return False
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
            drops = plural(
                drafts,
                "{n} draft could not be saved and will be lost. Cancel to copy it somewhere safe.",
                "{n} drafts could not be saved and will be lost. Cancel to copy them somewhere safe.",
            )
            counted = (stops, running), (goes_on, served), (ends, jobs), (loses, unsaved), (drops, drafts)
            text = " ".join(words for words, count in counted if count)
            question = ConfirmDialog(self._window, tr("Quit Loop Desktop?"), text, tr("Quit"), self._agree)
            question.finished.connect(self._answered)
            self._asking = True
            question.open()
        return False

    async def _save_drafts_and_close(self) -> None:
        for chat in self._chats.chats:
            await chat.save_draft()
        self._has_just_saved = True
        self._window.close()
        self._has_just_saved = False

    def _answered(self) -> None:
        self._asking = False

    def _agree(self) -> None:
        self._agreed = True
        self._window.close()
