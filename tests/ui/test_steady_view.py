"""The line being read never moves."""

import random

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtTest import QTest

from loop_desktop.conversation.events import End, Extend, Prepend, Put, PutCall, Reset, Truncate
from loop_desktop.conversation.messages import Thinking, ToolStatus
from loop_desktop.conversation.state import Activity, Run, Timing
from loop_desktop.timeline.rows import Disclosure, Pending
from tests.samples import NOON, call, prompt, reply, rounds
from tests.ui.driver import LEFT


def revealed_prompts(chat):
    return (len(chat.chat.conversation.messages) - chat.view.timeline.start) // 2


def test_a_chat_opens_at_its_latest_content_with_three_rounds(read):
    chat = read(*rounds(30))
    assert chat.texts()[-1].startswith("Answer 29.3")
    assert revealed_prompts(chat) == 3
    assert not chat.view.jump_button.isVisible()


def test_short_rounds_are_revealed_until_the_viewport_is_full(read):
    chat = read(*rounds(30, paragraphs=1))
    assert revealed_prompts(chat) == 6
    assert chat.first_visible_row()[1] <= 0


def test_a_short_chat_starts_at_the_top_and_does_not_scroll(read):
    chat = read(*rounds(1, paragraphs=1))
    before = chat.places()
    chat.scroll(300)
    chat.scroll(-600)
    assert chat.places() == before
    assert 0 <= chat.first_visible_row()[1] < 20


def test_scrolling_up_reveals_three_rounds_at_a_time_and_moves_exactly_as_far_as_asked(read):
    chat, counts = read(*rounds(12)), set()
    while chat.view.port.offset > 100 or chat.view.timeline.start:
        key, y = chat.first_visible_row()
        chat.scroll(-97)
        assert chat.places()[key] == y + 97
        counts.add(revealed_prompts(chat))
    assert counts - {3} == {6, 9, 12}


def test_a_violent_flick_stops_at_either_end(read):
    chat = read(*rounds(3))
    chat.scroll(-100_000)
    assert chat.texts()[0] == "Question 0"
    chat.scroll(100_000)
    assert chat.texts()[-1].startswith("Answer 2.3")
    assert chat.view.port.below == 0


def test_prepending_leaves_every_pixel_as_it_was(read):
    messages = rounds(9)
    chat = read(*messages[12:])
    chat.scroll(-5000)
    column = QRect(0, 0, 930, 650)
    before = chat.screen(column)
    chat.send(Prepend(tuple(messages[:12])))
    with chat.view.changing() as port:
        port.reveal_if_near_top()
    assert revealed_prompts(chat) == 6
    assert chat.screen(column) == before


def test_resizing_and_changing_theme_keep_the_first_visible_row(read):
    chat = read(*rounds(30))
    chat.scroll(-1234)
    before = chat.first_visible_row()
    for size in [(420, 700), (1300, 400), (700, 1900), (1000, 700)]:
        chat.resize(*size)
        assert chat.first_visible_row() == before
    light, places = chat.screen(), chat.places()
    chat.desktop.prefer(dark=True)
    assert chat.places() == places
    assert chat.screen().pixelColor(2, 2).lightness() < 40 < light.pixelColor(2, 2).lightness()


def test_at_the_bottom_a_resize_keeps_the_latest_content_in_view(read):
    chat = read(*rounds(30))
    chat.resize(450, 400)
    assert chat.texts()[-1].startswith("Answer 29.3")
    assert chat.view.port.below == 0


def test_growth_never_scrolls_and_the_jump_button_goes_to_the_end_once(read):
    chat = read(*rounds(5))
    before = chat.first_visible_row()
    chat.send(Put(prompt("q", "More")), Extend("a", "New words.\n\n" * 40))
    assert chat.first_visible_row() == before
    QTest.mouseClick(chat.view.jump_button, LEFT)
    assert chat.view.port.below == 0
    assert not chat.view.jump_button.isVisible()
    before = chat.first_visible_row()
    chat.send(Extend("a", "Still more.\n\n" * 10))
    assert chat.first_visible_row() == before
    assert chat.view.jump_button.isVisible()


def test_following_lasts_until_the_reader_scrolls_up(read):
    chat = read(*rounds(5))
    chat.keys("Shift+F")
    chat.send(Extend("a", "New words.\n\n" * 90 + "The end"))
    assert chat.texts()[-1] == "The end"
    chat.scroll(-10)
    before = chat.first_visible_row()
    chat.send(Extend("a", "\n\nMore.\n\n" * 10))
    assert chat.first_visible_row() == before


def test_collapsing_at_the_end_does_not_pull_the_view_back(read):
    chat = read(*rounds(5), reply("b", *(call(f"c{n}", target=f"{n}.py") for n in range(12))))
    chat.click(chat.point("Read 12 files"))
    chat.keys("End")
    before = chat.first_visible_row()
    chat.click(chat.point("Read 12 files"))
    assert chat.first_visible_row() == before


def test_a_far_jump_parses_nothing_on_the_way(read):
    chat = read(*rounds(300))
    chat.keys("Home")
    assert chat.texts()[0] == "Question 0"
    rows = chat.view.timeline.rows
    assert sum(isinstance(rows[index], Pending) for index in range(len(rows))) > 570


