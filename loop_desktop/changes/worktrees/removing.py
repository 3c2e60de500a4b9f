"""Removing a worktree on request. Git's own check would delete ignored files and strand a detached commit."""

import hashlib
import os
import sys
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes import disk
from loop_desktop.changes.coverage import LARGEST_FILE
from loop_desktop.changes.differences import PLAIN, SUBMODULE, Version
from loop_desktop.changes.git import fields, terminated
from loop_desktop.changes.repository import Repository, repository_of
from loop_desktop.changes.runs import require_rest
from loop_desktop.changes.snapshots import Notes, commit
from loop_desktop.changes.store import DURABLY, Store, opened, stored_folders
from loop_desktop.changes.survey import delete_tree, folders_above, is_real_folder
from loop_desktop.changes.undo import SAFETY
from loop_desktop.changes.worktrees.bases import forget_base, has_base
from loop_desktop.changes.worktrees.making import (
    fork_of,
    intact_repository,
    main_repository,
    shared_reference,
    staged_in,
)
from loop_desktop.changes.worktrees.registry import Registration, registered
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.offspring import program_working_in
from loop_desktop.workspace.worktrees import Worktree

_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames")


class Leftovers(NamedTuple):
    """What a worktree holds that the main checkout's commit does not."""

    branch: str
    """Where its commits stay."""
    unmerged: tuple[str, ...]
    """The subjects of those commits."""
    dirty: tuple[str, ...]
    ignored: tuple[str, ...]
    """These and the dirty ones go into a safety snapshot."""
    unsaved: tuple[str, ...]
    """Ignored folders, oversized files and other repositories, each of which the user must give up by name."""
    stashes: tuple[str, ...] = ()
    """The commits in which an unfinished rebase or merge keeps the changes that it set aside."""


def leftovers_in(worktree: Worktree) -> Leftovers:
    own = intact_repository(worktree.top)
    if own is None:
        return _leftovers_without_git(worktree)
    git = own.reader(trusted=False)
    dirty = []
    ignored = []
    staged = staged_in(own)
    unsaved = [path for path, version in staged.items() if version.mode == SUBMODULE and _is_filled(own, path)]
    folders = sorted({folder for path in staged for folder in folders_above(path)})
    unsaved += [f"{folder}.git" for folder in folders if os.path.lexists(worktree.top / folder / ".git")]
    records = fields(git.run(*_STATUS, "--ignore-submodules=all"))
    listed = {record[3:] for record in records}
    records += [f" M {path}" for path in staged if path not in listed and _has_other_bytes(own, path, staged[path])]
    for record in records:
        path = record[3:]
        file = worktree.top / path
        if path.endswith("/") or (file.is_file() and file.lstat().st_size > LARGEST_FILE):
            unsaved.append(path)
        elif record.startswith("!"):
            ignored.append(path)
        else:
            dirty.append(path)
    main_head = _known_in_main(own)
    subjects = git.line("rev-list", "--format=%s", f"{main_head}..HEAD").splitlines()[1::2]
    branch = git.ask("symbolic-ref", "--quiet", "--short", "HEAD") or f"{worktree.branch}-{own.head()[:7]}"
    notes = (own.git_folder / name for name in ("rebase-merge/autostash", "rebase-apply/autostash"))
    stashes = [note.read_text("ascii").strip() for note in notes if note.exists()]
    stashes += git.ask("rev-parse", "--verify", "--quiet", "MERGE_AUTOSTASH").split()
    return Leftovers(
        branch, tuple(subjects), tuple(dict.fromkeys(dirty)), tuple(ignored), tuple(unsaved), tuple(stashes)
    )


def is_removed(worktree: Worktree) -> bool:
    """Tell whether nothing is left of a worktree, unless its branch."""
    if worktree.top.exists() or has_base(worktree):
        return False
    return worktree.top not in registered(main_repository(str(worktree.top)))


def remove_worktree(worktree: Worktree, agreed: Leftovers) -> None:
    """`agreed` is the list that the user saw, of which they gave up every unsaved item. The branch stays."""
    own = intact_repository(worktree.top)
    if own is None:
        _back_up_without_git(worktree, agreed)
        _delete_folder(worktree)
        _forget(worktree)
        return
    with opened(worktree.top) as store:
        _back_up(store, own, worktree, agreed)
        if not own.plain.ask("symbolic-ref", "--quiet", "HEAD"):
            own.plain.run("branch", "--force", agreed.branch, "HEAD")
        if fork_of(own):
            copy_branch_to_main(own, agreed.branch)
        _delete_folder(worktree)
    _forget(worktree)


