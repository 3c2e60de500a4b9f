import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from loop_desktop.ui.base.command_table import PAST_TERMINAL, TABLE
from loop_desktop.ui.base.keymap import Keymap
from tests.samples import call, prompt, reply, rounds


@pytest.mark.parametrize("in_terminal", [False, True])
def test_no_two_commands_share_a_key(in_terminal):
    acting = [command for command in TABLE if command.in_terminal == in_terminal or command.name in PAST_TERMINAL]
    keys = [QKeySequence(key).toString() for command in acting for key in command.keys]
    assert "" not in keys
    assert len(keys) == len(set(keys))


def test_a_bracket_typed_with_altgr_is_still_a_bracket(qapp):
    altgr = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
    assert Keymap().reading_command(QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_9, altgr, "]")) == "next_prompt"


def test_the_headers_edge_shows_the_focus_until_a_row_has_the_ring(read):
    chat = read(*rounds(1))
    header = chat.window.header

    def is_marked():
        edge = header.grab().toImage()
        return edge.pixelColor(5, edge.height() - 1) == chat.window.context.theme["focus"]

    chat.qtbot.waitUntil(is_marked)
    chat.keys("k")
    assert not is_marked()


def test_rows_are_walked_with_a_visible_ring_into_rounds_not_yet_revealed(read):
    chat = read(*rounds(8, paragraphs=2))
    plain = chat.screen()
    chat.keys("k")
    assert chat.focused_text().startswith("Answer 7.1")
    assert chat.screen() != plain
    chat.keys("Up " * 23)
    assert chat.focused_text() == "Question 0"
    assert chat.drawn("Question 0").y >= 0
    chat.keys("j Down")
    assert chat.focused_text().startswith("Answer 0.1")
    assert chat.view.currentIndex().data().startswith("Answer 0.1")


def test_brackets_go_from_prompt_to_prompt(read):
    chat = read(*rounds(20))
    chat.keys("Shift+G [ [ [ [ [ [")
    assert (chat.focused_text(), chat.texts()[0]) == ("Question 14", "Question 14")
    chat.keys("g ] ]")
    assert chat.focused_text() == "Question 2"


def test_paging_overlaps_and_comes_back(read):
    chat = read(*rounds(20))
    start = chat.places()
    chat.keys("PgUp")
    assert start.keys() & chat.places().keys()
    chat.keys("Shift+Space Space PgDown")
    assert chat.places() == start


def test_expansion_and_focus_survive_scrolling_away_and_reset_on_reopening(read):
    messages = [*rounds(120), prompt("q", "Look"), reply("a", call("c1"), call("c2", target="b.py"))]
    chat = read(*messages)
    chat.keys("k Return j j Right")
    opened = ["Read 2 files: a.py, b.py", "Read a.py", "Read b.py"]
    assert chat.texts()[-4:-1] == opened
    for _ in range(40):
        chat.scroll(-1500)
    chat.keys("Left")
    assert chat.texts()[-3:] == opened
    chat.keys("Right Left Left Left")
    assert chat.texts()[-1] == chat.focused_text() == "Read 2 files: a.py, b.py"
    chat.keys("Right")
    assert read(*messages).texts()[-1] == "Read 2 files: a.py, b.py"


def test_tab_visits_links_then_the_footer_then_leaves(read):
    source = "[one](https://example.com/1) and [two](https://example.com/2)"
    chat = read(reply("a", source))
    chat.keys("j Tab Tab Shift+Backtab Return")
    assert chat.desktop.opened == [chat.view.navigation.focused_target().address] == ["https://example.com/1"]
    chat.keys("Tab Tab Return")
    assert chat.clipboard == source
    chat.keys("Tab")
    assert chat.view.navigation.focused_target().name == "Branch from here…"
    chat.keys("Tab")
    assert QApplication.focusWidget() is not chat.view


def test_y_copies_the_row_and_capital_y_the_message(read):
    code = "\n".join(f"\tline {n} " for n in range(70))
    source = f"Use **this**:\n\n```\n{code}\n```"
    chat = read(reply("a", source))
    chat.keys("g y")
    assert chat.clipboard == "Use this:"
    chat.keys("j j y")
    assert chat.clipboard == code
    chat.keys("Shift+Y")
    assert chat.clipboard == source


def test_text_size_changes_live_and_is_remembered(read):
    chat = read(*rounds(1))
    usual = chat.drawn("Answer 0.0").height
    chat.keys("Ctrl+= Ctrl+= Ctrl+= Ctrl+-")
    assert chat.drawn("Answer 0.0").height > usual
    settings = chat.window.context.settings.path
    chat.qtbot.waitUntil(lambda: settings.exists() and '"text_size": 16' in settings.read_text())
    chat.keys("Ctrl+0")
    assert chat.drawn("Answer 0.0").height == usual
