"""Importing a slow library without holding up the window."""

import asyncio
import threading
from importlib import import_module

# Two threads that import packages with shared, circular dependencies can each be handed a half-made module.
_one_at_a_time = threading.Lock()


async def import_in_background(name: str) -> None:
    def load() -> None:
        with _one_at_a_time:
            import_module(name)

    await asyncio.to_thread(load)
