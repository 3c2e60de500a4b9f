"""Claude Code in a terminal, played by a test: it calls the installed hooks by a shell, and writes a transcript."""

import json
import os
import subprocess
import sys
import time

from loop_desktop.changes.store import locked
from loop_desktop.hooks.switching import plan_switching
from loop_desktop.host.clock import now_ms
from loop_desktop.host.shells import system_shell
from tests.changes.folders import fill
from tests.library.chats import lines, record

SHELL = system_shell().program if sys.platform == "win32" else "sh"


class InThisProcess:
    """Stands for the agent that waits, where a test needs no process for each hook."""

    def __init__(self, was_kept=True):
        self.process, self.time, self.was_kept = os.getpid(), now_ms(), was_kept

    def release(self):
        pass


class Terminal:
    def __init__(self, home, project, session="one", *, through_shell=False):
        plan_switching("claude", {}, on=True).carry_out()
        self.project, self.session, self.through_shell = project, session, through_shell
        self.file = home / ".claude/projects/p" / f"{session}.jsonl"
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.hooks = json.loads((home / ".claude/skills/loop-desktop/hooks/hooks.json").read_text())["hooks"]
        self.count = self.turn_id = 0

    def fire(self, event, caller=None, env=None, **fields):
        from loop_desktop.hooks.recording import record as take

        time.sleep(0.012)
        fields = {"session_id": self.session, "transcript_path": str(self.file), "cwd": str(self.project)} | fields
        payload = json.dumps(fields | {"prompt_id": str(self.turn_id)}).encode()
        command = self.hooks[event][0]["hooks"][0]["command"]
        if self.through_shell:
            done = subprocess.run([SHELL, "-c", command], input=payload, capture_output=True, env=env)
            assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
            if env is None:
                with locked(self.project):
                    pass
        else:
            take("claude", command.partition(" claude ")[2].split()[0], payload, caller or InThisProcess())
        time.sleep(0.012)

    def save(self, role, content, **message):
        self.count += 1
        saved = record(f"{self.session}-{self.count}", role, content, now_ms(), **message)
        with self.file.open("ab") as file:
            text = lines(self.session, [saved], self.project)
            file.write(text if isinstance(text, bytes) else text.encode())

    def prompt(self, text, **options):
        self.turn_id += 1
        self.save("user", text)
        self.fire("UserPromptSubmit", prompt=text, **options)

    def command(self, files, removed=()):
        call = {
            "type": "tool_use",
            "id": f"{self.session}-call-{self.count}",
            "name": "Bash",
            "input": {"command": "sed"},
        }
        self.save("assistant", [call], stop_reason="tool_use")
        fill(self.project, files)
        for name in removed:
            (self.project / name).unlink()
        time.sleep(0.012)
        self.save("user", [{"type": "tool_result", "tool_use_id": call["id"], "content": ""}])

    def reply(self, **fields):
        self.save("assistant", [{"type": "text", "text": "Done."}], stop_reason="end_turn")
        self.fire("Stop", **fields)

    def interrupt(self):
        self.save("user", [{"type": "text", "text": "[Request interrupted by user]"}])
        time.sleep(0.012)

    def turn(self, text, files):
        self.prompt(text)
        self.command(files)
        self.reply()
