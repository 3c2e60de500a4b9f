"""Loads asyncio without its TLS, which costs a launch 2% and is never used: HTTPS goes through anyio's own."""

import sys
from importlib import import_module


def load_plain_asyncio() -> None:
    """Call this before any thread starts."""
    if "ssl" in sys.modules:
        return
    sys.modules["ssl"] = None  # type: ignore[assignment]
    try:
        import_module("asyncio")
    finally:
        del sys.modules["ssl"]