def back_up_for_discarding(worktree: Worktree, agreed: Leftovers) -> None:
    """Take the safety snapshot that `discard_worktree` needs first. It holds the commits too, as a git bundle."""
    own = intact_repository(worktree.top)
    if own is None:
        _back_up_without_git(worktree, agreed)
        return
    with opened(worktree.top) as store:
        _back_up(store, own, worktree, agreed, with_commits=True)


def discard_worktree(worktree: Worktree) -> None:
    """Delete whatever there is of a worktree and its branch. After an interruption it can be called again."""
    _delete_folder(worktree)
    main = main_repository(str(worktree.top))
    if main.plain.ask("rev-parse", "--verify", "--quiet", f"refs/heads/{worktree.branch}"):
        main.plain.run("branch", "--delete", "--force", worktree.branch)
    _forget(worktree)


def copy_branch_to_main(own: Repository, branch: str) -> None:
    """Give the main repository a branch from a worktree that has a repository of its own."""
    git = main_repository(str(own.top)).plain.using({"gc.auto": "0"}, GIT_ALLOW_PROTOCOL="file")
    git.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", str(own.top), f"HEAD:refs/heads/{branch}")


def _back_up(
    store: Store, own: Repository, worktree: Worktree, agreed: Leftovers, *, with_commits: bool = False
) -> None:
    _require_unused(worktree, agreed)
    if (own.git_folder / "locked").exists():
        raise _locked()
    for stash in agreed.stashes:
        own.plain.run("stash", "store", "--message", f"Set aside in the worktree {worktree.top.name}", stash)
    bundle = _bundle(own, worktree) if with_commits or fork_of(own) else b""
    _save(store, own, [*agreed.dirty, *agreed.ignored], bundle)


def _bundle(own: Repository, worktree: Worktree) -> bytes:
    """Return the commits that would otherwise be lost, if there are any."""
    tips = ["HEAD", *own.plain.line("for-each-ref", "--format=%(refname)", f"refs/heads/{worktree.branch}").split()]
    if fork_of(own):
        tips = ["--all"]
    commits = *tips, f"^{_known_in_main(own)}"
    if not own.plain.line("rev-list", "--max-count=1", *commits, "--"):
        return b""
    return own.plain.run("bundle", "create", "--quiet", "-", *commits)


def _known_in_main(own: Repository) -> str:
    return fork_of(own) or main_repository(str(own.top)).head()


def _delete_folder(worktree: Worktree) -> None:
    _unlink_junctions(worktree.top)
    git = main_repository(str(worktree.top)).reader(trusted=False)
    # Twice, since git locks a worktree while it makes one.
    remove = "worktree", "remove", "--force", "--force", str(worktree.top)
    if git.call(*remove).returncode and worktree.top.exists():
        # It has a repository of its own, or is half deleted.
        delete_tree(worktree.top)
        git.call(*remove)
    if worktree.top.exists():
        raise UserError(tr("Some files in {path} could not be deleted.", path=worktree.top))


def _forget(worktree: Worktree) -> None:
    """A later worktree may get the same name. The project may be any folder of the repository."""
    shared = shared_reference(worktree)
    for folder in stored_folders():
        project = repository_of(folder) if folder.is_relative_to(worktree.main_top) and folder.is_dir() else None
        if project and project.top == worktree.main_top:
            with opened(folder) as store:
                store.let_go([shared, *store.kept(f"{shared}.*")])
    forget_base(worktree)


def _leftovers_without_git(worktree: Worktree) -> Leftovers:
    """Of a worktree whose folder is gone, only commits remain. A folder that git no longer knows cannot be compared."""
    main = main_repository(str(worktree.top))
    entry = registered(main).get(worktree.top, Registration())
    if is_removed(worktree):
        raise UserError(tr("{path} is no longer a worktree.", path=worktree.top))
    if entry.is_locked:
        raise _locked()
    branch = entry.branch or worktree.branch
    if entry.head and not entry.branch:
        branch = f"{worktree.branch}-{entry.head[:7]}"
    commits = f"HEAD..{entry.head or 'refs/heads/' + branch}"
    subjects = main.plain.ask("rev-list", "--format=%s", commits, "--").splitlines()[1::2]
    unsaved = (f"{worktree.top}{os.sep}",) * worktree.top.exists()
    return Leftovers(branch, tuple(subjects), (), (), unsaved)


