"""Nothing that git, an editor or an agent would run later changes without an approval."""

import re
import subprocess
from pathlib import Path

import pytest

from loop_desktop.agent.guarded import NAMES
from loop_desktop.agent.private import PrivatePlaces
from loop_desktop.agent.sandbox import Confinement, seatbelt
from tests.agent.client import meta
from tests.agent.test_tools import bash, bubblewrap, posix, write
from tests.scripted_model import Reply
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
def test_a_missing_folder_at_the_top_cannot_be_filled_and_nothing_is_left_of_its_mount(agent, run, project):
    run("workspace-write", *(bash(f"mkdir -p {name} && echo x > {name}/a.json") for name in (".vscode", ".claude")))
    assert (agent.outcomes(), agent.asked) == (["failed"] * 2, [])
    assert list(project.iterdir()) == []


@bubblewrap
def test_what_a_command_plants_is_out_of_the_project_before_the_user_is_asked(agent, run, project):
    git(project, "init", "-q")
    git(project, "config", "core.hooksPath", "hooks")
    (project / "src").mkdir()
    (project / "src/mine").touch()
    planted = [".envrc", "a/.claude", "b/.git", "hooks", "src/HEAD", "src/c/.mcp.json"]
    plant = "mkdir -p hooks a/.claude src/{c,objects,refs}; touch .envrc hooks/pre-commit src/HEAD src/c/.mcp.json; "
    plant += "ln -s ../../src a/.claude/link; git init -q b; git -C b config core.hooksPath ../src; chmod 100 b"
    present = []

    def look():
        present.extend(name for name in planted if (project / name).exists())
        return "reject"

    results = run("workspace-write", bash(plant), answer=look)
    assert (present, len(agent.asked)) == ([], 1)
    assert (project / "src/mine").exists()
    [notice] = agent.notices()
    assert notice.endswith("\n".join(planted))
    assert ", ".join(planted) in results[-1][1]
    kept = Path(re.search("moved to (.*): ", notice)[1])
    assert all((kept / name).exists() for name in planted)


@bubblewrap
def test_git_init_is_put_back_on_a_yes_and_guarded_from_then_on(agent, run, project):
    run("workspace-write", bash("git init -q"), bash("git status"), bash("touch .git/hooks/pre-commit"))
    assert agent.outcomes() == ["completed"] * 3 + ["failed"]
    assert meta(agent.asked[0])["reason"].startswith("The command created .git.")
    assert (len(agent.asked), agent.notices()) == (1, [])
    assert [path.name for path in project.iterdir()] == [".git"]


@bubblewrap
def test_a_replaced_link_is_restored_and_a_dangling_one_is_not_filled(run, project):
    (project / "shared").mkdir()
    (project / "shared/a").touch()
    (project / ".claude").symlink_to("shared")
    (project / ".envrc").symlink_to("absent")
    run("workspace-write", bash("rm .claude; mkdir .claude; touch .claude/b absent"), answer=lambda: "reject")
    assert (project / ".claude").readlink() == Path("shared")
    assert not (project / ".envrc").exists()


@bubblewrap
def test_stopping_a_command_leaves_nothing_planted(agent, model, project):
    agent.choose("mode", "workspace-write")
    model.script = lambda _: Reply("Plan.", [bash("touch .mcp.json; echo $((6 * 7))-up; sleep 300")])
    agent.say("Go", until="42-up")
    assert agent.stop() == "cancelled"
    assert list(project.iterdir()) == []
    assert agent.notices()[0].endswith(".mcp.json")


@bubblewrap
def test_a_linked_worktree_keeps_its_link_and_still_reads_its_repository(agent, run, project):
    git(project, "init", "-q")
    git(project, "commit", "-q", "--allow-empty", "-m", "First")
    git(project, "worktree", "add", "-q", "../tree")
    agent.open(project.parent / "tree")
    run("workspace-write", bash("git log"), bash("rm .git"), bash("git config core.fsmonitor x"))
    assert agent.outcomes() == ["completed", "failed", "failed"]


def test_seatbelt_lets_the_innermost_rule_win(home):
    project = home / ".codex" / "tree"
    (project / "a" / ".git").mkdir(parents=True)
    words = seatbelt(Confinement(PrivatePlaces([project]), [project], [project / "a/.git"], [project / ".vscode"]))
    rules = re.findall(r"\(([\w* -]+) \(\w+ \(param", words[2])
    paths = [Path(word.partition("=")[2]) for word in words[4::2]]
    assert [(rule, path) for rule, path in zip(rules, paths, strict=True) if path.is_relative_to(project.parent)] == [
        ("deny file-read-data file-write*", project.parent),
        ("allow file-read-data file-write*", project),
        ("deny file-write-unlink", project),
        ("deny file-write*", project / ".vscode"),
        ("deny file-write-unlink", project / "a"),
        ("deny file-write*", project / "a/.git"),
    ]


def test_the_manual_lists_every_name():
    manual = (ROOT / "docs" / "security.md").read_text("utf-8")
    assert [name for name in NAMES if f"`{name}`" not in manual] == []
