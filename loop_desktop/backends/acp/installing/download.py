"""Fetching a file from the web."""

import asyncio
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

if TYPE_CHECKING:
    import httpx2

_PATIENCE_SECONDS = 30
_PIECE_BYTES = 1 << 18


class Piece(NamedTuple):
    data: bytes
    done: int
    total: int
    """0 if the server does not say."""


async def pieces_of(url: str, most_megabytes: int) -> AsyncGenerator[Piece]:
    """Yield a file as it arrives, or raise `UserError`."""
    client = await asyncio.to_thread(_client_for, url)
    import httpx2

    done = 0
    try:
        async with client, client.stream("GET", url) as response:
            if not response.is_success:
                raise UserError(tr("{url} answered with status {code}.", url=url, code=response.status_code))
            length = response.headers.get("content-length", "")
            total = int(length) if length.isdecimal() else 0
            async for data in response.aiter_bytes(_PIECE_BYTES):
                done += len(data)
                if done > most_megabytes << 20:
                    raise UserError(tr("{url} is larger than {n} MB.", url=url, n=most_megabytes))
                yield Piece(data, done, total)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = str(error) or type(error).__name__
        raise UserError(tr("{url} could not be fetched: {reason}", url=url, reason=cause)) from error


def _client_for(url: str) -> "httpx2.AsyncClient":
    """Loading the library and the certificates takes several frames."""
    import httpx2

    from loop_desktop.host.proxies import is_this_computer, transport_to

    async def require_encryption(request: httpx2.Request) -> None:
        if request.url.scheme != "https" and not is_this_computer(request.url.host):
            raise UserError(tr("{url} is not encrypted, so nothing is fetched from it.", url=request.url))

    try:
        urlsplit(url)
    except ValueError as error:
        raise UserError(tr("{url} could not be fetched: {reason}", url=url, reason=error)) from error
    return httpx2.AsyncClient(
        timeout=_PATIENCE_SECONDS,
        follow_redirects=True,
        transport=transport_to(url),
        event_hooks={"request": [require_encryption]},
    )
