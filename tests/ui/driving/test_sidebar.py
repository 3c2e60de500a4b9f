import os
import subprocess
import sys

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from loop_desktop.core.launch import LaunchRequest
from loop_desktop.host.folders import data_folder
from loop_desktop.library.marks import MarkStore
from loop_desktop.ui.app.single_instance import SingleInstance
from loop_desktop.ui.chat.about import AboutDialog
from loop_desktop.ui.reading.export_dialog import ExportDialog
from loop_desktop.ui.sidebar.search import Search
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, TextDialog
from loop_desktop.ui.widgets.file_dialog import FileDialog
from loop_desktop.ui.widgets.floating import FloatingCard
from tests.samples import PI_HEADER, jsonl, pi_entry
from tests.shared_data import ROOT
from tests.ui.driver import LEFT


@pytest.fixture
def save(home, tmp_path):
    """Writes a session where pi keeps them."""

    def write(title, project="project", *more, age=1000):
        path = home / ".pi" / "agent" / "sessions" / project / f"{title}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        header = PI_HEADER | {"id": title, "cwd": str(tmp_path / project)}
        path.write_bytes(jsonl(header, pi_entry("user", title), pi_entry("assistant", "Reply"), *more))
        os.utime(path, (path.stat().st_mtime - age,) * 2)
        return path

    return write


def rounds(count):
    return [pi_entry(role, f"{role} line{n}x") for n in range(count) for role in ("user", "assistant")]


def choose(user, title):
    user.until(lambda: title in user.listed())
    chats = user.sidebar.list
    area = chats.visualRect(chats.chats.index(user.listed().index(title)))
    QTest.mouseClick(chats.viewport(), LEFT, pos=area.center())
    user.until(lambda: user.window.page and user.window.page.is_painted and user.chat.title == title)


def test_saved_chats_are_listed_filtered_pinned_renamed_and_archived(user, save):
    saved = save("Alpha", "api").read_bytes()
    save("Beta", "web")
    user.keys("Ctrl+B")
    user.until(lambda: len(user.listed()) == 4)
    assert user.listed()[user.listed().index("api") + 1] == "Alpha"
    user.keys("Ctrl+Shift+F")
    user.type("API al")
    assert user.listed() == ["api", "Alpha"]
    user.keys("Down F2")
    user.dialog(TextDialog)
    user.type("Also")
    user.keys("Return")
    user.focus(user.window)
    user.keys("Esc")
    choose(user, "Also")
    assert user.window.windowTitle() == "Also — Loop Desktop"
    assert not user.window.shell.commands.is_enabled("delete_chat")
    user.window.run("pin_chat")
    user.until(lambda: user.listed() == ["Pinned", "Also", "web", "Beta"])
    user.window.run("archive_chat")
    user.until(lambda: user.listed() == ["web", "Beta"])
    user.click("Show archived chats")
    assert user.listed() == ["Pinned", "Also"]
    assert user.item("Also").entry.path.read_bytes() == saved
    user.click("Show archived chats")
    save("Gamma", "web")
    user.until(lambda: "Gamma" in user.listed())


def test_our_own_chat_is_deleted_only_after_confirmation(user):
    user.keys("Ctrl+B")
    journal = user.begin().state.record.path
    user.turn("Mine")
    output = data_folder() / "agent" / "output" / user.chat.conversation.info.session_id
    output.mkdir(parents=True)
    (output / "call.txt").write_text("y\n")
    choose(user, "Mine")
    user.sidebar.list.setFocus()
    user.keys("Del")
    question = user.dialog(ConfirmDialog)
    assert journal.exists()
    user.click("Delete", question)
    user.until(lambda: user.listed() == [] and not journal.exists() and not output.exists())
    assert user.window.page is None


def test_in_a_narrow_window_the_sidebar_floats_until_a_chat_is_chosen(user, save):
    save("Alpha")
    user.window.resize(420, 600)
    user.keys("Ctrl+B")
    assert (user.sidebar.isVisible(), user.window.pages.width()) == (True, 420)
    choose(user, "Alpha")
    user.until(lambda: user.dock)
    assert (user.sidebar.isVisible(), user.window.width()) == (False, 420)


