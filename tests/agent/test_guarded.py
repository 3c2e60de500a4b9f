"""Nothing that git, an editor or an agent would run later changes without an approval."""

import subprocess

import pytest

from loop_desktop.agent.guarded import NAMES
from loop_desktop.agent.permissions import Confinement, seatbelt
from tests.agent.client import meta
from tests.agent.test_tools import bash, bubblewrap, posix, write
from tests.shared_data import ROOT


def git(folder, *words):
    subprocess.run(["git", "-C", folder, "-c", "user.name=A", "-c", "user.email=a@example.com", *words], check=True)


@pytest.fixture
def repository(project):
    """With a nested repository, one whose git folder lies apart, hooks of its own and an included file."""
    for name in ("vendor/inner", "linked", "tools/hooks", ".vscode", "scripts"):
        (project / name).mkdir(parents=True)
    git(project, "init", "-q")
    git(project / "vendor/inner", "init", "-q")
    git(project / "linked", "init", "-q", f"--separate-git-dir={project / 'store'}")
    git(project, "config", "core.hooksPath", "tools/hooks")
    git(project, "config", "include.path", "../shared.conf")
    for name in ("shared.conf", ".mcp.json", "scripts/check"):
        (project / name).write_text("")
    (project / "tools/hooks/pre-push").symlink_to("../../scripts/check")
    return project


GUARDED = [".git/config", ".git/hooks/pre-commit", "vendor/inner/.git/config", "linked/.git", "store/config"]
GUARDED += ["tools/hooks/pre-commit", "shared.conf", "scripts/check", ".vscode/tasks.json", ".mcp.json"]


@posix
def test_a_file_tool_asks_first(agent, run, repository):
    (repository / "alias").symlink_to(".git")
    others = ["alias/config", ".claude/settings.json", "sub/.codex/config.toml", "new/.GIT/config", ".github/mcp.json"]
    run("workspace-write", *map(write, [*GUARDED, *others, "src/git.py", ".gitignore"]), answer=lambda: "reject")
    assert agent.outcomes() == ["rejected"] * (len(GUARDED) + len(others)) + ["completed"] * 2
    run(
        "workspace-write", *(write(f"bare/{name}") for name in ("refs/a", "objects/a", "HEAD")), answer=lambda: "reject"
    )
    assert agent.outcomes() == ["completed", "completed", "rejected"]
    assert run("workspace-write", write(".vscode/tasks.json"))[0][0] == "completed"


@bubblewrap
def test_a_command_can_neither_change_nor_move_them(agent, run, repository):
    moves = [f"mv {name} moved || ! rm -rf moved" for name in (".git", "vendor", "vendor/inner/.git", "tools", "store")]
    forbidden = [*(f"echo x >> {name}" for name in GUARDED), *moves, "ln .git/config hard"]
    allowed = ["git status && touch vendor/inner/file tools/file", "cat <<END > $(mktemp -d)/a\nhere\nEND"]
    run("workspace-write", *map(bash, forbidden + allowed))
    assert agent.outcomes() == ["failed"] * len(forbidden) + ["completed"] * len(allowed)
    assert (agent.asked, agent.notices()) == ([], [])
    run("workspace-write", bash("git add .mcp.json", sandbox_permissions="require_escalated", justification="Stage"))
    assert (agent.outcomes(), len(agent.asked)) == (["completed"], 1)
    assert meta(agent.asked[0])["reason"].endswith("your rights.\nThe model’s reason: Stage")


@bubblewrap
def test_what_a_command_creates_is_reported_to_the_user_and_guarded_from_then_on(agent, run, project):
    git(project, "init", "-q")
    git(project, "config", "core.hooksPath", "hooks")
    results = run("workspace-write", bash("mkdir -p hooks a/.claude; git init -q b"), bash("touch hooks/pre-commit"))
    [notice] = agent.notices()
    assert notice.endswith("a/.claude\nb/.git\nhooks")
    assert "a/.claude, b/.git, hooks" in results[0][1]
    assert agent.outcomes() == ["completed", "failed"]


@bubblewrap
def test_a_linked_worktree_keeps_its_link_and_still_reads_its_repository(agent, run, project):
    git(project, "init", "-q")
    git(project, "commit", "-q", "--allow-empty", "-m", "First")
    git(project, "worktree", "add", "-q", "../tree")
    agent.open(project.parent / "tree")
    run("workspace-write", bash("git log"), bash("rm .git"), bash("git config core.fsmonitor x"))
    assert agent.outcomes() == ["completed", "failed", "failed"]


def test_seatbelt_denies_the_guarded_paths_after_allowing_the_project(tmp_path):
    words = seatbelt(Confinement([tmp_path], [tmp_path / "a" / ".git"]))
    assert words[2].endswith('(deny file-write* (subpath (param "P3")))')
    assert words[-5:] == [f"P1={tmp_path}", "-D", f"P2={tmp_path / 'a'}", "-D", f"P3={tmp_path / 'a' / '.git'}"]


def test_the_manual_lists_every_name():
    manual = (ROOT / "docs" / "security.md").read_text("utf-8")
    assert [name for name in NAMES if f"`{name}`" not in manual] == []
