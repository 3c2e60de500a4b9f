"""Ties a process and its descendants to our own life, so that they end even when we are killed."""

import asyncio
import contextlib
import subprocess
import sys

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _EXTENDED_LIMITS = 9
    _KILL_ON_CLOSE = 0x2000
    _SET_QUOTA_TERMINATE_AND_RESUME = 0x0901
    _ACCOUNTING = 1
    _TICK = 0.02
    START_FLAGS = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP | 0x4
    """The last is CREATE_SUSPENDED: a child must not start children of its own before it is in its job."""

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
            ("io", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    class _Accounts(ctypes.Structure):
        """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

        _fields_ = (
            ("times", ctypes.c_int64 * 4),
            ("page_faults", wintypes.DWORD),
            ("total", wintypes.DWORD),
            ("active", wintypes.DWORD),
            ("ended", wintypes.DWORD),
        )

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE

    class ProcessTree:
        """A job object, whose processes Windows ends when our handle to it closes."""

        def __init__(self, pid: int) -> None:
            self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            limits = _Limits(flags=_KILL_ON_CLOSE)
            size = ctypes.sizeof(limits)
            if not _kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, ctypes.byref(limits), size):
                raise ctypes.WinError(ctypes.get_last_error())
            process = wintypes.HANDLE(_kernel.OpenProcess(_SET_QUOTA_TERMINATE_AND_RESUME, False, pid))
            try:
                if not _kernel.AssignProcessToJobObject(self._job, process):
                    raise ctypes.WinError(ctypes.get_last_error())
                ctypes.windll.ntdll.NtResumeProcess(process)
            finally:
                _kernel.CloseHandle(process)

        async def end(self, grace: float, input_pipe: asyncio.StreamWriter | None) -> None:
            """There is no signal to send, so closing its input is the only way to ask a program to exit."""
            if input_pipe:
                input_pipe.close()
                await self._empty(grace)
            _kernel.TerminateJobObject(self._job, 1)
            await self._empty(1)
            _kernel.CloseHandle(self._job)

        async def _empty(self, seconds: float) -> None:
            accounts = _Accounts()
            size = ctypes.sizeof(accounts)
            for _ in range(round(seconds / _TICK)):
                _kernel.QueryInformationJobObject(self._job, _ACCOUNTING, ctypes.byref(accounts), size, None)
                if not accounts.active:
                    return
                await asyncio.sleep(_TICK)

else:
    _TICK = 0.05
    START_FLAGS = 0
    # Agents start commands in groups of their own, so signalling one group is not enough.
    _GUARD = """
    below() { for child in $(cat /proc/$1/task/*/children || pgrep -P $1); do echo $child; below $child; done; }
    signal() { none=1; for pid in $all; do kill -s $1 -- -$pid && none=0; done; return $none; }
    read -r ticks || ticks=10
    all="$1 $(below $1)"
    signal TERM
    while [ $ticks -gt 0 ] && signal 0; do sleep 0.05; ticks=$((ticks - 1)); done
    all="$all $(below $1)"
    signal KILL
    """

    class ProcessTree:
        """A small shell that waits on a pipe from us. The pipe closes however we end, and it then ends the tree."""

        def __init__(self, pid: int) -> None:
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, "loop-desktop-guard", str(pid)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={"PATH": "/usr/bin:/bin:/run/current-system/sw/bin"},
                start_new_session=True,
            )

        async def end(self, grace: float, input_pipe: asyncio.StreamWriter | None) -> None:
            assert self._guard.stdin
            with contextlib.suppress(OSError), self._guard.stdin as pipe:
                pipe.write(b"%d\n" % round(grace / _TICK))
            while self._guard.poll() is None:
                await asyncio.sleep(0.01)
