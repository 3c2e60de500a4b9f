"""All that the manuals of 0.1.0 and 0.2.0 show must work in every later release. These lists only grow.

The built-in agent's side is in `tests/agent/test_released_protocol.py`. What has changed on purpose is in the
changelog, with the step to take.
"""

import json
import os
import re
import subprocess
import sys

import msgspec
import pytest

from loop_desktop.backends.acp.agents.presets import PRESETS
from loop_desktop.cli import main
from loop_desktop.host.model_profiles import PROVIDERS
from loop_desktop.host.settings import SettingsStore
from loop_desktop.host.system_terminal import open_terminal
from loop_desktop.ui.base.command_table import COMMANDS
from loop_desktop.workspace.worktrees import Recipe, save_recipe
from tests.backends.transcripts import saved
from tests.changes.folders import committed, state
from tests.core.clients import agent_option, run
from tests.driving import in_loop, until
from tests.library import chats
from tests.library.chats import ask
from tests.samples import jsonl

OPTIONS = {
    "": "--agent --model --demo --connect --base-url --permission --prompt --version --worktree --from --turn",
    "export": "--format -o --output --tools --thinking --theme --width",
    "list": "--json --unreadable",
    "search": "--json --limit --project --agent --since --until",
    "usage": "--by --since --json",
    "trace": "--json",
    "changes": "--turn --json --patch",
    "undo": "--turn --dry-run --skip-conflicts --all",
    "redo": "--help",
    "index": "--help",
    "agent": "--model --base-url --permission --context-window --no-environment-key",
}
CHOICES = {
    "": "read-only workspace-write full-access",
    "agent": "read-only workspace-write full-access",
    "export": "txt md json html pdf png light dark",
    "usage": "day project agent model chat",
}
LISTED = {"id", "title", "agent", "project", "updated", "session_id", "path", "pinned", "archived", "problem", "kept"}
USAGE = {
    "key",
    "input",
    "cache_read",
    "cache_write",
    "output",
    "cost",
    "estimated",
    "recorded_cost",
    "unpriced_requests",
}
KEY_VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "openai-responses": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "ollama": "OLLAMA_API_KEY",
    "openrouter": "OPENROUTER_API_KEY",
}
SETTINGS = {
    "appearance": "dark",
    "editor": "edit {path}:{line}",
    "motion": "reduced",
    "show_thinking": True,
    "open_batches": True,
    "remote_images": True,
    "notifications": False,
    "language": "zh_CN",
    "agent_commands": ["my-agent --acp"],
    "loop_servers": ["http://127.0.0.1:4000"],
    "keys": {"find": ["Ctrl+G"]},
    "checkpoints": False,
    "checkpoint_days": 7,
    "checkpoint_megabytes": 100,
    "keep_chats": True,
    "keeping_was_offered": True,
    "trusted_folders": ["/project"],
    "text_size": 16,
}
KEYS = """
new_chat Ctrl+N; open_file Ctrl+O; export Ctrl+Shift+E; settings Ctrl+,; language; mcp_servers; demo; quit Ctrl+Q;
copy Ctrl+C Ctrl+Ins; copy_markdown Ctrl+Shift+C; copy_row Y; copy_message Shift+Y; select_all Ctrl+A; find Ctrl+F;
start_find /; next_match N F3; previous_match Shift+N Shift+F3; search Ctrl+K; compose I; attach Ctrl+Shift+A;
allow Alt+Y; reject Alt+N; answer_1 Alt+1; answer_2 Alt+2; answer_3 Alt+3; answer_4 Alt+4; answer_5 Alt+5;
answer_6 Alt+6; answer_7 Alt+7; answer_8 Alt+8; answer_9 Alt+9; steer Ctrl+Return Ctrl+Enter; stop Ctrl+.;
retry Ctrl+R; about Ctrl+I; model Ctrl+Shift+M; mode Ctrl+Shift+L; jobs; attach_output Ctrl+Shift+O; terminal;
edit_prompt; retry_turn; branch; hand_over; undo_turn; redo_turn; commit; bring_work; remove_worktree; pin_chat;
rename_chat; archive_chat; delete_chat; sidebar Ctrl+B; changes Ctrl+D; usage Ctrl+Shift+U; trace;
filter_chats Ctrl+Shift+F; palette Ctrl+Shift+P; keys ?; outline O; thinking T; expand_all E; collapse_all Shift+E;
follow Shift+F; larger_text Ctrl++ Ctrl+=; smaller_text Ctrl+-; usual_text Ctrl+0; system_theme; light_theme;
dark_theme; next_chat Ctrl+Tab; previous_chat Ctrl+Shift+Tab; next_active Ctrl+J; next_prompt ]; previous_prompt [;
next_failure X; previous_failure Shift+X; first G Home Ctrl+Home; latest Shift+G End Ctrl+End; next_row J Down;
previous_row K Up; page_down Space PgDown; page_up Shift+Space PgUp; activate Return Enter; expand Right;
collapse Left; next_target Tab; previous_target Shift+Tab Shift+Backtab; next_scope D; comment C;
select_next_line Shift+Down Shift+J; select_previous_line Shift+Up Shift+K; mark_viewed V; stage S; undo_file U;
deselect Esc; menu F10
"""
"""Each command's name, by which `settings.json` gives it other keys, and its usual keys."""