def test_a_search_opens_at_the_match_and_a_restart_returns_there(user, save):
    save("Long", "api", *rounds(60))
    save("Other")
    user.keys("Ctrl+B")
    user.until(lambda: "Long" in user.listed())
    user.keys("Ctrl+K")
    search = user.window.findChild(Search)
    user.type("assistant")
    user.until(lambda: search.status.text() == "1 chat")
    user.type(" line7x")
    user.keys("Return")
    user.until(lambda: user.window.page and user.dock and "assistant line7x" in user.seen())
    place = user.view.place()
    choose(user, "Other")
    choose(user, "Long")
    assert user.view.place() == place
    user.window.resize(790, 500)
    user.restart()
    user.until(lambda: user.window.page.is_painted)
    assert (user.view.place(), user.window.size().toTuple(), user.sidebar.isVisible()) == (place, (790, 500), True)


def test_a_search_finds_a_word_that_is_only_in_a_title(user, save):
    save("Alpha", "api", {"type": "session_info", "name": "Quarterly report"})
    user.keys("Ctrl+B")
    user.until(lambda: "Quarterly report" in user.listed())
    user.keys("Ctrl+K")
    user.type("report quarter")
    user.keys("Return")
    user.until(lambda: user.window.page and "Alpha" in user.seen())


