"""Reviewing, staging and committing in the user's own repository."""

import os
import subprocess
import sys

import pytest

from loop_desktop.changes import coverage, staging
from loop_desktop.changes import git as running
from loop_desktop.changes.git import Git
from loop_desktop.changes.repository import repository_of
from loop_desktop.changes.review import RepositoryDiffs
from loop_desktop.changes.undo import at_rest, carry_out
from loop_desktop.host.errors import UserError
from loop_desktop.trust.folder import FolderTrust
from loop_desktop.workspace.workspace import Workspace
from tests.changes.folders import committed, conflicts, fill, fingerprint, git, numbered, state
from tests.driving import in_loop

posix = pytest.mark.skipif(sys.platform == "win32", reason="the hooks are shell scripts")


def diffs_in(folder, **options):
    return RepositoryDiffs(repository_of(folder), trusted=options.pop("trusted", False), **options)


def names(diffs):
    return {file.name: (file.difference.status, file.difference.added) for file in diffs.files()}


def test_uncommitted_has_staged_unstaged_and_untracked_files_and_not_touched_ones(project):
    git(fill(project, {"a.txt": numbered(21)}), "add", "a.txt")
    fill(project, {"a.txt": numbered(23), "new.txt": "1\n2\n3\n", "x.log": "ignored"})
    os.utime(project / "src/b.py", (1, 1))
    assert names(diffs_in(project)) == {
        "staged:a.txt": ("modified", 1),
        "unstaged:a.txt": ("modified", 2),
        "unstaged:new.txt": ("added", 3),
    }


def test_a_repository_without_commits_can_be_reviewed_staged_and_unstaged(tmp_path):
    git(fill(tmp_path, {"[a]": "a\n", "a": "other\n"}), "init")
    diffs = diffs_in(tmp_path)
    staging.move_files(diffs.repository, diffs.files()[:1])
    assert list(names(diffs)) == ["staged:[a]", "unstaged:a"]
    staging.move_files(diffs.repository, diffs.files()[:1])
    assert list(names(diffs)) == ["unstaged:[a]", "unstaged:a"]


