"""What the window's process imports, and that two threads can import at once."""

import subprocess
import sys

import pytest

from tests import fake_agent
from tests.backends.transcripts import saved
from tests.shared_data import ROOT

# PySide's hook inspects each module after importing it, which reaches a module's `__getattr__`. That is where these
# modules hold their threads, until the first leaves the hook while the second is still in it.
MODULES = {
    "steps": """
from threading import Event
loading, first_inside, second_inside, first_done = (Event() for _ in range(4))
""",
    "first": """
import steps
def __getattr__(name):
    steps.first_inside.set()
    steps.second_inside.wait()
    raise AttributeError(name)
""",
    "lazy": """
import steps
steps.loading.set()
steps.first_inside.wait()
def __getattr__(name):
    steps.second_inside.set()
    steps.first_done.wait()
    from errors import explanation
    raise AttributeError(explanation)
""",
    "errors": "import lazy\nexplanation = 'moved'",
}
OVERLAP = """
import threading, steps, {toolkit}

def second():
    try:
        import lazy
        print("imported")
    except ImportError:
        print("half-made")

(thread := threading.Thread(target=second)).start()
steps.loading.wait()
import first
steps.first_inside.set()
steps.first_done.set()
thread.join()
"""


@pytest.mark.parametrize(("toolkit", "outcome"), [("PySide6.QtCore", "half-made"), ("loop_desktop.ui", "imported")])
def test_two_threads_can_import_at_once_though_not_under_pysides_hook(tmp_path, toolkit, outcome):
    for name, source in MODULES.items():
        (tmp_path / f"{name}.py").write_text(source)
    command = [sys.executable, "-c", OVERLAP.format(toolkit=toolkit)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == [outcome], done.stderr


DRIVING = """
import sys
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.ui.app import application

def report(window):
    if window.page.chat.conversation.messages[1:] and not window.page.chat.conversation.running:
        window.run("settings")
        print(*{name.partition(".")[0] for name in sys.modules})
        window.close()

def install(window):
    install_features(window)
    window.pages.described.connect(lambda: report(window))
    report(window)

install_features, application.Window.install_features = application.Window.install_features, install
application.run(LaunchRequest(path=sys.argv[1], agent=("custom", *sys.argv[2:]), prompt="say Hello"))
"""


def test_the_window_drives_an_agent_without_pydantic_or_the_sdk(tmp_path):
    command = [sys.executable, "-c", DRIVING, tmp_path, *fake_agent.command()]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert set(done.stdout.split()) & {"PySide6", "acp", "pydantic", "pydantic_core", "mcp", "PIL"} == {"PySide6"}, (
        done.stderr
    )


LAUNCHING = """
import sys
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.ui.app import application

def install(window):
    install_features(window)
    print(*sys.modules)
    window.close()

install_features, application.Window.install_features = application.Window.install_features, install
application.run(LaunchRequest(path=sys.argv[1]))
"""


def test_reading_a_chat_loads_nothing_of_mcp(tmp_path):
    chat = saved.put(tmp_path / "chat.jsonl", saved.pi("Question", "Answer"))
    done = subprocess.run([sys.executable, "-c", LAUNCHING, chat], cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert "PySide6" in done.stdout.split(), done.stderr
    assert [name for name in done.stdout.split() if "mcp" in name] == []


def test_the_indexer_does_without_asyncio(home):
    saved.put(home / ".pi/agent/sessions/project/chat.jsonl", saved.pi("Question", "Answer"))
    script = "import sys; from loop_desktop.cli import main; main(['index']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert {"asyncio", "sqlite3"} & set(done.stdout.split()) == {"sqlite3"}, done.stderr
