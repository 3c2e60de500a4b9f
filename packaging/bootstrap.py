"""Set up a checkout and run it: `bootstrap.py run [ARGS]` or `bootstrap.py test [PYTEST ARGS]`.

This needs only Python 3.11. It makes `.venv`, installs the pinned versions and, on Linux, the missing system packages.
"""

import compileall
import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"


def say(message: str) -> None:
    print(f"bootstrap: {message}", file=sys.stderr, flush=True)


def step(what: str, *command: object) -> None:
    """Run a set-up command. Its output goes to standard error, which leaves standard output to the program."""
    say(what)
    if subprocess.run([str(word) for word in command], stdout=sys.stderr, check=False).returncode:
        sys.exit(f"bootstrap: {what} failed; the cause is above.")


def install_packages(*, testing: bool) -> None:
    inputs = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + f"{ROOT}{sys.version}".encode()
    wanted = hashlib.sha256(inputs).hexdigest()
    stamp = VENV / "bootstrap-stamp"
    installed = stamp.read_text() if stamp.exists() and PYTHON.exists() else ""
    if installed == f"{wanted} dev" or (installed == wanted and not testing):
        return
    if not installed:
        step("making the virtual environment", sys.executable, "-m", "venv", VENV)
    project = f"{ROOT}[dev]" if testing else ROOT
    step("installing Python packages", PYTHON, "-m", "pip", "install", "-q", "-c", CONSTRAINTS, "-e", project)
    # pip does not compile an editable project, and with PYTHONDONTWRITEBYTECODE set no launch would keep the result.
    compileall.compile_dir(ROOT / "loop_desktop", quiet=2)
    stamp.write_text(f"{wanted} dev" if testing else wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"bootstrap: Python 3.11 or later is needed, and this is {sys.version.split()[0]}.")
    if not arguments or arguments[0] not in ("run", "test"):
        say("usage: bootstrap.py run [ARGS] | bootstrap.py test [PYTEST ARGS]")
        return 2
    testing = arguments[0] == "test"
    if sys.platform == "linux":
        import system_packages

        system_packages.install_missing(say, testing=testing)
    install_packages(testing=testing)
    program = ["pytest", "-n", "logical", "--maxprocesses", "4"] if testing else ["loop_desktop"]
    command = [str(PYTHON), "-m", *program, *arguments[1:]]
    if testing:
        os.chdir(ROOT)
    if os.name != "nt":
        os.execv(PYTHON, command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