@pytest.mark.parametrize("subcommand", OPTIONS)
def test_every_option_and_choice_is_still_taken(subcommand):
    manual = run(*subcommand.split(), "--help").stdout
    assert set(OPTIONS[subcommand].split()) <= set(re.findall(r"-[\w-]+", manual))
    assert set(CHOICES.get(subcommand, "").split()) <= set(re.findall(r"[\w-]+", manual))


@pytest.mark.parametrize(("arguments", "status"), [(["export", "missing.jsonl"], 1), (["list", "--nonsense"], 2)])
def test_an_error_is_still_one_line_with_its_status(arguments, status):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)


def test_every_agent_and_provider_still_has_its_name():
    assert {"claude", "codex", "gemini", "opencode", "pi", "copilot", "qwen"} <= {preset.id for preset in PRESETS}
    assert {name: PROVIDERS[name].variable for name in KEY_VARIABLES} == KEY_VARIABLES


@pytest.fixture
def chat(home, tmp_path):
    """A saved chat with one edit."""
    project = committed(tmp_path.resolve() / "project", {"a.txt": "new\n"})
    return chats.save(
        home, "one", chats.turn("Question", edit=(project / "a.txt", "old", "new"), reply="A needle"), project
    )


def test_list_search_and_trace_still_give_every_field(chat, tmp_path, capsys):
    (listed,) = ask(capsys, "list")
    filters = (
        "--limit",
        "1",
        "--project",
        "project",
        "--agent",
        "claude",
        "--since",
        "2000-01-31",
        "--until",
        "2999-01-31",
    )
    (found,) = ask(capsys, "search", "needle", *filters)
    (traced,) = ask(capsys, "trace", f"{tmp_path}/project/a.txt:1")
    assert listed.keys() >= LISTED
    assert found.keys() >= LISTED | {"snippet", "message", "matches", "time"}
    assert traced.keys() >= LISTED | {"turn", "prompt", "time", "undone", "call"}
    assert (traced["turn"], traced["prompt"], traced["call"]) == (1, "Question", "Question-call")


@pytest.mark.parametrize("by", CHOICES["usage"].split())
def test_usage_still_gives_every_field(chat, capsys, by):
    (row,) = ask(capsys, "usage", "--by", by, "--since", "2000-01-31")
    assert row.keys() >= USAGE
    assert (row["input"], row["output"], row["estimated"]) == (1000, 100, True)
    assert by != "chat" or row["title"] == "Question"


def test_index_still_reports_in_json_lines(chat):
    lines = run("index").stdout.splitlines()
    assert {type(json.loads(line)) for line in lines} == {dict}


def test_an_export_still_has_every_field_however_the_chat_is_named(chat, capsys):
    (listed,) = ask(capsys, "list")
    exports = []
    for name in (str(chat), listed["id"], listed["session_id"]):
        assert main(["export", name, "--format", "json"]) == 0
        exports.append(json.loads(capsys.readouterr().out))
    exported = exports[0]
    assert exports == [exported] * 3
    assert exported.keys() >= {"version", "title", "agent", "skipped_records", "messages"}
    assert exported["version"] == 1
    prompt, calling, reply = exported["messages"]
    assert [(each["role"], each["parts"], each["ending"], "time" in each) for each in (prompt, reply)] == [
        ("user", [{"type": "text", "text": "Question"}], "done", True),
        ("assistant", [{"type": "text", "text": "A needle"}], "done", True),
    ]
    assert calling["parts"][0].keys() >= {"type", "id", "name", "arguments", "status", "result"}


def test_an_exports_format_still_follows_the_files_extension(chat, tmp_path):
    assert main(["export", str(chat), "-o", str(tmp_path / "out.json")]) == 0
    assert json.loads((tmp_path / "out.json").read_bytes())["title"] == "Question"


def test_changes_undo_and_redo_still_work_as_described(tmp_path, capsys):
    files = {"edited.txt": "one\n", "deleted.txt": "gone\n", "moved.txt": "the same\n"}
    project = committed(tmp_path.resolve() / "project", files)
    before = state(project)
    steps = "write edited.txt two", "write in/added.txt new", "really import os; os.remove('deleted.txt')"
    prompt = "\n".join([*steps, "really import os; os.rename('moved.txt', 'renamed.txt')"])
    (project / "in").mkdir()
    chat = json.loads(run("run", project, *agent_option(), "--prompt", prompt, "--wait", "--json").stdout)[0]["id"]
    after = state(project)
    changed = ask(capsys, "changes", chat, "--turn", "1")
    assert [(each["path"], each["status"], each["added"], each["removed"], each.get("from")) for each in changed] == [
        ("deleted.txt", "deleted", 0, 1, None),
        ("edited.txt", "modified", 1, 1, None),
        ("in/added.txt", "added", 1, 0, None),
        ("renamed.txt", "renamed", 0, 0, "moved.txt"),
    ]
    assert main(["undo", chat, "--dry-run"]) == 0
    assert state(project) == after
    assert main(["undo", chat, "--turn", "1"]) == 0
    assert state(project) == before
    patch = subprocess.check_output([sys.executable, "-m", "loop_desktop", "changes", chat, "--turn", "1", "--patch"])
    subprocess.run(["git", "apply", "--check"], input=patch, cwd=project, check=True)
    assert main(["redo", chat]) == 0
    assert state(project) == after
    (project / "edited.txt").write_text("mine\n")
    assert main(["undo", chat]) == 1
    assert not (project / "deleted.txt").exists()
    assert main(["undo", chat, "--skip-conflicts"]) == 0
    assert ((project / "deleted.txt").exists(), (project / "edited.txt").read_text()) == (True, "mine\n")


