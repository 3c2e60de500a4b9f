import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.changes.folders import Runs, committed, numbered


@pytest.fixture
def project(tmp_path):
    files = {"a.txt": numbered(20), "src/b.py": "b = 1\n", ".gitignore": "build/\n*.log\n.env\n"}
    return committed(tmp_path.resolve() / "project", files)


@pytest.fixture
def runs(project):
    return Runs(project)


@pytest.fixture
def caseless(tmp_path):
    mount = tmp_path.resolve() / "mount"
    mount.mkdir()
    if mount.with_name("MOUNT").exists():
        yield mount
        return
    (tmp_path / "real").mkdir()
    script = Path(__file__).with_name("caseless_disk.py")
    with subprocess.Popen([sys.executable, script, tmp_path / "real", mount]) as disk:
        while disk.poll() is None and not mount.is_mount():
            time.sleep(0.02)
        if disk.poll() is not None:
            pytest.skip("FUSE cannot be mounted here")
        yield mount
        disk.terminate()
