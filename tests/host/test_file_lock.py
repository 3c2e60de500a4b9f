import os
import threading

import pytest

from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.file_lock import FileLock


def test_a_held_lock_is_refused_until_it_is_released(tmp_path):
    other = FileLock(tmp_path / "lock")
    with FileLock(tmp_path / "lock"):
        assert not other.try_acquire()
    assert other.try_acquire()
    other.release()


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses to replace an open file")
def test_a_replace_waits_for_a_reader_to_let_go(tmp_path):
    write_atomically(tmp_path / "a", b"old")
    threading.Timer(0.05, (tmp_path / "a").open("rb").close).start()
    write_atomically(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"