def test_a_saved_chat_says_what_keeps_it_from_continuing(user, save, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("SHELL", raising=False)
    monkeypatch.setattr("loop_desktop.host.programs._SYSTEM", ())

    def warned(path, words):
        user.finish(user.window.pages.open(path))
        user.until(lambda: user.dock and words in user.dock.warning.text())

    user.finish(user.window.pages.open(gone := save("Gone", "moved")))
    user.until(lambda: user.dock and not user.composer.send_button.isEnabled())
    warned(gone, "is missing")
    size = user.window.size()
    user.window.resize(420, 600)
    user.until(lambda: user.dock.hand_over.y() > user.dock.warning.geometry().bottom())
    user.window.resize(size)
    user.window.install_features()
    user.click("Continue in another folder…")
    user.until(user.dialogs)
    assert user.dialogs()[0].folder.isVisible()
    user.dialogs()[0].reject()
    user.focus(user.window)
    warned(old := save("Old"), "pi is not installed")
    user.keys("I")
    user.type("Go on")
    user.keys("Return")
    user.until(lambda: "pi is not installed" in user.dock.error.text())
    assert not user.dock.warning.isVisible()
    for name in ("pi-acp", "pi-acp.exe"):
        (tmp_path / "bin" / name).touch(0o755)
    warned(save("Busy", age=0), "Another process")
    warned(old, "")
    assert user.text == "Go on"
    user.until(user.composer.send_button.isEnabled)
    (notes := tmp_path / "notes.md").write_text("# Notes")
    user.finish(user.window.pages.open(notes))
    # The room kept for a composer is given up when the page decides whether to have one.
    user.until(lambda: user.window.page.is_painted and user.window.page.layout().contentsMargins().isNull())
    assert user.dock is None


def test_a_second_launch_opens_its_argument_in_the_running_window(user, save):
    instance = SingleInstance()
    assert not instance.hand_over(LaunchRequest())
    user.finish(instance.listen(user.window.pages.carry_out))

    def launch(*arguments):
        command = [sys.executable, "-m", "loop_desktop", *map(str, arguments)]
        with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
            try:
                user.until(lambda: process.poll() is not None)
            finally:
                process.kill()
            return process.returncode, process.stderr.read()

    try:
        assert launch(save("Alpha"))[0] == 0
        assert user.chat.title == "Alpha"
        status, complaint = launch(data_folder() / "absent")
        assert (status, complaint.count("\n"), "does not exist" in complaint) == (1, 1, True)
        fake = f'"{sys.executable}" -S "{ROOT / "tests" / "fake_agent.py"}"'
        assert launch(user.project, "--agent", fake, "--prompt", "say Hello")[0] == 0
        user.until(lambda: user.said() == ["Hello"])
    finally:
        instance.stop_listening()
        instance.release()


def test_the_running_mark_turns_only_while_a_chat_runs_and_motion_is_allowed(user):
    def comes_to_rest():
        user.until(lambda: QTest.qWait(150) or not chats._animation.isActive())

    user.window.context.change(motion="full")
    user.keys("Ctrl+B")
    user.begin()
    user.window.install_features()
    chats = user.sidebar.list
    user.send("wait")
    user.until(chats._animation.isActive)
    user.window.context.change(motion="reduced")
    comes_to_rest()
    user.window.context.change(motion="full")
    user.until(chats._animation.isActive)
    user.keys("Ctrl+.")
    user.rest()
    comes_to_rest()
    assert user.item("wait").state == ""


def test_projects_of_the_same_name_are_told_apart(user, save):
    for title, parent in (("Alpha", "shop"), ("Beta", "blog")):
        path = save(title, "api")
        path.write_bytes(path.read_bytes().replace(b'api"', parent.encode() + b'/api"'))
    user.window.install_features()
    user.until(lambda: len(user.listed()) == 4)
    assert {"api · shop", "api · blog"} < set(user.listed())


def test_a_chat_is_remembered_without_waiting_for_a_clean_exit(user):
    chat = user.begin()
    user.window.install_features()
    user.turn("say Hello")
    assert MarkStore(data_folder() / "library.json").window.file == str(chat.state.record.path)


def test_a_project_shows_its_five_newest_chats_and_remembers_being_folded(user, save):
    for number in range(7):
        save(f"Chat {number}", "api", age=1000 + number)
    newest = [f"Chat {number}" for number in range(5)]
    user.keys("Ctrl+B")
    user.until(lambda: user.listed() == ["api", *newest, "Show 2 more"])
    user.sidebar.list.setFocus()
    user.keys("Down End Return Down Return")
    user.until(lambda: user.window.page and user.chat.title == "Chat 6")
    user.sidebar.list.setFocus()
    user.keys("End Return")
    user.until(lambda: user.listed() == ["api", *newest, "Chat 6", "Show 1 more"])
    user.keys("Left Left")
    assert user.listed() == ["api"]
    user.restart()
    user.until(lambda: user.listed() == ["api"])
    user.keys("Ctrl+Shift+F")
    user.type("chat")
    assert len(user.listed()) == 8


def test_the_palette_shrinks_to_its_results_and_gives_the_keyboard_back(user, save):
    user.finish(user.window.pages.open(save("Alpha")))
    user.view.setFocus()
    user.keys("Ctrl+Shift+P")
    card = user.window.findChild(FloatingCard).card
    tall = card.height()
    user.type("dark theme")
    assert card.height() < tall / 3
    user.keys("Tab Esc")
    assert user.view.hasFocus()


def test_a_chat_that_we_drive_takes_the_title_that_its_agent_saves(user, save):
    user.keys("Ctrl+B")
    chat = user.begin()
    user.turn("say Hello")
    path = save(chat.conversation.info.session_id, "project", {"type": "session_info", "name": "A greeting"})
    user.until(lambda: user.listed()[1:] == ["A greeting"] and chat.title == "A greeting")
    assert chat.state.record.path != path


def test_a_chats_own_name_is_its_title_in_its_facts_and_its_export(user, save, tmp_path):
    user.finish(user.window.pages.open(save("First words")))
    user.chat.rename("My name")
    user.keys("Ctrl+I")
    about = user.dialog(AboutDialog)
    assert "My name" in [label.text() for label in about.findChildren(QLabel)]
    about.reject()
    user.window.run("export")
    user.click("Save as…", user.dialog(ExportDialog))
    user.dialog(FileDialog).fileSelected.emit(str(output := tmp_path / "chat.md"))
    user.until(output.exists)
    assert output.read_text("utf-8").startswith("# My name\n")
