"""A list view with a model and a delegate, and a text browser for Markdown."""

import pytest
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QColor, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from loop_desktop.timeline.rows import NoteRow
from loop_desktop.ui.timeline.delegate import RowDelegate
from loop_desktop.ui.timeline.markdown_browser import MarkdownBrowser
from loop_desktop.ui.timeline.model import ROW_ROLE, TimelineModel
from loop_desktop.ui.timeline.rows.prose import ProseLayout
from tests.samples import prompt, reply

PROSE = """# A heading

*fj* starts a **long** paragraph with `a chip`, a [link](https://example.com), 中文 and 🙂. {more}

> A quiet quotation.

1. An item
   - [x] and a nested one

שלום `code` עולם
""".format(more="It goes on over several lines. " * 8)


def test_the_view_takes_rows_from_the_model_and_has_the_delegate_measure_and_paint_them(read, monkeypatch):
    data, size_hint, painted = TimelineModel.data, RowDelegate.sizeHint, {}

    def swapped(model, index, role):
        row = data(model, index, role)
        return NoteRow(row.key, "info", "From the model") if role == ROW_ROLE and row.text() == "Hello" else row

    def paint(delegate, painter, option, index):
        painted[delegate.layout_at(index).row.text()] = option.rect.height()
        painter.fillRect(option.rect, QColor("red"))

    monkeypatch.setattr(TimelineModel, "data", swapped)
    monkeypatch.setattr(RowDelegate, "sizeHint", lambda *arguments: QSize(size_hint(*arguments).width(), 77))
    monkeypatch.setattr(RowDelegate, "paint", paint)
    chat = read(prompt("q", "Go"), reply("a", "Hello"))
    assert painted["Go"] == painted["From the model"] == 77
    assert chat.screen().pixelColor(chat.point("Go")) == QColor("red")


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("keys", ["", "Ctrl+A", "Ctrl+F A Return"])
def test_the_browser_draws_the_focused_prose_exactly_as_the_delegate_does(read, monkeypatch, dark, keys):
    chat = read(reply("a", PROSE))
    chat.desktop.prefer(dark=dark)
    chat.keys(keys)
    chat.qtbot.waitUntil(lambda: not chat.window.page.reading.find_bar.finder.is_searching)
    chat.view.setFocus()
    chat.keys("Home")
    for _ in range(6):
        assert chat.view.browser.toPlainText().strip()
        by_browser = chat.screen()
        with monkeypatch.context() as patch:
            patch.setattr(ProseLayout, "is_prose", False)
            assert repainted(chat) == by_browser
        assert repainted(chat) == by_browser
        chat.keys("j")


def test_without_the_browser_the_focused_prose_has_no_text(read):
    chat = read(reply("a", "Some words"))
    chat.keys("Home")
    with_text = chat.screen(chat.view.browser.geometry().adjusted(0, 6, -20, -8))
    chat.view.browser.hide()
    without = chat.screen(chat.view.browser.geometry().adjusted(0, 6, -20, -8))
    assert (len(colours(with_text)) > 1, len(colours(without))) == (True, 1)


def test_selecting_with_the_caret_keeps_the_texts_colours(read, monkeypatch):
    chat = read(reply("a", "A **bold** and `coded` line"))
    chat.keys("Home Return Shift+End")
    by_browser = chat.screen()
    monkeypatch.setattr(ProseLayout, "is_prose", False)
    assert chat.view.browser.textCursor().hasSelection()
    assert repainted(chat) == by_browser


def test_markdown_outside_the_timeline_is_formatted_and_inert(qtbot, context):
    text = "Use **this** `<b>` or List<String>?\n\n- [one](https://example.com/1)\n- [two](https://example.com/2)"
    browser = MarkdownBrowser(context, text + "\n\n<img src=/etc/passwd>")
    qtbot.addWidget(browser)
    browser.show()
    assert browser.toPlainText() == "Use this <b> or List<String>?\n• one\n• two\n<img src=/etc/passwd>"
    cursor = browser.document().find("two")
    cursor.movePosition(QTextCursor.MoveOperation.Left)
    QTest.mouseClick(
        browser.viewport(), Qt.MouseButton.LeftButton, pos=browser.cursorRect(cursor).center() + QPoint(5, 0)
    )
    assert context.desktop.opened == ["https://example.com/2"]


def repainted(chat):
    chat.view.refresh()
    chat.view.repaint_row(None)
    QApplication.processEvents()
    return chat.screen()


def colours(image):
    return {image.pixel(x, y) for x in range(image.width()) for y in range(image.height())}
