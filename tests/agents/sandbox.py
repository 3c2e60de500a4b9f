"""Installs the real agents, and runs a test again where there is no network but loopback and no process but its own.

`LOOP_DESKTOP_TEST_AGENTS` may name a folder in which `npm install` has already put them. With
`LOOP_DESKTOP_TEST_LATEST=1`, npm's latest version of each is installed in place of the pinned one.
"""

import fcntl
import json
import os
import shutil
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from tests.agents.setups import SETUPS
from tests.shared_data import ROOT

LATEST = bool(os.environ.get("LOOP_DESKTOP_TEST_LATEST"))
FOLDER = Path(os.environ.get("LOOP_DESKTOP_TEST_AGENTS") or ROOT / ".cache" / ("agents-latest" if LATEST else "agents"))
INSIDE = bool(os.environ.get("LOOP_DESKTOP_TEST_NAMESPACE"))
# Taken before any test swaps the home folder, which holds npm's configuration.
_ENVIRONMENT = dict(os.environ)
_PASSED_ON = "PATH", "LANG", "TMPDIR", "LOOP_DESKTOP_TEST_AGENTS", "LOOP_DESKTOP_TEST_LATEST"
# The shell stays, as the first process, to collect orphans. When it ends, so does everything else.
_ISOLATE = ["unshare", "-rnpf", "--mount-proc", "--kill-child", "sh", "-c", 'ip link set lo up && "$@"; exit $?', "sh"]


def program_folders(setup):
    """With install scripts off, OpenCode's launcher does not find its program. A Node.js in `node/` is preferred."""
    modules = FOLDER / "node_modules"
    own = sorted(modules.glob(setup.programs), key=lambda path: len(str(path))) if setup.programs else []
    assert own or not setup.programs, f"{setup.packages} is not installed in {FOLDER}"
    return [*own, modules / ".bin", FOLDER / "node" / "bin"]


def write_files(setup, home):
    for name, content in setup.files().items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(content if isinstance(content, str) else json.dumps(content))


def require_isolation():
    assert INSIDE
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []


def run_isolated(test, *, as_root=False):
    """sshd cannot change users in a user namespace, so it takes the real root."""
    isolate = [word.replace("-rnpf", "-npf") for word in _ISOLATE] if as_root else _ISOLATE
    if not all(map(shutil.which, ("unshare", "ip"))) or subprocess.run([*isolate, "true"]).returncode:
        pytest.skip("needs Linux's user, network and process namespaces")
    _install()
    env = {name: _ENVIRONMENT[name] for name in _PASSED_ON if name in _ENVIRONMENT}
    env["LOOP_DESKTOP_TEST_NAMESPACE"] = "1"
    command = [*isolate, sys.executable, "-m", "pytest", "-q", "--tb=short", "-rP", "-m", "agents", test]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, timeout=230)
    print(done.stdout, done.stderr)
    assert done.returncode == 0, "It failed in its namespace; the report is in the captured output."


@cache
def _latest(pinned):
    name = pinned.rpartition("@")[0]
    asking = ["npm", "view", f"{name}@latest", "version"]
    return f"{name}@{subprocess.check_output(asking, env=_ENVIRONMENT, text=True).strip()}"


def _install():
    if "LOOP_DESKTOP_TEST_AGENTS" in _ENVIRONMENT:
        return
    if not shutil.which("npm"):
        pytest.skip("needs npm, and Node.js 22 or later")
    packages = [package for setup in SETUPS for package in setup.packages]
    if LATEST:
        packages = list(map(_latest, packages))
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / "installed").open("a+") as stamp:
        fcntl.flock(stamp, fcntl.LOCK_EX)
        stamp.seek(0)
        if stamp.read().split() != packages:
            flags = "--ignore-scripts", "--no-audit", "--no-fund"
            subprocess.run(["npm", "install", "--prefix", FOLDER, *flags, *packages], env=_ENVIRONMENT, check=True)
            stamp.truncate(0)
            stamp.write("\n".join(packages))
