import asyncio
import base64
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QImage, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from loop_desktop.conversation.messages import Image, ToolCall, ToolResult, ToolStatus
from loop_desktop.conversation.state import Info
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.media.images import CachedImage, ImageCache
from loop_desktop.ui.viewers.images import ImageViewer
from tests import media_files
from tests.samples import prompt, reply
from tests.shared_data import ROOT

STRIP = "a", "text0-images", 0
LEFT, NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


@pytest.fixture
def show(read, tmp_path):
    media_files.picture(tmp_path / "red.png", "red", (3000, 2000))
    media_files.picture(tmp_path / "blue.png", "blue")
    return lambda text: read(reply("a", text), events=[Info(project=str(tmp_path))])


def wait_for_colour(reader, colour, number=0, key=STRIP):
    reader.qtbot.waitUntil(lambda: reader.screen().pixelColor(reader.button(key, number)) == QColor(colour))


def open_viewer(reader, number=0):
    reader.click(reader.button(STRIP, number))
    viewer = reader.view.findChild(ImageViewer)
    reader.qtbot.waitUntil(lambda: viewer.shown is not None and viewer.isActiveWindow())
    return viewer


def share(view, point):
    """Return which point of the image is at a point of the view."""
    area = view.area
    return pytest.approx(((point.x() - area.x()) / area.width(), (point.y() - area.y()) / area.height()), abs=0.002)


def test_thumbnails_arrive_without_moving_anything_and_refusals_show_in_place(show):
    reader = show("See ![](red.png), ![](blue.png) and ![](gone.png).\n\nMore.")
    before = reader.places()
    wait_for_colour(reader, "red")
    wait_for_colour(reader, "blue", 1)
    layout = reader.drawn(STRIP).layout
    reader.qtbot.waitUntil(lambda: "does not exist" in layout.tooltip_at(layout.targets[2].rects[0].center()))
    assert reader.places() == before
    assert reader.view.media.thumbnails.cache.size <= 2 * 160 * 112 * 4


def test_attached_and_tool_images_are_thumbnails(read, tmp_path):
    image = Image("image/png", base64.b64encode(media_files.picture(tmp_path / "a.png").read_bytes()).decode(), "a.png")
    shot = ToolCall("c", "shot", status=ToolStatus.SUCCESS, result=ToolResult("c", images=(image,)))
    reader = read(prompt("q", "Look", image), reply("a", shot))
    reader.view.toggle(Key("a", "batch", "c"))
    wait_for_colour(reader, "red", key=("q", "images", 0))
    wait_for_colour(reader, "red", key=("a", "tool-images", "c"))


def test_the_strip_scrolls_and_the_thirteenth_image_waits_for_a_click(show, tmp_path):
    reader = show(" ".join(f"![]({media_files.picture(tmp_path / f'{n}.png').name})" for n in range(13)))
    reader.scroll(0, 5000, at=reader.button(STRIP))
    wait_for_colour(reader, "red", 11)
    assert reader.screen().pixelColor(reader.button(STRIP, 12)) != QColor("red")
    reader.click(reader.button(STRIP, 12))
    wait_for_colour(reader, "red", 12)


def test_decoding_waits_while_history_is_paged(show):
    reader = show("![](blue.png)")
    reader.view.surface.paging = True
    reader.view.media.thumbnails.cache._drop(("a", "blue.png", ""))
    reader.view.media.rest()
    reader.view.repaint_row(None)
    answers, is_paging = [], reader.view.surface.is_paging
    reader.view.surface.is_paging = lambda: answers.append(is_paging()) or answers[-1]
    # The loader asks before each picture, so a second question shows that it held back after the first.
    reader.qtbot.waitUntil(lambda: answers[:2] == [True, True])
    assert reader.view.media.thumbnails.cache.size == 0
    reader.view.surface.paging = False
    wait_for_colour(reader, "blue")


