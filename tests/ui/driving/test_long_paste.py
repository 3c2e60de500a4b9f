from PySide6.QtGui import QGuiApplication

from loop_desktop.backends.loop_server.outbox import _acceptable
from loop_desktop.conversation.state import Prompt
from loop_desktop.ui.composer.attachments import pasted_text
from tests.driving import received


def test_a_long_paste_becomes_an_attachment_whatever_it_holds(user, tmp_path):
    user.begin("--log", log := tmp_path / "log")
    pastes = ["%PDF-" + "x" * 3_000_000, "GIF89a \x1b[0m" + "é" * 60_000]
    for text in ("short ", *pastes):
        QGuiApplication.clipboard().setText(text)
        user.keys("Ctrl+V")
    assert user.text == "short "
    assert [part.name for part in user.chat.draft.attachments] == ["Pasted text 1", "Pasted text 2"]
    user.turn("")
    blocks = received(log, "session/prompt")[0]["params"]["prompt"]
    assert [block["resource"]["text"] for block in blocks[1:]] == pastes


def test_a_paste_that_a_loop_server_would_refuse_as_a_file_is_sent_as_text():
    plain, coloured = (Prompt("See", (pasted_text(text, Prompt()),)) for text in ("plain", "\x1b[31mred"))
    assert (_acceptable(plain), _acceptable(coloured)) == (plain, Prompt("See\n\n\x1b[31mred"))
