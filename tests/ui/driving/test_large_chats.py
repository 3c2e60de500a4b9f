"""A large chat is painted from its tail, while the rest is yet to be read."""

import asyncio

import pytest
from PySide6.QtWidgets import QLabel

from loop_desktop.backends import tails
from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.backends.acp.journal import load_journal
from loop_desktop.backends.handover.papers import folder_of
from loop_desktop.backends.transcripts.backend import TranscriptBackend
from loop_desktop.conversation import pages
from loop_desktop.conversation.messages import Role
from loop_desktop.library.library import Library
from loop_desktop.ui.branching.dialog import BranchDialog
from loop_desktop.ui.reading.chooser import Chooser
from tests import fake_agent
from tests.driving import received
from tests.library.chats import save, turn
from tests.ui.driver import Reader

TURNS = 300
SECRET = "ghp_" + "a1" * 15


@pytest.fixture
def disk(monkeypatch, loop):
    """No chat is read until this is set."""
    is_ready = asyncio.Event()
    for kind in (TranscriptBackend, AcpBackend):

        async def open_slowly(backend, emit, read=kind.open):
            await is_ready.wait()
            await read(backend, emit)

        monkeypatch.setattr(kind, "open", open_slowly)
    return is_ready


@pytest.fixture
def path(home, user, monkeypatch):
    monkeypatch.setattr(tails, "SMALLEST", 0)
    monkeypatch.setattr(pages, "PAGE_BYTES", 8000)
    turns = (turn(f"Prompt {n}.", reply=f"Reply {n}. {SECRET * (n == 2)}") for n in range(1, TURNS + 1))
    saved = save(home, "long", [record for records in turns for record in records], user.project)
    Library().update()
    return saved


@pytest.fixture
def reader(user, path, disk):
    user.window.install_features()
    user.window.context.change(agent_commands=(" ".join(fake_agent.command("--log", str(user.project / "log"))),))
    user.window.open_later(path)
    return Reader(user.qtbot, user.window)


def read_all(user, disk):
    disk.set()
    user.until(lambda: not user.chat.conversation.has_earlier)
    user.view.settle()


def hand_over(user):
    source = user.chat
    user.window.run("hand_over")
    dialog = user.dialog(BranchDialog)
    dialog.agent.setCurrentText(user.window.context.settings.current.agent_commands[0])
    return source, dialog


def test_the_end_the_title_and_the_composer_come_before_the_file_is_read(user, reader):
    assert reader.texts()[-1] == f"Reply {TURNS}."
    assert user.window.windowTitle() == "Prompt 1. — Loop Desktop"
    user.until(lambda: user.dock)


def test_reading_the_rest_moves_nothing_and_keeps_the_selection(user, reader, disk):
    user.until(lambda: user.dock)
    reader.scroll(-300)
    words = [text for text in reader.texts() if text.startswith("Reply")][1]
    reader.drag(reader.point(words, "Reply", 0), reader.point(words, "Reply", 1))
    before = reader.places()
    read_all(user, disk)
    # The composer may have gained a note, which covers the last rows.
    assert list(reader.places().items())[:10] == list(before.items())[:10]
    reader.keys("Ctrl+C")
    assert reader.clipboard == "Reply"


def test_home_waits_for_the_first_prompt(user, reader, disk):
    reader.keys("Home")
    disk.set()
    user.until(lambda: "Prompt 1." in user.seen())


def test_find_covers_what_was_yet_to_be_read(user, reader, disk):
    reader.keys("Ctrl+F")
    user.type("Reply 7.")
    read_all(user, disk)
    user.until(lambda: user.window.page.reading.find_bar.finder.matches)
    user.keys("Return")
    user.until(lambda: "Reply 7." in user.seen())


def test_the_outline_lists_every_prompt(user, reader, disk):
    reader.keys("O")
    disk.set()
    user.until(lambda: user.window.findChild(Chooser))
    assert sum(message.role is Role.USER for message in user.chat.conversation.messages) == TURNS


def test_a_place_before_the_tail_is_gone_back_to(user, reader, disk, path):
    read_all(user, disk)
    reader.keys("Home")
    user.until(lambda: "Prompt 1." in user.seen())
    reader.scroll(900)
    before = reader.first_visible_row()
    user.window.pages.show_chat(None)
    user.until(lambda: not user.core.chats)
    user.window.open_later(path)
    assert Reader(user.qtbot, user.window).first_visible_row() == before


def test_a_file_that_goes_before_it_is_read_stays_on_show_with_the_reason(user, reader, disk, path):
    path.unlink()
    disk.set()
    user.until(lambda: "does not exist" in user.chat.conversation.problem.text)
    assert f"Reply {TURNS}." in user.seen()


def test_leaving_before_the_file_is_read_closes_the_chat(user, reader):
    user.window.pages.show_chat(None)
    user.until(lambda: not user.core._here.machine.services.chats.chats)


def test_a_branch_is_shown_before_it_is_read_back_and_a_prompt_waits_for_that(user, reader, disk):
    disk.set()
    source, dialog = hand_over(user)
    assert any(f"turn {TURNS}" in each.text() for each in dialog.findChildren(QLabel))
    disk.clear()
    user.click("Hand over", dialog)
    user.until(lambda: user.chat is not source and user.window.page.is_painted)
    assert f"Reply {TURNS}." in user.seen()
    user.focus(user.window)
    user.composer.editor.setFocus()
    user.type("say Onwards.")
    user.keys("Return")
    disk.set()
    user.until(lambda: user.said()[-1:] == ["Onwards."])
    user.settle()
    (sent,) = received(user.project / "log", "session/prompt")
    assert "Prompt 1." in str(sent)
    assert SECRET not in str(sent)
    assert SECRET not in (folder_of(user.chat.id) / "transcript.md").read_text()
    saved = load_journal(user.chat.state.record.path).messages
    assert sum(message.role is Role.USER for message in saved) == TURNS + 1
    assert any("1 secret was masked" in str(message.parts) for message in saved)


def test_a_branch_of_a_partly_fetched_chat_is_cut_at_the_right_turn(user, reader, disk):
    disk.set()
    source, dialog = hand_over(user)
    user.click("Hand over", dialog)
    user.until(lambda: user.chat is not source and user.window.page.is_painted)
    source = user.chat
    user.focus(user.window)
    user.window.run("retry_turn")
    dialog = user.dialog(BranchDialog)
    assert source.conversation.has_earlier
    user.click("Try again", dialog)
    user.until(lambda: user.chat is not source and received(user.project / "log", "session/prompt"))
    user.settle()
    saved = load_journal(user.chat.state.record.path).messages
    prompts = [message.parts[0].text for message in saved if message.role is Role.USER]
    assert prompts == [f"Prompt {n}." for n in range(1, TURNS + 1)]
