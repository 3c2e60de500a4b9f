"""What the user's login shell exports. It is asked once for each launcher, since it can take seconds."""

import contextlib
import functools
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from loop_desktop.host.model_profiles import PROVIDERS
from loop_desktop.host.processes import DEVNULL

DEADLINE_SECONDS = 5.0
_MARK = "loop-desktop-environment"
# Start-up files may print anything.
_SCRIPT = f"echo {_MARK}-begins; /usr/bin/env -0; echo {_MARK}-ends"
_SHELLS_OWN = "_", "OLDPWD", "PWD", "SHLVL", "PS1"
_reading = threading.Lock()


def login_variables(launched_with: dict[str, str]) -> dict[str, str]:
    """Return the shell's variables, or none if it fails or is too slow. The first call waits for it.

    The shell starts from the launcher's variables, so that none of another launcher's come back among its own.
    """
    if sys.platform == "win32" or not launched_with.get("SHELL"):
        return {}
    keys = {provider.variable for provider in PROVIDERS.values()}
    with _reading:
        return _read(frozenset(pair for pair in launched_with.items() if pair[0] not in keys))


@functools.lru_cache(maxsize=8)
def _read(launched_with: frozenset[tuple[str, str]]) -> dict[str, str]:
    variables = {}
    with contextlib.suppress(OSError):
        variables = _variables_in(_output_of(dict(launched_with)))
    for provider in PROVIDERS.values():
        # The window offers these keys, and keeps them out of journals.
        if provider.variable in variables:
            os.environ.setdefault(provider.variable, variables[provider.variable])
    return variables


def _output_of(env: dict[str, str]) -> str:
    shell = env["SHELL"]
    flags = ["-i", "-l"]
    if Path(shell).name.endswith("csh"):
        # The C shells take -l only as their sole argument.
        flags = ["-i"]
    command = [shell, *flags, "-c", _SCRIPT]
    # A pipe would be held open by any daemon that the start-up files leave.
    with tempfile.TemporaryFile() as output:
        streams: dict[str, Any] = {"stdin": DEVNULL, "stdout": output, "stderr": DEVNULL}
        with subprocess.Popen(command, cwd=Path.home(), env=env, start_new_session=True, **streams) as process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(DEADLINE_SECONDS)
            if sys.platform != "win32":
                with contextlib.suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
        output.seek(0)
        return os.fsdecode(output.read())


def _variables_in(output: str) -> dict[str, str]:
    listing, ended, _ = output.partition(f"{_MARK}-begins\n")[2].rpartition(f"{_MARK}-ends\n")
    pairs = (entry.partition("=") for entry in listing.split("\0")) if ended else ()
    return {name: value for name, _, value in pairs if name and name not in _SHELLS_OWN}
