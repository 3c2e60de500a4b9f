import asyncio
import subprocess
import sys
import time
from pathlib import Path

import pytest

from loop_desktop.host.errors import UserError
from loop_desktop.host.processes import child_environment, own_command, spawn

linux = pytest.mark.skipif(sys.platform != "linux", reason="looks at /proc")
STUBBORN = "import os,signal,time; signal.signal(15, signal.SIG_IGN); print(os.getpid(), flush=True); time.sleep(60)"
FAMILY = f"import subprocess,sys; subprocess.Popen([sys.executable,'-c',{STUBBORN!r}], start_new_session=True)\n"
FAMILY += STUBBORN


def all_end(pids):
    def alive(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 10
    while any(map(alive, pids)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not any(map(alive, pids))


@linux
def test_ending_a_child_ends_descendants_that_detach_and_ignore_signals():
    async def run():
        child = await spawn([sys.executable, "-c", FAMILY])
        pids = [int(await child.process.stdout.readline()) for _ in range(2)]
        await child.end(grace=0.1)
        return pids

    assert all_end(asyncio.run(run()))


@linux
def test_children_do_not_outlive_a_killed_parent():
    parent = f"""
import asyncio, sys
from loop_desktop.host.processes import spawn
async def main():
    child = await spawn([sys.executable, "-c", {FAMILY!r}])
    for _ in range(2):
        print(int(await child.process.stdout.readline()), flush=True)
    await asyncio.sleep(60)
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", parent], stdout=subprocess.PIPE) as process:
        pids = [int(process.stdout.readline()) for _ in range(2)]
        process.kill()
    assert all_end(pids)


def test_a_missing_program_or_folder_is_named(tmp_path):
    with pytest.raises(UserError, match="no-such-program could not be started"):
        asyncio.run(spawn(["no-such-program"]))
    with pytest.raises(UserError, match="gone does not exist"):
        asyncio.run(spawn([sys.executable], cwd=tmp_path / "gone"))


def test_a_frozen_build_gives_children_the_users_library_path(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setenv("LD_LIBRARY_PATH", "/bundle")
    monkeypatch.delenv("LD_LIBRARY_PATH_ORIG", raising=False)
    assert "LD_LIBRARY_PATH" not in child_environment()
    monkeypatch.setenv("LD_LIBRARY_PATH_ORIG", "/mine")
    assert child_environment()["LD_LIBRARY_PATH"] == "/mine"


def test_our_subcommands_import_nothing_from_the_project_folder(tmp_path):
    (tmp_path / "argparse.py").write_text("raise SystemExit(9)")
    assert subprocess.run(own_command("--help"), cwd=tmp_path, capture_output=True).returncode == 0


@linux
@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_start_that_is_cancelled_ends_what_the_program_has_already_started(tmp_path, turns):
    note = tmp_path / "pid"

    async def run():
        starting = asyncio.create_task(
            spawn(["sh", "-c", f"sleep 60 & echo $! > {note}.new; mv {note}.new {note}; wait"])
        )
        for _ in range(1 + turns):
            await asyncio.sleep(0)
        # The loop stands still meanwhile, as on a busy computer.
        while not note.exists():
            time.sleep(0.01)
        starting.cancel()
        await asyncio.wait([starting], timeout=20)
        assert starting.cancelled()

    asyncio.run(run())
    assert all_end([int(note.read_text())])
