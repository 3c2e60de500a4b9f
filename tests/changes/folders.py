"""Projects for the tests of checkpoints, and a chat's runs in them without an agent."""

import os
import shutil
import stat
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from loop_desktop.changes import repair
from loop_desktop.changes.checkpoints import Checkpoints
from loop_desktop.changes.coverage import SCRATCH_NAME
from loop_desktop.changes.ledger import ledger_of
from loop_desktop.changes.plans import plan_redo, plan_undo
from loop_desktop.changes.runs import RunMark
from loop_desktop.changes.store import checkpoints_folder, remove_tree
from loop_desktop.changes.undo import at_rest, carry_out

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes, and links need a privilege")


def git(folder, *arguments):
    if shutil.which("git") is None:
        pytest.skip("git is not installed")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "init.defaultBranch=main"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True).stdout.decode()


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def committed(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    git(fill(folder, files), "init")
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--allow-empty", "-m", "Begin")
    return folder


def state(folder):
    """Return every file's bytes and whether it can be run, and every link's target."""
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(parent, name) for name in folders + names if name not in (".git", SCRATCH_NAME)):
            name = path.relative_to(folder).as_posix()
            if path.is_symlink():
                found[name] = ("link", os.fsencode(path.readlink()))
            elif path.is_file():
                # An undo may be at work in another thread.
                with suppress(FileNotFoundError):
                    found[name] = ("runs" if path.stat().st_mode & stat.S_IXUSR else "plain", path.read_bytes())
    return found


def fingerprint(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def numbered(count, **replaced):
    return "".join(replaced.get(f"n{n}", f"line {n}") + "\n" for n in range(1, count + 1))


class Runs:
    def __init__(self, folder, chat="one"):
        git(folder, "--version")
        self.folder, self.chat = folder, chat
        self.checkpoints = Checkpoints(chat, folder)

    @property
    def ledger(self):
        return ledger_of(self.chat, self.folder)

    @contextmanager
    def turn(self, *named, commands=None, edits={}):  # noqa: B006
        mark = RunMark(self.chat)
        mark.set(self.folder)
        run = self.checkpoints.begin()
        run.prompts, run.named, run.commands = (run.id,), named, commands
        self.checkpoints.record(run)
        yield run
        self.checkpoints.finish(run, edits)
        mark.release()
        mark.clear()

    def plan(self, *runs, only=()):
        with at_rest(self.chat, self.folder) as (store, ledger):
            return plan_undo(store, ledger, runs or ledger.checkpoints[-1:], only)

    def undo(self, *runs, only=(), everything=False):
        """Undo all that starts ticked, or all that can be, and return the plan."""
        return self.carry_out(self.plan(*runs, only=only), everything=everything)

    def redo(self):
        with at_rest(self.chat, self.folder) as (store, ledger):
            plan = plan_redo(store, ledger)
        return self.carry_out(plan)

    def carry_out(self, plan, everything=False):
        chosen = {file.path for file in plan.listed if not file.conflict and (everything or not file.doubt)}
        with at_rest(self.chat, self.folder) as (store, ledger):
            carry_out(store, ledger, plan, chosen, "")
        return plan


def doubts(plan):
    return {file.path: file.doubt for file in plan.listed if file.doubt}


def conflicts(plan):
    return {file.path: file.conflict for file in plan.conflicts}


def shape(folder):
    """Return the permissions of every file and folder, and for a file its other names."""
    paths = [path for path in folder.rglob("*") if ".git" not in path.parts[:-1] and not path.is_symlink()]
    names = {path: path.relative_to(folder).as_posix() for path in paths}
    return {
        name: (stat.S_IMODE(path.stat().st_mode), sorted(names[other] for other in paths if other.samefile(path)))
        for path, name in names.items()
    }


def only_store():
    (store,) = (checkpoints_folder() / "stores").iterdir()
    return store


def spoil(file, content=b""):
    remove_tree(file)
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content)
    # A power cut ends the program too.
    repair._checked.clear()


def listed(run):
    return {file.path: file.status for file in run.files}
