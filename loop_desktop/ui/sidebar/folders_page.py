"""The settings page for further folders in which to look for chats."""

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import library
from loop_desktop.host.language import tr
from loop_desktop.ui.connecting.paths import choose_path
from loop_desktop.ui.widgets.entry_list import EntryList
from loop_desktop.ui.widgets.settings_form import SettingsForm, without


def add_folders(form: SettingsForm, core: MachineCore) -> None:
    async def add(name: str) -> None:
        await library.set_folders(core, [*await library.folders(core), name])

    async def remove(number: int) -> None:
        await library.set_folders(core, list(without(await library.folders(core), number)))

    def choose() -> None:
        choose_path(form, form.context, core, tr("Choose a folder…"), "", lambda name: entries.attempt(add(name)))

    entries = EntryList(form.context, lambda: library.folders(core), remove)
    entries.offer_button(tr("Add a folder…"), choose)
    form.add_note(
        tr(
            "Loop Desktop finds chats in each agent’s usual folder. If you keep chats elsewhere, add "
            "those folders here."
        )
    )
    form.add_field("folders", entries)
