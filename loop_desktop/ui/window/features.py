"""Every feature. This module is loaded, and each is installed in this order, after the first paint."""

from loop_desktop.ui.attempts import feature as attempts
from loop_desktop.ui.branching import feature as branching
from loop_desktop.ui.changes import feature as changes
from loop_desktop.ui.help import feature as help_menu
from loop_desktop.ui.history import feature as history
from loop_desktop.ui.library import feature as library
from loop_desktop.ui.machines import feature as machines
from loop_desktop.ui.notifier import feature as notifier
from loop_desktop.ui.settings import feature as settings
from loop_desktop.ui.sidebar import feature as sidebar
from loop_desktop.ui.start import feature as start
from loop_desktop.ui.terminal import feature as terminal

FEATURES = (
    settings.install,
    help_menu.install,
    notifier.install,
    machines.install,
    sidebar.install,
    library.install,
    changes.install,
    terminal.install,
    branching.install,
    history.install,
    attempts.install,
    start.install,
)
