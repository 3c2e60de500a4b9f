"""The terminal pane, with real programs on a real pseudo-terminal."""

import shutil
import signal

import psutil
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QImage, QInputMethodEvent, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from loop_desktop.conversation.messages import Ending
from loop_desktop.core.client.core import Core
from loop_desktop.terminal.screen import CellRun, CellStyle, has_emulator
from loop_desktop.ui.reading.chooser import Chooser
from loop_desktop.ui.reading.rows_viewer import RowsViewer
from loop_desktop.ui.terminal import tabs
from loop_desktop.ui.terminal.grid import Grid
from loop_desktop.ui.terminal.saved_commands import SavedCommandsDialog
from loop_desktop.ui.widgets.buttons import FlatButton
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from loop_desktop.workspace.saved_commands import SavedCommand, check_command, save_command
from tests.cores import core_processes

pytestmark = pytest.mark.skipif(not has_emulator(), reason="the emulator has no wheel for this system")
SECRET = "hunter2-hunter2-hunter2"


class Pane:
    def __init__(self, user):
        self.user = user

    @property
    def tabs(self):
        return self.user.window.findChild(tabs.TerminalTabs)

    @property
    def view(self):
        return self.tabs.view

    def lines(self):
        shown = self.view.visible.lines.values() if self.view else ()
        return ["".join(line.cells()).rstrip() for line in shown]

    def shows(self, text):
        self.user.until(lambda: text in "\n".join(self.lines()))

    def at_prompt(self):
        self.user.until(lambda: [line for line in self.lines() if line][-1:] == ["$"])

    def open(self):
        self.user.keys("Ctrl+`")
        self.at_prompt()

    def enter(self, line, until):
        self.user.type(line)
        self.user.keys("Return")
        self.shows(until)

    def point(self, text):
        row, line = [(row, line) for row, line in enumerate(self.lines()) if text in line][-1]
        return self.view.grid.area(line.index(text), row).center()

    def titles(self):
        from loop_desktop.ui.terminal.bar import title_of

        return list(map(title_of, self.tabs.listed))


