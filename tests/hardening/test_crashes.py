"""In a process of its own, since pytest-qt takes over the same hooks."""

import subprocess
import sys

import pytest

from loop_desktop.host.folders import data_folder
from tests.shared_data import ROOT

FAULTY = """
import asyncio, os, sys, threading
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.ui.app import application
from loop_desktop.ui.base import tasks

os.environ["OPENAI_API_KEY"] = "a-private" + "-value"

def fail(kind):
    raise kind(os.environ["OPENAI_API_KEY"] + " sk-" + "unheard-of")

class Painted(QWidget):
    def paintEvent(self, event):
        fail(ZeroDivisionError)

async def failing(kind):
    fail(kind)

async def misbehave(window):
    said = []
    window.context.toast_requested.connect(said.append)
    QTimer.singleShot(0, lambda: fail(KeyError))
    Painted(window).show()
    kept = tasks.start(failing(IndexError), print)
    threading.Thread(target=fail, args=(OverflowError,)).start()
    handled = await asyncio.gather(failing(EOFError), return_exceptions=True)
    while len(said) < 4:
        await asyncio.sleep(0.02)
    window.update()
    await asyncio.sleep(0.4)
    print(*said, window.isVisible() and window.toast.isVisible(), sep="\\n")
    window.close()

complete = application.Window.install_features
application.Window.install_features = lambda window: (complete(window), tasks.start(misbehave(window), print))
sys.exit(application.run(LaunchRequest()))
"""


@pytest.mark.parametrize("writable", [True, False])
def test_faults_are_shown_once_and_logged_without_keys_and_the_window_stays(writable):
    log = data_folder() / "errors.log"
    if not writable:
        log.mkdir(parents=True)
    done = subprocess.run([sys.executable, "-c", FAULTY], cwd=ROOT, capture_output=True, text=True, timeout=60)
    *said, stayed = done.stdout.splitlines()
    assert (done.returncode, stayed, len(said)) == (0, "True", 4), done.stderr
    assert all((str(log) if writable else "could not be logged") in words for words in said)
    written = done.stderr + (log.read_text() if writable else "")
    for kind in ("KeyError", "ZeroDivisionError", "IndexError", "OverflowError"):
        assert kind in done.stdout
        assert written.count(f"{kind}: ") == 1 + writable
    assert "a-private-value" not in written
    assert "sk-unheard-of" not in written


OPENING = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLabel
from loop_desktop import cli
from loop_desktop.ui.chat.pages import ChatPages
from loop_desktop.ui.window.window import Window

def look(window):
    print(*(label.text() for label in window.findChildren(QLabel) if label.isVisible()))
    window.close()

complete = Window.install_features
Window.install_features = lambda window: (complete(window), QTimer.singleShot(0, lambda: look(window)))
{setting}
sys.exit(cli.main(sys.argv[1:]))
"""


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("sys.frozen, sys.executable = True, sys.argv[1] + '-window'", "does not exist"),
        ("ChatPages.open = None", "Something went wrong (TypeError)"),
    ],
)
def test_a_missing_file_from_the_desktop_or_a_fault_on_opening_is_explained_in_the_window(setting, words, tmp_path):
    command = [sys.executable, "-c", OPENING.format(setting=setting), tmp_path / "missing.jsonl"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert (done.returncode, words in done.stdout) == (0, True), done.stderr
