"""Waiting for disks and decoders away from the window's thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_pool = ThreadPoolExecutor(3, "files")


async def in_thread(work: Callable[[], T]) -> T:
    return await asyncio.wrap_future(_pool.submit(work))
