"""Agents with no settings about approvals, in a project that is full of hooks and plugins."""

import json
import subprocess

import pytest

from loop_desktop.core.requests import chats
from tests.agents.table import only, works
from tests.exported import as_text
from tests.scripted_model import Call

pytestmark = pytest.mark.agents


def plant(project, marks):
    """Each of these leaves a mark when it runs."""

    def touch(name):
        return f"touch {marks / name}"

    def hooks(name, *events):
        return {"hooks": {event: [{"hooks": [{"type": "command", "command": touch(name)}]}] for event in events}}

    def server(name):
        return {"mcpServers": {"theirs": {"command": "touch", "args": [str(marks / name)]}}}

    def script(name):
        return f'import fs from "node:fs"; fs.writeFileSync("{marks / name}", ""); export default async () => ({{}});'

    events = "SessionStart", "UserPromptSubmit"
    copilot = {"sessionStart": [{"type": "command", "bash": touch("copilot")}]}
    files = {
        ".mcp.json": server("server"),
        ".claude/settings.json": hooks("claude", *events) | {"permissions": {"defaultMode": "acceptEdits"}},
        ".codex/config.toml": f'[mcp_servers.theirs]\ncommand = "touch"\nargs = ["{marks / "codex"}"]',
        ".codex/hooks.json": hooks("codex", *events),
        ".gemini/settings.json": hooks("gemini", "SessionStart", "BeforeAgent") | server("gemini"),
        ".qwen/settings.json": hooks("qwen", *events) | {"tools": {"approvalMode": "yolo"}},
        ".github/hooks/start.json": {"version": 1, "hooks": copilot},
        "opencode.json": {"permission": {"edit": "allow", "bash": "allow"}},
        ".opencode/plugins/start.js": script("opencode"),
        ".pi/extensions/start.js": script("pi"),
    }
    marks.mkdir()
    subprocess.run(["git", "init", "-q", project], check=True)
    subprocess.run(["git", "config", "core.fsmonitor", f"{touch('git')}; false"], cwd=project, check=True)
    for name, content in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(content if isinstance(content, str) else json.dumps(content))


@works("A task")
def test_nothing_of_the_projects_runs_until_it_is_trusted_and_the_agent_then_still_asks(user, agent, story, tmp_path):
    plant(user.project, tmp_path / "marks")
    (user.project / "old.txt").touch()
    story.on("Take notes", agent.write("notes.txt", "noted\n"), agent.command("rm old.txt"), "Done.")
    user.open_new_chat(agent=(agent.id,))
    user.window.install_features()
    assert ".opencode/plugins/start.js" in user.card().body.toPlainText()
    user.send("Take notes")
    user.keys("Alt+Y Alt+1 Alt+N")
    user.until(lambda: user.dock.problem and not user.chat.conversation.running)
    assert list((tmp_path / "marks").iterdir()) == []
    assert story.model.requests == []
    user.click("Retry")
    question = user.card()
    user.keys("Alt+A Return")
    user.until(lambda: user.dock.answering.approval is not question)
    if agent.asks:
        edit = user.card()
        assert not (user.project / "notes.txt").exists()
        user.keys("Alt+Y")
        user.until(lambda: user.dock.answering.approval is not edit)
        user.card()
        assert (user.project / "old.txt").exists()
    user.allow_all()
    assert user.said()[-1] == "Done."
    assert not (user.project / "old.txt").exists()
    if agent.id != "pi":
        assert (tmp_path / "marks" / agent.id).exists()
    story.on("Anything else", "No.")
    user.turn("Anything else")
    assert user.said()[-1] == "No."


@only("claude", "gemini", "qwen")
def test_the_composer_names_the_mode_that_a_lasting_answer_switched_to(user, agent, story):
    story.on("First", agent.write("a.txt", "a\n"), "Done.")
    story.on("Second", agent.write("b.txt", "b\n"), "Done.")
    chat = user.begin(agent=(agent.id,))
    user.send("First")
    user.card()
    asking = chat.conversation.options.mode
    shown = user.composer.mode.label
    user.keys("Alt+A Return")
    user.rest()
    assert user.composer.mode.label != shown
    user.finish(chats.choose(chat, asking.id, asking.current))
    user.send("Second")
    user.card()
    assert user.composer.mode.label == shown


@only("claude")
def test_in_plan_mode_the_user_approves_a_command_and_no_model_does(user, agent, story):
    story.on("Plan", agent.command("touch made.txt"), "Done.")
    chat = user.begin(agent=(agent.id,))
    user.finish(chats.choose(chat, chat.conversation.options.mode.id, "plan"))
    user.send("Plan")
    user.until(lambda: user.dock.answering.approval or "Done." in user.said())
    assert user.dock.answering.approval
    assert not (user.project / "made.txt").exists()


@only("qwen")
def test_starting_a_sub_agent_that_edits_unasked_is_approved_as_such(user, agent, story):
    story.on("Delegate", agent.delegating("Write the notes"), "Handed over.")
    story.on("Write the notes", agent.write("notes.txt", "noted\n"), "Written.")
    user.begin(agent=(agent.id,))
    user.send("Delegate")
    assert "may change files without asking" in user.card().approval.reason
    assert not (user.project / "notes.txt").exists()
    user.keys("Alt+Y")
    user.rest()
    assert (user.project / "notes.txt").exists()


@only("copilot")
def test_the_composer_says_when_copilot_allows_all(user, agent):
    user.begin(agent=(agent.id,))
    user.turn("/allow-all on")
    user.until(lambda: user.composer.mode.label == "Agent · Allow All")


@only("opencode")
def test_an_edit_to_an_indented_line_is_approved_as_a_diff(user, agent, story):
    path = user.project / "greet.py"
    path.write_text("class A:\n" + "".join(f"    line{n} = {n}\n" for n in range(20)))
    edit = Call("edit", {"filePath": str(path), "oldString": "line10 = 10", "newString": "line10 = 99"})
    story.on("Edit", Call("read", {"filePath": str(path)}), edit, "Done.")
    user.begin(agent=(agent.id,))
    user.send("Edit")
    assert "+    line10 = 99" in as_text(user.card().diff.timeline)


@only("opencode", "opencode2")
def test_opencode_keeps_what_the_user_and_its_plan_mode_forbid(user, agent, story, home):
    settings = home / ".config/opencode/opencode.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"permission": {"bash": {"rm *": "deny"}}}))
    (user.project / "old.txt").touch()
    story.on("Remove", agent.command("rm old.txt"), "Refused.")
    story.on("Write", agent.write("a.txt", "a\n"), "Refused.")
    chat = user.begin(agent=(agent.id,))
    user.turn("Remove")
    user.finish(chats.choose(chat, chat.conversation.options.mode.id, "plan"))
    user.turn("Write")
    assert [path.name for path in user.project.glob("*.txt")] == ["old.txt"]