def _back_up_without_git(worktree: Worktree, agreed: Leftovers) -> None:
    """A detached commit gets its branch, and the commits of the worktree's own go into a safety snapshot."""
    _require_unused(worktree, agreed)
    main = main_repository(str(worktree.top))
    entry = registered(main).get(worktree.top, Registration())
    if entry.head and not entry.branch:
        main.plain.run("branch", "--force", agreed.branch, entry.head)
    commits = f"refs/heads/{worktree.branch}", "^HEAD"
    if main.plain.ask("rev-list", "--max-count=1", *commits, "--"):
        bundle = main.plain.run("bundle", "create", "--quiet", "-", *commits)
        with opened(worktree.top) as store:
            files = {_bundle_name(worktree.top): Version(PLAIN, store.add_blob(bundle))}
            _keep_safe(store, store.tree_of(files))


def _require_unused(worktree: Worktree, agreed: Leftovers) -> None:
    require_rest(worktree.top)
    if user := program_working_in(worktree.top):
        raise UserError(tr("{program} is still running in this worktree. Close it first.", program=user))
    if leftovers_in(worktree) != agreed:
        raise UserError(tr("{path} has just changed, so it was left alone. Try again.", path=worktree.top.name))


def _locked() -> UserError:
    return UserError(tr("This worktree is locked. To remove it, first run: git worktree unlock"))


def _bundle_name(top: Path) -> str:
    return f"{top.name}-commits.bundle"


def _has_other_bytes(own: Repository, path: str, staged: Version) -> bool:
    """`git status` passes over files that are marked as unchanged, and over whatever a filter strips."""
    present = disk.version_at(own.folder, path)
    if not present.exists or present.blob == staged.blob:
        return False
    file = own.folder / path
    size = file.lstat().st_size
    if size <= LARGEST_FILE and disk.blob_id(disk.content_on_disk(file).replace(b"\r\n", b"\n")) == staged.blob:
        return False
    if not present.is_file:
        return True
    with file.open("rb") as opened:
        digest = hashlib.file_digest(opened, "sha256").hexdigest()
    # Git LFS keeps these very bytes in the repository's own folder.
    return not (own.common_folder / "lfs" / "objects" / digest[:2] / digest[2:4] / digest).exists()


def _is_filled(own: Repository, path: str) -> bool:
    return (own.folder / path).is_dir() and any((own.folder / path).iterdir())


def _save(store: Store, own: Repository, paths: list[str], bundle: bytes) -> None:
    """A file that was staged and then edited again has two states, and the first is saved beside it."""
    index = store.scratch_file()
    git = store.git.using(DURABLY, GIT_INDEX_FILE=str(index))
    present = {path: disk.version_at(own.folder, path) for path in paths}
    store.save_files(index, [path for path in paths if present[path].exists])
    staged = staged_in(own)
    for path in fields(own.plain.run("diff-index", "--cached", "--name-only", "-z", "HEAD")):
        version = staged.get(path)
        if version and version.mode != SUBMODULE and version != present.get(path):
            blob = store.add_blob(own.plain.run("cat-file", "blob", version.blob))
            git.run("update-index", "-z", "--index-info", feed=terminated([f"{version.mode} {blob}\t{path}.staged"]))
    if bundle:
        entry = f"{PLAIN} {store.add_blob(bundle)}\t{_bundle_name(own.top)}"
        git.run("update-index", "-z", "--index-info", feed=terminated([entry]))
    _keep_safe(store, git.line("write-tree"))


def _keep_safe(store: Store, tree: str) -> None:
    git = store.git.using(DURABLY)
    before = commit(git, tree, Notes())
    store.keep(f"{SAFETY}{now_ms()}-{os.urandom(6).hex()}", commit(git, store.tree_of({}), Notes(), before))


def _unlink_junctions(folder: Path) -> None:
    """Git for Windows deletes what a junction leads to."""
    if sys.platform == "win32":
        for parent, folders, _ in os.walk(folder):
            for name in [name for name in folders if not is_real_folder(Path(parent, name))]:
                folders.remove(name)
                Path(parent, name).rmdir()
