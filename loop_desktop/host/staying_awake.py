"""Keeping this computer from going to sleep for lack of input. The user can still put it to sleep."""

import asyncio
import sys

if sys.platform == "win32":
    import ctypes

    _CONTINUOUS = 0x80000000
    _SYSTEM_REQUIRED = 0x1

    async def stay_awake() -> None:
        """Hold idle sleep off until cancelled."""
        set_state = ctypes.windll.kernel32.SetThreadExecutionState
        set_state(ctypes.c_uint(_CONTINUOUS | _SYSTEM_REQUIRED))
        try:
            await asyncio.Event().wait()
        finally:
            set_state(ctypes.c_uint(_CONTINUOUS))

else:
    import contextlib

    from loop_desktop.host.errors import UserError
    from loop_desktop.host.language import tr
    from loop_desktop.host.processes import DEVNULL, spawn

    async def stay_awake() -> None:
        """Hold idle sleep off until cancelled. Where the system has no program for that, do nothing."""
        if sys.platform == "darwin":
            holder = ["caffeinate", "-i"]
        else:
            holder = ["systemd-inhibit", "--what=idle", "--who=Loop Desktop", f"--why={tr('An agent is working')}"]
        with contextlib.suppress(UserError):
            # `cat` ends when its input closes, however this process ends.
            async with await spawn([*holder, "cat"], stdout=DEVNULL, stderr=DEVNULL) as child:
                await child.process.wait()
