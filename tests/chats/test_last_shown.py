import pytest

from loop_desktop.backends.address import FileAddress, NewChatAddress, SampleAddress, ServerAddress
from loop_desktop.core.client.window_memory import address_in, fields_for
from loop_desktop.library.marks import MarkStore

SERVER = "http://127.0.0.1:1"


def remembered(folder, address, has_draft):
    MarkStore(folder / "library.json").set_window(**fields_for(address, has_draft=has_draft))
    return address_in(MarkStore(folder / "library.json").window)


@pytest.mark.parametrize("address", [FileAddress(__file__, "session"), ServerAddress(SERVER, "session")])
def test_a_chat_is_remembered_by_its_address(tmp_path, address):
    assert remembered(tmp_path, address, False) == address


@pytest.mark.parametrize("address", [NewChatAddress(("pi",), "project"), ServerAddress(SERVER, folder="project")])
def test_a_chat_without_a_prompt_is_remembered_only_for_its_draft(tmp_path, address):
    assert (remembered(tmp_path, address, True), remembered(tmp_path, address, False)) == (address, None)


def test_the_sample_and_a_file_that_is_gone_are_not_opened_again(tmp_path):
    assert remembered(tmp_path, SampleAddress(), False) is None
    assert remembered(tmp_path, FileAddress(str(tmp_path / "gone")), False) is None
