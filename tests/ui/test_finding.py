import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from loop_desktop.conversation.events import Put
from loop_desktop.conversation.messages import Thinking
from loop_desktop.conversation.state import ReadingPlace
from loop_desktop.timeline import viewport
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.base.command_table import TABLE
from loop_desktop.ui.base.keymap import Keymap
from tests.samples import call, prompt, reply, rounds
from tests.ui.driver import LEFT

OUTPUT = "noise\n" * 2000 + "a needle in the output\n" + "noise\n" * 2000


def find(chat, text):
    chat.keys("Ctrl+F")
    bar = chat.window.page.reading.find_bar
    QTest.keyClicks(QApplication.focusWidget(), text)
    chat.qtbot.waitUntil(lambda: bar.count.text() not in ("", "Searching…"))
    return bar


def current_match_is_on_screen(chat, bar):
    match = bar.finder.current
    boxes = chat.drawn(match.key).layout.boxes
    areas = [(box, area.translated(box.origin)) for box in boxes for area in box.rects_of(match.start, match.end)]
    shown = [area for box, area in areas if not box.clip or box.clip.contains(area.center())]
    return any(chat.view.viewport().rect().contains(chat.view.area_of(match.key, area)) for area in shown)


def test_find_reaches_early_rounds_thinking_wide_code_and_collapsed_output(read):
    early = [
        prompt("q", "Where is the Needle?"),
        reply("t", Thinking("Hmm.\n\nThe nee**dle** may be logged."), call("other"), call("c", output=OUTPUT)),
        reply("a", "```\n" + "hay " * 300 + "needle\n```"),
    ]
    chat = read(*early, *rounds(20))
    bar = find(chat, "needle")
    assert bar.count.text() == "4 of 4"
    visited = []
    for _ in range(4):
        chat.keys("Return")
        assert current_match_is_on_screen(chat, bar)
        visited.append(bar.finder.current.key[:2])
    assert visited == [("q", "prompt"), ("t", "text0"), ("t", "panels"), ("a", "text0")]
    assert ("t", "panels", "other") not in chat.view.timeline.rows
    chat.keys("Down Shift+N")
    assert bar.count.text() == "3 of 4"


def test_matches_are_highlighted_until_find_is_closed_and_nothing_moves(read):
    chat = read(reply("a", "x\n\n" * 4 + "One needle here."))
    plain, places = chat.screen(), chat.places()
    area = chat.view.area_of(("a", "text0", 4), chat.drawn("needle").layout.ring())
    line = chat.screen(area)
    find(chat, "needle")
    assert chat.screen(area) != line
    assert chat.places() == places
    chat.keys("Esc")
    assert chat.screen() == plain


@pytest.mark.parametrize(
    ("option", "text", "total"),
    [(None, "cat", 3), ("match_case", "cat", 2), ("whole_word", "cat", 2), (None, "(.*", 1)],
)
def test_case_whole_words_and_punctuation(read, qtbot, option, text, total):
    chat = read(reply("a", "Cat cat concatenate `(.*`"))
    bar = find(chat, text)
    if option:
        QTest.mouseClick(getattr(bar, option), LEFT)
    qtbot.waitUntil(lambda: bar.count.text() == f"1 of {total}")


def test_the_count_follows_a_growing_chat(read, qtbot):
    chat = read(reply("a", "Nothing"))
    bar = find(chat, "needle")
    assert bar.count.text() == "No matches"
    chat.send(Put(reply("b", "A needle")))
    qtbot.waitUntil(lambda: bar.count.text().endswith("of 1"))


def test_the_outline_list_and_rail_jump_to_any_prompt(read, qtbot):
    chat = read(*rounds(200))
    chat.keys("o")
    QTest.keyClicks(QApplication.focusWidget(), "tion 17")
    QTest.keyClick(QApplication.focusWidget(), "\r")
    assert chat.texts()[0] == chat.focused_text() == "Question 17"
    rail = chat.window.page.reading.rail
    QTest.mouseClick(rail, LEFT, pos=QPoint(20, 2))
    assert chat.texts()[0] == "Question 0"
    QTest.mouseClick(rail, LEFT, pos=QPoint(20, rail.height() - 2))
    assert chat.focused_text() == "Question 199"


