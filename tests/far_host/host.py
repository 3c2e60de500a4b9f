"""A real sshd with files of its own, behind a link that can be slow, frozen or cut."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import psutil

from loop_desktop.host.folders import data_folder, make_data_folder
from loop_desktop.remote.installed import ROOT as INSTALLED
from loop_desktop.remote.saved import SavedMachine
from tests.shared_data import DATA, ROOT

TOOL = DATA.parent / "tools" / "far-host"
CACHE = ROOT / ".cache" / "far-host"
HOME = "/srv/far/home"
"""As the host sees it."""
FAR = SavedMachine("far", "ssh", "far")


def is_possible():
    return sys.platform == "linux" and os.geteuid() == 0 and TOOL.exists() and Path("/usr/sbin/sshd").exists()


class FarHost:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "disk/home"
        self.root = self.home / INSTALLED

    def do(self, verb, *more):
        subprocess.run([sys.executable, TOOL, verb, self.folder, *map(str, more)], check=True)

    def _numbers(self, name):
        file = self.folder / name
        return list(map(int, file.read_text().split())) if file.exists() else []

    connections = property(lambda self: len(self._numbers("connections")))
    bytes_moved = property(lambda self: sum(self._numbers("bytes")))

    def processes(self, last_word):
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if last_word(process.cmdline()) and process.environ().get("FAR_HOST") == str(self.folder):
                    found.append(process)
        return found

    @property
    def cores(self):
        return self.processes(lambda words: words[-2:] == ["loop_desktop", "serve"])

    def mount(self, *arguments):
        """Change what the host sees. This computer's own view stays as it is."""
        (server,) = self.processes(lambda words: words[-2:] == ["serve", str(self.folder)])
        subprocess.run(["nsenter", "--mount", "--target", str(server.pid), "mount", *map(str, arguments)], check=True)

    def replace_file(self, path, text):
        (own := self.folder / f"own-{Path(path).name}").write_text(text)
        self.mount("--bind", own, path)

    def configure(self, side, text):
        """Put settings before those of `ssh` or `sshd`. The first of each counts."""
        file = self.folder / f"{side}_config"
        file.write_text(f"{text}\n{file.read_text()}")


@contextlib.contextmanager
def far_host(milliseconds=0):
    """`ssh far` reaches it meanwhile. What is gathered for it is kept for the next run."""
    host = FarHost(Path(tempfile.mkdtemp(prefix="far")))
    before = dict(os.environ)
    (CACHE / "bundles").mkdir(parents=True, exist_ok=True)
    make_data_folder()
    if not (data_folder() / "bundles").exists():
        (data_folder() / "bundles").symlink_to(CACHE / "bundles")
    try:
        host.do("up", milliseconds)
        os.environ.update(PATH=f"{host.folder}/bin:{os.environ['PATH']}", UV_CACHE_DIR=str(CACHE / "uv"))
        yield host
    finally:
        os.environ.clear()
        os.environ.update(before)
        host.do("down")
        shutil.rmtree(host.folder, ignore_errors=True)


@cache
def gather_beforehand():
    """Set a host up once, so that a test with no network finds the files in the cache."""
    with far_host():
        subprocess.run([sys.executable, "-m", "loop_desktop", "status", "--host", "far"], check=True)
