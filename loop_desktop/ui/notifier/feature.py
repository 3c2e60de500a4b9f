"""Starts telling the user of chats that want them."""

from loop_desktop.ui.notifier.notifier import Notifier
from loop_desktop.ui.shell import Shell


def install(shell: Shell) -> None:
    Notifier(shell)
