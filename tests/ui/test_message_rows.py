import pytest
from PySide6.QtCore import QPoint, QPointF, QRect
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtTest import QTest

from loop_desktop.conversation.messages import File, Message, Notice, Role, Text, Thinking
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.timeline.rows import block
from loop_desktop.ui.timeline.rows.shapes import Line
from loop_desktop.ui.timeline.text_box import SafeDocument
from loop_desktop.ui.widgets import plain_text
from tests.samples import call, prompt, reply
from tests.ui.driver import LEFT

MARKER = QColor("#ff00ff")


def has_colour(image, colour):
    pixels = image.convertToFormat(QImage.Format.Format_RGB32)
    return colour.rgb() in set(pixels.constBits().cast("I"))


def test_a_prompt_is_literal_text_in_a_bubble_on_the_right(read):
    text = "**not bold** <b>\n  # kept"
    chat = read(prompt("q", text, File("notes.txt", "hello")))
    assert chat.texts() == ["notes.txt", text]
    assert chat.drawn(text).layout.boxes[0].document.toPlainText() == text
    assert chat.drawn(text).layout.ring().right() == chat.view.delegate.frame.width


def test_a_footer_appears_on_hover_in_space_that_was_already_there(read):
    chat = read(prompt("q", "Hello"), reply("a", "Hi"))
    footer, places = chat.drawn(("a", "footer", 0)), chat.places()
    area = QRect(0, footer.y, 600, footer.height)
    hidden = chat.screen(area)
    chat.hover(chat.point("Hi"))
    assert chat.screen(area) != hidden
    assert chat.places() == places
    assert "2026" in chat.view.tooltip_at(QPointF(chat.view.left + 8, footer.y + 14))
    chat.hover(chat.point("Hello"))
    assert chat.screen(area) == hidden


def test_copy_response_gives_the_source_alone_and_says_how_it_went(read):
    chat = read(prompt("q", "Go"), reply("t", "Plan", call("c")), reply("a", Thinking("secret"), "It is **done**."))
    assert ("t", "footer", 0) not in chat.places()
    button = chat.button(("a", "footer", 0))
    assert chat.view.tooltip_at(QPointF(button)) == "Copy response"
    chat.click(button)
    assert (chat.clipboard, chat.view.tooltip_at(QPointF(button))) == ("It is **done**.", "Copied")
    succeeded = chat.screen()
    chat.desktop.clipboard_refuses = True
    chat.click(button)
    assert chat.view.tooltip_at(QPointF(button)).startswith("Could not copy")
    assert chat.screen() != succeeded


def test_an_attachment_only_prompt_has_no_copy_button(read):
    footer = read(prompt("q", File("a.txt", "x"))).drawn(("q", "footer", 0)).layout
    assert [target.name for target in footer.targets] == ["Edit and send again…"]


def test_a_compaction_divider_keeps_history_and_opens_its_summary(read):
    divider = Message("c", Role.NOTICE, (Text("So far: **all** well."),), notice=Notice.COMPACTION)
    chat = read(prompt("q", "Before"), divider, prompt("r", "After"))
    chat.click(chat.point("Context compacted"))
    assert chat.texts() == ["Before", "Context compacted", "So far: all well.", "After"]


def test_a_code_card_is_coloured_after_it_is_shown_and_copies_its_original_text(read, qtbot):
    code = 'text = """\n' + "\tinside the string \n" * 30 + '"""'
    chat = read(reply("a", f"```python\n{code}\n```"))

    def colours():
        document = chat.drawn(("a", "text0", 1)).layout.boxes[0].document
        return [span.format.foreground().color() for span in document.begin().layout().formats()]

    qtbot.waitUntil(lambda: colours() == [chat.window.context.theme["syntax_string"]])
    chat.keys("g")
    chat.click(chat.button("text ="))
    assert chat.clipboard == code


@pytest.mark.parametrize(
    "source",
    [
        "```\n" + ("wide " * 60 + "\n") * 27 + "```",
        "|" + " heading |" * 20 + "\n|" + "---|" * 20 + ("\n|" + " wide |" * 20) * 27,
    ],
    ids=["code", "table"],
)
def test_wide_blocks_scroll_sideways_with_all_their_pieces(read, source):
    chat = read(reply("a", source))
    first, last = (chat.drawn(("a", "text0", n)).layout for n in (0, 1))
    before = chat.screen()
    chat.scroll(0, dx=120, at=chat.point(("a", "text0", 1)))
    assert first.shift == last.shift == 120
    assert chat.screen() != before
    chat.keys("k Left")
    assert first.shift == 60


