import shutil
import sys

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPointF
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from loop_desktop.conversation.events import PutCall
from loop_desktop.conversation.messages import Ending, FileChange, Step, ToolCall, ToolKind, ToolResult, ToolStatus
from loop_desktop.conversation.state import Activity, Info, Plan, Run
from loop_desktop.markup import highlight
from loop_desktop.timeline import calls, details
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.changes.controller import ChangesController
from tests.samples import call, prompt, reply, text_of
from tests.shared_data import rendering_cases, shared
from tests.ui.driver import LEFT, Reader

PATCH = "@@ -41,2 +41,3 @@\n def rows():\n-    return items.all()\n+    return items.first()\n+    # new\n"
DIFF, PANELS = Key("a", "diff:c:0", 0), Key("a", "panels", "c")


def edit(call_id="c", *changes, status=ToolStatus.SUCCESS):
    changes = changes or (FileChange("a.py", patch=PATCH),)
    return replace(call(call_id, "edit", changes[0].path, status), changes=changes)


def viewer(qtbot):
    qtbot.waitUntil(lambda: QApplication.activeModalWidget() is not None)
    return QApplication.activeModalWidget()


def test_an_edit_opens_as_a_diff_with_true_numbers_changed_words_and_raw_data_a_click_away(read, qtbot):
    chat = read(reply("a", edit()))
    chat.keys("j Right j Right")
    layout = chat.drawn(DIFF).layout
    assert layout.numbers() == [(41, 41), (42, None), (None, 42), (None, 43)]
    assert [layout.row.text()[start:end] for _, start, end in layout.changed_words()] == ["all", "first"]
    qtbot.waitUntil(lambda: bool(layout.boxes[0].document.begin().layout().formats()))
    assert PANELS not in chat.places()
    chat.click(chat.point("Parameters and result"))
    assert PANELS in chat.places()


def test_numbers_go_on_through_the_pieces_of_a_long_diff_and_a_fragment_has_none(read):
    long = FileChange("a.py", patch="@@ -10,60 +10,60 @@\n" + "-old\n+new\n same\n" * 10)
    chat = read(reply("a", edit("c", long, FileChange("b.py", "x", "y"))))
    chat.keys("j Right j Right")
    assert chat.drawn(("a", "diff:c:0", 1)).layout.numbers()[-1] == (29, 29)
    chat.keys("End")
    assert chat.drawn(("a", "diff:c:1", 0)).layout.numbers() == [(None, None)] * 2


def test_a_diff_stays_plain_if_colouring_fails(read, qtbot, monkeypatch):
    failures = []
    monkeypatch.setattr(highlight, "_lexer", lambda name: failures.append(name) or 1 / 0)
    chat = read(reply("a", edit()))
    chat.keys("j Right j Right")
    qtbot.waitUntil(lambda: failures != [])
    assert "items.first()" in chat.drawn(DIFF).layout.row.text()


def test_a_collapsed_row_formats_nothing_beyond_its_label_and_counts(read, monkeypatch):
    for module, name in ((calls, "parameters"), (calls, "result"), (calls, "views_of"), (details, "_listing")):
        monkeypatch.setattr(module, name, lambda *_, **__: pytest.fail("formatted while collapsed"))
    chat = read(reply("a", edit(), call("d", "bash", "make", output="\x1b[31mred")))
    chat.keys("j Right")
    assert chat.texts()[1:3] == ["Edited a.py", "Ran make"]


def test_a_finished_turn_lists_the_files_that_its_successful_calls_changed(read, window, qtbot):
    failed = edit("x", FileChange("/p/never.py", "a", "b"), status=ToolStatus.ERROR)
    made = edit("c", FileChange("/p/a.py", patch=PATCH)), edit("d", FileChange("/p/a.py", "1", "2")), failed
    events = Info(project="/p"), Run(Activity.PROMPT)
    chat = read(prompt("q", "Go"), reply("t", *made), reply("a", "Done."), events=events)
    assert chat.texts()[-1] == "Done."
    chat.send(Run())
    remark = "These are the edits that the agent reported. Its commands may have changed more."
    assert chat.texts()[-4:] == ["Done.", "1 file changed +3 −2", "a.py +3 −2", remark]
    window.install_features()
    chat.click(chat.point(("a", "changed", "a.py")))
    review = chat.view.window().findChild(ChangesController).panel.review
    qtbot.waitUntil(lambda: bool(review.files) and review.files[":a.py"].patch is not None)
    assert review.files[":a.py"].patch.lines[-3:] == ["+    # new", "-1", "+2"]


