import asyncio
import json
import math
import sys

import pytest

from loop_desktop.changes.folder_history import history_ledger, plan_undo_of
from loop_desktop.changes.undo import at_rest, carry_out
from loop_desktop.chats.history.searching import LEAST_CONFIRMATIONS, first_failing
from loop_desktop.cli import main
from loop_desktop.host.clock import now_ms
from loop_desktop.host.processes import own_command
from loop_desktop.library.history import LATEST, HistoryFilter
from loop_desktop.library.library import Library
from loop_desktop.workspace.saved_commands import check_command
from loop_desktop.workspace.worktrees import Recipe, save_recipe
from tests.changes.folders import fill, fingerprint, state
from tests.history.terminal import Terminal
from tests.library.chats import ask, save, turn

KEY = "sk-ant-api03-" + "Zx9Qw7Er5Ty3" * 4


@pytest.fixture
def story(terminal, home, project):
    terminal.turn("Count", {"a.txt": "two\n"})
    fill(project, {"mine.txt": "mine\n"})
    Terminal(home, project, "two").turn("Break", {"b.txt": "broken\n"})
    terminal.turn("Go on", {"c.txt": "c\n"})


def why_not(capsys, project, check):
    assert main(["bisect", str(project), "--check", check, "--json"]) == 1
    return capsys.readouterr().err


@pytest.mark.parametrize(("has_edited", "author"), [(False, "Your edits"), (True, "Other changes")])
def test_a_review_or_a_deleted_chat_is_neither_listed_nor_traced(terminal, home, project, capsys, has_edited, author):
    terminal.turn("Count", {"a.txt": "two\n"})
    edit = (project / "d.txt", "a", "b") if has_edited else None
    save(home, "aside", turn("Review it", now_ms(), edit=edit), project)
    fill(project, {"d.txt": "b\n"})
    assert "Review it" in [row["prompt"] for row in ask(capsys, "history", project)]
    Library().hide_sessions(["aside"])
    assert [row.prompt or row.author for row in Library().whole_history(project)] == [author, "Count"]
    assert ask(capsys, "trace", project / "d.txt") == []


def test_history_lists_pages_filters_and_undoes_across_chats(story, terminal, home, project, capsys):
    save(home, "bare", turn("No hooks", now_ms(), edit=(project / "d.txt", "a", "b")), project)
    fill(project, {"d.txt": "b\n"})
    rows = ask(capsys, "history", project)
    assert [(row["prompt"], row["turn"], row["files"]) for row in rows] == [
        (None, None, ["d.txt"]),
        ("No hooks", 1, ["d.txt"]),
        ("Go on", 2, ["c.txt"]),
        ("Break", 1, ["b.txt"]),
        (None, None, ["mine.txt"]),
        ("Count", 1, ["a.txt"]),
    ]
    assert [row["prompt"] for row in ask(capsys, "history", project, "--file", "b.txt", "--agent", "claude")] == [
        "Break"
    ]
    assert ask(capsys, "history", project, "--agent", "codex") == []
    library = Library()
    paged, before = [], LATEST
    while before:
        page = library.history(project, before, 1, HistoryFilter())
        paged, before = paged + page.rows, page.earlier
    assert [list(row.files) for row in paged] == [row["files"] for row in rows]
    assert [row.author for row in paged if not row.agent] == ["Other changes", "Your edits"]
    assert "a turn without a checkpoint" in why_not(capsys, project, "! test -e d.txt")
    whole = state(project)
    plan = plan_undo_of(project, [row.step for row in paged[2:5]])
    with at_rest(history_ledger(project), project) as (store, ledger):
        carry_out(store, ledger, plan, plan.files, "")
    assert whole.keys() - state(project).keys() == {"b.txt", "c.txt", "mine.txt"}
    assert main(["redo", str(terminal.file)]) == 0
    assert state(project) == whole
    assert not any(row.is_undone for row in library.whole_history(project))


def test_bisect_finds_the_turn_on_a_prepared_copy_and_leaves_the_project_alone(story, project, capsys):
    save_recipe(Recipe(str(project), set_up="mkdir -p deps && touch deps/installed"))
    check = "test -e deps/installed && ! test -e left && touch left && git status -s && ! grep -s broken b.txt"
    before = fingerprint(project)
    found = ask(capsys, "bisect", project, "--check", check)
    assert (found["prompt"], found["turn"]) == ("Break", 1)
    assert fingerprint(project) == before
    assert check_command(project) == check
    assert ask(capsys, "bisect", project, "--check", "! test -e mine.txt")["chat"] is None


def test_bisect_says_why_it_cannot_tell(story, project, tmp_path, capsys):
    assert "passes now" in why_not(capsys, project, "true")
    assert "never passed" in why_not(capsys, project, "false")
    assert "flaky" in why_not(capsys, project, f"echo >> {tmp_path}/n; test $(wc -l < {tmp_path}/n) = 2")
    assert "would not run on the copy" in why_not(capsys, project, f"cat {project}/a.txt")
    fill(project, {"src/editable.py": ""})
    fill(tmp_path, {"check.py": f"import sys; sys.path.append('{project}/src'); import editable; sys.exit(1)"})
    assert "seems to read the real folder" in why_not(capsys, project, f"{sys.executable} -S {tmp_path}/check.py")
    assert not (project / "src" / "__pycache__").exists()


