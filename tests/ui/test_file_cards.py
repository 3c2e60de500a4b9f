import os

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from loop_desktop.conversation.state import Info
from loop_desktop.files import gate
from loop_desktop.timeline.rows import FileRow, ProseRow
from loop_desktop.ui.media.saving import Saving
from loop_desktop.ui.viewers.pdf import PdfViewer
from tests import media_files
from tests.samples import reply

CARD = "a", "text0", 0


@pytest.fixture
def show(read, tmp_path):
    def shown(name, after=""):
        reader = read(reply("a", f"[The file]({name})\n\n{after}"), events=[Info(project=str(tmp_path))])
        reader.keys("Home")
        reader.qtbot.waitUntil(lambda: reader.view.media.cards.known(CARD, name) is not None)
        return reader

    return shown


def details(reader):
    return reader.drawn(CARD).layout.details.text


def play(reader):
    reader.click(reader.button(CARD))
    panel = reader.view.opener.playback.panel
    reader.qtbot.waitUntil(lambda: panel.player.position() > 0, timeout=10_000)
    return panel


def save_as(reader, path):
    reader.qtbot.waitUntil(lambda: reader.view.findChild(QFileDialog) is not None)
    dialog = reader.view.findChild(QFileDialog)
    dialog.findChild(QLineEdit).setText(str(path))
    dialog.accept()


def test_a_lone_link_is_a_card_and_one_in_a_sentence_is_saved_not_run(show, tmp_path):
    (tmp_path / "page.docx").write_text("\0" * 2400)
    reader = show("page.docx", "Also [this](page.docx) one.")
    assert [type(reader.drawn(text).layout.row) for text in (CARD, "Also")] == [FileRow, ProseRow]
    assert details(reader) == "page.docx · File · 2.4 kB"
    reader.click(reader.button("Also"))
    save_as(reader, tmp_path / "saved.docx")
    reader.qtbot.waitUntil((tmp_path / "saved.docx").exists)
    assert ((tmp_path / "saved.docx").read_text(), reader.desktop.opened) == ("\0" * 2400, [])


def test_a_missing_file_says_so_until_it_is_there(show, tmp_path):
    reader = show("a.zip")
    assert details(reader) == "The file does not exist."
    (tmp_path / "a.zip").write_text("now")
    reader.click(reader.button(CARD))
    reader.qtbot.waitUntil(lambda: "3 bytes" in details(reader))


def test_a_large_save_shows_progress_and_can_be_cancelled(show, tmp_path, monkeypatch):
    monkeypatch.setattr(gate, "CHUNK", 10)
    (tmp_path / "a.zip").write_bytes(os.urandom(50_000))
    (tmp_path / "out").mkdir()
    reader = show("a.zip")
    (target,) = reader.drawn(CARD).layout.targets
    assert target.name == "Save As"
    reader.click(reader.view.area_of(CARD, target.rects[1]).center())
    save_as(reader, tmp_path / "out/a.zip")
    saving = reader.window.findChild(Saving)
    reader.qtbot.waitUntil(lambda: saving.isVisible() and saving.bar.value() > 0)
    QTest.keyClick(saving, Qt.Key.Key_Escape)
    reader.qtbot.waitUntil(lambda: not list((tmp_path / "out").iterdir()))


@pytest.mark.parametrize(
    ("name", "container"),
    [("a.wav", ""), ("a.mp3", ""), ("a.m4a", "Mpeg4Audio"), ("a.flac", "FLAC"), ("a.aac", "AAC"), ("a.ogg", "Ogg")],
)
def test_audio_plays_when_asked_and_obeys_the_keyboard(show, tmp_path, name, container):
    if not container:
        (media_files.wav if name == "a.wav" else media_files.silent_mp3)(tmp_path / name)
    elif not media_files.recorded(tmp_path / name, container, video=False):
        pytest.skip("this build of Qt has no encoder for it")
    reader = show(name)
    assert reader.view.media.cards.playing is None
    panel = play(reader)
    reader.keys("Space Right Down M")
    assert (panel.player.isPlaying(), panel.volume.value(), panel.audio.isMuted()) == (False, 90, True)
    assert panel.player.position() >= 5000
    QTest.mouseClick(panel.seek, Qt.MouseButton.LeftButton, pos=QPoint(1, 5))
    assert panel.time.text().startswith("0:00 / 0:")
    reader.keys("Escape")
    assert reader.view.hasFocus()


