"""A window always starts, and only one, whatever the last one left behind."""

import shutil
import subprocess
import sys

import pytest

from loop_desktop.host.folders import data_folder
from tests.shared_data import ROOT

FIRST = """
import asyncio
from PySide6.QtCore import QCoreApplication
from loop_desktop.ui.base.event_loop import EventLoop
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.ui.app.single_instance import SingleInstance
from loop_desktop.ui.base import tasks

async def take(request):
    pass

with EventLoop(QCoreApplication()) as loop:
    tasks.use_loop(loop)
    instance = SingleInstance()
    if instance.hand_over(LaunchRequest()):
        print("handed over", flush=True)
    else:
        loop.run_until_complete(instance.listen(take))
        print("first", flush=True)
        loop.run_until_complete(asyncio.sleep(60))
"""


def launches():
    """Launch twice, kill the first, and do both again."""
    said = []
    for _ in range(2):
        with subprocess.Popen([sys.executable, "-c", FIRST], cwd=ROOT, stdout=subprocess.PIPE, text=True) as first:
            try:
                said.append(first.stdout.readline())
                said.append(subprocess.check_output([sys.executable, "-c", FIRST], cwd=ROOT, text=True, timeout=30))
            finally:
                first.kill()
    assert said == ["first\n", "handed over\n"] * 2


def test_a_window_that_was_killed_is_no_obstacle():
    launches()


def test_a_disk_without_a_free_block_or_inode_gives_one_window_after_a_kill():
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("a small file system cannot be mounted")
    data_folder().mkdir()
    script = 'mount -t tmpfs -o size=4k,nr_inodes=2 full "$0" && head -c 4096 /dev/zero > "$0/filler" && exec "$@"'
    code = "from tests.hardening.test_starting import launches; launches()"
    command = ["unshare", "-rm", "sh", "-c", script, data_folder(), sys.executable, "-c", code]
    subprocess.run(command, cwd=ROOT, check=True, timeout=90)
