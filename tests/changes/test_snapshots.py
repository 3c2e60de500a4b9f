"""What a checkpoint covers, and that taking one leaves the user's repository alone."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from loop_desktop.changes import coverage
from loop_desktop.changes.store import checkpoints_folder
from tests.changes.folders import Runs, committed, fill, fingerprint, git, listed, numbered, only_store, posix, state


def test_a_turn_lists_what_changed_and_marks_what_no_tool_named(runs, project):
    fill(project, {"users.txt": "mine\n", "old.txt": numbered(30)})
    with runs.turn("a.txt") as run:
        fill(project, {"a.txt": numbered(20, n3="three"), "new/c.bin": b"\0\1"})
        (project / "src/b.py").unlink()
        (project / "old.txt").rename(project / "moved.txt")
    assert listed(run) == {"a.txt": "modified", "new/c.bin": "added", "src/b.py": "deleted", "moved.txt": "renamed"}
    assert [(file.path, file.added, file.removed) for file in run.files if file.named] == [("a.txt", 1, 1)]
    assert runs.ledger.checkpoints == [run]


@posix
@pytest.mark.parametrize("packed", [False, True])
def test_the_users_repository_is_not_written_and_nothing_of_its_own_runs(tmp_path, monkeypatch, packed):
    files = {f"many/{n}.txt": f"{n}\n" for n in range(300)} | {"crlf.txt": b"a\r\nb\n", "x.dat": "$Id$ raw\n"}
    project = committed(tmp_path.resolve() / "project", files)
    if packed:
        git(project, "gc")
    ran = tmp_path / "ran"
    fill(project, {".gitattributes": "* text=auto eol=lf\n*.dat filter=mangle ident\n", "many/1.txt": "edited\n"})
    for hook in ("post-index-change", "reference-transaction", "pre-commit"):
        fill(project, {f".git/hooks/{hook}": f"#!/bin/sh\ntouch {ran}\n"})
        (project / ".git/hooks" / hook).chmod(0o755)
    for name in ("filter.mangle.clean", "filter.mangle.smudge", "core.fsmonitor"):
        git(project, "config", name, f"touch {ran}; true")
    fill(Path.home(), {".gitconfig": f"[core]\nautocrlf = true\nhooksPath = {project}/.git/hooks\n"})
    monkeypatch.setenv("GIT_DIR", str(project / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(project / ".git/index"))
    repository, before, runs = fingerprint(project / ".git"), state(project), Runs(project)
    with runs.turn():
        for name in before:
            (project / name).unlink()
    assert fingerprint(project / ".git") == repository
    shutil.rmtree(project / ".git")
    runs.undo()
    assert state(project) == before
    assert not ran.exists()


def test_a_folder_without_git_is_covered_but_for_its_dependencies(tmp_path):
    project = fill(tmp_path.resolve(), {"a.txt": "a\n"})
    with Runs(project).turn() as run:
        fill(project, {"a.txt": "b\n", "node_modules/x/index.js": "x"})
    assert (listed(run), run.left_out) == ({"a.txt": "modified"}, ("node_modules/",))
    assert not (project / ".git").exists()


def test_ignored_files_are_covered_but_for_build_output_that_git_does_not_track(tmp_path):
    files = {".gitignore": "build/\n*.log\n.env\n", "build/tracked.txt": "1\n"}
    project = fill(committed(tmp_path.resolve(), files), {".env": "KEY=1\n", ".git/info/exclude": "notes/\n"})
    fill(Path.home(), {".config/git/ignore": "personal/\n"})
    with Runs(project).turn("build/out.js") as run:
        changed = ["build/tracked.txt", "build/out.js", "run.log", ".env", "notes/n.txt", "personal/p.txt"]
        fill(project, dict.fromkeys(changed, "2\n"))
    assert [file.path for file in run.files if file.is_ignored] == [".env", "notes/n.txt", "personal/p.txt", "run.log"]
    assert listed(run)["build/tracked.txt"] == "modified"
    assert run.left_out == ("build/", "build/out.js")
    with Runs(project).turn() as run:
        (project / "build/tracked.txt").unlink()
    assert (listed(run), run.left_out) == ({"build/tracked.txt": "deleted"}, ("build/",))


def test_a_project_inside_a_repository_follows_the_rules_above_it(tmp_path):
    rules = "dist/\n/packages/app/cache/\n/top-only/\npackages/*/made/\n**/app/*.tmp\n/packages/other/kept\n"
    top = committed(tmp_path.resolve(), {".gitignore": rules, "packages/app/a.txt": "a"})
    names = ["dist/x", "cache/y", "top-only/z", "made/m", "t.tmp", "deep/t.tmp", "kept", "../outside.txt"]
    with Runs(top / "packages/app").turn() as run:
        fill(top / "packages/app", dict.fromkeys(names, "new"))
    assert [file.path for file in run.files if not file.is_ignored] == ["deep/t.tmp", "kept", "top-only/z"]
    assert run.left_out == ("dist/",)


def test_a_repository_of_dotfiles_that_ignores_everything_hides_nothing(tmp_path):
    project = fill(committed(tmp_path.resolve(), {".gitignore": "*\n"}) / "work/app", {"src/a.py": "1\n"})
    with Runs(project).turn() as run:
        fill(project, {"src/a.py": "2\n", "node_modules/x.js": "x"})
    assert [(file.path, file.is_ignored) for file in run.files] == [("src/a.py", False)]


def test_without_a_repository_a_folder_is_not_left_out_for_its_name_alone(tmp_path):
    project = fill(tmp_path.resolve(), {"rust/Cargo.toml": "", "src/target/a.py": "1"})
    for text in "23":
        with Runs(project).turn() as run:
            fill(project, dict.fromkeys(["src/target/a.py", "rust/target/a.o", "env/pyvenv.cfg"], text))
        assert (listed(run), run.left_out) == ({"src/target/a.py": "modified"}, ("env/", "rust/target/"))


def test_a_file_that_comes_into_sight_was_not_created_and_one_that_leaves_it_was_not_deleted(
    runs, project, monkeypatch
):
    monkeypatch.setattr(coverage, "LARGEST_FILE", 1000)
    monkeypatch.setattr(coverage, "LARGEST_EXTRA", 1000)
    fill(project, {"build/precious.txt": "precious\n", "shrinks.bin": "x" * 1001, "dist/a.js": "a", "run.log": "log"})
    with runs.turn() as run:
        fill(project, {".gitignore": "dist/\nsrc/\n", "shrinks.bin": "small now"})
    assert listed(run) == {".gitignore": "modified"}
    assert run.left_out == ("shrinks.bin", "dist/")
    after = state(project)
    runs.undo()
    assert {name for name in after if after[name] != state(project).get(name)} == {".gitignore"}


def test_what_a_nested_repository_tracks_is_covered_whatever_the_rules_say(runs, project):
    fill(project, {".gitignore": "*.json\nthird/\nbuild/\n"})
    tracked = ["lib/a.json", "third/deep/x/b.txt", "build/c.txt"]
    for name in tracked:
        committed((project / name).parent, {Path(name).name: "1\n"})
    fill(project, {"lib/.git/info/exclude": "secret\n/top\n"})
    before = state(project)
    with runs.turn() as run:
        fill(project, dict.fromkeys([*tracked, "lib/in/secret", "lib/top"], "2\n"))
    assert {file.path for file in run.files if not file.is_ignored} == set(tracked)
    runs.undo()
    assert state(project) == before


def test_files_in_nested_repositories_and_submodules_are_covered(runs, project, tmp_path):
    committed(project / "nested", {"n.txt": "n\n", ".gitignore": "out/\n"})
    git(fill(project / "nested/deeper", {"d.txt": "d\n"}), "init")
    git(project, "init", "empty")
    source = committed(tmp_path / "source", {"s.txt": "s\n"})
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", str(source), "sub")
    before = state(project)
    changed = ["nested/n.txt", "nested/new.txt", "nested/deeper/d.txt", "empty/first.txt", "sub/s.txt"]
    with runs.turn() as run:
        fill(project, dict.fromkeys([*changed, "nested/out/o"], "changed\n"))
    assert [file.path for file in run.files if not file.is_ignored] == sorted(changed)
    runs.undo()
    assert state(project) == before
    assert git(project / "nested", "log", "--format=%s") == "Begin\n"


@pytest.mark.skipif(sys.platform == "win32", reason="git goes by the size and that time alone there")
def test_a_rewrite_that_keeps_the_size_and_the_time_is_seen(runs, project):
    def rewrite(text):
        fill(project, {"src/b.py": text})
        os.utime(project / "src/b.py", (1_000_000, 1_000_000))

    rewrite("b = 2\n")
    with runs.turn() as run:
        rewrite("b = 3\n")
    assert listed(run) == {"src/b.py": "modified"}


@posix
def test_the_store_is_private(runs):
    runs.checkpoints.snapshot()
    assert checkpoints_folder().stat().st_mode & 0o077 == 0


def test_our_own_data_is_left_out_of_a_project_that_holds_it(tmp_path, monkeypatch):
    monkeypatch.setenv("LOOP_DESKTOP_HOME", str(tmp_path / "ours"))
    with Runs(tmp_path.resolve()).turn() as run:
        fill(tmp_path, {"a.txt": "a"})
    assert listed(run) == {"a.txt": "added"}


def test_home_root_and_a_computer_without_git_are_refused_with_the_reason(project, monkeypatch):
    assert coverage.obstacle(project) == ""
    for folder in (Path.home().resolve(), Path.home().resolve().parent, Path(project.anchor)):
        assert "home or root" in coverage.obstacle(folder)
    monkeypatch.setenv("PATH", "")
    assert "git is not installed" in coverage.obstacle(project)


def test_a_damaged_index_and_a_stale_lock_cost_nothing(runs, project):
    runs.checkpoints.snapshot()
    store = only_store()
    fill(store, {"index": "garbage", "index.lock": "", "objects/pack/tmp_pack_left": "x"})
    with runs.turn() as run:
        fill(project, {"a.txt": "new"})
    assert listed(run) == {"a.txt": "modified"}
    assert not list(store.glob("objects/pack/tmp_*"))


@posix
@pytest.mark.parametrize("is_split", [False, True])
def test_a_first_snapshot_takes_from_the_users_index_only_what_stands_for_a_files_own_bytes(tmp_path, is_split):
    project = tmp_path.resolve() / "project"
    git(tmp_path, "init", "project")
    git(project, "config", "filter.swap.clean", "tr a b")
    files = {"swapped.dat": "aaa", "ends.txt": b"a\r\n", "assumed": "1", "edited": "1", "gone": "1", "empty": ""}
    fill(
        project,
        {f"many/{n}": str(n) for n in range(300)} | files | {".gitattributes": "*.dat filter=swap\n*.txt text\n"},
    )
    for file in project.iterdir():
        os.utime(file, (1_000_000, 1_000_000))
    git(committed(project, {}), "update-index", "--assume-unchanged", "assumed", *["--split-index"] * is_split)
    (fill(project, {"assumed": "2", "edited": "2"}) / "gone").unlink()
    runs, before = Runs(project), state(project)
    with runs.turn():
        for name in before:
            (project / name).unlink()
    runs.undo()
    assert state(project) == before
