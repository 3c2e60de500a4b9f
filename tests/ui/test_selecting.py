import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAccessible, QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.samples import call, prompt, reply, rounds, text_of
from tests.ui.driver import LEFT


def select(chat, first_row, first_word, last_row, last_word):
    chat.drag(chat.point(first_row, first_word, at=0.02), chat.point(last_row, last_word, at=0.98))
    chat.keys("Ctrl+C")
    return chat.clipboard


def test_a_drag_selects_across_rows_and_messages_in_either_direction(read):
    chat = read(prompt("q", "Why is it slow?"), reply("a", "Two causes:\n\n7. cache\n8. disk"), prompt("r", "Fix both"))
    plain = chat.screen()
    expected = "slow?\n\nTwo causes:\n\n7. cache\n8. disk\n\nFix"
    assert select(chat, "Why", "slow", "Fix both", "Fix") == expected
    assert chat.screen() != plain
    chat.drag(chat.point("Fix both", "Fix", at=0.98), chat.point("Why", "slow", at=0.02))
    chat.keys("Ctrl+C")
    assert chat.clipboard == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("👩‍💻 😀 start `a\u00a0chip` 😀 **end** 🎉 rest", "start a\u00a0chip 😀 end"),
        ("![x](a.png) `one` start\n![y](b.png) end rest", "start\nb.png end"),
        ("```\n😀 start\n\tmiddle\x1b[0m\nend rest\n```", "start\n\tmiddle\x1b[0m\nend"),
        ("| a | `b` |\n|---|---|\n| 😀 | x start |\n| | end rest |", "start\n\tend"),
        ("- 汉字 start\n  - end rest", "start\n  ◦ end"),
    ],
)
def test_what_is_copied_is_exactly_what_was_dragged_over(read, source, expected):
    assert select(read(reply("a", source)), "start", "start", "end", "end") == expected


def test_a_double_click_selects_a_word_and_a_triple_click_its_paragraph(read):
    chat = read(reply("a", "😀 Set max_retry_count to five.\n\nThen restart."))
    point = chat.point("Set", "retry")
    QTest.mouseDClick(chat.view.viewport(), LEFT, pos=point)
    chat.keys("Ctrl+C")
    assert chat.clipboard == "max_retry_count"
    chat.click(point)
    chat.keys("Ctrl+C")
    assert chat.clipboard == "😀 Set max_retry_count to five."


def test_dragging_past_the_edge_scrolls_and_shift_click_extends(read, qtbot):
    chat = read(*rounds(20))
    chat.drag(chat.point("Answer 19.3", "19.3", at=0.98), QPoint(300, -200), release=False)
    qtbot.waitUntil(lambda: chat.view.timeline.start < 26)
    QTest.mouseRelease(chat.view.viewport(), LEFT, pos=QPoint(300, -200))
    chat.keys("Home")
    chat.click(chat.point("Question 0", "Question", at=0.02), Qt.KeyboardModifier.ShiftModifier)
    chat.keys("Ctrl+C")
    qtbot.waitUntil(lambda: chat.clipboard != "")
    assert chat.clipboard.startswith("Question 0\n\nAnswer 0.0")
    assert chat.clipboard.endswith("\n\nAnswer 19.3")


def test_select_all_copies_the_whole_chat_as_the_text_export_gives_it(read, qtbot):
    messages = [*rounds(40), reply("t", "Checking.", call("c"))]
    chat = read(*messages)
    chat.keys("Ctrl+A Ctrl+C")
    qtbot.waitUntil(lambda: chat.clipboard != "")
    assert chat.clipboard == text_of(*messages)


def test_a_tool_result_can_be_selected_and_has_no_copy_button(read):
    chat = read(reply("a", call("c", output="alpha beta\r\ngamma delta")))
    chat.keys("j Right j Right")
    assert select(chat, "alpha", "beta", "alpha", "gamma") == "beta\r\ngamma"
    assert not any(target.by_mouse for target in chat.drawn("alpha").layout.targets)


def test_enter_hands_a_row_to_the_text_browser_without_moving_a_pixel(read):
    chat = read(reply("a", "Call `go()` now. " * 30 + "\n\n```\n" + "wide " * 80 + "\n```\n\n| a |\n|---|\n| b |"))
    inside = QRect(chat.view.left, 0, 820, 250)
    before = chat.screen(inside)
    for text in ("wide", "a\nb", "Call"):
        chat.click(chat.point(text, text[0]))
        chat.view.pointer.leave()
        assert chat.view.browser.document() is chat.drawn(text).layout.boxes[0].document
        assert chat.screen(inside) == before
    assert QAccessible.queryAccessibleInterface(chat.view.browser).textInterface().text(0, 4) == "Call"
    chat.keys("Return Right Shift+Right Shift+Right Ctrl+C")
    assert (chat.clipboard, chat.view.browser.hasFocus()) == ("al", True)
    chat.keys("j")
    assert chat.focused_text().startswith("wide")
    assert chat.view.hasFocus()


def test_the_context_menu_copies_a_link_or_the_message(read):
    chat = read(reply("a", "See [the **guide**](https://example.com/g)."))
    point = chat.point("See", "guide")
    for entry, expected in [(1, "https://example.com/g"), (5, "See [the **guide**](https://example.com/g).")]:
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, chat.view.viewport().mapToGlobal(point))
        QApplication.sendEvent(chat.view.viewport(), event)
        menu = QApplication.activePopupWidget()
        wanted = "Copy link address" if entry == 1 else "Copy message"
        action = next(action for action in menu.actions() if action.text().startswith(wanted))
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        assert chat.clipboard == expected
