"""A section of the settings, which is built only when they are opened."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from loop_desktop.ui.widgets.settings_form import SettingsForm

FillPage = Callable[["SettingsForm"], None]


class SettingsPage(Struct, frozen=True):
    title: str
    fill: FillPage
    icon: str
    """The name of one of Lucide's."""
    is_per_machine: bool = False
    """Each machine has its own, and `fill` shows that of `form.machine`."""