def test_the_branch_is_compared_with_where_it_left_its_base(project):
    git(project, "checkout", "-b", "feature")
    git(fill(project, {"a.txt": "committed\n"}), "commit", "-am", "Work")
    git(project, "checkout", "main")
    git(fill(project, {"src/b.py": "main went on\n"}), "commit", "-am", "Elsewhere")
    git(project, "checkout", "feature")
    repository = repository_of(fill(project, {"new.txt": "new\n"}))
    name, base = repository.base()
    assert (repository.branch(), name) == ("feature", "main")
    assert list(names(diffs_in(project, base=base))) == [":a.txt", ":new.txt"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_one_hunk_is_staged_and_unstaged_from_a_folder_inside_the_repository(tmp_path, ending):
    def text(**lines):
        return numbered(40, **lines).rstrip().replace("\n", ending)

    top = committed(tmp_path, {"app/a b.txt": text()})
    diffs = diffs_in(fill(top, {"app/a b.txt": text(n2="two\nmore", n40="forty")}) / "app")
    (file,) = diffs.files()
    patch = diffs.patch(file)
    assert [patch.numbers_at(hunk.start) for hunk in patch.hunks()] == [(1, 1), (37, 38)]
    staging.move_hunk(diffs, file, patch.patch, patch.hunks()[1])
    assert git(top, "show", ":app/a b.txt") == text(n40="forty")
    with pytest.raises(UserError, match="has just changed"):
        staging.move_hunk(diffs, file, patch.patch, patch.hunks()[0])
    staged = diffs.files()[0]
    patch = diffs.patch(staged)
    staging.move_hunk(diffs, staged, patch.patch, patch.hunks()[0])
    assert git(top, "show", ":app/a b.txt") == text()


@posix
def test_reviewing_runs_no_program_of_the_repositorys_until_it_is_trusted(project, tmp_path):
    ran = tmp_path / "ran"
    fill(project, {".gitattributes": "*.txt filter=a=b diff=own\n", "a.txt": "edited\n"})
    for name in ("filter.a=b.clean", "diff.own.textconv", "diff.own.command", "diff.external", "core.fsmonitor"):
        git(project, "config", name, f"touch {ran}; cat")
    git(project, "config", "filter.a=b.required", "true")
    fill(project, {".git/hooks/post-index-change": f"#!/bin/sh\ntouch {ran}\n"})
    (project / ".git/hooks/post-index-change").chmod(0o755)
    before = fingerprint(project / ".git")
    for diffs in (diffs_in(project), diffs_in(project, base="HEAD")):
        assert any("+edited" in diffs.patch(file).lines for file in diffs.files())
    assert (diffs.repository.base(), staging.staged_paths(diffs.repository)) == (("", ""), [])
    assert len(FolderTrust(project).untrusted) == 6
    assert not ran.exists()
    assert fingerprint(project / ".git") == before
    diffs_in(project, trusted=True).files()
    assert ran.exists()


def test_a_discard_saves_even_an_oversized_file_first_and_can_be_taken_back(runs, project):
    clean = state(project)
    dirty = state(fill(project, {"a.txt": "edited", "huge.bin": b"x" * (coverage.LARGEST_FILE + 1)}))
    diffs = diffs_in(project)
    with at_rest("one", project) as (store, ledger):
        plan = staging.plan_discard(store, diffs.repository, diffs.files())
        carry_out(store, ledger, plan, plan.files, "")
    assert state(project) == clean
    runs.redo()
    assert state(project) == dirty


@posix
@in_loop
async def test_a_commit_takes_only_what_is_staged_and_shows_what_its_hooks_print(project):
    git(project, "config", "user.name", "The user")
    git(project, "config", "user.email", "user@example.invalid")
    git(fill(project, {"a.txt": "staged\n", "src/b.py": "not staged\n"}), "add", "a.txt")
    fill(project, {".git/hooks/pre-commit": "#!/bin/sh\necho Checking >&2\ntest -e passes\n"})
    (project / ".git/hooks/pre-commit").chmod(0o755)
    printed, message = [], "Fix $(it)\n\n# not a comment"
    assert not await staging.commit(Workspace(str(project)), message, os.environ, printed.append)
    assert b"".join(printed) == b"Checking\n"
    assert await staging.commit(Workspace(str(fill(project, {"passes": ""}))), message, os.environ, printed.append)
    assert git(project, "show", "--name-only", "--format=%an%n%B").split("\n") == [
        *("The user", "Fix $(it)", "", "# not a comment", "", "", "a.txt", "")
    ]


def committing(project, *, works=True):
    async def make_commit():
        if works:
            git(project, "commit", "-m", "Made")
        return works

    return make_commit


@in_loop
async def test_a_commit_holds_exactly_what_was_listed_when_a_file_became_a_folder(project):
    (project / "a.txt").unlink()
    fill(project, {"a.txt/code.py": "1", "a.txt/.env": "secret", "a.txt/build/x.js": "x"})
    pending = staging.pending_in(repository_of(project))
    fill(project, {"a.txt/later.py": "not listed"})
    assert await staging.commit_listed(pending, pending.unstaged, committing(project))
    assert git(project, "show", "--name-only", "--format=").split() == ["a.txt", "a.txt/code.py"]


@pytest.mark.parametrize("has_commit", [True, False])
@in_loop
async def test_a_failed_commit_leaves_the_staging_as_it_was(project, tmp_path, has_commit):
    if has_commit:
        git(fill(project, {"a.txt": "staged", "planned.txt": "1"}), "add", "a.txt")
        git(project, "add", "--intent-to-add", "planned.txt")
    else:
        project = tmp_path / "new"
        git(tmp_path, "init", "new")
    before = git(fill(project, {"a.txt": "edited again", "new.txt": "new"}), "status", "--short")
    pending = staging.pending_in(repository_of(project))
    assert not await staging.commit_listed(pending, pending.unstaged, committing(project, works=False))
    assert git(project, "status", "--short") == before


@in_loop
async def test_a_commit_is_refused_if_more_was_staged_since_its_list_or_git_is_busy(project):
    pending = staging.pending_in(repository_of(fill(project, {"a.txt": "edited"})))
    lock = fill(project, {".git/index.lock": "someone's"}) / ".git/index.lock"
    with pytest.raises(UserError, match=r"index\.lock"):
        await staging.commit_listed(pending, pending.unstaged, committing(project))
    assert lock.read_text() == "someone's"
    lock.unlink()
    git(project, "add", "a.txt")
    with pytest.raises(UserError, match="staged since"):
        await staging.commit_listed(pending, [], committing(project))
    assert await staging.commit_listed(staging.pending_in(pending.repository), [], committing(project))


def test_merge_conflicts_are_shown_and_not_staged_until_they_are_resolved(project):
    git(project, "checkout", "-b", "other")
    git(fill(project, {"a.txt": numbered(20, n3="theirs"), "src/b.py": "theirs\n"}), "commit", "-am", "Theirs")
    git(project, "checkout", "main")
    (project / "src/b.py").unlink()
    git(fill(project, {"a.txt": numbered(20, n3="ours")}), "commit", "-am", "Ours")
    with pytest.raises(subprocess.CalledProcessError):
        git(project, "merge", "other")
    diffs = diffs_in(fill(project, {"new.txt": "new"}))
    marked, _, undecided = diffs.files()
    assert ("+theirs" in diffs.patch(marked).lines, diffs.patch(undecided).lines) == (True, ["+theirs"])
    with pytest.raises(UserError, match=r"not resolved: a\.txt, src/b\.py"):
        staging.move_group(diffs, "unstaged")
    with pytest.raises(UserError, match=r"not resolved: a\.txt"):
        staging.move_files(diffs.repository, [marked])
    with at_rest("one", project) as (store, _):
        assert conflicts(staging.plan_discard(store, diffs.repository, [marked])) == {
            "a.txt": "it is in the middle of a merge"
        }
    staging.move_files(diffs.repository, [undecided])
    staging.move_group(diffs_in(fill(project, {"a.txt": numbered(20, n3="both")})), "unstaged")
    assert git(project, "status", "--short") == "M  a.txt\nA  new.txt\nA  src/b.py\n"


def test_blank_lines_do_not_cut_a_diff_short_and_a_touched_binary_file_is_not_listed(tmp_path):
    project = committed(tmp_path, {"a.txt": "a\n\nb\n", "picture.bin": b"\0one"})
    git(project, "config", "diff.suppressBlankEmpty", "true")
    os.utime(project / "picture.bin", (1, 1))
    diffs = diffs_in(fill(project, {"a.txt": "a\n\nc\n"}))
    (file,) = diffs.files()
    assert diffs.patch(file).lines == [" a", " ", "-b", "+c"]


def test_a_repository_that_git_refuses_is_not_said_to_be_none(project, monkeypatch):
    environment = Git.environment.fget
    monkeypatch.setattr(
        Git, "environment", property(lambda git: environment(git) | {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"})
    )
    with pytest.raises(UserError, match=r"another user owns it.*git config --global --add safe\.directory"):
        repository_of(project)


@posix
def test_the_branch_of_a_blobless_clone_is_listed_and_once_trusted_shown(project, tmp_path):
    git(project, "config", "uploadpack.allowFilter", "true")
    base = git(project, "rev-parse", "HEAD").strip()
    git(fill(project, {"a.txt": numbered(21)}), "commit", "-am", "Work")
    git(tmp_path, "clone", "--filter=blob:none", project.as_uri(), "clone")
    clone = tmp_path / "clone"
    assert list(names(diffs_in(clone, base=base))) == [":a.txt"]
    git(clone, "config", "remote.origin.uploadpack", f"touch {tmp_path}/ran; git-upload-pack")
    assert list(names(diffs_in(clone, base=base, trusted=True))) == [":a.txt"]
    assert not (tmp_path / "ran").exists()
    git(clone, "config", "--unset", "remote.origin.uploadpack")
    assert names(diffs_in(clone, base=base, trusted=True)) == {":a.txt": ("modified", 1)}


def test_everything_is_staged_in_a_sparse_checkout(project):
    git(project, "sparse-checkout", "set", "docs")
    staging.move_group(diffs_in(fill(project, {"a.txt": "edited", "elsewhere/new.txt": "new"})), "unstaged")
    assert staging.staged_paths(repository_of(project)) == ["a.txt", "elsewhere/new.txt"]


@posix
def test_apples_stub_is_not_taken_for_git(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(running, "git_environment", lambda folder: {"PATH": "/usr/bin"})
    monkeypatch.setattr(running, "find_program", lambda name, path: f"{path}/{name}" if path else None)
    monkeypatch.setattr(running, "_has_developer_tools", lambda: False)
    assert running.find_git() is None
    monkeypatch.setattr(running, "_has_developer_tools", lambda: True)
    assert running.find_git() == "/usr/bin/git"
