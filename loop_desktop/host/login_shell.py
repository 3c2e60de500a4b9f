"""What the user's login shell exports. It is asked once, since its start-up files can take seconds."""

import asyncio
import contextlib
import os
import sys
from pathlib import Path
from weakref import WeakKeyDictionary

from loop_desktop.host.errors import UserError
from loop_desktop.host.model_profiles import PROVIDERS
from loop_desktop.host.processes import DEVNULL, spawn

DEADLINE_SECONDS = 5.0
_MARK = "loop-desktop-environment"
# Start-up files may print anything, and may leave a daemon that holds the pipe open.
_SCRIPT = f"echo {_MARK}-begins; /usr/bin/env -0; echo {_MARK}-ends"
_SHELLS_OWN = "_", "OLDPWD", "PWD", "SHLVL", "PS1"
_readings: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Task[dict[str, str]]] = WeakKeyDictionary()


async def login_variables() -> dict[str, str]:
    """Return nothing if the shell fails or is too slow."""
    shell = os.environ.get("SHELL")
    if sys.platform == "win32" or not shell:
        return {}
    loop = asyncio.get_running_loop()
    if loop not in _readings:
        _readings[loop] = asyncio.create_task(_read(shell))
    return await asyncio.shield(_readings[loop])


async def _read(shell: str) -> dict[str, str]:
    # The C shells take -l only as their sole argument.
    flags = ["-i"] if Path(shell).name.endswith("csh") else ["-i", "-l"]
    output = b""
    with contextlib.suppress(UserError, TimeoutError):
        child = await spawn([shell, *flags, "-c", _SCRIPT], cwd=Path.home(), stdin=DEVNULL, stderr=DEVNULL)
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                assert child.process.stdout
                while f"{_MARK}-ends\n".encode() not in output and (data := await child.process.stdout.read(1 << 16)):
                    output += data
        finally:
            await child.end(grace=0)
    variables = _variables_in(os.fsdecode(output))
    for provider in PROVIDERS.values():
        # The window offers these keys, and keeps them out of journals.
        if provider.variable in variables:
            os.environ.setdefault(provider.variable, variables[provider.variable])
    return variables


def _variables_in(output: str) -> dict[str, str]:
    listing, ended, _ = output.partition(f"{_MARK}-begins\n")[2].rpartition(f"{_MARK}-ends\n")
    pairs = (entry.partition("=") for entry in listing.split("\0")) if ended else ()
    return {name: value for name, _, value in pairs if name and name not in _SHELLS_OWN}
