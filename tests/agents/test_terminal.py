"""Each agent with the app's hooks, as its user runs it: in its own terminal interface, and with one prompt."""

import json
import shutil
import subprocess
import threading
import time

import pytest

from loop_desktop.cli import main
from loop_desktop.host.folders import hook_script
from loop_desktop.host.settings import SettingsStore
from tests.agents.table import only
from tests.changes.folders import committed
from tests.library.chats import ask
from tests.scripted_model import Call

pytestmark = [pytest.mark.agents, pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")]

# How each is started so that it asks for no permission, and what it adds for one prompt.
STARTS = {
    "claude": ("claude-agent-acp --cli --permission-mode=default --allowedTools=Bash,Agent", "-p"),
    "codex": ("codex-acp cli --dangerously-bypass-approvals-and-sandbox", "exec"),
    "gemini": ("gemini --yolo", "-p"),
    "opencode": ("opencode", "run"),
    "opencode2": ("opencode --standalone", None),
    "pi": ("pi", "-p"),
    "copilot": ("copilot --allow-all-tools", "-p"),
    "qwen": ("qwen --approval-mode yolo", ""),
}
DIALOGS = {"Trust this folder": ["Enter"], "Trust all and continue": ["Down", "Enter"]}


class Screen:
    def __init__(self, home, project, line):
        self._home = home
        self.tmux("new-session", "-d", "-x", "140", "-y", "50", "-c", str(project), line)

    def tmux(self, *words):
        done = subprocess.run(["tmux", "-S", "tmux", *words], cwd=self._home, capture_output=True, text=True)
        return done.stdout + done.stderr

    def text(self):
        return self.tmux("capture-pane", "-p")

    def until(self, is_so, seconds=40):
        deadline = time.monotonic() + seconds
        while not is_so():
            assert time.monotonic() < deadline, self.text()
            time.sleep(0.2)

    def say(self, prompt):
        def is_typed():
            for words, keys in DIALOGS.items():
                if words in self.text():
                    self.tmux("send-keys", *keys)
                    time.sleep(2)
                    return False
            if not self.text().strip():
                return False
            self.tmux("send-keys", "C-u")
            self.tmux("send-keys", "-l", prompt)
            time.sleep(1)
            return prompt in self.text()

        self.until(is_typed)
        self.tmux("send-keys", "Enter")


def test_turns_in_a_terminal_have_checkpoints(user, agent, story, home, capsys, monkeypatch):
    project, key = committed(user.project, {"a.txt": "one\n"}), agent.key()
    monkeypatch.setenv("PWD", str(project))
    start, once = STARTS[key]
    welcomed = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
    (home / ".claude.json").write_text(
        json.dumps(welcomed | {"projects": {str(project): {"hasTrustDialogAccepted": True}}})
    )
    assert main(["hooks", "install", agent.id]) == 0

    def shell(line):
        return Call("exec_command", {"cmd": line}) if key == "codex" else agent.command(line)

    def run_once(prompt):
        words = agent.alone(prompt) if once is None else [*start.split(), *once.split(), prompt]
        done = subprocess.run(
            words, cwd=project, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    def history():
        capsys.readouterr()
        return ask(capsys, "history", project)

    def running():
        return [row["prompt"] or "" for row in history() if row["running"]]

    def is_quiet():
        """Claude Code has one more turn by itself, when its sub-agent reports."""
        asked = len(story.model.requests)
        time.sleep(4)
        return not running() and len(story.model.requests) == asked

    holding, released = threading.Event(), threading.Event()

    def held(_):
        holding.set()
        released.wait(80)
        return "Let go."

    story.on("Edit by shell", shell("echo two > a.txt"), held)
    story.on("Queued up", shell("echo q > queued.txt"), "Queue done.")
    story.on("One shot", shell("echo o > once.txt"), "Shot done.")
    story.on("Take long", shell("echo i > cut.txt; sleep 100"), "Slept.")
    inner = shell("echo s > inner.txt")
    story.on(
        "Inner job",
        inner,
        Call("complete_task", {"result": {"response": "Done."}}) if key == "gemini" else "Inner done.",
    )
    if key == "pi":  # It has no sub-agents.
        handing = inner
    elif key == "gemini":
        handing = Call("invoke_agent", {"agent_name": "generalist", "prompt": "Inner job"})
    else:
        handing = agent.delegating("Inner job")
    waiting = [shell("until test -e inner.txt; do sleep 0.2; done")] if key == "codex" else []
    story.on("Hand over", handing, *waiting, "Handed.")
    story.on("Without it", shell("echo w > without.txt"), "Still works.")

    screen = Screen(home, project, start)
    time.sleep(4)
    screen.say("Edit by shell")
    # An agent that is still starting may take the text and not the Enter.
    screen.until(lambda: story.model.requests or screen.tmux("send-keys", "Enter"))
    screen.until(holding.is_set)
    screen.say("Queued up")
    run_once("One shot")
    # OpenCode 2 calls its last hook after its command has returned.
    screen.until(lambda: not any("One shot" in prompt for prompt in running()))
    released.set()
    screen.until(lambda: "Queue done." in screen.text())
    time.sleep(1)
    screen.say("Take long")
    screen.until((project / "cut.txt").exists)
    for _ in range(2 if agent.id == "opencode" else 1):
        time.sleep(0.5)
        screen.tmux("send-keys", "Escape" if agent.id in ("opencode", "pi", "codex") else "C-c")
    time.sleep(3)
    screen.say("Hand over")
    screen.until(lambda: "Handed." in screen.text())
    screen.until(is_quiet)
    (project / "mine.txt").write_text("mine\n")

    rows = history()
    print(json.dumps(rows, indent=1))
    # A slow agent may have taken the first Enter for a line break, so that the prompt was typed twice.
    files = {(row["prompt"] or "").strip('"').partition("\n")[0]: row["files"] for row in rows}
    assert (files["One shot"], files["Take long"], files["Hand over"]) == (["once.txt"], ["cut.txt"], ["inner.txt"])
    assert files[""] == ["mine.txt"]
    assert all(row["checkpoint"] for row in rows if row["prompt"] in ("Edit by shell", "Queued up"))
    # An agent may take a queued prompt into the turn that is running.
    assert {"a.txt", "queued.txt"} <= {*files.get("Edit by shell", ()), *files.get("Queued up", ())}
    assert main(["hooks", "status"]) == 0
    assert "Not yet trusted" not in capsys.readouterr().out or key != "codex"
    screen.tmux("kill-server")

    hook_script().unlink()
    said = run_once("Without it")
    assert "Still works." in said
    assert "hooks/run" not in said


@only("claude")
def test_one_tick_gives_a_driven_agent_the_projects_history(user, agent, story):
    user.window.context.change(share_history=True)
    user.until(lambda: SettingsStore().current.share_history)
    user.begin(agent=(agent.id,))
    story.on("Look back", "Looked.")
    user.turn("Look back")
    assert any("loop" in tool and tool.endswith("history") for tool in story.requests[-1].tools)
