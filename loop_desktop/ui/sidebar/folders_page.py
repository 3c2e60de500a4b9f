"""The settings page for further folders in which to look for chats."""

from pathlib import Path

from loop_desktop.host.language import tr
from loop_desktop.library.library import Library
from loop_desktop.ui.widgets.entry_list import EntryList
from loop_desktop.ui.widgets.file_dialog import FileDialog
from loop_desktop.ui.widgets.settings_form import SettingsForm, without


def add_folders(form: SettingsForm, library: Library) -> None:
    marks = library.marks

    def keep(folders: tuple[str, ...]) -> None:
        marks.set_folders([Path(folder) for folder in dict.fromkeys(folders)])
        library.refresh()

    def choose() -> None:
        dialog = FileDialog(form, tr("Choose a folder…"), str(Path.home()))
        dialog.setFileMode(FileDialog.FileMode.Directory)
        dialog.fileSelected.connect(lambda name: entries.attempt(lambda: keep((*marks.folders, name))))
        dialog.open()

    entries = EntryList(form.context, lambda: marks.folders, lambda number: keep(without(marks.folders, number)))
    entries.offer_button(tr("Add a folder…"), choose)
    form.add_note(tr("Each agent’s usual folder is always read. Add others here."))
    form.add_field("folders", entries)