@pytest.fixture
def pane(user, home, monkeypatch):
    (home / ".bashrc").write_text("PS1='$ '; unset HISTFILE PROMPT_COMMAND\n")
    (home / ".hushlogin").touch()
    monkeypatch.setenv("SHELL", shutil.which("bash"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("SOME_TOKEN", SECRET)
    user.window.install_features()
    user.begin()
    return Pane(user)


def test_a_shell_opens_in_the_chats_folder_and_gets_the_windows_keys(user, pane):
    pane.open()
    pane.enter("basename $PWD; echo $TERM", f"{user.project.name}\nxterm-256color")
    user.type("echo one lost")
    user.keys("Ctrl+B Ctrl+B Ctrl+B Ctrl+B Ctrl+K")
    composing = QInputMethodEvent("zhong", [])
    QApplication.sendEvent(pane.view, composing)
    assert pane.view.preedit == "zhong"
    composing = QInputMethodEvent()
    composing.setCommitString("中文")
    QApplication.sendEvent(pane.view, composing)
    pane.enter("", "\none 中文\n")
    pane.enter("read -sp Password: word; echo got ${#word}", "\nPassword:")
    pane.enter("swordfish", "got 9")
    assert "swordfish" not in pane.view.emulator.contents()
    pane.enter("sleep 100", "sleep 100")
    user.until(lambda: pane.titles() == ["sleep"])
    user.keys("Ctrl+C")
    user.until(lambda: pane.titles() == ["bash"])
    user.keys("Ctrl+`")
    assert (pane.view, user.composer.editor.hasFocus()) == (None, True)
    user.keys("Ctrl+` Ctrl+Shift+Return")
    user.until(lambda: pane.view.emulator.size.rows > 30)
    pane.enter("clear; stty size", f"{pane.view.emulator.size.rows} {pane.view.emulator.size.columns}")
    user.keys("Ctrl+Shift+T")
    user.until(lambda: len(pane.titles()) == 2 and pane.lines()[:2] == ["$", ""])
    user.keys("Ctrl+D")
    user.until(lambda: len(pane.titles()) == 1)
    user.keys("Ctrl+Shift+W")
    user.until(lambda: pane.view is None)
    assert user.composer.editor.hasFocus()


def test_vim_takes_the_mouse_and_a_paste_and_less_takes_the_wheel(user, pane):
    (user.project / "a.txt").write_text("alpha beta\n")
    pane.open()
    pane.enter("vim --clean -c 'set mouse=a' a.txt", "alpha beta")
    user.until(lambda: pane.view.emulator.wants_mouse)
    QTest.mouseClick(pane.view.viewport(), Qt.MouseButton.LeftButton, pos=pane.point("beta"))
    QApplication.clipboard().setText("中\x1b[201~:q!\n")
    user.keys("i Ctrl+Shift+V Ctrl+[")
    pane.enter(":wq", "$ vim")
    assert (user.project / "a.txt").read_text() == "alpha 中 [201~:q!\nbeta\n"
    pane.enter("seq 500 | less", "1\n2\n3")
    QTest.wheelEvent(user.window.windowHandle(), pane.view.mapTo(user.window, QPoint(50, 50)), QPoint(0, -120))
    user.until(lambda: pane.lines()[0] == "4")


def test_history_is_kept_found_selected_and_reflowed(user, pane):
    pane.open()
    pane.enter("seq -f 'line%g' 10000; printf '%0100d\\n' 7", "0007")
    user.keys("Ctrl+Shift+F")
    user.type("LINE9")
    user.until(lambda: pane.view.find_bar.count.text() == "1 of 1111")
    user.keys("Shift+Return")
    user.until(lambda: "line9" in pane.lines())
    user.keys("Esc")
    first = pane.lines()[0]
    pane.view.replica.type(b"echo more\r")
    user.until(lambda: "\nmore\n" in pane.view.emulator.contents())
    assert pane.lines()[0] == first
    QTest.mouseDClick(
        user.window.windowHandle(), Qt.MouseButton.LeftButton, pos=pane.view.mapTo(user.window, pane.point("line10"))
    )
    user.keys("Ctrl+Shift+C")
    assert QApplication.clipboard().text() == "line10"
    user.window.resize(500, 700)
    user.until(lambda: pane.view.emulator.size.columns < 70)
    assert "0" * 99 + "7" in pane.view.emulator.contents()


def test_links_open_by_key_and_by_click_from_the_shells_present_folder(user, pane):
    (user.project / "src").mkdir()
    (user.project / "src/a.py").write_text("one\ntwo\n")
    pane.open()
    pane.enter("cd src; clear; echo a.py:2: '(see https://example.com/a_(b)).'", "a.py:2: (see")
    pane.at_prompt()
    control = Qt.KeyboardModifier.ControlModifier
    QTest.mouseClick(pane.view.viewport(), Qt.MouseButton.LeftButton, control, pane.point("example"))
    user.until(lambda: user.window.context.desktop.opened == ["https://example.com/a_(b)"])
    user.keys("Ctrl+Shift+K Down Return")
    assert user.dialog(RowsViewer).windowTitle().endswith("src/a.py")


def test_output_cannot_use_the_clipboard_or_type_and_is_never_stored(user, pane, home):
    QApplication.clipboard().setText("mine")
    tricks = "\x1b]52;c;dGhlaXJz\x07\x1b]52;c;?\x07\x1b]2;touch typed\x07\x1b[21t\x05\x1bP$qtouch typed\n\x1b\\"
    (user.project / "tricks").write_text(tricks)
    pane.open()
    pane.enter("stty -icanon; cat tricks; timeout --foreground 0.3 cat > heard; echo mark$((6*7))", "mark42")
    heard = (user.project / "heard").read_bytes()
    assert (QApplication.clipboard().text(), b"touch" in heard, b"52;" in heard) == ("mine", False, False)
    assert not any(b"mark42" in file.read_bytes() for file in home.rglob("*") if file.is_file())
    pane.enter("cat", "$ cat")
    user.until(lambda: pane.titles() == ["cat"])
    QApplication.clipboard().setText("one\ntwo\n")
    user.keys("Ctrl+Shift+V")
    assert user.dialog(ConfirmDialog).windowTitle() == "Paste 2 lines?"


def test_attach_output_gives_the_last_command_with_secrets_masked(user, pane):
    pane.open()
    pane.enter("echo earlier", "\nearlier")
    pane.at_prompt()
    pane.enter("echo is $SOME_TOKEN", SECRET)
    pane.at_prompt()
    user.keys("Return Ctrl+Shift+O")
    user.until(lambda: user.chat.draft.attachments)
    text = user.chat.draft.attachments[0].text
    assert text.startswith("$ echo is $SOME_TOKEN\nis ")
    assert (SECRET in text, user.composer.editor.hasFocus()) == (False, True)


def test_a_replys_code_is_put_on_an_idle_prompt_and_otherwise_copied_but_never_run(user, pane):
    def press_button():
        (layout,) = [
            d.layout for d in user.view.drawn.values() if "Put in the terminal" in [t.name for t in d.layout.targets]
        ]
        layout.targets[1].run(user.view)

    user.turn("say ```sh\\ntouch one\\ntouch two\\n```")
    user.until(lambda: "touch two" in user.seen())
    press_button()
    pane.shows("$ touch one\ntouch two")
    user.keys("Ctrl+C")
    pane.at_prompt()
    pane.enter("cat", "$ cat")
    user.until(lambda: pane.titles() == ["cat"])
    press_button()
    user.until(lambda: "touch two" in QApplication.clipboard().text())
    assert list(user.project.iterdir()) == []


def test_saved_commands_are_suggested_run_on_request_and_show_how_they_ended(user, pane):
    (user.project / "Makefile").write_text("test:\n\ttouch ran\n")
    user.window.run("edit_saved_commands")
    dialog = user.dialog(SavedCommandsDialog)
    assert [field.text() for field in dialog.findChildren(QLineEdit)] == ["Test", "make test"]
    user.keys("Ctrl+A")
    user.type("echo checked; test -e fixed")
    user.keys("Return")
    user.until(lambda: check_command(user.project))
    user.focus(user.window)
    user.keys("Ctrl+Shift+R")
    user.until(lambda: user.window.findChild(Chooser))
    user.keys("Return")
    user.until(lambda: pane.titles() == ["Test · failed with status 1"])
    pane.shows("checked")
    assert user.composer.editor.hasFocus()
    (user.project / "fixed").touch()
    user.click("Test", pane.tabs.pane)
    user.until(lambda: pane.titles() == ["Test · succeeded"])
    assert not (user.project / "ran").exists()


def test_without_the_emulator_the_systems_terminal_opens_and_commands_are_rows(user, pane, terminal, monkeypatch):
    monkeypatch.setattr(tabs, "has_emulator", lambda: False)
    save_command(user.project, SavedCommand("Test", "echo che''cked"))
    user.keys("Ctrl+`")
    user.until(terminal.exists)
    user.window.run("run_test")
    user.until(lambda: "checked" in user.seen())


def test_a_screen_reader_gets_the_text_and_the_caret(user, pane, monkeypatch):
    monkeypatch.setattr(QAccessible, "isActive", lambda: True)
    pane.open()
    pane.enter("echo hel''lo", "hello\n$")
    interface = QAccessible.queryAccessibleInterface(pane.view)
    assert interface.text(QAccessible.Text.Name) == "Terminal: bash"
    assert interface.text(QAccessible.Text.Value).rstrip().endswith("hello\n$")
    assert pane.view.textCursor().blockNumber() == pane.view.visible.cursor.row


@pytest.mark.parametrize("core_kind", [Core])
def test_the_shell_outlives_the_window_with_its_screen_and_modes_until_it_is_stopped(user, pane, home):
    (user.project / "a.txt").write_text("alpha\n")
    user.turn("hello")
    pane.open()
    pane.enter("vim --clean -c 'set mouse=a' a.txt", "alpha")
    user.until(lambda: pane.titles() == ["vim"] and pane.view.emulator.wants_mouse)
    user.window.run("quit")
    question = user.dialog(ConfirmDialog)
    assert question.accessibleDescription().endswith(": vim.")
    user.click("Keep working", question)
    user.finish(user.window.shut_down())
    user.start_again()
    pane.shows("alpha")
    assert (pane.view.emulator.wants_mouse, user.composer.editor.hasFocus()) == (True, True)
    user.keys("Ctrl+`")
    pane.enter(":q", "$ vim")
    pane.enter("sleep 100 &", "[1]")
    user.until(lambda: pane.titles() == ["sleep"])
    (core,) = core_processes(home)
    started = core.children(recursive=True)
    user.window.run("quit")
    user.click("Stop and quit", user.dialog(ConfirmDialog))
    user.finish(user.window.shut_down())
    user.until(lambda: not core_processes(home))
    user.until(lambda: not [each for each in started if each.is_running() and each.status() != psutil.STATUS_ZOMBIE])


@pytest.mark.parametrize("core_kind", [Core])
def test_a_killed_core_leaves_the_pane_saying_so_and_keys_for_the_shell_reach_no_agent(user, pane, home):
    user.send("ask make")
    user.until(lambda: user.chat.conversation.is_waiting)
    pane.open()
    pane.enter("read -sp Password: word", "\nPassword:")
    core_processes(home)[0].kill()
    user.until(lambda: "so has this terminal" in pane.tabs.pane.note.text() and user.chat.conversation.problem.text)
    pane.enter("swordfish", "Password:")
    assert pane.view.hasFocus()
    assert user.composer.editor.toPlainText() == ""
    assert Ending.OPEN not in [message.ending for message in user.chat.conversation.messages]
    user.keys("Ctrl+Shift+T")
    pane.at_prompt()
    assert pane.titles() == ["bash"]
    assert pane.view.hasFocus()
    assert pane.tabs.pane.note.isHidden()


def test_in_a_narrow_window_tabs_keep_their_names_and_an_approval_gets_its_room(user, pane):
    user.window.resize(420, 640)
    pane.open()
    pane.enter("bash", "$ bash\n$")
    pane.enter("sleep 100", "sleep 100")
    user.until(lambda: pane.titles() == ["sleep"])
    for count in range(2, 6):
        user.keys("Ctrl+Shift+T")
        user.until(lambda count=count: len(pane.titles()) == count and not pane.tabs.opening.locked())
    bar = pane.tabs.pane.bar
    user.until(bar.all_tabs.isVisible)
    shown = [tab for tab in bar.findChildren(FlatButton) if tab.isCheckable() and tab.isVisible()]
    assert any(tab.isChecked() for tab in shown)
    user.until(lambda: all(tab.width() >= tab.sizeHint().width() for tab in shown))
    assert not user.window.header.outline.isVisible()
    bar.all_tabs.click()
    user.type("sleep")
    user.keys("Return")
    pane.shows("sleep 100")
    height = pane.tabs.pane.height()
    user.keys("Ctrl+Shift+I")
    user.send("ask make")
    dock = user.window.pages.page.dock
    user.until(lambda: dock.answering.approval and pane.tabs.pane.height() < height)
    user.until(lambda: dock.height() >= dock.sizeHint().height())
    user.keys("Ctrl+.")
    user.until(lambda: pane.tabs.pane.height() == height)
    user.keys("Ctrl+N Ctrl+`")
    assert user.window.toast.text().startswith("The terminal needs a chat")


def test_an_underscore_stays_within_its_row_at_every_text_size(user):
    context = user.window.context
    for size in range(11, 25):
        context.change(text_size=size)
        grid = Grid(context.theme)
        image = QImage(80, 80, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            grid.paint_text(painter, 0, CellRun(0, 1, "_", CellStyle((0, 0, 0), (255, 255, 255))))
        cell = grid.area(0, 0)
        inked = [y for y in range(80) if image.pixelColor(cell.center().x(), y).lightness() < 200]
        assert max(inked) <= cell.bottom(), size


def test_keys_that_send_signals_work_even_if_the_program_was_started_to_ignore_them(user, pane, request):
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    pane.open()
    pane.enter("sleep 100", "sleep 100")
    user.until(lambda: pane.titles() == ["sleep"])
    user.keys("Ctrl+C")
    user.until(lambda: pane.titles() == ["bash"])


def test_what_is_typed_while_the_shell_starts_goes_to_the_shell(user, pane):
    user.keys("Ctrl+`")
    user.until(pane.tabs.opening.locked)
    assert pane.view is None
    user.type("echo $((20+22))")
    user.keys("Return")
    pane.shows("42")
    assert (user.composer.editor.toPlainText(), user.chat.conversation.messages) == ("", [])
