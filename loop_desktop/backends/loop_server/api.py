"""Requests to one Loop server. Every failure leaves here as a `UserError`."""

import asyncio
import ipaddress
import json
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx
from httpx_sse import EventSource, SSEError

from loop_desktop.backends.loop_server.refusals import ServerRefusal, Unreachable
from loop_desktop.backends.transcripts.records import mapping, string
from loop_desktop.host.decoding import parse_json
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

DEFAULT_URL = "http://127.0.0.1:3080"
Json = dict[str, Any]
_SAVE_RETRIES = 5


class Waits(NamedTuple):
    """In seconds."""

    reply: float = 30
    slow_reply: float = 180
    """Compaction and Stop hold their request open until they are done."""
    silence: float = 45
    opening: float = 30
    """For a stream's first frame, which heartbeats cannot stand in for."""
    first_retry: float = 1.5
    last_retry: float = 30
    notice: float = 2
    delivery: float = 20
    receipt: float = 3
    burst: float = 0.05
    cursor: float = 1
    """For the list stream's first frame, before the lists are fetched without it."""


USUAL_WAITS = Waits()


def route(*segments: str) -> str:
    return "/api/" + "/".join(quote(segment, safe="") for segment in segments)


def address(url: str) -> httpx.URL:
    """Return the server's origin from what the user typed, with or without a scheme or path."""
    try:
        parsed = httpx.URL(url.strip() if "://" in url else "http://" + url.strip())
        if parsed.scheme in ("http", "https") and parsed.host and 0 <= (parsed.port or 0) < 65536:
            return httpx.URL(scheme=parsed.scheme, host=parsed.host, port=parsed.port)
    except (httpx.InvalidURL, ValueError):
        pass
    raise UserError(tr("{url} is not a server's address. It should look like {usual}.", url=url, usual=DEFAULT_URL))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Api:
    def __init__(self, url: str, waits: Waits = USUAL_WAITS) -> None:
        origin = address(url)
        self.url = str(origin)
        self.waits = waits
        self.is_local = _is_loopback(origin.host)
        self._client = httpx.AsyncClient(
            base_url=origin,
            # The server has no authentication, and a proxy would see every prompt.
            trust_env=not self.is_local,
            follow_redirects=False,
            # Loading the certificates holds the window up, and plain HTTP has no use for them.
            verify=origin.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            # Each open chat holds one connection. A kept one may be closed just as it is used, which loses a reply.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        )

    async def close(self) -> None:
        await self._client.aclose()

    def not_loop(self) -> UserError:
        return UserError(tr("The server at {url} is not Loop.", url=self.url))

    async def get(self, path: str, **query: str | int) -> Any:
        async with self.open("GET", path, query) as response:
            return await self._json(response)

    async def send(self, method: str, path: str, body: Json | None = None, *, slow: bool = False) -> Json:
        wait = self.waits.slow_reply if slow else None
        # The server saves after every reply and batch of tools, and refuses commands meanwhile.
        for attempt in range(_SAVE_RETRIES):
            try:
                return await self._send(method, path, body, wait)
            except ServerRefusal as refusal:
                if refusal.code != "pending_save":
                    raise
            await asyncio.sleep(self.waits.burst * 2**attempt)
        return await self._send(method, path, body, wait)

    async def _send(self, method: str, path: str, body: Json | None, wait: float | None) -> Json:
        async with self.open(method, path, body=body, wait=wait) as response:
            if response.status_code == 204:
                return {}
            return mapping(await self._json(response))

    async def frames(self, path: str, **query: str | int) -> AsyncGenerator[Json, None]:
        """Yield a stream's frames until it ends. One that does not parse is empty."""
        headers = {"Accept": "text/event-stream"}
        async with self.open("GET", path, query, headers=headers, wait=self.waits.silence) as response:
            if "text/event-stream" not in response.headers.get("content-type", ""):
                raise self.not_loop()
            async for event in EventSource(response).aiter_sse():
                if event.event == "message" and event.data:
                    yield mapping(parse_json(event.data.encode()))
                    # A burst that is already buffered would otherwise hold the window.
                    await asyncio.sleep(0)

    @asynccontextmanager
    async def open(
        self,
        method: str,
        path: str,
        query: Mapping[str, str | int] | None = None,
        *,
        body: Json | None = None,
        headers: Mapping[str, str] | None = None,
        wait: float | None = None,
    ) -> AsyncIterator[httpx.Response]:
        if self._client.is_closed:
            raise UserError(tr("The connection to the Loop server is closed."))
        sent = {**(headers or {}), **({} if body is None else {"Content-Type": "application/json"})}
        content = None if body is None else json.dumps(body).encode()
        timeout = httpx.Timeout(self.waits.reply, read=wait or self.waits.reply)
        try:
            async with self._client.stream(
                method, path, params=query or None, content=content, headers=sent, timeout=timeout
            ) as response:
                if not response.is_success and response.status_code != 416:
                    raise self._refusal(response.status_code, await response.aread())
                yield response
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise Unreachable(tr("The certificate of {url} is not trusted.", url=self.url)) from error
            raise Unreachable(
                tr("No Loop server answers at {url}. Start one with “loop web”.", url=self.url)
            ) from error
        except (httpx.RequestError, SSEError) as error:
            raise Unreachable(tr("The server at {url} stopped answering.", url=self.url)) from error

    async def _json(self, response: httpx.Response) -> Any:
        value = parse_json(await response.aread())
        if not isinstance(value, dict | list):
            raise self.not_loop()
        return value

    def _refusal(self, status: int, body: bytes) -> UserError:
        if status == 401:
            return UserError(tr("The server at {url} asks for a login, which is not supported.", url=self.url))
        if 300 <= status < 400:
            return UserError(tr("The server at {url} redirects elsewhere, which is not followed.", url=self.url))
        error = mapping(parse_json(body))
        code = string(error.get("code"))
        if code:
            return ServerRefusal(code, string(error.get("message")))
        return self.not_loop()
