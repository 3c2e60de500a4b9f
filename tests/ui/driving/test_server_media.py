import subprocess
import sys

import pytest

from loop_desktop.core.launch import LaunchRequest
from tests import media_files
from tests.shared_data import ROOT
from tests.ui.driver import Reader

# In a process of its own, as Loop is: the player waits for it while holding this interpreter's lock.
SERVER = """
import sys
from tests.loop_test_server import LoopTestServer
with LoopTestServer() as server:
    server.add_session(server.add_project(sys.argv[1]), rounds=1)
    print(server.url, flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def url(user, monkeypatch):
    monkeypatch.delenv("http_proxy", raising=False)
    command = [sys.executable, "-c", SERVER, user.project]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=ROOT) as server:
        yield server.stdout.readline().strip()


def play(user, qtbot, url, name):
    user.finish(user.window.pages.carry_out(LaunchRequest(server=url)))
    user.until(user.composer.editor.hasFocus)
    user.turn(f"say:[It]({name})")
    user.until(
        lambda: (
            user.seen()
            and any(drawn.layout.targets and drawn.layout.row.text() == "It" for drawn in user.view.drawn.values())
        )
    )
    reader = Reader(qtbot, user.window)
    reader.click(reader.button(next(key for key, drawn in user.view.drawn.items() if drawn.layout.row.text() == "It")))


def test_a_long_recording_plays_and_seeks_by_range_without_being_copied(user, qtbot, url):
    from loop_desktop.ui.media.player import PlayerPanel

    media_files.wav(user.project / "long.wav", seconds=600)
    play(user, qtbot, url, "long.wav")
    user.until(lambda: (panel := user.view.findChild(PlayerPanel)) and panel.player.position() > 0)
    player = user.view.findChild(PlayerPanel).player
    assert player.source().toString().startswith(url)
    player.setPosition(590_000)
    user.until(lambda: player.position() > 590_000)
    user.view.media.cards.stopping.emit()


def test_a_large_playlist_posing_as_a_recording_never_reaches_the_player(user, qtbot, url):
    (user.project / "long.mp3").write_bytes(b"ffconcat version 1.0\n" * 300_000)
    play(user, qtbot, url, "long.mp3")
    user.until(lambda: "not MP3" in repr(vars(user.view.media.cards)))
    assert user.view.media.cards.playing is None
