"""A stream to another of our processes that only this user can open: a Unix socket, or a named pipe on Windows.

It is known by a private folder. Whoever listens there also holds that folder's lock.
"""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
Serve = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]
StopListening = Callable[[], None]

if sys.platform == "win32":
    import ctypes

    from loop_desktop.host.atomic import write_atomically
    from loop_desktop.host.folder_lock import FolderLock

    _OWNER_ONLY = "D:P(D;;GA;;;NU)(A;;GA;;;OW)"
    """Refuse the network, and allow the pipe's owner alone."""
    _ACCESS_LIST = 4

    async def listen(folder: Path, serve: Serve) -> StopListening:
        """Call `serve` for each connection. The name is random, so that no other user can take it first."""
        name = rf"\\.\pipe\loop-desktop-{os.urandom(16).hex()}"
        loop = asyncio.get_running_loop()
        (server,) = await loop.start_serving_pipe(  # type: ignore[attr-defined]
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader(), serve), name
        )
        await asyncio.to_thread(_keep_to_owner, name)
        await asyncio.to_thread(write_atomically, folder / "pipe", name.encode())
        return server.close  # type: ignore[no-any-return]

    async def connect(folder: Path) -> Streams:
        """Raise `OSError` if nobody listens."""
        name = await asyncio.to_thread(_pipe_name, folder)
        loop = asyncio.get_running_loop()
        reader = asyncio.StreamReader()
        transport, protocol = await loop.create_pipe_connection(  # type: ignore[attr-defined]
            lambda: asyncio.StreamReaderProtocol(reader), name
        )
        return reader, asyncio.StreamWriter(transport, protocol, reader, loop)

    def _keep_to_owner(name: str) -> None:
        """Replace the access list that asyncio's pipes get, under which everyone may open them for reading."""
        security = ctypes.WinDLL("advapi32", use_last_error=True)
        descriptor = ctypes.c_void_p()
        parse = security.ConvertStringSecurityDescriptorToSecurityDescriptorW
        if not parse(_OWNER_ONLY, 1, ctypes.byref(descriptor), None):
            raise ctypes.WinError(ctypes.get_last_error())
        try:
            if not security.SetFileSecurityW(name, _ACCESS_LIST, descriptor):
                raise ctypes.WinError(ctypes.get_last_error())
        finally:
            ctypes.WinDLL("kernel32").LocalFree(descriptor)

    def _pipe_name(folder: Path) -> str:
        """The name that a dead process left may by now be someone else's pipe."""
        lock = FolderLock(folder)
        if not lock.is_refused():
            lock.release()
            raise ConnectionRefusedError
        return (folder / "pipe").read_text()

else:
    import contextlib
    import hashlib
    import stat

    LONGEST_PATH = 100

    async def listen(folder: Path, serve: Serve) -> StopListening:
        """Call `serve` for each connection. The socket lies in the folder, unless its path or its disk forbids that."""
        *better, last = await asyncio.to_thread(socket_paths, folder)
        for path in better:
            with contextlib.suppress(OSError):
                return await _listen_at(path, serve)
        return await _listen_at(last, serve)

    async def connect(folder: Path) -> Streams:
        """Raise `OSError` if nobody listens."""
        for path in await asyncio.to_thread(lambda: list(filter(_is_private, socket_paths(folder)))):
            with contextlib.suppress(FileNotFoundError, ConnectionRefusedError):
                return await asyncio.open_unix_connection(path)
        raise ConnectionRefusedError

    def socket_paths(folder: Path) -> list[Path]:
        """The second does not depend on the environment, since every client must find the same one."""
        digest = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
        paths = folder.absolute() / "socket", Path(f"/tmp/loop-desktop-{os.getuid()}-{digest}/socket")
        return [path for path in paths if len(os.fsencode(path)) <= LONGEST_PATH]

    async def _listen_at(path: Path, serve: Serve) -> StopListening:
        await asyncio.to_thread(_make_room, path)
        server = await asyncio.start_unix_server(serve, path)

        def stop() -> None:
            server.close()
            with contextlib.suppress(OSError):
                path.unlink()
                if path.parent.parent == Path("/tmp"):
                    path.parent.rmdir()

        return stop

    def _make_room(path: Path) -> None:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        if not _is_private(path):
            raise PermissionError(f"{path.parent} is open to other users")
        path.unlink(missing_ok=True)

    def _is_private(path: Path) -> bool:
        try:
            status = path.parent.lstat()
        except OSError:
            return False
        return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077