@pytest.mark.skipif(sys.platform == "win32", reason="the set-up command is for a POSIX shell")
def test_a_worktrees_set_up_command_still_gets_both_folders(tmp_path):
    project = committed(tmp_path.resolve() / "project", {"a.txt": "one\n"})
    set_up = f'printf "%s\\n" "$LOOP_DESKTOP_PROJECT" "$LOOP_DESKTOP_WORKTREE" "$PWD" > {tmp_path}/folders'
    save_recipe(Recipe(str(project), set_up=set_up))
    assert run("run", project, *agent_option(), "--worktree", "--prompt", "hello", "--wait").returncode == 0
    main_checkout, worktree, working_folder = (tmp_path / "folders").read_text().splitlines()
    assert main_checkout == str(project)
    assert worktree == working_folder != main_checkout


@pytest.mark.skipif(sys.platform != "linux", reason="the variable is for Linux")
@in_loop
async def test_terminal_still_names_the_terminal(tmp_path):
    (program := tmp_path / "mine").write_text("#!/bin/sh\ntouch opened\n")
    program.chmod(0o755)
    open_terminal(str(tmp_path), os.environ | {"TERMINAL": str(program)})
    assert await until((tmp_path / "opened").exists)


def copilot(question, answer):
    start = {"type": "session.start", "data": {"sessionId": "x", "copilotVersion": "1.0.0"}}
    asked = {"type": "user.message", "data": {"content": question}}
    return jsonl(start, asked, {"type": "assistant.message", "data": {"content": answer}})


def qwen(question, answer):
    common = {"sessionId": "x", "cwd": "/project"}
    asked = {
        "uuid": "1",
        "parentUuid": None,
        "type": "user",
        "message": {"role": "user", "parts": [{"text": question}]},
    }
    message = {"role": "model", "parts": [{"text": answer}]}
    return jsonl(common | asked, common | {"uuid": "2", "parentUuid": "1", "type": "assistant", "message": message})


@pytest.mark.parametrize(
    ("variable", "place", "written"),
    [
        ("PI_CODING_AGENT_DIR", "sessions/project/chat.jsonl", saved.pi),
        ("CLAUDE_CONFIG_DIR", "projects/project/c.jsonl", saved.claude),
        ("CODEX_HOME", "sessions/2026/01/31/rollout-x.jsonl", saved.codex),
        ("CODEX_HOME", "archived_sessions/rollout-x.jsonl", saved.codex),
        ("LOOP_DATA_DIR", "sessions/project/chat.jsonl", saved.loop),
        ("GEMINI_CLI_HOME", ".gemini/tmp/project/chats/session-x.jsonl", saved.gemini),
        ("COPILOT_HOME", "session-state/x/events.jsonl", copilot),
        ("QWEN_HOME", "projects/project/chats/x.jsonl", qwen),
        ("QWEN_RUNTIME_DIR", "projects/project/chats/x.jsonl", qwen),
    ],
)
def test_each_agents_variable_still_says_where_its_chats_are(variable, place, written, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv(variable, str(tmp_path))
    saved.put(tmp_path / place, written("Question", "Answer"))
    assert [each["title"] for each in ask(capsys, "list")] == ["Question"]


@pytest.mark.parametrize(("variable", "value"), [("XDG_DATA_HOME", ""), ("OPENCODE_DB", "opencode/opencode.db")])
def test_opencodes_variables_still_say_where_its_database_is(variable, value, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv(variable, str(tmp_path / value))
    saved.store(tmp_path / "opencode/opencode.db", "Title", saved.opencode_message("user", "Question"))
    assert [each["title"] for each in ask(capsys, "list")] == ["Title"]


def test_every_setting_is_still_read_from_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LOOP_DESKTOP_HOME", str(tmp_path))
    (tmp_path / "settings.json").write_text(json.dumps(SETTINGS | {"version": 1}))
    settings = msgspec.json.decode(msgspec.json.encode(SettingsStore().current))
    assert {name: settings[name] for name in SETTINGS} == SETTINGS


@pytest.mark.skipif(sys.platform == "darwin", reason="some keys differ there")
def test_every_command_still_has_its_name_and_its_keys():
    released = {name: set(keys) for name, *keys in map(str.split, KEYS.split(";"))}
    assert {name: keys & set(COMMANDS[name].keys) for name, keys in released.items()} == released
