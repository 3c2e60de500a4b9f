"""A repository's uncommitted changes outside a project's folder, which none of the project's snapshots holds."""

from pathlib import Path

from loop_desktop.changes import coverage, disk
from loop_desktop.changes.differences import ABSENT
from loop_desktop.changes.repository import Repository, repository_of
from loop_desktop.changes.review import RepositoryDiffs
from loop_desktop.changes.store import opened
from loop_desktop.changes.worktrees.records import read_record, write_record
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

MOST_FILES = 10_000
MOST_BYTES = 1024 * coverage.MEBIBYTE


def keep_changes(project: Path, name: str, *, trusted: bool) -> Path | None:
    """Save them under a name in the store of the repository's top. Return that folder, or None if there are none."""
    own = repository_of(project)
    if own is None or not own.prefix:
        return None
    whole = Repository(own.top, own.git_folder, own.common_folder, "")
    files = RepositoryDiffs(whole, trusted=trusted, base="HEAD").files()
    changed = {path for file in files for path in file.difference.paths if not path.startswith(own.prefix)}
    # A submodule or a nested repository is listed as one folder.
    changed = {path for path in changed if not (own.top / path / ".git").exists()}
    if not changed:
        return None
    present = [path for path in changed if (own.top / path).is_file() or (own.top / path).is_symlink()]
    with opened(own.top) as store:
        if len(present) > MOST_FILES or sum((own.top / path).lstat().st_size for path in present) > MOST_BYTES:
            text = tr(
                "{path} has too many uncommitted files to copy. Commit them, or list them in .gitignore.", path=own.top
            )
            raise UserError(text)
        saved = store.save_files(store.scratch_file(), present)
        write_record(store, name, dict.fromkeys(changed, ABSENT) | saved)
    return own.top


def copy_changes(top: Path, name: str, fresh_checkout: Path) -> None:
    """Repeat in a new worktree the changes that were saved under this name."""
    with opened(top) as store:
        versions = read_record(store, name)
        present = {path: version for path, version in versions.items() if version.exists}
        for path in versions.keys() - present.keys():
            if disk.version_at(fresh_checkout, path).exists:
                (fresh_checkout / path).unlink()
        contents = store.each_blob([version.blob for version in present.values()])
        for (path, version), content in zip(present.items(), contents, strict=True):
            if not disk.in_the_way(fresh_checkout, path):
                disk.write(fresh_checkout, path, version.mode, content, None, flushes=False)
