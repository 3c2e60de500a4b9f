"""An agent's name as it is shown."""

from loop_desktop.host.language import tr, translatable

_ORDINARY_WORDS = frozenset({translatable("Built-in")})


def agent_name(stored: str) -> str:
    """A name is stored in English. One that is an ordinary word follows the interface's language."""
    return tr(stored) if stored in _ORDINARY_WORDS else stored
