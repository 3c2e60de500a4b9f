"""What a window on another computer has lent this core. It is never stored."""

from typing import Any

from msgspec import Struct

from loop_desktop.host.model_profiles import Profile, load_profiles


class Secrets(Struct, frozen=True):
    """These are sent only to a machine for which the user has said so."""

    keys: dict[str, str] = {}
    """By a model server's address."""
    mcp_servers: tuple[dict[str, Any], ...] = ()
    """The fields of each `McpServer`, whose module is not loaded just to read a chat."""


class Lent(Struct):
    models: tuple[Profile, ...] = ()
    secrets: Secrets = Secrets()


LENT = Lent()


def usable_profiles() -> list[Profile]:
    """Return this machine's own models for the built-in agent, and then the lent ones."""
    return list(dict.fromkeys([*load_profiles(), *LENT.models]))
