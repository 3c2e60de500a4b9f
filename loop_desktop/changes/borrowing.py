"""Making the first snapshot quick, with what the user's repository has hashed and compressed already."""

import os
import shutil
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from pathlib import Path

from loop_desktop.changes import coverage
from loop_desktop.changes.differences import PLAIN
from loop_desktop.changes.git import Git, GitFailure, fields, terminated
from loop_desktop.changes.repository import Repository
from loop_desktop.changes.store import Store
from loop_desktop.host.atomic import replace_file

_SMALLEST_INDEX = 16 * 1024
_ADD = ("update-index", "-z", "--add", "--remove", "--replace")
_DROP = ("update-index", "-z", "--force-remove", "--stdin")


def is_worth_borrowing(store: Store, repository: Repository) -> bool:
    """The copying starts before it is known how much there is, so it needs a roomy disk."""
    index = repository.git_folder / "index"
    is_large = index.exists() and index.stat().st_size > _SMALLEST_INDEX
    return is_large and shutil.disk_usage(store.path).free > coverage.MOST_NEW_BYTES


def copy_last_commit(store: Store, repository: Repository) -> None:
    """Whatever cannot be copied is merely compressed again."""
    tree = repository.plain.ask("rev-parse", "--verify", "--quiet", f"HEAD:{repository.prefix}")
    lender = store.git.using(GIT_ALTERNATE_OBJECT_DIRECTORIES=_quoted(repository.common_folder / "objects"))
    small = f"--filter=blob:limit={coverage.LARGEST_FILE}"
    listed = lender.call("rev-list", "--objects", "--no-object-names", "--missing=allow-any", small, tree or "--")
    linked = set(store.git.run("cat-file", "--batch-all-objects", "--batch-check=%(objectname)", "--unordered").split())
    lacking = b"".join(name + b"\n" for name in listed.stdout.split() if name not in linked)
    if lacking and not listed.returncode:
        lender.call("pack-objects", "--quiet", "--window=0", str(store.path / "objects/pack/pack"), feed=lacking)


def hash_by_borrowing(
    store: Store, repository: Repository, files: Mapping[str, os.stat_result], copying: Future[None]
) -> None:
    """Make the store's index, and compress only the files that `copying` does not bring.

    Adding files while the repository's objects are in reach would touch their times, so they are first only hashed.
    """
    index = store.scratch_file()
    git = store.git.using(GIT_INDEX_FILE=str(index))
    if not repository.prefix:
        shutil.copy2(repository.git_folder / "index", index)
        try:
            git.run(*_DROP, feed=terminated(_unsure_entries(git, repository, files)))
        except GitFailure:
            # It is split, sparse or of another format.
            index.unlink()
    git.run(*_ADD, "--info-only", "--stdin", feed=terminated(files))
    entries = [entry.partition("\t") for entry in fields(git.run("ls-files", "-z", "--stage"))]
    copying.result()
    listing = ("cat-file", "--batch-all-objects", "--batch-check=%(objectname) %(objectsize)", "--unordered")
    have = set(git.line(*listing).splitlines())
    # Converted line ends show in the size.
    if rest := terminated(path for entry, _, path in entries if f"{entry[7:47]} {files[path].st_size}" not in have):
        git.run(*_DROP, feed=rest)
        git.run(*_ADD, "--stdin", feed=rest)
    replace_file(index, store.path / "index")


def _unsure_entries(git: Git, repository: Repository, files: Mapping[str, os.stat_result]) -> Iterator[str]:
    """Yield the paths in a copy of the user's index that may not stand for a file's own bytes."""
    for entry in fields(git.run("ls-files", "-z", "--stage", "-v")):
        description, _, path = entry.partition("\t")
        is_ordinary = description.startswith(f"H {PLAIN}") and description.endswith(" 0")
        if not (is_ordinary and path in files and files[path].st_size):
            yield path
    answers = fields(repository.plain.run("check-attr", "-z", "--stdin", "--all", feed=terminated(files)))
    for path, name in zip(answers[::3], answers[1::3], strict=True):
        if name in ("filter", "working-tree-encoding"):
            yield path


def _quoted(path: Path) -> str:
    return '"' + str(path).replace("\\", "\\\\").replace('"', '\\"') + '"'
