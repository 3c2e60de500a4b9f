"""Seeded: an agent, the user and a second chat change a folder at random, and nothing is ever lost."""

import contextlib
import os
import random
import shutil
import sys

import pytest

from loop_desktop.changes import checkpoints, coverage, upkeep
from loop_desktop.changes.comparing import span_of
from loop_desktop.changes.disk import blob_id
from loop_desktop.changes.repository import repository_of
from loop_desktop.changes.review import RepositoryDiffs, SnapshotDiffs
from loop_desktop.changes.staging import move_files, pending_in, plan_discard, staged_paths
from loop_desktop.changes.store import opened
from loop_desktop.changes.undo import at_rest, carry_out
from loop_desktop.changes.worktrees.bringing import Bringing
from loop_desktop.changes.worktrees.making import Start, main_repository, make_worktree
from loop_desktop.changes.worktrees.removing import leftovers_in, remove_worktree
from loop_desktop.conversation.messages import FileChange
from loop_desktop.host.errors import UserError
from loop_desktop.workspace.worktrees import Recipe, worktree_at
from tests.changes.folders import Runs, committed, fill, git, numbered, only_store, shape, spoil, state

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse some of these names")

NAMES = ["plain.txt", "src/deep/code.py", "[x]*?.txt", "-rf", ":(glob)magic", "new\nline", 'q"\\uote', " space ", "é中"]
NAMES += ["latin\udce9", "nested/own.txt", "nested/new/file", ".env", "swap", "swap/inner"]
NAMES[-2:-2] = ["debug.log", "notes/todo.md", "notes/deep/more.md", "nested/tracked.log"]
IGNORED = ["build/out.js"]


@pytest.fixture(autouse=True)
def _small_limit(monkeypatch):
    monkeypatch.setattr(coverage, "LARGEST_FILE", 1000)
    monkeypatch.setattr(coverage, "LARGEST_EXTRA", 5000)


def change(dice, project, name):
    file = project / name
    if any(parent.is_symlink() or parent.is_file() for parent in file.parents):
        file.parent.unlink()
    if file.is_dir() and not file.is_symlink():
        shutil.rmtree(file)
    step = dice.choice(["text", "bytes", "ends", "link", "mode", "delete", "large"])
    is_file = file.is_file() and not file.is_symlink()
    if step == "mode" and is_file:
        file.chmod(file.stat().st_mode ^ 0o111)
    elif step == "ends" and is_file:
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n", 2))
    else:
        file.unlink(missing_ok=True)
        file.parent.mkdir(parents=True, exist_ok=True)
        if step == "link":
            file.symlink_to(dice.choice(["plain.txt", "nowhere", "src"]))
        elif step == "large":
            file.write_bytes(dice.randbytes(dice.randrange(1001, 2000)))
        elif step != "delete":
            file.write_bytes(dice.randbytes(40) if step == "bytes" else f"{dice.random()}\nend".encode())


def scramble(dice, project, names, count=4):
    for name in dice.choices(names, k=count):
        change(dice, project, name)


def edit_shared(project, line, who):
    text = (project / "shared.txt").read_text()
    fill(project, {"shared.txt": text.replace(f"line {line}\n", f"{who}\n")})


def require_recoverable(before, project, tmp_path):
    saved = [state(upkeep.save_copy(copy, tmp_path)) for copy in upkeep.safety_copies()[:1]]
    now = state(project)
    for name, was in before.items():
        assert was in [each.get(name) for each in (now, *saved)], name


def make(tmp_path, dice):
    files = {
        "shared.txt": numbered(40),
        ".gitignore": "build/\n*.log\n.env\nnotes/\n",
        ".gitattributes": "* text=auto\n",
    }
    project = committed(tmp_path.resolve() / "project", files | dict.fromkeys(NAMES[:6], "one\ntwo\n"))
    committed(project / "nested", {"own.txt": "own\n", "tracked.log": "tracked\n"})
    scramble(dice, project, NAMES + IGNORED, 12)
    return project