@pytest.mark.parametrize(
    ("name", "container"), [("a.mp4", "MPEG4"), ("a.mov", "QuickTime"), ("a.webm", ""), ("a.ogv", "")]
)
def test_video_shows_its_frames_in_the_card_and_on_the_full_screen(show, tmp_path, name, container):
    if not container:
        getattr(media_files, name[2:])(tmp_path / name)
    elif not media_files.recorded(tmp_path / name, container, video=True):
        pytest.skip("this build of Qt has no encoder for it")
    reader = show(name)
    panel = play(reader)
    place = panel.geometry()
    reader.qtbot.waitUntil(
        lambda: (
            reader.screen().pixelColor(place.center()).green() > 150 > reader.screen().pixelColor(place.center()).red()
        )
    )
    reader.keys("F")
    reader.qtbot.waitUntil(lambda: panel.window().isFullScreen() and panel.isActiveWindow())
    reader.keys("Escape")
    assert (panel.window(), panel.geometry(), panel.isVisible(), panel.player.isPlaying()) == (
        reader.window,
        place,
        True,
        True,
    )


def test_a_video_shows_its_first_frame_before_it_is_played_in_a_card_as_wide_as_any(show, tmp_path):
    media_files.webm(tmp_path / "a.webm")
    reader = show("a.webm", "[Notes](a.zip)")
    poster = reader.view.area_of(CARD, reader.drawn(CARD).layout.targets[0].rects[1])
    beside_the_button = poster.center() + QPoint(40, 0)

    def is_green():
        colour = reader.screen().pixelColor(beside_the_button)
        return colour.green() > 150 > colour.red()

    reader.qtbot.waitUntil(is_green, timeout=30_000)
    assert reader.view.media.cards.playing is None
    assert reader.drawn(CARD).layout.ring().width() == reader.drawn("Notes").layout.ring().width()


def test_playback_survives_scrolling_away_and_stops_with_the_chat(show, read, tmp_path):
    media_files.wav(tmp_path / "a.wav")
    reader = show("a.wav", "Words.\n\n" * 500)
    panel = play(reader)
    reader.scroll(12_000)
    position, states, copy = panel.player.position(), [], panel.player.source().toLocalFile()
    reader.qtbot.waitUntil(lambda: panel.player.position() > position)
    assert not panel.isVisible()
    panel.player.playingChanged.connect(states.append)
    read(reply("b", "Another chat"))
    assert (states, type(tmp_path)(copy).exists()) == ([False], False)


@pytest.mark.parametrize(("content", "why"), [(b"fLaC" + bytes(99), "cannot be played"), (b"#EXTM3U", "not FLAC")])
def test_a_playback_error_keeps_save_as(show, tmp_path, content, why):
    (tmp_path / "a.flac").write_bytes(content)
    reader = show("a.flac")
    reader.click(reader.button(CARD))
    reader.qtbot.waitUntil(lambda: why in details(reader))
    reader.click(reader.button(CARD, 1))
    save_as(reader, tmp_path / "saved.flac")
    reader.qtbot.waitUntil((tmp_path / "saved.flac").exists)


def test_a_pdf_is_previewed_in_the_app(show, tmp_path):
    media_files.pdf(tmp_path / "a.pdf")
    reader = show("a.pdf")
    reader.click(reader.button(CARD))
    reader.qtbot.waitUntil(lambda: reader.view.findChild(PdfViewer) is not None)
    viewer = reader.view.findChild(PdfViewer)
    assert (viewer.detail.text(), reader.desktop.opened) == ("2 pages", [])
    viewer.reject()