def test_dragging_the_scroll_bar_reaches_the_middle_and_both_ends(read):
    chat = read(*rounds(300))
    chat.keys("Home")
    bar = chat.view.verticalScrollBar()
    QTest.mousePress(bar, LEFT, pos=QPoint(6, 15))
    QTest.mouseMove(bar, QPoint(6, bar.height() // 2))
    assert 130 < int(chat.first_visible_row()[0][0][1:]) < 170
    QTest.mouseMove(bar, QPoint(6, bar.height() - 1))
    assert chat.texts()[-1].startswith("Answer 299.3")
    QTest.mouseMove(bar, QPoint(6, 0))
    QTest.mouseRelease(bar, LEFT, pos=QPoint(6, 0))
    assert chat.texts()[0] == "Question 0"


def test_a_wheel_notch_glides_unless_motion_is_reduced(read):
    chat = read(*rounds(30))
    key, y = chat.first_visible_row()
    chat.notch(-1)
    assert chat.places()[key] < y + 102
    chat.rest()
    assert chat.places()[key] == y + 102
    chat.desktop.prefer(still=True)
    chat.notch(-1)
    assert chat.places()[key] == y + 204


def test_a_huge_message_opens_at_its_end_and_can_be_read_from_its_start(read):
    chat = read(reply("a", "\n\n".join(f"Paragraph {n}" for n in range(12_000))))
    assert chat.texts()[-1] == "Paragraph 11999"
    chat.keys("Home")
    assert chat.texts()[0] == "Paragraph 0"


def test_reloading_or_rewinding_keeps_the_place(read):
    messages = rounds(12)
    chat = read(*messages)
    chat.scroll(-900)
    before = chat.places()
    chat.send(Reset(tuple(rounds(13))), Truncate("q11"))
    assert chat.first_visible_row() == next(iter(before.items()))
    chat.send(Truncate("q2"))
    assert chat.texts()[-1].startswith("Answer 1.3")
    chat.send(Truncate("q0"))
    assert chat.texts() == []


@pytest.mark.parametrize("seed", range(6))
def test_whatever_happens_the_readers_line_stays_and_the_screen_is_right(read, seed):
    rng, history = random.Random(seed), rounds(24)
    chat = read(*history[-12:])
    del history[-12:]
    chat.desktop.prefer(still=True)
    chat.scroll(-300)
    turn, step = 0, 0

    def stream():
        text = rng.choice(["word " * 30, "\n\n- item", "\n\n```\ncode\n", "\n```\n\n", "\n\n| a |\n|---|\n| b |\n"])
        chat.send(Extend(f"r{turn}.{step}", text, thinking=rng.random() < 0.2))

    def use_tool():
        nonlocal step
        status = rng.choice(list(ToolStatus))
        chat.send(PutCall(f"r{turn}.{step}", call(f"c{rng.randrange(3)}", status=status, output="line\n" * 30)))
        if rng.random() < 0.4:
            chat.send(End(f"r{turn}.{step}"))
            step += 1

    def end_or_begin_run():
        nonlocal turn
        if chat.chat.conversation.running:
            chat.send(End(f"r{turn}.{step}"), Timing(f"p{turn}", NOON, NOON + 5000), Run())
            turn += 1
        else:
            chat.send(Put(prompt(f"p{turn}", "Go on")), Timing(f"p{turn}", NOON), Run(Activity.PROMPT))

    def prepend():
        chat.send(Prepend(tuple(history[-6:])))
        del history[-6:]
        with chat.view.changing() as port:
            chat.view.timeline.reveal()
            port.settle()

    def expand():
        rows = [
            p.row for p in chat.view.port.placed[1:] if isinstance(p.row, Disclosure) and p.row.expanded is not None
        ]
        if rows:
            chat.view.toggle(rng.choice(rows).key)

    def resize():
        if chat.view.port.below != 0:
            chat.resize(rng.randrange(420, 1300), rng.randrange(400, 900))

    end_or_begin_run()
    chat.send(Put(reply("thought", Thinking("First\nSecond"))))
    for _ in range(70):
        if rng.random() < 0.3:
            chat.scroll(rng.randrange(-300, 700))
        key, y = chat.first_visible_row()
        rng.choice([stream, stream, stream, use_tool, use_tool, end_or_begin_run, prepend, expand, resize])()
        rows = chat.view.timeline.rows
        if key in rows:
            assert chat.view.visualRect(chat.view.model().index(rows.index_of(key), 0)).top() == y
    above_the_button = QRect(0, 0, chat.view.viewport().width(), chat.view.height() - 60)
    patched = chat.screen(above_the_button)
    chat.view.viewport().update()
    assert chat.screen(above_the_button) == patched


def test_the_scroll_bar_stays_at_its_end_while_following_and_is_exact_once_the_reader_scrolls(read):
    chat = read(*rounds(30))
    bar, port = chat.view.verticalScrollBar(), chat.view.port
    chat.keys("Shift+F")
    for number in range(40):
        chat.send(Extend("draft", f"Paragraph {number}.\n\n"))
        assert port.following
        assert 0.95 * port.limit <= bar.value() == bar.maximum() <= port.limit
    key, y = chat.first_visible_row()
    bar.triggerAction(bar.SliderAction.SliderSingleStepSub)
    assert chat.places()[key] == y + bar.singleStep()
    assert (bar.value(), bar.maximum()) == (port.offset, port.limit)