@pytest.mark.parametrize("case", rendering_cases("ansi"))
def test_exported_output_is_what_a_terminal_would_show(case):
    exported = text_of(reply("a", call("c", "bash", "make", output=case["input"])), all_tools=True)
    assert exported.endswith("Result\n" + case["text"])


def test_finished_output_is_coloured_and_its_raw_form_is_a_click_away(read):
    ran = replace(
        call("c", "bash", "make"), result=ToolResult("c", "bash", "\x1b[32mok\x1b[0m", exit_code=0, duration_ms=1250)
    )
    chat = read(reply("a", ran))
    chat.keys("j Right j Right")
    spans = chat.drawn(PANELS).layout.boxes[-1].document.begin().layout().formats()
    assert [span.format.foreground().color() for span in spans] == [chat.window.context.theme["terminal_green"]]
    assert calls.outcome(ran) == "exit 0 · 1.2s"
    chat.click(chat.button(PANELS, 2))
    assert chat.texts()[-2].endswith("\x1b[32mok\x1b[0m")


def test_live_output_follows_until_the_reader_scrolls_up_and_again_from_the_bottom(read):
    def printed(count, word="line"):
        output = "".join(f"{word} {n}\n" for n in range(count))
        return replace(call("c", "bash", "make", ToolStatus.RUNNING), result=ToolResult("c", text=output))

    def last_line():
        layout = chat.drawn(PANELS).layout
        offset = layout.offset_at(layout.panes[0].area.bottomLeft() + QPointF(0, -8))
        return layout.row.text()[offset:].partition("\n")[0]

    chat = read(reply("a", printed(1), ending=Ending.CONTINUES))
    chat.keys("j Right j Right")
    height = chat.drawn(PANELS).height
    chat.send(PutCall("a", printed(500)))
    assert (last_line(), chat.drawn(PANELS).height) == ("line 499", height)
    over = chat.view.area_of(PANELS, chat.drawn(PANELS).layout.cards[0]).center()
    chat.scroll(-190, at=over)
    chat.send(PutCall("a", printed(600)))
    assert last_line() == "line 489"
    chat.scroll(9000, at=over)
    chat.send(PutCall("a", printed(700, "again")))
    assert last_line() == "again 699"


def test_a_json_result_is_a_summary_a_tree_or_raw(read):
    chat = read(reply("a", replace(call("c", "mcp__db__query", output='{"rows": [1, 2]}'), title="Query the database")))
    chat.keys("j Right j Right")
    assert chat.texts()[0] == "Used mcp__db__query once: Query the database"
    shown = [chat.texts()[-1].partition("Result\n")[2]]
    for tab in (3, 4):
        chat.click(chat.button(PANELS, tab))
        shown.append(chat.texts()[-1].partition("Result\n")[2])
    assert shown == ["rows.0: 1\nrows.1: 2", "▾ rows (2 items)\n    0: 1\n    1: 2", '{"rows": [1, 2]}']
    chat.click(chat.button(PANELS, 3))
    chat.click(chat.button(PANELS, 5))
    assert chat.texts()[-1].endswith("Result\n▸ rows (2 items)")
    chat.keys("Tab " * 6 + "Return")
    assert chat.texts()[-1].endswith("1: 2")


def test_a_reads_path_opens_the_file_at_its_line_and_only_on_a_click(read, qtbot, tmp_path):
    (tmp_path / "a.py").write_text("".join(f"x = {n}\n" for n in range(1, 3000)))
    reading = replace(call("c"), arguments={"offset": 2500})
    chat = read(reply("a", reading, call("d", target="gone.py")), events=[Info(project=str(tmp_path))])
    chat.keys("j Right j Return")
    assert QApplication.activeModalWidget() is None
    chat.click(chat.button("Read gone.py"))
    qtbot.waitUntil(lambda: "does not exist" in chat.window.toast.text())
    chat.click(chat.button("Read a.py"))
    shown = viewer(qtbot)
    QTest.keySequence(shown.view, "Ctrl+C")
    assert chat.clipboard == "x = 2500"
    assert any("x = 2500" in placed.row.text() for placed in shown.view.port.placed)
    shown.close()