@pytest.mark.parametrize("consent", ["click", "setting"])
def test_a_remote_image_is_fetched_only_with_consent(show, tmp_path, context, consent, monkeypatch, loop):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write((tmp_path / "blue.png").read_bytes())

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        reader = show(f"![](red.png) ![](http://127.0.0.1:{server.server_port}/a.png)")
        lasting = asyncio.all_tasks(loop)
        viewer = open_viewer(reader)
        reader.keys("Right")
        reader.qtbot.waitUntil(lambda: viewer.load_button.isVisible() and asyncio.all_tasks(loop) <= lasting)
        assert (asked, viewer.load_button.isVisible()) == ([], True)
        reader.keys("Escape")
        reader.click(reader.button(STRIP, 1)) if consent == "click" else context.change(remote_images=True)
        wait_for_colour(reader, "blue", 1)
        server.shutdown()
    assert asked == ["/a.png"]


def test_the_viewer_zooms_pans_switches_and_returns_focus(show):
    reader = show("![](red.png) ![](blue.png)")
    viewer = open_viewer(reader)
    view, point = viewer.view, QPoint(400, 250)
    assert viewer.isModal()
    before = share(view, point)
    QTest.mouseClick(view.viewport(), LEFT, pos=point)
    assert (round(view.area.width()), share(view, point).expected) == (3000, before)
    QTest.mousePress(view.viewport(), LEFT, pos=point)
    QTest.mouseMove(view.viewport(), point + QPoint(5000, 5000))
    QTest.mouseRelease(view.viewport(), LEFT, pos=point + QPoint(5000, 5000))
    assert (view.area.topLeft(), view.zoom > 2) == (QPointF(), True)
    reader.keys("Right")
    reader.qtbot.waitUntil(lambda: viewer.shown is not None)
    assert (viewer.heading.text(), view.zoom) == ("blue.png", 1)
    reader.keys("Space")
    assert view.zoom == 2
    reader.keys("0 =")
    wheel = QWheelEvent(point, point, QPoint(), QPoint(0, 120), Qt.NoButton, NONE, Qt.NoScrollPhase, False)
    QApplication.sendEvent(view.viewport(), wheel)
    assert view.zoom == 1.25**2
    reader.keys("Escape")
    reader.qtbot.waitUntil(reader.view.hasFocus)
    assert reader.view.attention.focused_spot == (STRIP, 0)


def test_two_fingers_zoom_around_their_midpoint_and_one_pans(show):
    viewer = open_viewer(show("![](red.png)"))
    view, device, middle = viewer.view, QTest.createTouchDevice(), QPoint(460, 290)
    port, before = view.viewport(), share(view, middle)

    def fingers(action, spread):
        touch = QTest.touchEvent(port, device)
        for number, side in enumerate((-1, 1)):
            getattr(touch, action)(number, middle + QPoint(side * spread, 0), port)
        touch.commit()

    fingers("press", 20)
    fingers("move", 60)
    assert (view.zoom, share(view, middle).expected) == (pytest.approx(3), before)
    fingers("move", 400)
    fingers("release", 400)
    assert view.zoom == 8
    corner = view.area.topLeft()
    for action, x in (("press", 0), ("move", 40), ("release", 40)):
        getattr(QTest.touchEvent(port, device), action)(0, middle + QPoint(x, 0), port).commit()
    assert (view.zoom, view.area.topLeft() - corner) == (8, QPointF(40, 0))


def test_a_touchpad_pinch_zooms_from_1_to_8(show):
    view, point = open_viewer(show("![](red.png)")).view, QPointF(460, 290)
    before, zooms = share(view, point), []
    for value in (1.0, 9.0, -0.99):
        kind, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
        QApplication.sendEvent(
            view.viewport(), QNativeGestureEvent(kind, device, 2, point, point, point, value, QPointF())
        )
        zooms.append(view.zoom)
        assert share(view, point).expected == before
    assert zooms == [2, 8, 1]


