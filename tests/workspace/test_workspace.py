import sys

import pytest

from loop_desktop.host.errors import UserError
from loop_desktop.workspace.listing import list_files
from loop_desktop.workspace.workspace import Workspace
from tests.driving import in_loop


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_text_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "a.txt").write_text("naïve 中文", encoding)
    assert Workspace(str(tmp_path)).read_text("a.txt") == "naïve 中文"


@pytest.mark.parametrize("data", [b"\x7fELF\0\0\0", b"\0\0\0\x18ftypmp42"])
def test_a_binary_file_is_refused(tmp_path, data):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(UserError, match="not a text file"):
        Workspace(str(tmp_path)).read_text("a")


@in_loop
async def test_a_remote_servers_project_is_not_mistaken_for_our_folder_of_that_name(tmp_path):
    (tmp_path / "a.txt").write_text("ours")
    remote = Workspace(str(tmp_path), is_local=False)
    assert (remote.exists(), await list_files(remote)) == (False, [])
    with pytest.raises(UserError, match="on its server"):
        remote.read_text("a.txt")
    with pytest.raises(UserError, match="on its server"):
        await remote.spawn([sys.executable, "-V"])
