"""Another machine for tests: a command prefix that leads to a real bridge, and a real core with a home of its own."""

import contextlib
import shlex
import site
import sys
from pathlib import Path

import psutil
import pytest

from loop_desktop.core.client.far import link
from loop_desktop.core.messages import VERSION
from loop_desktop.remote import bundle
from loop_desktop.remote.installed import ROOT
from loop_desktop.remote.prompter import Prompter
from loop_desktop.remote.saved import SavedMachine, save_machine
from tests.cores import core_processes, end_cores

NAME = "build box"
PROJECT = Path(__file__).resolve().parent.parent
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="a host needs a POSIX shell")


def install_in(home, version=VERSION):
    """Stand in for the set-up with a virtual environment that sees this one's packages."""
    build = home / ROOT / f"{version.replace('/', '-')}-{bundle.program_digest()}"
    packages = build / f"lib/python{sys.version_info[0]}.{sys.version_info[1]}/site-packages"
    packages.mkdir(parents=True)
    lines = [str(PROJECT), *site.getsitepackages()]
    if version != VERSION:
        lines.append(f"import loop_desktop.core.messages as messages; messages.VERSION = {version!r}")
    (packages / "ours.pth").write_text("\n".join(lines))
    (build / "bin").mkdir()
    (build / "bin/python").symlink_to(python := Path(sys.executable).resolve())
    (build / "pyvenv.cfg").write_text(f"home = {python.parent}\n")
    return build


class Agreeing(Prompter):
    """A user who agrees to the set-up, and has these answers for ssh."""

    def __init__(self, *answers, on_progress=lambda _: None):
        self.plans, self.fractions, self.questions = [], [], []
        self._answers, self._on_progress = iter(answers), on_progress

    async def answer(self, question):
        self.questions.append(question)
        return next(self._answers)

    async def agree(self, plan):
        self.plans.append(plan)

    def report(self, words, fraction=None):
        if fraction is not None:
            self.fractions.append(fraction)
            self._on_progress(fraction)


class Box:
    """`before` is a file of commands that run first, as a profile's would."""

    def __init__(self, folder, name=NAME):
        self.name = name
        self.home = folder / "it's a -home"
        self.project = self.home / '-the "project"'
        self.project.mkdir(parents=True)
        self.before = folder / "before"
        self.before.touch()
        self.log = folder / "agent.log"
        self._connections = folder / "connections"
        self._connections.touch()
        variables = f"HOME={self.home}", f"LOOP_DESKTOP_HOME={self.home / 'loop-desktop'}", "ON_BOX=1"
        variables += ("PYTHON_KEYRING_BACKEND=keyring.backends.fail.Keyring",)
        enter = folder / "enter"
        enter.write_text(
            f"echo $$ >> {shlex.quote(str(self._connections))}\n. {shlex.quote(str(self.before))}\n"
            f'exec env -i PATH="$PATH" {shlex.join(variables)} "$@"\n'
        )
        self.machine = SavedMachine(name, "command", shlex.join(["sh", str(enter)]))

    root = property(lambda self: self.home / ROOT)
    connections = property(lambda self: list(map(int, self._connections.read_text().split())))
    cores = property(lambda self: core_processes(self.home))

    def bridge(self):
        return psutil.Process(self.connections[-1])

    def cut(self):
        """End the link, and refuse new ones until `mend`."""
        self.before.write_text("echo 'No route to host' >&2; exit 255")
        with contextlib.suppress(psutil.NoSuchProcess):
            self.bridge().kill()

    def mend(self):
        self.before.write_text("")

    def end_core(self):
        end_cores(self.home)


@pytest.fixture
def bare_box(tmp_path, monkeypatch):
    """One that is neither set up nor saved."""
    monkeypatch.setattr(link, "PAUSES", (0.05,))
    made = Box(tmp_path / "box")
    yield made
    made.end_core()


@pytest.fixture
def box(bare_box):
    install_in(bare_box.home)
    save_machine(bare_box.machine)
    return bare_box
