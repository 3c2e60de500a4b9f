"""The names that an agent gives its choices."""

from loop_desktop.host.language import tr


def translated(label: str) -> str:
    """The built-in agent speaks English in its own process, and its fixed phrases are in our catalogue."""
    return tr(label) if label.isascii() and label.isprintable() else label
