"""Every option and JSON field of version 0.1.0 must work in every later release. These lists only grow."""

import json
import re
import subprocess
import sys

import pytest

from tests.backends.transcripts import saved
from tests.shared_data import ROOT

OPTIONS = {
    "": "--agent --model --demo --connect --base-url --permission --prompt --version",
    "export": "--format -o --output --tools --thinking --theme --width",
    "list": "--json --unreadable",
    "search": "--json --limit",
    "index": "--help",
    "agent": "--model --base-url --permission --context-window --no-environment-key",
}
LISTED = {"id", "title", "agent", "project", "updated", "session_id", "path", "pinned", "archived", "problem"}


def run(*arguments):
    command = [sys.executable, "-m", "loop_desktop", *filter(None, arguments)]
    return subprocess.run(command, cwd=ROOT, check=True, capture_output=True, encoding="utf-8").stdout


@pytest.mark.parametrize("subcommand", OPTIONS)
def test_every_option_is_still_taken(subcommand):
    assert set(OPTIONS[subcommand].split()) <= set(re.findall(r"-[\w-]+", run(subcommand, "--help")))


def test_every_json_field_is_still_given(home):
    chat = saved.put(home / ".pi/agent/sessions/project/chat.jsonl", saved.pi("Question", "A needle"))
    (listed,) = json.loads(run("list", "--json"))
    (found,) = json.loads(run("search", "needle", "--json", "--limit", "1"))
    assert listed.keys() >= LISTED
    assert found.keys() >= LISTED | {"snippet", "message"}
    exported = json.loads(run("export", listed["id"], "--format", "json"))
    assert exported == json.loads(run("export", str(chat), "--format", "json"))
    assert exported.keys() >= {"version", "title", "agent", "skipped_records", "messages"}
    assert [(each["role"], each["parts"], each["ending"], "time" in each) for each in exported["messages"]] == [
        ("user", [{"type": "text", "text": "Question"}], "done", True),
        ("assistant", [{"type": "text", "text": "A needle"}], "done", True),
    ]
