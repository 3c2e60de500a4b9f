"""What is made of a reviewer's reply, a failed log and a repository's template; and reverting a hunk."""

import json

import pytest

from loop_desktop.changes.repository import repository_of
from loop_desktop.changes.reverting import plan_revert
from loop_desktop.changes.store import opened
from loop_desktop.delivery.branches import route_of
from loop_desktop.delivery.feedback import LONGEST_LOG, telling_part
from loop_desktop.delivery.findings import findings_in
from loop_desktop.delivery.writing import context_for, from_commits, template_of
from loop_desktop.host.errors import UserError
from loop_desktop.markup.patches import FilePatch
from tests.changes.folders import committed, fill, git, numbered, posix

PATCHES = {"src/a.py": FilePatch(b"@@ -1,2 +1,2 @@\n one\n-two\n+2\n")}
FINDING = {"path": "src/a.py", "line": 2, "text": "Odd."}


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (json.dumps({"findings": [FINDING]}), [("src/a.py", "+2")]),
        (f"Here:\r\n```json\r\n{json.dumps([FINDING], indent=1)}\r\n```", [("src/a.py", "+2")]),
        (json.dumps([FINDING | {"path": "C:\\p\\src\\a.py", "line": "2-3", "removed": True}]), [("src/a.py", "-two")]),
        ('{"findings": []}', []),
        (json.dumps([FINDING, {"remark": "Odd too."}]), [("", ""), ("src/a.py", "+2")]),
        ('{"findings": [{"path": "src/a.py", "li', [("", "")]),
        ("It all looks fine.", [("", "")]),
    ],
)
def test_findings_go_on_their_lines_and_otherwise_the_reply_is_kept_whole(reply, expected):
    found = findings_in(reply, PATCHES, "Codex")
    assert [(each.path, each.quoted) for each in found] == expected
    assert all(each.text == reply for each in found if not each.path)


def test_a_finding_outside_the_diff_is_shown_in_words_with_its_place():
    reply = json.dumps([FINDING | {"line": 99}, FINDING | {"path": "other.py"}, {"path": "b.py", "text": "Unused."}])
    assert [(each.path, each.first, each.text) for each in findings_in(reply, PATCHES, "Codex")] == [
        ("src/a.py", 0, "src/a.py:99: Odd."),
        ("", 0, "other.py:2: Odd."),
        ("", 0, "b.py: Unused."),
    ]


def test_the_telling_part_of_a_long_log_has_the_first_error_and_the_end_of_the_failed_step():
    noise = [f"compiling {n}" for n in range(5000)]
    lines = ["##[group]Run setup", "ready", "##[group]Run make", *noise, "a.c:3: error: no such name", *noise, "Stop."]
    part = telling_part("\r\n".join([*lines, "##[error]Process completed with exit code 2.", "Cleaning up"]))
    assert part.startswith("Run make\ncompiling 4999\na.c:3: error: no such name\n")
    assert part.endswith("Stop.\nProcess completed with exit code 2.")
    assert len(telling_part("error " * 100_000 + "\nerror x" * 100_000)) <= LONGEST_LOG


@posix
def test_the_text_comes_from_the_commits_and_the_template_but_not_through_a_link(tmp_path):
    guide = "# Style\nTabs.\n# Commits\nUse feat: and fix:\n"
    project = committed(tmp_path / "p", {".github/PULL_REQUEST_TEMPLATE.md": "## Why\n", "CONTRIBUTING.md": guide})
    git(project, "switch", "-c", "work")
    for subject in ("One", "Two"):
        git(project, "commit", "--allow-empty", "-m", subject)
    repository = repository_of(project)
    assert from_commits(repository, route_of(repository)) == ("One", "- One\n- Two\n\n## Why")
    assert "Use feat: and fix:" in context_for(repository, [])
    assert "Tabs" not in context_for(repository, [])
    (project / ".github/PULL_REQUEST_TEMPLATE.md").unlink()
    (project / ".github/PULL_REQUEST_TEMPLATE.md").symlink_to(fill(tmp_path, {"private.md": "secret"}) / "private.md")
    assert template_of(repository) == ""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_revert_keeps_later_edits_and_line_ends_and_refuses_an_edit_in_the_same_place(tmp_path, end):
    project = committed(tmp_path / "p", {"a.txt": numbered(40).rstrip()})
    fill(project, {"a.txt": numbered(40, n2="two", n40="forty")})
    patch = FilePatch(git(project, "diff", "--unified=99").encode())

    def reverted(present):
        fill(project, {"a.txt": present.replace("\n", end)})
        with opened(project) as store:
            return plan_revert(store, "a.txt", patch, patch.hunks()[1]).files["a.txt"].content.decode()

    expected = numbered(40, n2="two", n20="mine").rstrip().replace("\n", end)
    assert reverted(numbered(40, n2="two", n20="mine", n40="forty")) == expected
    with pytest.raises(UserError, match="have changed since"):
        reverted(numbered(40, n2="two", n40="mine"))
