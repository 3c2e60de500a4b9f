"""A turn as its hooks stored it, before its transcript was read. Never edit the sample."""

import shutil
from pathlib import Path

from loop_desktop.changes.store import checkpoints_folder, folder_key
from loop_desktop.cli import main
from tests.changes.folders import fill

SAMPLE = Path(__file__).with_name("stored") / "terminal-1"
FIRST_PLACE = "/tmp/pytest-of-root/pytest-784"


def test_a_stored_turn_from_a_terminal_can_be_undone(home, tmp_path):
    project = fill(tmp_path.resolve() / "project", {"a.txt": "two\n"})
    stored = shutil.copytree(SAMPLE, checkpoints_folder())
    store = Path(shutil.move(stored / "store", stored / "stores" / folder_key(project)))
    (home / ".claude/projects/p").mkdir(parents=True)
    chat = Path(shutil.move(stored / "one.jsonl", home / ".claude/projects/p"))
    for file in (chat, store / "store.json", *stored.glob("chats/*")):
        text = file.read_text().replace(f"{FIRST_PLACE}/test_mk0/project", project.as_posix())
        file.write_text(text.replace(f"{FIRST_PLACE}/home0", home.as_posix()))
    assert main(["undo", str(chat)]) == 0
    assert (project / "a.txt").read_text() == "one\n"
