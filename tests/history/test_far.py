import json
import subprocess

from loop_desktop.host.processes import own_command
from loop_desktop.remote.installed import CURRENT
from tests.changes.folders import committed
from tests.history.terminal import Terminal
from tests.machines import bare_box, box, posix_only

__all__ = ["bare_box", "box"]

pytestmark = posix_only


def test_hooks_history_and_bisect_work_on_another_machine(box, monkeypatch):
    def there(*words):
        done = subprocess.run(own_command(*words, "--host", box.name), capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout

    (box.root / CURRENT).symlink_to(next(box.root.iterdir()))
    project = committed(box.home / "project", {"a.txt": "one\n"})
    with monkeypatch.context() as on_box:
        on_box.setenv("HOME", str(box.home))
        on_box.setenv("LOOP_DESKTOP_HOME", str(box.home / "loop-desktop"))
        terminal = Terminal(box.home, project, through_shell=True)
        (box.home / "loop-desktop/hooks/run").unlink()
    there("hooks", "install", "claude")
    terminal.turn("Break", {"b.txt": "broken\n"})
    found = json.loads(there("bisect", str(project), "--check", "! test -e b.txt", "--json"))
    assert (found["prompt"], found["terminal"]) == ("Break", True)