def test_long_cells_wrap_so_that_a_table_fits(read):
    layout = read(reply("a", "| n | notes |\n|---|---|\n| 1 | " + "many words " * 60 + "|")).drawn("notes").layout
    assert layout.slack == 0
    assert layout.height > 120


def test_a_right_to_left_paragraph_starts_at_the_right_edge(read):
    chat = read(reply("a", "مرحبا `f()` بالعالم"))
    assert chat.point("مرحبا", "مرحبا").x() > chat.point("مرحبا", "f()").x() > chat.view.width() / 2
    chat.keys("Ctrl+A Ctrl+C")
    assert chat.clipboard == "مرحبا f() بالعالم"


def test_the_full_stop_of_a_right_to_left_number_faces_its_text(read, monkeypatch):
    painted = []
    monkeypatch.setattr(block, "Line", lambda text, *rest: painted.append(text) or Line(text, *rest))
    read(reply("a", "12. שלום\n\nThen\n\n3. Hello")).view.grab()
    assert set(painted) == {".12", "3."}


def test_only_web_links_open_and_hovering_shows_the_target(read):
    chat = read(reply("a", "[site](https://example.com/x) [script](javascript:alert(1)) [mail](mailto:a@example.com)"))
    chat.hover(chat.point("site", "site"))
    assert (chat.view.address.isVisible(), chat.view.address.text()) == (True, "https://example.com/x")
    for word in ("site", "script", "mail"):
        chat.click(chat.point("site", word))
    chat.drag(chat.point("site", "site", at=0.1), chat.point("site", "site", at=0.9))
    assert chat.desktop.opened == ["https://example.com/x"]
    chat.hover(QPoint(2, 400))
    assert not chat.view.address.isVisible()


def test_no_content_makes_qt_load_a_file(read, tmp_path):
    picture = QImage(40, 40, QImage.Format.Format_RGB32)
    picture.fill(MARKER)
    picture.save(str(tmp_path / "marker.png"))
    html = (
        f'<img src="{tmp_path}/marker.png"><table background="file://{tmp_path}/marker.png"><tr><td>x</td></tr></table>'
    )
    chat = read(prompt("q", html), reply("a", html, call("c", "bash", html, output=html), error=html))
    chat.click(chat.point("Ran 1 command"))
    chat.click(chat.point("Parameters"))
    chat.window.toast.say(html)
    assert not has_colour(chat.window.grab().toImage(), MARKER)
    assert "<img" not in plain_text.tooltip(html)
    document = SafeDocument(chat.window.font())
    document.setHtml(html)
    picture.fill(QColor("white"))
    with QPainter(picture) as painter:
        document.drawContents(painter)
    assert not has_colour(picture, MARKER)


def test_the_header_button_shows_thinking(read):
    chat = read(reply("a", Thinking("Hmm")))
    assert chat.texts() == []
    QTest.mouseClick(chat.window.header.thinking, LEFT)
    assert chat.texts() == ["Thinking Hmm"]


def luminance(colour):
    channels = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour.getRgbF()[:3]]
    return 0.2126 * channels[0] + 0.7152 * channels[1] + 0.0722 * channels[2] + 0.05


@pytest.mark.parametrize("dark", [False, True])
def test_text_has_a_contrast_of_at_least_four_and_a_half(qapp, dark):
    theme = Theme(dark=dark)
    surfaces = "surface", "raised", "sidebar", "hover", "selected", "user", "code", "chip"
    syntax = (f"syntax_{kind}" for kind in ("comment", "function", "keyword", "number", "removed", "string"))
    pairs = [(ink, surface) for ink in ("ink", "muted", "accent") for surface in surfaces]
    pairs += [(ink, "code") for ink in (*syntax, "success", "warning", "error")]
    pairs += [("error", "error_surface"), ("on_accent", "accent_solid")]
    levels = {pair: sorted(luminance(theme[name]) for name in pair) for pair in pairs}
    assert [pair for pair, (low, high) in levels.items() if high / low < 4.5] == []
