"""A chat's images and files, through its own routes. The server decides what may be read."""

import os
from urllib.parse import urlencode

from loop_desktop.backends.loop_server.api import Api
from loop_desktop.backends.loop_server.refusals import Unreachable
from loop_desktop.host.errors import UserError


class ServerFiles:
    def __init__(self, api: Api, session_route: str) -> None:
        self._api = api
        self._routes = {True: session_route + "/images", False: session_route + "/files"}

    async def size(self, path: str, *, image: bool) -> int:
        try:
            return await self._size("HEAD", path, image)
        except Unreachable:
            raise
        except UserError:
            # The answer to HEAD has no body, and so no reason.
            return await self._size("GET", path, image)

    async def read(self, path: str, start: int, length: int, *, image: bool) -> bytes:
        if length <= 0:
            return b""
        headers = {"Range": f"bytes={start}-{start + length - 1}"}
        data = bytearray()
        async with self._api.open("GET", self._routes[image], {"path": path}, headers=headers) as response:
            if response.status_code == 416:
                return b""
            # The route for images ignores ranges.
            unwanted = 0 if response.status_code == 206 else start
            async for chunk in response.aiter_bytes():
                data += chunk[unwanted:]
                unwanted = max(0, unwanted - len(chunk))
                if len(data) >= length:
                    break
        return bytes(memoryview(data)[:length])

    def address(self, path: str) -> str:
        # The player would go through a proxy that the environment names.
        if "http_proxy" in os.environ or not self._api.url.startswith("http:"):
            return ""
        return f"{self._api.url.rstrip('/')}{self._routes[False]}?{urlencode({'preview': 1, 'path': path})}"

    async def _size(self, method: str, path: str, image: bool) -> int:
        async with self._api.open(method, self._routes[image], {"path": path}) as response:
            size = response.headers.get("content-length", "")
            if not (size).isdecimal():
                raise self._api.not_loop()
            return int(size)
