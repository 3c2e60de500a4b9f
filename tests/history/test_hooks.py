import json
import os
import subprocess
import sys
import time

import pytest

from loop_desktop.changes.ledger import TerminalSession, load_ledger
from loop_desktop.changes.store import locked
from loop_desktop.cli import main
from loop_desktop.conversation.changes import Doubt
from loop_desktop.hooks.switching import plan_switching
from loop_desktop.host.clock import now_ms
from loop_desktop.host.folders import hook_script
from loop_desktop.host.offspring import MARK
from loop_desktop.library.entries import Entry
from loop_desktop.library.library import Library
from tests.changes.folders import fill, state
from tests.history.terminal import SHELL, InThisProcess, Terminal
from tests.library.chats import ask

with_codex = pytest.mark.skipif(sys.platform == "win32", reason="Codex has no hooks on Windows")
THEIRS = '{"note":1,\r\n\t"hooks": {"Stop": [ {"hooks": [{"type": "command", "command": "mine"}]} ]}}'


def cards(terminal):
    """Return each turn's card, or None."""
    conversation = Library().read(Entry(id="", file=str(terminal.file)))
    return [conversation.turn_changes.get(each.key) for each in conversation.messages if each.role == "user"]


def doubts(terminal):
    return [card and {file.path: file.doubt for file in card.files} for card in cards(terminal)]


def test_a_shell_edit_is_listed_traced_undone_and_redone(home, project, capsys):
    terminal = Terminal(home, project, through_shell=True)
    before = state(project)
    terminal.prompt("Rename it")
    terminal.command({"a.txt": "two\n"}, removed=["old.txt"])
    terminal.reply()
    after = state(project)
    assert [file["path"] for file in ask(capsys, "changes", terminal.file)] == ["a.txt", "old.txt"]
    assert [turn["prompt"] for turn in ask(capsys, "trace", f"{project}/a.txt:1")] == ["Rename it"]
    assert main(["undo", str(terminal.file)]) == 0
    assert state(project) == before
    assert main(["redo", str(terminal.file)]) == 0
    assert state(project) == after


def test_an_interrupted_turn_leaves_later_changes_unticked(terminal, project):
    terminal.prompt("Begin")
    terminal.command({"a.txt": "two\n"})
    terminal.interrupt()
    fill(project, {"mine.txt": "mine\n"})
    (project / "old.txt").unlink()
    terminal.turn("Go on", {"b.txt": "b\n"})
    assert doubts(terminal) == [{"a.txt": None, "mine.txt": Doubt.LATER, "old.txt": Doubt.LATER}, {"b.txt": None}]


def test_what_the_user_changes_while_the_agent_waits_for_permission_starts_unticked(terminal, project):
    def answered(late, **told):
        caller = InThisProcess()
        caller.time += late
        terminal.fire("PostToolUse", caller, **told)

    # Claude Code tells how long the command took, and others only when it ended.
    for name, late, told in (("timed", 60_000, {"duration_ms": 59_500}), ("quick", 2000, {})):
        terminal.prompt(name)
        terminal.command({f"{name}-first.txt": "x\n"})
        terminal.fire("PermissionRequest", tool_name="Bash")
        fill(project, {f"{name}-mine.txt": "mine\n"})
        time.sleep(0.012)
        answered(late, **told)
        terminal.command({f"{name}-theirs.txt": "x\n"})
        terminal.reply()
        expected = {f"{name}-first.txt": None, f"{name}-mine.txt": Doubt.WAITING, f"{name}-theirs.txt": None}
        assert doubts(terminal)[-1] == expected
    terminal.prompt("Allowed, and then interrupted")
    terminal.fire("PermissionRequest", tool_name="Bash")
    terminal.command({"whose.txt": "x\n"})
    terminal.interrupt()
    assert doubts(terminal)[-1] == {"whose.txt": Doubt.WAITING}


def test_an_interrupted_turn_does_not_get_the_work_of_the_next_agent(terminal, home, project):
    terminal.prompt("Begin")
    terminal.command({"a.txt": "two\n"})
    terminal.interrupt()
    other = Terminal(home, project, "two")
    other.turn("Another", {"b.txt": "b\n"})
    assert (doubts(other), doubts(terminal)) == ([{"b.txt": None}], [{"a.txt": None}])


def test_two_agents_at_once_doubt_each_others_changes(terminal, home, project):
    terminal.prompt("Begin")
    other = Terminal(home, project, "two")
    other.turn("Another", {"b.txt": "b\n"})
    terminal.command({"a.txt": "two\n"})
    terminal.reply()
    assert doubts(terminal) == [{"a.txt": Doubt.OTHER_AGENT, "b.txt": Doubt.OTHER_AGENT}]


def test_a_queued_prompt_that_no_hook_announces_has_its_own_card(terminal):
    terminal.prompt("First")
    terminal.command({"a.txt": "two\n"})
    terminal.fire("UserPromptSubmit", prompt="Second")
    terminal.reply()
    terminal.save("user", "Second")
    terminal.command({"b.txt": "b\n"})
    terminal.reply()
    assert doubts(terminal) == [{"a.txt": None}, {"b.txt": None}]


def test_a_sub_agent_in_the_background_adds_to_its_turn(terminal, project):
    terminal.prompt("Delegate")
    terminal.reply(background_tasks=[{"id": "kid"}])
    fill(project, {"child.txt": "child\n"})
    terminal.fire("SubagentStop", agent_id="kid")
    assert doubts(terminal) == [{"child.txt": None}]


