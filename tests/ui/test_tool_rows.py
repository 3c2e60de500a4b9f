import pytest
from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication

from loop_desktop.conversation.events import End, Extend, Put, PutCall, PutResult
from loop_desktop.conversation.messages import Ending, Thinking, ToolResult, ToolStatus
from loop_desktop.conversation.state import Activity, Run, Timing
from loop_desktop.timeline.rows import PanelsRow
from loop_desktop.ui.timeline.rows.layout import PaintState
from tests.samples import NOON, call, prompt, reply, rounds

LONG_OUTPUT = "".join(f"output line {n}\n" for n in range(3000))
PANELS = "a", "panels", "c"


def test_hovering_a_summary_lights_it_and_a_click_opens_it_in_the_same_list(read):
    chat = read(reply("a", call("c"), call("d", "bash", "make")))
    resting = chat.screen()
    chat.hover(chat.point("Read files"))
    assert chat.screen() != resting
    chat.click(chat.point("Read files"))
    assert chat.texts() == ["Read files and ran commands: a.py · make", "Read a.py", "Ran make"]
    assert chat.view.model().rowCount() == 5  # With the date and the footer.


def test_a_long_command_stays_on_one_line_with_all_of_it_in_the_tooltip(read):
    command = "cat <<EOF\n" + "<b>word</b> " * 90
    chat = read(reply("a", call("c", "bash", command), call("d")))
    chat.keys("j Right")
    long, short = chat.drawn("Ran cat"), chat.drawn("Read a.py")
    assert (long.height, long.layout.subject.text[-1]) == (short.height, "…")
    assert chat.view.tooltip_at(QPointF(chat.point("Ran cat"))) == f"Ran {command.strip()}"


def test_panels_are_built_only_while_their_row_and_batch_are_open(read, monkeypatch):
    built, panels = [], PanelsRow.contents
    monkeypatch.setattr(PanelsRow, "contents", lambda row: built.append(row.key) or panels(row))
    chat = read(reply("a", call("c"), call("d")))
    chat.keys("j Right")
    assert built == []
    chat.keys("j Right")
    assert set(built) == {PANELS}
    chat.keys("k Left")
    assert PANELS not in chat.view.timeline.rows
    chat.keys("Right")
    assert PANELS in chat.places()


def test_panels_are_equally_high_capped_and_stacked_when_narrow(read):
    chat = read(reply("a", call("c", "query", output=LONG_OUTPUT)))
    chat.keys("j Right j Right")
    parameters, result = chat.drawn(PANELS).layout.cards
    assert (parameters.top(), parameters.height(), result.height()) == (result.top(), 220, 220)
    chat.resize(420, 700)
    parameters, result = chat.drawn(PANELS).layout.cards
    assert (parameters.left(), parameters.width()) == (result.left(), result.width())
    assert parameters.bottom() < result.top()


def test_a_panel_scrolls_by_itself_and_hands_over_at_its_end(read):
    chat = read(*rounds(4), reply("a", call("c", "query", output=LONG_OUTPUT)))
    chat.keys("k Right j Right End")
    layout, places = chat.drawn(PANELS).layout, chat.places()
    over = chat.view.area_of(PANELS, layout.cards[1]).center()
    before = chat.screen()
    chat.scroll(190, at=over)
    assert chat.places() == places
    assert chat.screen() != before
    assert layout.row.text()[layout.offset_at(layout.panes[1].area.topLeft() + QPointF(0, 5)) :].startswith(
        "output line 10\n"
    )
    thumb = chat.view.area_of(PANELS, layout.panes[1].area).topRight() + QPoint(6, 8)
    chat.drag(thumb, thumb + QPoint(0, 400))
    assert layout.panes[1].boxes[-1].text.endswith("output line 2999")
    chat.drag(thumb + QPoint(0, 170), thumb - QPoint(0, 100))
    chat.scroll(-50, at=over)
    assert chat.places()[PANELS] == places[PANELS] + 50


def test_y_copies_a_result_and_enter_opens_it_at_full_size(read, qtbot):
    chat = read(reply("a", call("c", "query", output=LONG_OUTPUT)))
    chat.keys("j Right j Right j y")
    assert chat.clipboard == LONG_OUTPUT
    chat.keys("Tab y")
    assert chat.clipboard == '{\n  "target": "a.py"\n}'
    chat.keys("Tab Return")
    viewer = QApplication.activeModalWidget()
    qtbot.waitUntil(viewer.view.hasFocus)
    assert viewer.view.port.placed[0].row.text().startswith("output line 0\n")
    chat.keys("Esc")
    assert QApplication.activeModalWidget() is None


def running(read, *parts, **options):
    events = Timing("q", NOON), Run(Activity.PROMPT)
    return read(prompt("q", "Go"), reply("a", *parts, ending=Ending.OPEN), events=events, **options)


def motions(chat, text):
    drawn = chat.drawn(text)
    return drawn.layout.motions(drawn.state, chat.desktop.time)


def test_open_panels_stay_open_while_their_call_runs_and_ends(read):
    chat = running(read, call("c", "bash", "", ToolStatus.WAITING))
    chat.keys("j j Right")
    assert chat.texts()[2:] == ["Run command", 'Parameters\n{\n  "target": ""\n}']
    chat.send(PutCall("a", call("c", "bash", "make", ToolStatus.RUNNING)), End("a", Ending.CONTINUES))
    assert chat.texts()[2:4] == ["Running make", "Parameters"]
    chat.send(PutResult(ToolResult("c", text="built")))
    assert chat.texts()[2:] == ["Ran 1 command: make", "Result\nbuilt", "Parameters"]
    chat.send(PutCall("a", call("d")))
    assert chat.texts()[3:] == ["Ran make", "Result\nbuilt", "Parameters", "Read a.py"]