def test_a_place_is_restored_to_the_pixel(read):
    chat = read(*rounds(40))
    assert chat.view.place() is None
    chat.scroll(-3333)
    place, places = chat.view.place(), chat.places()
    again = read(*rounds(41))
    again.view.restore(place)
    assert again.places() == places


def test_the_sheet_lists_every_key(read):
    read(*rounds(1)).keys("?")
    sheet = QApplication.activeModalWidget()
    shown = {label.text() for label in sheet.findChildren(QLabel)}
    assert {command.title for command in TABLE if command.keys} <= shown
    sheet.close()


def test_a_selection_is_copied_as_markdown(read):
    chat = read(reply("a", "Use **this**:\n\n```py\nx = 1\n```"))
    chat.keys("Ctrl+A Ctrl+Shift+C")
    assert "Use **this**:\n\n```py\nx = 1\n```" in chat.clipboard


@pytest.mark.parametrize(("key", "count"), [("n", "3 of 4"), ("Shift+N", "1 of 4")])
def test_after_closing_find_the_next_match_follows_the_last_one_seen(read, key, count):
    chat = read(reply("a", "needle\n\n" * 4))
    bar = find(chat, "needle")
    chat.keys("Return")
    assert bar.count.text() == "2 of 4"
    chat.keys(f"Esc {key}")
    chat.qtbot.waitUntil(lambda: not bar.finder.is_searching)
    assert (bar.count.text(), bar.isVisible(), chat.view.hasFocus()) == (count, True, True)


def test_rows_that_are_gone_to_land_clear_of_the_find_bar(read):
    chat = read(*rounds(30))
    bar = find(chat, "no such words")
    chat.view.setFocus()
    for command in ["previous_prompt"] * 12 + ["next_prompt"] + ["previous_row"] * 5:
        before = chat.view.attention.focused
        chat.keys(Keymap().label(command))
        assert before != (focused := chat.view.attention.focused)
        assert chat.places()[focused] >= bar.geometry().bottom()


@pytest.mark.parametrize("later", [0, 30])
def test_a_match_on_the_first_line_is_clear_of_the_bar_and_closing_moves_nothing(read, later):
    chat = read(prompt("q", "A needle"), reply("a", "Hay."), *rounds(later))
    chat.keys("Home")
    usual = chat.places()
    bar = find(chat, "needle")
    key = bar.finder.current.key
    assert chat.places()[key] >= bar.geometry().bottom()
    assert chat.view.visualRect(chat.view.model().index(1, 0)).top() == chat.places()[key]
    lowered = chat.places()
    chat.keys("Esc")
    chat.view.port.settle()
    assert chat.places()[key] == lowered[key]
    chat.keys("End Home")
    assert chat.places() == usual


def test_a_far_match_and_a_far_place_in_a_huge_reply_are_reached_in_steps_unless_the_reader_moves(read, monkeypatch):
    monkeypatch.setattr(viewport, "PARSING_SECONDS", 0.001)
    text = "".join(f"Paragraph {n}.\n\n" for n in range(1500))
    far = Key("a", "text0", 1400)
    chat = read(prompt("q", "Go"), reply("a", text), reply("b", text), *rounds(20))
    chat.view.restore(ReadingPlace("a", "text0:1400"))
    assert far not in chat.view.timeline.rows
    chat.qtbot.waitUntil(lambda: far in chat.view.drawn)
    chat.view.restore(ReadingPlace("b", "text0:1400"))
    chat.keys("End")
    chat.rest()
    assert chat.view.port.below <= 0
    bar = find(chat, "Paragraph 1450.")
    chat.qtbot.waitUntil(lambda: chat.view.attention.focused == Key("b", "text0", 1450))
    assert current_match_is_on_screen(chat, bar)
