"""Getting around a long chat: folding, failures, links to source, tables and the chat's own facts."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

from loop_desktop.conversation.messages import Ending, ToolStatus
from loop_desktop.conversation.state import Info
from tests.backends.transcripts.saved import claude_record, put
from tests.samples import call, jsonl, prompt, reply, rounds
from tests.ui.driver import LEFT, Reader
from tests.ui.test_file_cards import save_as
from tests.ui.test_finding import find
from tests.ui.test_tool_details import viewer

LONG = "\n".join(f"line {n}" for n in range(60))


def test_e_opens_everything_and_shift_e_closes_it(read):
    chat = read(reply("a", call("c"), call("d", "bash", "make", output="built")))
    closed = chat.texts()
    chat.keys("e")
    assert "Result\nbuilt" in chat.texts()
    chat.click(chat.point("Ran make"))
    assert "Result\nbuilt" not in chat.texts()
    chat.keys("Shift+E")
    assert chat.texts() == closed


def test_a_setting_opens_every_batch(read, context):
    chat = read(reply("a", call("c"), call("d", "bash", "make")))
    context.change(open_batches=True)
    assert chat.texts()[1:] == ["Read a.py", "Ran make"]
    assert read(reply("b", call("c"), call("d"))).texts()[1:] == ["Read a.py"] * 2


def test_x_steps_through_failures_wherever_they_are(read):
    failed = reply("f", call("c", "bash", "make", ToolStatus.ERROR))
    chat = read(prompt("q", "Go"), failed, reply("e", ending=Ending.FAILED, error="Overloaded"), *rounds(30))
    chat.keys("Shift+X")
    assert chat.focused_text() == "Overloaded"
    chat.keys("Shift+X")
    assert chat.focused_text() == "1 command failed: make"
    assert chat.view.attention.focused in chat.places()
    chat.keys("x x")
    assert (chat.focused_text(), chat.window.toast.text()) == ("Overloaded", "No later failure.")


def test_closing_find_folds_only_what_it_opened(read):
    chat = read(reply("a", call("c", output="hay")), reply("b", call("d", output="needle")))
    chat.keys("j Right")
    before = chat.texts()
    find(chat, "needle")
    assert "needle" in chat.texts()[-2]
    chat.keys("Esc")
    assert chat.texts() == before


def test_a_long_prompt_folds_but_is_copied_and_found_whole(read):
    chat = read(prompt("q", LONG))
    assert chat.drawn("line 0").layout.row.text().count("\n") == 15
    assert chat.view.timeline.rows.total < 500
    for keys in ("Ctrl+A Ctrl+C", "Ctrl+Shift+C"):
        chat.keys(keys)
        assert LONG in chat.clipboard
    chat.keys("Esc")
    bar = find(chat, "line 52")
    assert bar.finder.current.key in chat.places()
    chat.keys("Esc")
    chat.click(chat.button(("q", "prompt-fold", 0)))
    assert chat.view.timeline.rows.total > 1200


def test_a_tables_button_copies_all_of_it(read):
    chat = read(reply("a", "| n | square |\n|---|---|\n" + "".join(f"| {n} | **{n * n}** |\n" for n in range(40))))
    chat.keys("Home")
    chat.click(chat.button("square"))
    assert chat.clipboard == "n\tsquare\n" + "\n".join(f"{n}\t{n * n}" for n in range(40))


@pytest.fixture
def project(tmp_path):
    put(tmp_path / "src" / "greet.py", b"one\ntwo\nthree\n")
    put(tmp_path / "Makefile", b"one\ntwo\n")
    return [Info(project=str(tmp_path))]


@pytest.mark.parametrize(
    "written", ["[it](src/greet.py:2)", "[it](src/greet.py#L2)", "[it](Makefile:2)", "`greet.py:2`"]
)
def test_a_link_to_source_opens_it_at_its_line(read, qtbot, project, written):
    chat = read(reply("r", call("c", target="src/greet.py")), reply("a", f"See {written} here."), events=project)
    qtbot.waitUntil(lambda: bool(chat.drawn("See").layout.targets))
    chat.click(chat.button("See"))
    shown = viewer(qtbot)
    QTest.keySequence(shown.view, "Ctrl+C")
    assert chat.clipboard == "two"
    shown.close()


def test_only_a_code_span_that_names_a_file_becomes_a_link_and_no_text_moves(read, qtbot, project, tmp_path):
    text = "Not `gone.py`, `src` or `../x.py`, but `src/greet.py` in a line."
    plain = read(reply("a", text)).point("Not", "line")
    chat = read(reply("a", text), events=project)
    qtbot.waitUntil(lambda: bool(chat.drawn("Not").layout.targets))
    assert [target.address for target in chat.drawn("Not").layout.targets] == ["src/greet.py"]
    assert chat.point("Not", "line") == plain
    chat.hover(point := chat.button("Not"))
    QApplication.sendEvent(chat.view.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
    menu = QApplication.activePopupWidget()
    saving = next(action for action in menu.actions() if action.text() == "Save As")
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(saving).center())
    save_as(chat, tmp_path / "copy.py")
    qtbot.waitUntil(
        lambda: (tmp_path / "copy.py").exists() and (tmp_path / "copy.py").read_text() == "one\ntwo\nthree\n"
    )


def test_a_video_card_has_its_players_space_from_the_start(read, project):
    chat = read(reply("a", "[Film](film.mp4)\n\nAfter."), events=project)
    card = chat.drawn("Film")
    chat.view.media.cards.playing = card.layout.row.key
    chat.view.surface.lay_out_again([card.layout.row.key])
    assert (chat.drawn("Film").height, bool(chat.drawn("Film").layout.stage)) == (card.height, True)


def test_the_wheel_works_over_the_rail(read, qtbot):
    chat = read(*rounds(9))
    rail = chat.window.page.reading.rail
    before = chat.first_visible_row()
    up, at = QPoint(0, 80), QPointF(5, 5)
    phase, no_keys = Qt.ScrollPhase.ScrollUpdate, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(rail, QWheelEvent(at, at, up, up, Qt.MouseButton.NoButton, no_keys, phase, False))
    assert chat.places()[before[0]] == before[1] + 80


def test_about_tells_a_chats_facts_with_its_sub_agents_tokens(qtbot, window, tmp_path):
    def spending(record, tokens):
        record["message"] |= {"model": "big", "usage": {"input_tokens": tokens}}
        return record

    write = {"type": "tool_use", "id": "w", "name": "Write", "input": {"file_path": "/my work/a.py", "content": "x"}}
    task = {"type": "tool_use", "id": "t", "name": "Task", "input": {}}
    records = [
        claude_record("1", None, "user", "Go", cwd="/my work", timestamp="2024-03-01T12:00:00Z"),
        spending(claude_record("2", "1", "assistant", [write, task], "r"), 1000),
        claude_record("3", "2", "user", [{"type": "tool_result", "tool_use_id": "w"}]),
        claude_record("4", "2", "user", [{"type": "tool_result", "tool_use_id": "t"}], toolUseResult={"agentId": "k"}),
    ]
    child = spending(claude_record("5", None, "assistant", "Seen", "s", isSidechain=True), 234)
    put(tmp_path / "c" / "subagents" / "agent-k.jsonl", jsonl(child))
    window.open_later(put(tmp_path / "c.jsonl", jsonl(*records)))
    chat = Reader(qtbot, window)
    chat.keys("Ctrl+I")
    about = viewer(qtbot)
    qtbot.waitUntil(lambda: about.values["Tokens"].text().startswith("1,234 "))
    shown = {name: value.text() for name, value in about.values.items()}
    assert (shown["Models"], shown["Cost"], shown["Changed files"]) == ("big", "Not recorded", "a.py")
    assert "Mar 2024" in shown["Started"]
    copied = []
    for button in about.findChildren(QToolButton):
        button.click()
        copied.append(chat.clipboard)
    assert copied[:2] == ["/my work", str(tmp_path / "c.jsonl")]
    assert copied[2] in ("cd '/my work' && claude --resume c", 'pushd "/my work" && claude --resume c')
    about.close()