@pytest.mark.parametrize("seed", range(10))
def test_undo_restores_exactly_that_turn_and_redo_the_rest(tmp_path, seed):
    dice = random.Random(seed)
    project = make(tmp_path, dice)
    names = dice.sample(NAMES[:-2], len(NAMES) - 2)
    agents, users, seconds = [*names[:9], *NAMES[-2:]], names[9:13] + IGNORED, names[13:]
    ours, theirs = Runs(project), Runs(project, "two")
    before = state(project)
    with ours.turn() as run:
        scramble(dice, project, agents + IGNORED, 9)
        edit_shared(project, 5, "agent")
    scramble(dice, project, users)
    edit_shared(project, 20, "user")
    with theirs.turn():
        scramble(dice, project, seconds)
        edit_shared(project, 35, "second")
    latest = state(project)
    expected = {name: was for name, was in before.items() if name in agents}
    expected |= {name: now for name, now in latest.items() if name not in agents}
    expected["shared.txt"] = ("plain", numbered(40, n20="user", n35="second").encode())
    assert not ours.undo(run, everything=True).conflicts
    assert state(project) == expected
    require_recoverable(latest, project, tmp_path)
    ours.redo()
    assert state(project) == latest


def remove_ignored(dice, project):
    shutil.rmtree(project / "notes")
    for name in ("dev.db", "dev.db-wal"):
        (project / name).unlink()


def move_ignored_folder(dice, project):
    (project / "data").rename(project / "datasets")


def move_repository(dice, project):
    (project / "nested").rename(project / dice.choice(["moved", "src/moved"]))


def overwrite_with_huge(dice, project):
    fill(project, {"small.txt": dice.randbytes(6000)})


def remove_private_things(dice, project):
    shutil.rmtree(project / "private")
    if dice.random() < 0.5:
        fill(project, {"private/key": "wide open"})


def change_permissions(dice, project):
    (project / "shared.txt").chmod(dice.choice([0o600, 0o666]))


def change_empty_folders(dice, project):
    shutil.rmtree(project / "empty")
    (project / "made/empty").mkdir(parents=True)


def change_linked_file(dice, project):
    if dice.random() < 0.5:
        (project / "one").unlink()
    fill(project, {"one": "changed"})


def change_case(dice, project):
    (project / "ui/button.tsx").rename(project / "ui/Button.tsx")


def remove_lookalikes(dice, project):
    """Its name suggests that the first is build output, and a rule matches the second."""
    (project / "src/target/aim.py").unlink()
    for log in project.rglob("tracked.log"):
        log.write_text("changed")


def damage_store(dice, project):
    blob = blob_id(b"a")
    part = dice.choice(["config", "HEAD", "store.json", "index", "memory.json", f"objects/{blob[:2]}/{blob[2:]}"])
    spoil(only_store() / part, dice.choice([b"", bytes(9)]))


MISHAPS = [remove_ignored, move_ignored_folder, move_repository, overwrite_with_huge, remove_private_things]
MISHAPS += [change_permissions, change_empty_folders, change_linked_file, change_case, remove_lookalikes, damage_store]
RULES = "node_modules/\nnotes/\ndata/\ndev.db*\n*.log\n"


def in_a_repository(project, files):
    committed(project, files | {".gitignore": RULES + "packages/*/dist/\n"})


def without_a_repository(project, files):
    fill(project, files | {".gitignore": RULES + "packages/*/dist/\n"})


def under_dotfiles(project, files):
    committed(project.parent, {".gitignore": "*\n"})
    without_a_repository(project, files)


def in_a_subfolder(project, files):
    fill(project, files)
    committed(project.parent, {".gitignore": RULES + "*/packages/*/dist/\n"})


LAYOUTS = [in_a_repository, without_a_repository, under_dotfiles, in_a_subfolder]


def untidy(folder, layout=in_a_repository):
    project = folder.resolve() / "above" / "项目"
    files = {
        "shared.txt": "1",
        "small.txt": "small",
        "src/a.py": "a",
        "src/target/aim.py": "aim",
        "ui/button.tsx": "b",
        "private/key": "k",
        "one": "1",
    }
    layout(project, files)
    committed(project / "nested", {"own.txt": "own", "tracked.log": "log"})
    fill(project, {"notes/todo.md": "todo", "dev.db": "db", "dev.db-wal": "wal", "data/a.csv": "a" * 1500})
    (project / "empty/inner").mkdir(parents=True)
    (project / "two").hardlink_to(project / "one")
    (project / "private/key").chmod(0o640)
    (project / "private").chmod(0o700)
    return project


def require_undone_and_redone(dice, project, mishaps):
    runs = Runs(project)
    before = state(project), shape(project)
    with runs.turn():
        for mishap in dict.fromkeys(mishaps):
            mishap(dice, project)
    after = state(project), shape(project)
    assert after != before
    runs.undo()
    assert (state(project), shape(project)) == before
    runs.redo()
    assert (state(project), shape(project)) == after


