"""Chats, folders and dialogs that have gone, and what is read back afterwards."""

import asyncio
import shutil
import threading

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from loop_desktop.chats.saved import facts
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.library.library import Library
from loop_desktop.ui.chat import about
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests.library.chats import save, turn
from tests.samples import NOON


def test_a_deleted_chat_does_not_come_back_from_its_agents_file_until_that_goes_on(user, home):
    chat = user.begin()
    user.turn("Mine")
    session = chat.conversation.info.session_id
    save(home, session, turn("Mine"))
    user.finish(asyncio.to_thread(user.library.update))
    (entry,) = user.library.entries()
    user.finish(user.core.directory.delete(entry))
    library = Library()
    library.update()
    assert (library.entries(), library.search("mine")) == ([], [])
    save(home, session, turn("Mine") + turn("Later", NOON * 2))
    library.update()
    assert len(library.entries()) == 1


def test_a_chat_whose_folder_is_gone_says_so_and_offers_another(user):
    user.begin()
    user.turn("Mine")
    record = user.chat.state.record
    user.close_all()
    shutil.rmtree(user.project)
    user.window.pages.show_chat(user.finish(user.core.open(record)))
    user.until(lambda: user.dock and user.dock.hand_over.isVisible())
    user.until(lambda: "is missing" in user.dock.warning.text())
    assert user.dock.hand_over.accessibleName() == "Continue in another folder…"


def test_about_this_chat_may_go_with_its_page_while_it_counts(user, monkeypatch):
    counted = threading.Event()
    monkeypatch.setattr(facts, "indexed_uses", lambda _: counted.wait() and [])
    user.begin()
    user.turn("Mine")
    user.keys("Ctrl+I")
    user.dialog(about.AboutDialog).deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    counted.set()
    user.finish(asyncio.sleep(0.2))
    assert user.dialogs() == []


def test_a_dialog_that_is_answered_twice_keeps_its_first_answer(user):
    dialog = ConfirmDialog(user.window, "Send?", "", "Send", lambda: None)

    async def answer_twice():
        asking = asyncio.create_task(dialog.ask())
        await asyncio.sleep(0)
        dialog.accept()
        dialog.reject()
        return await asking

    assert user.finish(answer_twice()) is True


def test_after_a_hand_over_the_lines_are_still_the_first_chats(user):
    user.window.install_features()
    source = user.begin()
    user.turn("write notes.txt noted")
    user.settle()
    agent = source.state.agent_choice
    request = LaunchRequest(path=str(user.project), agent=agent, source=source.state.record, prompt="Go on")
    user.finish(user.window.pages.carry_out(request))
    user.until(lambda: user.said()[-1:] == ["You said: Go on"])
    library = Library()
    user.finish(asyncio.to_thread(library.update))
    assert [traced.entry.id for traced in library.trace(user.project / "notes.txt").turns] == [source.id]


def test_a_question_reads_back_with_its_description(user):
    bird = '{"type": "string", "title": "Bird", "description": "Which *bird*?"}'
    user.begin()
    user.send(f'form {{"requestedSchema": {{"properties": {{"bird": {bird}}}}}}}')
    user.until(lambda: "Bird: Which bird?" in user.seen())
