"""Talking to one MCP server. The `mcp` SDK is slow to load, so this is imported late."""

import asyncio
import contextlib
import functools
import json
import logging
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import IO, Any, TextIO, cast

import httpx2
from mcp import Client, StdioServerParameters, types
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from loop_desktop.host.json_rpc import Json
from loop_desktop.host.keys import without_keys
from loop_desktop.host.language import tr
from loop_desktop.host.mcp_definitions import by_name
from loop_desktop.host.proxies import transport_to

_MOST_PAGES = 100
_LISTEN_SECONDS = 5

# Each failure is reported in a sentence; the SDK would add a traceback.
logging.getLogger("mcp").setLevel(logging.CRITICAL)


@contextlib.asynccontextmanager
async def connected(
    server: Json, folder: Path, errors: IO[bytes], tools_changed: Callable[[], None] = lambda: None
) -> AsyncIterator[Client]:
    """`server` is in ACP's form. A program gets its own variables and the SDK's few safe ones, so none of our keys."""

    def http_client(*_: object, **options: Any) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(transport=transport_to(server["url"]), **options)

    async def on_message(message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            tools_changed()

    headers = by_name(server.get("headers"))
    transport: Any
    async with contextlib.AsyncExitStack() as stack:
        if server.get("type") == "http":
            hooks: Json = {"response": [functools.partial(_note_failure, errors)]}
            http = http_client(headers=headers, timeout=httpx2.Timeout(30, read=None), event_hooks=hooks)
            transport = streamable_http_client(server["url"], http_client=await stack.enter_async_context(http))
        elif server.get("type") == "sse":
            transport = sse_client(server["url"], headers=headers, httpx_client_factory=http_client)
        else:
            env = by_name(server.get("env"))
            program = StdioServerParameters(command=server["command"], args=server.get("args", []), env=env, cwd=folder)
            transport = stdio_client(program, cast(TextIO, errors))
        client = await stack.enter_async_context(Client(transport, message_handler=on_message))
        # A newer server tells of changes only once it is asked to. An older one does so anyway, and refuses this.
        with contextlib.suppress(Exception):
            async with asyncio.timeout(_LISTEN_SECONDS):
                await stack.enter_async_context(client.listen(tools_list_changed=True))
        yield client


async def _note_failure(errors: IO[bytes], response: httpx2.Response) -> None:
    """The SDK's own error does not give the status."""
    if response.is_error:
        errors.seek(0)
        errors.truncate()
        errors.write(_advice_on(response).encode())


def _advice_on(response: httpx2.Response) -> str:
    status = f"HTTP {response.status_code} {response.reason_phrase}"
    if response.status_code in (401, 403):
        return tr("{status}. Give it a valid token in a header: signing in is not supported.", status=status)
    return tr("{status}. Check the address, and whether it speaks HTTP or SSE.", status=status)


async def list_tools(client: Client) -> list[Json]:
    """Return them as the protocol has them."""
    tools: list[Json] = []
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor, cache_mode="bypass")
        tools += (tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in page.tools)
        cursor = page.next_cursor
        if not cursor:
            break
    return tools


async def call_tool(client: Client, name: str, arguments: Json) -> tuple[str, bool]:
    """Return the result's text, and whether it is a failure."""
    result = await client.call_tool(name, arguments)
    texts = [_in_words(block) for block in result.content]
    if not texts and result.structured_content is not None:
        texts = [json.dumps(result.structured_content, ensure_ascii=False)]
    return "\n".join(texts), bool(result.is_error)


def cause_of(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
        return tr("The connection failed. Check the address, and that the server is running.")
    if isinstance(error, httpx2.HTTPStatusError):
        return _advice_on(error.response)
    if str(error) == "Connection closed":
        return tr("It exited, or closed the connection.")
    return without_keys(str(error) or type(error).__name__)


def _in_words(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink(uri=uri):
            return str(uri)
    return f"[Content of the kind {block.type} is left out.]"