def test_a_path_offers_the_editor_and_copying(read, qtbot, tmp_path):
    (tmp_path / "a.py").write_text("x")
    (tmp_path / "editor.py").write_text("import sys; open(sys.argv[1] + '.opened', 'w').write(sys.argv[2])")
    chat = read(reply("a", edit()), events=[Info(project=str(tmp_path))])
    chat.window.context.change(editor=f'"{sys.executable}" "{tmp_path / "editor.py"}" {{path}} {{line}}')
    point = chat.point("a.py +2")
    for wanted in ("Copy path", "Open in editor"):
        QApplication.sendEvent(chat.view.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
        menu = QApplication.activePopupWidget()
        action = next(action for action in menu.actions() if action.text() == wanted)
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    assert chat.clipboard == str(tmp_path / "a.py")
    opened = tmp_path / "a.py.opened"
    qtbot.waitUntil(lambda: opened.exists() and opened.read_text() == "41", timeout=20_000)


@pytest.mark.parametrize(
    ("text", "key", "number", "name"),
    [
        ("See [a](a.py) and [b](b.py:12) here.", ("a", "text0", 0), 1, "b.py"),
        ("[The report](my%20report.docx)", ("a", "text0", 0), 0, "my report.docx"),
        ("![](a.png) ![](b.png)", ("a", "text0-images", 0), 1, "b.png"),
    ],
)
def test_links_cards_and_thumbnails_offer_their_path(read, tmp_path, text, key, number, name):
    chat = read(reply("a", text), events=[Info(project=str(tmp_path))])
    chat.hover(point := chat.button(key, number))
    QApplication.sendEvent(chat.view.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
    menu = QApplication.activePopupWidget()
    actions = {action.text(): action for action in menu.actions()}
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(actions["Copy path"]).center())
    assert (chat.clipboard, "Open in editor" in actions) == (str(tmp_path / name), True)


def test_a_sub_agents_report_shows_its_files(read, qtbot, tmp_path):
    (tmp_path / "notes.txt").write_text("12345")
    report, done = ToolResult("c", text="[Notes](notes.txt)"), ToolStatus.SUCCESS
    task = ToolCall("c", "task", ToolKind.TASK, "Survey", {}, done, result=report)
    task = replace(task, child_session="s2", child_calls=(call("1"),))
    chat = read(reply("a", task), events=[Info(project=str(tmp_path))])
    chat.keys("j Right j Return")
    child = viewer(qtbot)
    qtbot.waitUntil(lambda: child.view.media.cards.known(("report", "text0", 0), "notes.txt") == 5)
    child.close()


def test_a_narrow_row_keeps_the_files_name_and_its_whole_focus_ring(read):
    chat = read(reply("a", call("c", target="/a/very/long/folder" * 6 + "/name.py"), call("d")))
    chat.resize(420, 600)
    chat.keys("j Right j")
    layout = chat.view.navigation.focused_layout()
    assert (layout.line.text, layout.subject.text[-8:]) == ("Read", "/name.py")
    assert chat.view.left + layout.ring().right() < chat.view.viewport().width()


def test_a_command_of_several_lines_is_shown_as_its_lines(read):
    script = "cd build\nrm *.o"
    chat = read(reply("a", ToolCall("c", "bash", ToolKind.COMMAND, script, {"command": script}, ToolStatus.SUCCESS)))
    chat.keys("j Right")
    assert chat.texts() == ["Ran 1 command: cd build", script, "Parameters"]
    assert chat.drawn("Ran 1 command").layout.subject.text == ""
    chat.keys("j y")
    assert chat.clipboard == script


def test_an_open_command_shows_its_output_at_full_width_and_its_parameters_on_request(read):
    chat = read(reply("a", call("c", "bash", "make", output="built")))
    chat.keys("j Right")
    assert chat.texts() == ["Ran 1 command: make", "Result\nbuilt", "Parameters"]
    assert chat.drawn(PANELS).layout.cards[0].width() > 0.9 * chat.view.delegate.frame.width
    chat.click(chat.point("Parameters"))
    assert chat.texts()[-1] == 'Parameters\n{\n  "target": "make"\n}'


def test_output_keeps_its_colours_at_full_size(read, qtbot):
    output = ToolResult("c", text="plain\n" * 500 + "a \x1b[31mFAIL\x1b[0m")
    chat = read(reply("a", ToolCall("c", "bash", ToolKind.COMMAND, "test", {}, ToolStatus.SUCCESS, output)))
    chat.keys("j Right j Return")
    shown = viewer(qtbot)
    QTest.keySequence(shown.view, "End")
    shown.view.grab()
    last = next(drawn.layout for drawn in shown.view.drawn.values() if "FAIL" in drawn.layout.row.text())
    (span,) = last.boxes[0].document.lastBlock().layout().formats()
    assert (span.start, span.length, span.format.foreground().color()) == (2, 4, last.theme["terminal_red"])
    shown.close()


def test_parallel_sub_agents_are_matched_by_id_and_the_way_back_is_to_the_same_spot(qtbot, window, tmp_path):
    name = "b3a7bd3c-5a10-4e7b-8ff0-7fc0cd6d1093"
    folder = shared("transcripts/public/claude-code")
    shutil.copytree(folder / name, tmp_path / name)
    window.open_later(shutil.copy(folder / f"{name}.jsonl", tmp_path / f"{name}.jsonl"))
    chat = Reader(qtbot, window)
    chat.keys("g j Right j j j Right")
    asked = chat.view.navigation.focused_layout().row.call.arguments["prompt"]
    qtbot.waitUntil(lambda: "Ran 1 command" in chat.texts())
    places = chat.places()
    chat.keys("j Return")
    child = viewer(qtbot)
    assert child.view.port.placed[1].row.text() == asked
    QTest.keySequence(child.view, "Esc")
    assert (QApplication.activeModalWidget(), chat.places()) == (None, places)


def test_a_task_waits_until_its_childs_id_arrives_and_then_tells_what_it_does(read, qtbot):
    task = ToolCall("c", "task", ToolKind.TASK, "Survey", {"prompt": "Look around"}, ToolStatus.RUNNING)
    chat = read(reply("a", task, call("d", "bash", "ls"), ending=Ending.CONTINUES))
    chat.keys("j Right j Right")
    assert chat.drawn(("a", "tool", "c")).layout.row.spoken().endswith("(waiting)")
    chat.send(PutCall("a", replace(task, child_session="s2", child_calls=(call("1", status=ToolStatus.RUNNING),))))
    assert chat.drawn(("a", "tool", "c")).layout.row.spoken().endswith("(running)")
    assert "Reading a.py" in chat.texts()
    chat.keys("j Return")
    child = viewer(qtbot)
    assert [text for placed in child.view.port.placed if (text := placed.row.text())] == ["Look around", "Reading a.py"]
    child.close()


def test_a_call_that_sets_the_to_do_list_does_not_draw_it_again_unless_asked(read):
    steps = (Step("Fix"), Step("Test"))
    chat = read(reply("a", replace(call("c"), kind=ToolKind.PLAN, steps=steps)), events=[Plan(steps)])
    chat.keys("e")
    assert chat.texts().count("☐ Test") == 1
    chat.click(chat.point("To-do list at that point"))
    assert chat.texts().count("☐ Test") == 2


def test_details_do_not_repeat_their_row_which_shows_its_whole_argument_once_open(read):
    long = "pytest " + " ".join(f"tests/test_{n}.py" for n in range(10))
    chat = read(reply("a", call("c", "bash", long, output="fine"), call("d", output="text")))
    chat.keys("e Home")
    assert chat.texts()[1:] == [f"Ran {long}", "Result\nfine", "Parameters", "Read a.py", "Result\ntext", "Parameters"]
    assert [box.text for box in chat.drawn(("a", "tool", "c")).layout.boxes] == [long]
    reading = chat.drawn(("a", "tool", "d")).layout
    assert (reading.line.text, reading.subject.text) == ("Read", "a.py")


def test_the_plan_is_one_checklist_updated_in_place(read):
    chat = read(prompt("q", "Go"), events=[Run(Activity.PROMPT), Plan((Step("Fix", "in_progress"), Step("Test")))])
    places = chat.places()
    chat.send(Plan((Step("Fix", "completed"), Step("Test", "in_progress"))))
    assert (chat.texts(), chat.places()) == (["Go", "To-do list · 1 of 2 done", "☑ Fix", "☐ Test"], places)