@pytest.mark.parametrize("seed", range(12))
def test_undo_of_any_mishaps_restores_bytes_permissions_links_and_folders(tmp_path, seed):
    dice = random.Random(seed)
    project = untidy(tmp_path, LAYOUTS[seed % len(LAYOUTS)])
    require_undone_and_redone(dice, project, [MISHAPS[seed % len(MISHAPS)], *dice.sample(MISHAPS, 4)])


def test_mishaps_are_undone_on_a_disk_that_ignores_case(caseless):
    dice = random.Random(1)
    require_undone_and_redone(dice, untidy(caseless), [change_case, *dice.sample(MISHAPS, 3)])


UNCOVERED = ["node_modules/x/index.js", "packages/ui/dist/out.js", "data/huge.csv"]


@pytest.mark.parametrize("seed", range(4))
def test_whatever_an_undo_cannot_restore_is_named_and_no_ignored_file_is_in_the_patch(tmp_path, seed):
    dice = random.Random(seed)
    project = untidy(tmp_path, LAYOUTS[seed % len(LAYOUTS)])
    fill(project, dict.fromkeys(UNCOVERED, "secret" * 1000) | {"notes/key": "secret"})
    runs = Runs(project)
    before = state(project)
    with runs.turn() as run:
        scramble(dice, project, ["small.txt", "src/a.py", "dev.db"])
        for name in UNCOVERED:
            dice.choice([os.unlink, lambda file: file.write_text("secret" * 999)])(project / name)
        (project / "notes/key").rename(project / dice.choice(["key", "notes/moved"]))
        shutil.rmtree(project / "nested/.git")
    with opened(project) as store:
        span = span_of(store, [run])
    assert b"secret" not in SnapshotDiffs(project, span).whole_patch()
    plan = runs.undo(everything=True)
    assert set(plan.left_out) == {"nested/.git/", "data/huge.csv", "node_modules/", "packages/ui/dist/"}
    assert {name for name, _ in before.items() ^ state(project).items()} == set(UNCOVERED)


@pytest.mark.parametrize("seed", range(3))
def test_a_turn_is_undone_although_the_snapshot_after_it_failed(tmp_path, monkeypatch, seed):
    def fail(*arguments, **options):
        raise UserError("The disk is full.")

    dice = random.Random(seed)
    project = untidy(tmp_path, dice.choice(LAYOUTS))
    runs = Runs(project)
    before = state(project), shape(project)
    with monkeypatch.context() as patch, runs.turn():
        for mishap in dice.sample(MISHAPS, 4):
            mishap(dice, project)
        patch.setattr(checkpoints, "take_snapshot", fail)
    runs.undo()
    assert (state(project), shape(project)) == before


def test_a_deleted_project_comes_back_but_for_its_histories(tmp_path):
    project = untidy(tmp_path)
    runs = Runs(project)
    before = state(project), {name: was for name, was in shape(project).items() if not name.endswith(".git")}
    with runs.turn():
        shutil.rmtree(project)
    assert runs.undo().lost == [".git/", "nested/.git/"]
    assert (state(project), shape(project)) == before


@pytest.mark.parametrize("seed", range(4))
def test_undo_leaves_what_others_did_during_the_turn(tmp_path, seed):
    dice = random.Random(seed)
    project = make(tmp_path, dice)
    names = dice.sample(NAMES[:-2], len(NAMES) - 2)
    agents, others = names[:7], [*names[7:], ".claude/settings.local.json"]
    ours = Runs(project)
    before = state(project)
    is_user = seed % 2
    edits = {"shared.txt": [FileChange("shared.txt", "line 5", "agent")]}
    with ours.turn(*agents, "shared.txt", commands=() if is_user else None, edits=edits):
        scramble(dice, project, agents, 6)
        edit_shared(project, 5, "agent")
        with contextlib.nullcontext() if is_user else Runs(project, "two").turn():
            scramble(dice, project, others, 6)
            edit_shared(project, dice.randrange(6, 40), "someone else")
    expected = {name: was for name, was in before.items() if name in agents}
    expected |= {name: now for name, now in state(project).items() if name not in agents}
    ours.undo()
    assert state(project) == expected


