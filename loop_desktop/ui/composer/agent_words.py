"""The names that an agent gives its choices."""

from loop_desktop.host.language import tr


def translated(label: str) -> str:
    """The built-in agent names its choices in English, so that they follow a change of language at once."""
    return tr(label) if label.isascii() and label.isprintable() else label