def test_a_snapshot_that_runs_out_of_time_lets_the_prompt_go_and_is_not_used(terminal, project):
    with locked(project):
        payload = json.dumps({"session_id": "held", "cwd": str(project)}).encode()
        subprocess.run([SHELL, hook_script(), "claude", "start", "0.2", "0"], input=payload, timeout=20, check=True)
    terminal.prompt("Slow", caller=InThisProcess(was_kept=False))
    terminal.command({"a.txt": "two\n"})
    terminal.reply()
    (card,) = cards(terminal)
    assert (card.remarks, card.can_undo) == (("This turn has no checkpoint. Its snapshot ran out of time.",), False)


def test_a_hook_is_silent_when_driven_or_broken_and_follows_a_moved_program(home, project):
    terminal = Terminal(home, project, through_shell=True)
    terminal.prompt("Driven", env=os.environ | {MARK: "1"})
    working = hook_script().read_text()
    hook_script().write_text(working.replace("/python", "/gone/python"))
    terminal.prompt("Moved", env=os.environ | {"PATH": "/usr/bin:/bin"})
    main(["hooks", "status"])
    assert hook_script().read_text() == working
    (home / "loop-desktop" / "checkpoints").write_text("Nothing can be written here")
    terminal.prompt("Full", env=dict(os.environ))
    hook_script().unlink()
    terminal.prompt("Gone", env=dict(os.environ))
    assert not any(cards(terminal))


@with_codex
@pytest.mark.parametrize("text", [THEIRS, '{"hooks": {"Mine": []}}\n'])
def test_switching_off_leaves_the_home_folder_as_it_was(home, capsys, text):
    fill(home, {".codex/hooks.json": text, ".codex/config.toml": "model = 'x'\n", ".claude/skills/mine.md": "Mine"})
    before = state(home)
    assert main(["hooks", "install", "claude", "codex", "gemini", "qwen", "copilot", "opencode", "pi"]) == 0
    printed = capsys.readouterr().out
    assert f"+++ {home}/.codex/hooks.json" in printed
    assert all(": hooks are on." in line for line in printed.splitlines()[-7:])
    added = json.loads((home / ".codex/hooks.json").read_text())["hooks"]
    assert all(added[event][: len(groups)] == groups for event, groups in json.loads(text)["hooks"].items())
    main(["hooks", "status"])
    assert "Not yet trusted in Codex" in capsys.readouterr().out
    assert main(["hooks", "remove"]) == 0
    assert {name: file for name, file in state(home).items() if not name.startswith("loop-desktop/")} == before


@with_codex
def test_a_shared_file_with_a_mistake_is_left_alone(home, capsys):
    fill(home, {".codex/hooks.json": '{\n"hooks": {,\n}'})
    assert main(["hooks", "install", "codex"]) == 1
    assert "has a mistake at line" in capsys.readouterr().err


@with_codex
def test_codexs_file_goes_if_it_held_only_ours(home):
    plan_switching("codex", {}, on=True).carry_out()
    plan_switching("codex", {}, on=False).carry_out()
    assert not (home / ".codex/hooks.json").exists()


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere every agent can have hooks")
def test_on_windows_an_agent_that_can_have_no_hooks_says_so_and_the_others_get_theirs(home, capsys):
    assert main(["hooks", "install", "codex", "pi"]) == 1
    assert "Hooks for Codex need Linux, macOS or WSL." in capsys.readouterr().err
    assert not (home / ".codex").exists()
    assert json.dumps(SHELL) in (home / ".pi/agent/extensions/loop-desktop.js").read_text("utf-8")


def test_clearing_closes_an_interrupted_turn_and_begins_a_new_chat(terminal, home, project, capsys):
    terminal.prompt("Cut short")
    terminal.command({"a.txt": "two\n"})
    terminal.interrupt()
    terminal.fire("SessionEnd", reason="clear")
    cleared = Terminal(home, project, "cleared")
    cleared.fire("SessionStart", source="clear")
    cleared.turn("Afresh", {"b.txt": "b\n"})
    rows = ask(capsys, "history", project)
    assert [(row["prompt"], row["files"]) for row in rows] == [("Afresh", ["b.txt"]), ("Cut short", ["a.txt"])]


def test_a_file_that_the_user_edits_during_a_wait_starts_unticked_though_the_command_then_edits_it(home, project):
    def noted():
        fill(project, {"a.txt": "mine\n"})
        time.sleep(0.3)
        return load_ledger(TerminalSession("Claude Code", "one").chat).checkpoints[-1].hooked.writes

    terminal = Terminal(home, project, through_shell=True)
    terminal.prompt("Change it")
    terminal.fire("PermissionRequest", tool_name="Bash")
    assert any(noted() for _ in range(100))
    time.sleep(0.7)
    approved = now_ms()
    terminal.command({"a.txt": "mine\ntheirs\n", "b.txt": "theirs\n"})
    time.sleep(0.3)
    caller = InThisProcess()
    terminal.through_shell = False
    terminal.fire("PostToolUse", caller, duration_ms=caller.time - approved)
    terminal.reply()
    assert doubts(terminal) == [{"a.txt": Doubt.WAITING, "b.txt": None}]