@pytest.mark.parametrize("still", [False, True])
def test_the_chevron_turns_for_150_ms_unless_motion_is_reduced(read, still):
    chat = read(reply("a", call("c")))
    chat.desktop.prefer(still=still)
    chat.click(chat.point("Read 1 file"))
    assert bool(motions(chat, "Read 1 file")) != still
    chat.desktop.time += 150
    assert motions(chat, "Read 1 file") == []


def test_the_sweep_crosses_only_a_resting_unfinished_batch(read):
    chat = running(read, call("c", status=ToolStatus.RUNNING))
    strip = QRect(0, chat.drawn("Reading").y, 600, 30)
    chat.desktop.time += 800
    chat.view.viewport().update()
    swept = chat.screen(strip)
    chat.desktop.time += 1000
    chat.view.viewport().update()
    assert chat.screen(strip) != swept
    assert [motion.delay for motion in motions(chat, "Reading")] == [200]
    chat.desktop.prefer(still=True)
    assert motions(chat, "Reading") == []
    chat.desktop.prefer(still=False)
    chat.hover(chat.point("Reading"))
    assert motions(chat, "Reading") == []


@pytest.mark.parametrize(
    ("failed", "still", "held"), [(False, False, True), (True, False, False), (False, True, False)]
)
def test_a_quick_success_keeps_its_spinner_for_200_ms(read, failed, still, held):
    chat = running(read, call("b"), call("c", status=ToolStatus.WAITING))
    chat.desktop.prefer(still=still)
    chat.keys("j j Right")
    chat.send(PutCall("a", call("c", status=ToolStatus.RUNNING)), PutResult(ToolResult("c", is_error=failed)))
    row = "a", "tool", "c"
    chat.desktop.time += 199
    assert bool(motions(chat, row)) == held
    assert chat.drawn(row).layout.row.spoken() == f"Read a.py ({'failed' if failed else 'succeeded'})"
    chat.desktop.time += 1
    assert motions(chat, row) == []


def test_working_ticks_once_a_second_then_changes_its_label_in_place(read):
    chat = running(read, "Looking.", call("c"))
    chat.desktop.time += 2300
    assert [motion.delay for motion in motions(chat, "Working for")] == [700]
    assert chat.view.port.placed[-1].row.spoken() == "Looping..."
    chat.send(End("a", Ending.CONTINUES), Extend("b", "Done."))
    y = chat.drawn("Done.").y
    chat.send(End("b"), Timing("q", NOON, NOON + 65_900), Run())
    assert chat.texts() == ["Go", "Worked for 1m 5s", "Looking.", "Read 1 file: a.py", "Done."]
    assert chat.drawn("Done.").y == y


def test_a_sent_prompt_is_held_at_the_top_until_the_reader_scrolls(read):
    chat = read(*rounds(6))
    chat.send(Put(prompt("q", "Next")), Run(Activity.PROMPT))
    chat.view.hold_latest_prompt()
    top = chat.drawn("Next").y
    assert top < 10
    for height in (400, 900, 600):
        chat.resize(900, height)
        chat.send(Extend("a", "More.\n\n"))
        assert chat.drawn("Next").y == top
    chat.scroll(-100)
    chat.send(Extend("a", "More.\n\n"))
    assert chat.drawn("Next").y == top + 100
    chat.scroll(900)
    assert chat.drawn("Next").y == top


def test_a_running_chat_opens_at_its_prompt_with_dots_that_turn_into_an_arrow(read):
    chat = running(read, "A line.\n\n" * 80)
    assert chat.texts()[0] == "Go"
    assert chat.view.jump_button.shows_dots
    chat.view.jump_button.setFocus()
    assert not chat.view.jump_button.shows_dots
    chat.view.setFocus()
    chat.send(Run())
    assert not chat.view.jump_button.shows_dots


def test_thinking_is_hidden_until_asked_for_and_then_previews_on_one_line(read):
    whole = "\n\n**" + "Checking the lockfile, " * 9 + "now**\n\nThen *compare*."
    compact = "A short thought that is shown whole, however narrow the window is, and cannot be expanded."
    chat = read(reply("a", Thinking(whole, 4200), Thinking(compact), "Done."))
    assert chat.texts() == ["Done."]
    chat.resize(420, 700)
    chat.keys("t")
    assert chat.window.header.thinking.isChecked()
    assert chat.window.context.settings.current.show_thinking
    preview, short = chat.drawn("Thinking 4s Checking"), chat.drawn(compact)
    assert preview.layout.preview.text.endswith("…")
    assert preview.layout.preview.area.right() < chat.view.delegate.frame.width
    assert short.height > preview.height
    assert short.layout.targets == []
    chat.click(chat.point("Checking"))
    assert chat.texts()[:3] == ["Thinking 4s", "Checking the lockfile, " * 9 + "now", "Then compare."]


def test_only_the_clause_that_failed_takes_the_error_colour(read):
    chat = read(reply("a", call("1"), call("2", "bash", "make", ToolStatus.ERROR)))
    (drawn,) = (drawn for drawn in chat.view.drawn.values() if hasattr(drawn.layout, "subject"))
    words = drawn.layout.line.area.toRect()
    picture = QImage(words.right(), drawn.layout.height, QImage.Format.Format_RGB32)
    picture.fill(Qt.GlobalColor.white)
    with QPainter(picture) as painter:
        drawn.layout.paint(painter, PaintState())

    def redness(columns):
        pixels = [picture.pixelColor(x, y) for x in columns for y in range(picture.height())]
        return sum(pixel.red() - pixel.blue() for pixel in pixels) / len(columns)

    assert redness(range(words.left(), words.left() + 50)) < 30
    assert redness(range(words.right() - 50, words.right())) > 100
