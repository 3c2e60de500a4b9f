import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QImage
from PySide6.QtPdf import QPdfDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from loop_desktop.timeline.timeline import Timeline
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.printing.rows import paper_delegate
from tests.samples import PI_HEADER, call, conversation_of, jsonl, pi_entry, prompt, reply


def export(*arguments):
    environment = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}
    command = [sys.executable, "-m", "loop_desktop", "export", *map(str, arguments)]
    subprocess.run(command, env=environment, check=True, timeout=120)


@pytest.mark.parametrize(("theme", "light"), [("light", True), ("dark", False)])
def test_a_picture_needs_no_display_and_can_be_taller_than_qt_paints(qapp, tmp_path, theme, light):
    (tmp_path / "long.md").write_text("A paragraph.\n\n" * (1100 if light else 3))
    export(tmp_path / "long.md", "--format", "png", "-o", tmp_path / "out.png", "--theme", theme, "--width", 420)
    picture = QImage(str(tmp_path / "out.png"))
    assert (picture.width(), picture.height() > 32_767, picture.pixelColor(0, 0).lightness() > 128) == (
        420,
        light,
        light,
    )
    last_paragraph = picture.copy(0, picture.height() - 70, 420, 30)
    assert len({last_paragraph.pixel(x, 15) for x in range(420)}) > 2


def test_a_pdf_has_pages_of_real_text_with_nothing_cut(qapp, tmp_path):
    tool = {"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": "seq"}}
    output = "".join(f"line{n}\n" for n in range(150))
    records = pi_entry("assistant", [tool]), pi_entry("toolResult", output, toolCallId="c")
    wide = pi_entry("assistant", "```\n" + "wide " * 100 + "END\n```")
    (tmp_path / "chat.jsonl").write_bytes(jsonl(PI_HEADER, pi_entry("user", "Count"), *records, wide))
    export(tmp_path / "chat.jsonl", "--tools", "-o", tmp_path / "out.pdf")
    document = QPdfDocument()
    document.load(str(tmp_path / "out.pdf"))
    text = "".join(word for page in range(document.pageCount()) for word in document.getAllText(page).text().split())
    assert document.pageCount() > 2
    assert text.startswith("1Countpi·project")
    assert [word for word in ("Count", "END", *output.split()) if word not in text] == []


def test_the_window_exports_the_chat_as_it_is_now(read, qtbot, tmp_path):
    chat = read(prompt("q", "Why?"), reply("a", "Because **so**.", call("c", output="evidence")))
    chat.keys("Ctrl+Shift+E")
    dialog = QApplication.activeModalWidget()
    QTest.keyClick(dialog.tools, " ")
    QTest.keyClick(dialog, "\r")
    field = dialog.findChild(QFileDialog).findChild(QLineEdit)
    field.setText(str(tmp_path / "out"))
    QTest.keyClick(field, "\r")
    qtbot.waitUntil(lambda: chat.window.toast.text() == "Saved out.md", timeout=60_000)
    assert all(text in (tmp_path / "out.md").read_text() for text in ("Why?", "Because **so**.", "evidence"))


def test_a_table_too_wide_for_paper_breaks_no_number(qapp):
    numbers = [f"{n},234,567.89" for n in range(1, 13)]
    table = "|" + " h |" * 12 + "\n|" + "---|" * 12 + "\n| " + " | ".join(numbers) + " |"
    timeline = Timeline(conversation_of(reply("a", table)))
    layout = paper_delegate(timeline, Theme(dark=False), 760).layout(timeline.rows_of("a")[1])
    text = layout.row.text()
    lines = [layout.boxes[0].rects_of(text.index(number), text.index(number) + len(number)) for number in numbers]
    assert [len(each) for each in lines] == [1] * 12
    assert layout.height < 50
