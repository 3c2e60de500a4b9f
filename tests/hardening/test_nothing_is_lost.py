import os
import random
import shutil
import subprocess
import sys
import time

import pytest

from loop_desktop.backends.acp.journal import list_journals, load_journal
from loop_desktop.conversation.messages import source_text
from loop_desktop.conversation.unsent import UnsentFile, drafts_folder
from loop_desktop.host.folders import data_folder
from loop_desktop.host.settings import SettingsStore
from loop_desktop.library.marks import MarkStore
from tests.hardening.troubled_user import PADDING
from tests.shared_data import ROOT

USER = [sys.executable, "-m", "tests.hardening.troubled_user"]


def kept():
    """Return the steps that the setting, the name and the draft were saved in, and the number of whole turns."""
    (journal,) = list_journals()
    settings, marks = SettingsStore(), MarkStore(data_folder() / "library.json")
    drafts, conversation = UnsentFile(drafts_folder(), journal.id), load_journal(journal.path)
    values = settings.current.editor, marks.chats["chat"].name, drafts.load().draft.text
    assert (settings.problem, marks.problem, drafts.problem, conversation.info.skipped_records) == ("", "", "", 0)
    said, turns = list(map(source_text, conversation.messages)), 0
    while said[2 * turns : 2 * turns + 2] == [prompt := f"turn {turns}{PADDING}", f"You said: {prompt}"]:
        turns += 1
    return *(int(value.removesuffix(PADDING) or -1) for value in values), turns


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX limits and modes")
@pytest.mark.parametrize("trouble", ["full_disk", "read_only_home"])
def test_a_disk_that_refuses_harms_no_file_says_so_and_is_caught_up_with(trouble, tmp_path):
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if (trouble, os.geteuid()) == ("read_only_home", 0) else []
    if as_a_user and not shutil.which("setpriv"):
        pytest.skip("root ignores file modes")
    done = subprocess.run([*as_a_user, *USER, trouble, tmp_path], cwd=ROOT, capture_output=True, text=True, timeout=90)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("could not be saved") == 3
    assert kept() == (1, 1, 1, 2)


@pytest.mark.parametrize("seed", range(4 * int(os.environ.get("FUZZ_SCALE", "1"))))
def test_a_kill_at_any_moment_loses_no_setting_saved_draft_or_finished_message(seed, tmp_path):
    with subprocess.Popen([*USER, "endless", tmp_path], cwd=ROOT, stdout=subprocess.PIPE) as user:
        try:
            first = int(user.stdout.readline())
            time.sleep(1)
            while not list(data_folder().glob("drafts/*.json")) and user.poll() is None:
                first = int(user.stdout.readline())
            time.sleep(random.Random(seed).random() / 2)
        finally:
            user.kill()
        finished = int([first, *user.stdout.read().split()][-1])
    setting, name, draft, turns = kept()
    assert min(setting, name, turns - 1) >= finished
    assert 0 <= draft <= finished + 1
