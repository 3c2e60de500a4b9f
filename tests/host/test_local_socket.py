import asyncio
import ctypes
import sys

import pytest

from loop_desktop.host import local_socket


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has named pipes")
def test_the_pipe_is_open_to_its_owner_alone(tmp_path):
    def access_list():
        security = ctypes.WinDLL("advapi32")
        descriptor = ctypes.create_string_buffer(4096)
        name = (tmp_path / "pipe").read_text()
        assert security.GetFileSecurityW(name, 4, descriptor, 4096, ctypes.byref(ctypes.c_ulong()))
        text = ctypes.c_wchar_p()
        security.ConvertSecurityDescriptorToStringSecurityDescriptorW(descriptor, 1, 4, ctypes.byref(text), None)
        return text.value

    async def hang_up(reader, writer):
        writer.close()

    async def listen_and_look():
        stop = await local_socket.listen(tmp_path, hang_up)
        await asyncio.sleep(0.2)
        try:
            return await asyncio.to_thread(access_list)
        finally:
            stop()

    entries = asyncio.run(listen_and_look()).split("(")[1:]
    assert [entry.split(";")[-1] for entry in entries if entry.startswith("A")] in (["OW)"], ["S-1-3-4)"])