def test_bisect_calls_a_break_the_first_only_if_it_has_tried_all_before(terminal, project, capsys):
    for number in range(1, 6):
        terminal.turn(f"Turn {number}", {"a.txt": f"{number}\n"})

    def blamed(failing):
        found = ask(capsys, "bisect", project, "--check", f"! grep -qx -E '{failing}' a.txt")
        return found["turn"], found["first"]

    assert blamed("[1-5]") == (1, True)
    assert blamed("1|4|5") == (4, None)
    assert blamed("one|4|5") == (4, False)
    assert main(["bisect", str(project), "--check", "! grep -qx -E '1|4|5' a.txt"]) == 0
    assert "1 earlier checkpoint was not tried, so this may not be its first failure." in capsys.readouterr().out


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells which files are opened")
def test_bisect_notices_a_check_that_reads_the_real_folder_silently(terminal, project, tmp_path, capsys):
    fill(project, {"src/editable.py": "good = True\n"})
    terminal.turn("Add a test", {"test.txt": "test\n"})
    terminal.turn("Break it", {"src/editable.py": "good = False\n"})
    script = f"import sys; sys.path.append('{project}/src'); import editable; sys.exit(not editable.good)"
    fill(tmp_path, {"check.py": script, "check.sh": f"grep -q True {project}/src/editable.py"})
    python = f"{sys.executable} -B -S {tmp_path}/check.py"
    # The last would blame the turn that added the test.
    for check in (python, f"sh {tmp_path}/check.sh", f"! test -e test.txt || {python}"):
        assert f"seems to read the real folder ({project}/src/editable.py)" in why_not(capsys, project, check)
    once = f"test -e {tmp_path}/seen || sh {tmp_path}/check.sh; touch {tmp_path}/seen; grep -q True src/editable.py"
    assert ask(capsys, "bisect", project, "--check", once)["prompt"] == "Break it"


def test_a_turn_that_runs_or_shares_its_checkpoint_is_not_said_to_have_none(terminal, project, capsys):
    terminal.prompt("First")
    terminal.command({"a.txt": "two\n"})
    assert [row["running"] for row in ask(capsys, "history", project) if row["agent"]] == [True]
    terminal.fire("UserPromptSubmit", prompt="Second")
    terminal.save("user", "Second")
    terminal.command({"b.txt": "b\n"})
    terminal.reply()
    (row,) = ask(capsys, "history", project)
    assert (row["earlier_prompts"], row["prompt"], row["files"]) == (["First"], "Second", ["a.txt", "b.txt"])


def test_bisect_does_not_blame_a_turn_for_what_was_edited_after_its_interrupt(terminal, project, capsys):
    terminal.prompt("Innocent")
    terminal.command({"a.txt": "two\n"})
    terminal.interrupt()
    fill(project, {"b.txt": "broken\n"})
    assert "someone else may have made these changes" in why_not(capsys, project, "! test -e b.txt")


def test_the_search_is_right_and_keeps_to_its_runs():
    async def search(steps, first_good, broken):
        async def passes(place):
            tried.append(place)
            return first_good <= place < broken

        tried = []
        found = await first_failing(steps, passes)
        assert found == broken or (found is None and first_good > 0)
        assert 1 + len(tried) + LEAST_CONFIRMATIONS <= math.ceil(math.log2(steps)) + 6

    async def every_case():
        for steps in range(1, 36):
            for broken in range(1, steps + 1):
                for first_good in range(broken + 1):
                    await search(steps, first_good, broken)

    asyncio.run(every_case())


def test_the_mcp_server_answers_about_its_own_project_with_secrets_masked(terminal, home, project, tmp_path):
    from mcp import Client, StdioServerParameters

    terminal.turn(f"Use the zebra key {KEY}", {"a.txt": "two\n"})
    save(home, "other", turn("A zebra elsewhere"), tmp_path / "other")
    program, *arguments = own_command("mcp", str(project))
    places = {"HOME": str(home), "LOOP_DESKTOP_HOME": str(home / "loop-desktop")}

    async def converse():
        async with Client(StdioServerParameters(command=program, args=arguments, env=places)) as client:

            async def call(name, **given):
                answer = await client.call_tool(name, given)
                assert KEY[:20] not in answer.content[0].text
                return None if answer.is_error else json.loads(answer.content[0].text)

            assert [tool.annotations.read_only_hint for tool in (await client.list_tools()).tools] == [True] * 4
            (hit,) = await call("search", query="zebra")
            assert await call("search", query=KEY) == []
            assert "zebra key" in (await call("read_chat", chat=hit["chat"], turn=1))["text"]
            assert await call("read_chat", chat="other") is None
            assert [each["turn"] for each in (await call("trace", file="a.txt", line=1))["turns"]] == [1]
            assert await call("trace", file="../other/a.txt") is None
            assert [row["files"] for row in (await call("history"))["rows"]] == [["a.txt"]]

    asyncio.run(converse())