@pytest.mark.parametrize("seed", range(6))
def test_undo_redo_and_discard_never_make_a_byte_unrecoverable(tmp_path, seed):
    dice = random.Random(seed)
    project = make(tmp_path, dice)
    chats = [Runs(project), Runs(project, "two")]

    def discard(runs):
        repository = repository_of(project)
        files = RepositoryDiffs(repository, trusted=False).files()
        with at_rest(runs.chat, project) as (store, ledger):
            plan = plan_discard(store, repository, [file for file in files if file.group == "unstaged"])
            carry_out(store, ledger, plan, [file.path for file in plan.listed if not file.conflict], "")

    for step, take_back in enumerate([Runs.undo, Runs.redo, discard, Runs.redo, Runs.undo]):
        for runs in chats if take_back is Runs.undo else ():
            with runs.turn():
                scramble(dice, project, NAMES + IGNORED, 6)
        scramble(dice, project, NAMES + IGNORED, 3)
        before = state(project)
        take_back(chats[0])
        (tmp_path / str(step)).mkdir()
        require_recoverable(before, project, tmp_path / str(step))


def skip_worktree(folder, names):
    git(folder, "update-index", "--skip-worktree", "--", *names)


def assume_unchanged(folder, names):
    git(folder, "update-index", "--assume-unchanged", "--", *names)


def strip_by_a_filter(folder, names):
    git(folder, "config", "filter.strip.clean", "head -1")
    fill(folder, {".gitattributes": "*.ipynb filter=strip\n", "n.ipynb": "code\noutput\n"})
    git(folder, "add", "n.ipynb")
    git(folder, "commit", "-m", "A notebook")


HIDINGS = [skip_worktree, assume_unchanged, strip_by_a_filter]


@pytest.mark.parametrize("seed", range(4))
def test_bringing_in_again_and_again_leaves_the_main_checkout_like_the_worktree_and_removal_loses_nothing(
    tmp_path, seed
):
    dice = random.Random(seed)
    names = NAMES[:9]
    project = committed(tmp_path.resolve() / "project", dict.fromkeys(names[:6], "one\ntwo\n"))
    folder = make_worktree(main_repository(str(project)), "work", Recipe(str(project)), None, trusted=True)
    worktree = worktree_at(str(folder))
    for _ in range(4):
        scramble(dice, folder, names)
        if discarding := dice.choice([None, project, folder]):
            git(discarding, "checkout", ".")
            git(discarding, "clean", "-fd")
        bringing = Bringing(worktree, folder)
        bringing.carry_out(bringing.plan(), ())
        assert state(project) == state(folder)
    HIDINGS[seed % len(HIDINGS)](folder, names[:6])
    unsaved = {name: now for name, now in state(folder).items() if now[1] != b"one\ntwo\n"}
    remove_worktree(worktree, leftovers_in(worktree))
    saved = state(upkeep.save_copy(upkeep.safety_copies()[0], tmp_path))
    assert unsaved.items() <= saved.items()


@pytest.mark.parametrize("seed", range(3))
def test_a_rewound_worktree_brings_its_edits_whatever_the_line_ends_and_deletes_nothing_of_the_users(tmp_path, seed):
    dice = random.Random(seed)
    project = make(tmp_path, dice)
    git(project, "config", "core.autocrlf", dice.choice(["true", "input"]))
    fill(project, {"mine.txt": "uncommitted"})
    start = Start(project, Runs(project).checkpoints.snapshot())
    folder = make_worktree(main_repository(str(project)), "work", Recipe(str(project)), start, trusted=True)
    git(folder, "clean", "-fdx", "--", ".env", "mine.txt", "notes")
    fill(folder, {"shared.txt": numbered(40, n5="agent").replace("\n", dice.choice(["\n", "\r\n"]))})
    edit_shared(project, 30, "user")
    expected = state(project) | {"shared.txt": ("plain", numbered(40, n5="agent", n30="user").encode())}
    bringing = Bringing(worktree_at(str(folder)), folder)
    bringing.carry_out(bringing.plan(), ())
    assert state(project) == expected


@pytest.mark.parametrize("seed", range(4))
def test_staging_takes_exactly_the_listed_files(tmp_path, seed):
    dice = random.Random(seed)
    project = committed(tmp_path.resolve(), dict.fromkeys([*NAMES[:6], "swap"], "1") | {".gitignore": "*.log\n"})
    scramble(dice, project, [name for name in NAMES if "nested" not in name], 8)
    change(dice, project, "swap/secret.log")
    pending = pending_in(repository_of(project))
    move_files(pending.repository, pending.unstaged)
    assert set(staged_paths(pending.repository)) == {
        path for file in pending.unstaged for path in file.difference.paths
    }
