"""Each version of the checkpoints must open in every later release. Never edit the samples."""

import json
import shutil
from pathlib import Path

import pytest

from loop_desktop.changes.ledger import ledger_path, load_ledger
from loop_desktop.changes.progress import load_progress
from loop_desktop.changes.store import checkpoints_folder, folder_key
from loop_desktop.host.errors import UserError
from tests.changes.folders import Runs, fill, listed, state


def with_sample(folder, version):
    """The sample's project lay elsewhere, so its store and its ledger are pointed at this one."""
    stored = shutil.copytree(Path(__file__).with_name("stored") / f"checkpoints-{version}", checkpoints_folder())
    store = shutil.move(stored / "store", stored / "stores" / folder_key(folder))
    for file in (ledger_path("sample"), Path(store, "store.json")):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"folder": str(folder)}))
    return folder


@pytest.fixture
def project(tmp_path):
    return with_sample(fill(tmp_path.resolve(), {"a.txt": "two\n", "b.txt": "b\n"}), 1)


def test_stored_checkpoints_with_ignored_files_and_empty_folders_can_be_undone(tmp_path):
    project = with_sample(fill(tmp_path.resolve(), {"a.txt": "two\n"}), 2)
    Runs(project, "sample").undo()
    assert state(project) == {"a.txt": ("plain", b"one\n"), ".env": ("plain", b"KEY=1\n")}
    assert (project / "logs").is_dir()


def test_stored_checkpoints_can_be_redone_and_undone(project):
    runs = Runs(project, "sample")
    assert listed(runs.ledger.checkpoints[0]) == {"a.txt": "modified", "b.txt": "deleted"}
    runs.redo()
    assert state(project) == {"a.txt": ("plain", b"two\n")}
    runs.undo()
    assert state(project) == {"a.txt": ("plain", b"one\n"), "b.txt": ("plain", b"b\n")}
    progress = load_progress("sample")
    assert ([path for path, _ in progress.viewed], progress.message) == (["a.txt"], "Count on")


def test_a_ledger_from_a_newer_release_is_refused_with_the_reason(project):
    ledger_path("sample").write_text('{"version": 99}')
    with pytest.raises(UserError, match="newer Loop Desktop"):
        load_ledger("sample")
