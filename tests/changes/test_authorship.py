"""Changes that may be someone else's start unticked, and the agent's own do not."""

import pytest

from loop_desktop.changes import authorship
from loop_desktop.chats.changes.command_times import CommandTimes
from loop_desktop.conversation.messages import FileChange, ToolCall, ToolKind, ToolStatus
from loop_desktop.host.clock import now_ms
from tests.changes.folders import Runs, doubts, fill, numbered


def test_a_change_between_commands_is_left_but_moves_and_deletions_have_no_time_to_go_by(runs, project, monkeypatch):
    monkeypatch.setattr(authorship, "SLACK_MS", 0)
    fill(project, {"old/kept.txt": numbered(9), "gone.txt": "gone"})
    with runs.turn() as run:
        fill(project, {"a.txt": "the user's"})
        runs.checkpoints.snapshot()
        start = now_ms() - 15
        (project / "old").rename(project / "new")
        (project / "gone.txt").unlink()
        fill(project, {"src/b.py": "a command's"})
        run.commands = ((start, now_ms() + 15),)
    assert doubts(runs.plan()) == {"a.txt": "between_commands"}


def test_a_command_that_wrote_before_we_heard_of_it_stays_ticked(runs, project):
    with runs.turn() as run:
        fill(project, {"a.txt": "a command's"})
        run.commands = ((now_ms() + 500, now_ms() + 501),)
    assert doubts(runs.plan()) == {}


def test_rules_that_the_user_always_allows_are_left_unless_the_agent_deleted_them(runs, project):
    rules = ".claude/settings.local.json"
    with runs.turn():
        fill(project, {rules: "{}"})
    assert doubts(runs.undo()) == {rules: "permissions"}
    with runs.turn():
        (project / rules).unlink()
    runs.undo()
    assert (project / rules).exists()


@pytest.mark.parametrize("reports_edits", [False, True])
def test_a_file_that_two_chats_edited_at_once_is_not_undone_without_a_warning(runs, project, reports_edits):
    other = Runs(project, "two")
    edits = {"a.txt": [FileChange("a.txt", "line 3", "ours")]}
    edits["src/b.py"] = [FileChange("src/b.py", "b = 1", "b = 2")]
    with runs.turn("a.txt", "src/b.py", edits=edits if reports_edits else {}):
        fill(project, {"a.txt": numbered(20, n3="ours"), "src/b.py": "b = 2\n"})
        # An edit by a command shows only in the lines that no tool of ours reported.
        with other.turn(*([] if reports_edits else ["a.txt"])):
            fill(project, {"a.txt": numbered(20, n3="ours", n15="theirs")})
    assert doubts(runs.undo()) == {"a.txt": "shared"}
    assert (project / "a.txt").read_text() == numbered(20, n3="ours", n15="theirs")


@pytest.mark.parametrize(
    ("saved", "commands", "expected"),
    [
        ("b = f('new')\nmine = 3\n", (), {"src/b.py": "shared"}),
        ("f('new')\n", (), {"src/b.py": "shared"}),
        ('b = f(\n    "new",\n)\n', (), {}),
        ("b = f('new')\nmine = 3\n", None, {}),
    ],
    ids=["the user adds", "the user removes", "a formatter", "a command"],
)
def test_the_users_edit_to_a_file_that_the_agent_edited_too_is_not_undone_without_a_warning(
    runs, project, saved, commands, expected
):
    with runs.turn("src/b.py", commands=commands, edits={"src/b.py": [FileChange("src/b.py", "1", "f('new')")]}):
        fill(project, {"src/b.py": saved})
    assert doubts(runs.plan()) == expected


def call(kind=ToolKind.COMMAND, status=ToolStatus.RUNNING, **fields):
    return [ToolCall("1", "tool", kind, status=status, **fields)]


@pytest.mark.parametrize(
    ("heard", "spans"),
    [
        ([call(), call(status=ToolStatus.SUCCESS), call(status=ToolStatus.SUCCESS)], ((10, 20),)),
        ([call(status=ToolStatus.SUCCESS)], ((0, 10),)),
        ([call(), call(asking=True), call(), call(status=ToolStatus.ERROR)], ((30, 40),)),
        ([call(asking=True), call(status=ToolStatus.SUCCESS)], ((10, 20),)),
        ([call(asking=True), call(status=ToolStatus.REJECTED)], ()),
        ([call(ToolKind.READ), call(ToolKind.EDIT, target="a.txt")], ()),
        ([call(ToolKind.EDIT), call(ToolKind.EDIT, ToolStatus.SUCCESS, target="a.txt")], ()),
        ([call(ToolKind.MCP)], ((10, 99),)),
        ([call(ToolKind.TASK), call(ToolKind.TASK, ToolStatus.SUCCESS)], ((10, 99),)),
    ],
)
def test_a_command_counts_from_its_approval_to_its_end(heard, spans):
    times = CommandTimes(0)
    for step, calls in enumerate(heard, 1):
        times.notice(calls, step * 10)
    assert times.spans(99) == spans


def test_a_background_job_counts_while_it_runs():
    times = CommandTimes(0)
    for moment, has_jobs in enumerate([False, True, True, False]):
        times.notice_jobs(moment, has_jobs=has_jobs)
    assert times.spans(99) == ((1, 3),)