@pytest.mark.parametrize("name", ["gif", "webp"])
def test_animations_play(show, tmp_path, name):
    getattr(media_files, f"animated_{name}")(tmp_path / f"a.{name}")
    reader = show(f"![](a.{name})")
    item = open_viewer(reader).view.item
    reader.qtbot.waitUntil(lambda: item.pixmap().toImage().pixelColor(0, 0).blue() > 200)
    reader.qtbot.waitUntil(lambda: item.pixmap().toImage().pixelColor(0, 0).red() > 200)


def test_a_photo_is_upright_and_can_be_copied_and_saved(show, tmp_path):
    media_files.turn_by_exif(media_files.picture(tmp_path / "a.jpg", "red", (600, 300), right_half="blue"))
    reader = show("![](a.jpg)")
    reader.qtbot.waitUntil(lambda: reader.screen().pixelColor(reader.button(STRIP) + QPoint(0, 45)).red() < 30)
    viewer = open_viewer(reader)
    reader.keys("Ctrl+C Ctrl+S")
    assert QGuiApplication.clipboard().image().size().toTuple() == (300, 600)
    dialog = viewer.findChild(QFileDialog)
    dialog.findChild(QLineEdit).setText(str(tmp_path / "saved.jpg"))
    dialog.accept()
    reader.qtbot.waitUntil((tmp_path / "saved.jpg").exists)
    assert (tmp_path / "saved.jpg").read_bytes() == (tmp_path / "a.jpg").read_bytes()
    QGuiApplication.clipboard().clear()


def test_a_plain_chat_loads_none_of_this():
    script = """import sys
from benchmarks.stage import Stage, round_of
stage = Stage(round_of(0))
heavy = "loop_desktop.f", "loop_desktop.ui.media.", "PySide6.QtMultimedia", "PySide6.QtPdf", "merman", "mathra"
print(*(name for name in sys.modules if name.startswith(heavy)))"""
    loaded = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert loaded.stdout.split() == ["loop_desktop.ui.media.surface", "loop_desktop.ui.media.row_media"]


def test_a_thumbnail_for_a_dense_screen_fills_the_same_place(show, tmp_path):
    media_files.picture(tmp_path / "two.png", "red", (1600, 1120), right_half="blue")
    reader = show("![](red.png) ![](two.png)")
    reader.view.surface.ratio = lambda: 1.5
    reader.view.repaint_row(None)
    middle = reader.button(STRIP, 1)
    reader.qtbot.waitUntil(
        lambda: (
            [reader.screen().pixelColor(middle + QPoint(x, 0)).name() for x in (-75, -5, 5, 75)]
            == ["#ff0000", "#ff0000", "#0000ff", "#0000ff"]
        )
    )


def test_the_cache_keeps_to_its_budget_and_to_what_is_in_sight(qapp):
    image, cache = QImage(10, 10, QImage.Format.Format_RGB32), ImageCache(1200, lambda row: row == 0)
    for number in range(10):
        cache.put(number, CachedImage(image, 1, number))
    assert [number for number in range(10) if cache.get(number, number)] == [0, 8, 9]


DECODING_BESIDE_THE_WINDOW = """
import sys, threading
from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QGuiApplication, QMovie
from loop_desktop.ui.media.images import _decode

app, data = QGuiApplication(), sys.stdin.buffer.read()
decoder = threading.Thread(target=lambda: [_decode(data, "png", QSize(8, 8)) for _ in range(300)])
decoder.start()
while decoder.is_alive():
    buffer = QBuffer()
    buffer.setData(data)
    QMovie(buffer, b"png").frameCount()
print("finished")
"""


def test_decoding_on_a_thread_cannot_lock_with_the_window_reading_an_image(tmp_path):
    command = [sys.executable, "-c", DECODING_BESIDE_THE_WINDOW]
    data = media_files.picture(tmp_path / "red.png", size=(16, 16)).read_bytes()
    done = subprocess.run(command, input=data, capture_output=True, timeout=30)
    assert done.stdout.split() == [b"finished"], done.stderr
