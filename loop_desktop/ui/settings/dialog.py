"""All settings on one scrolling page."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QHBoxLayout, QLineEdit, QPushButton, QScrollArea, QVBoxLayout, QWidget

from loop_desktop.chats.agents import choice_named, known_agents
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.model_profiles import Profile, load_profiles, remove_profile
from loop_desktop.host.settings import LARGEST_TEXT, SMALLEST_TEXT
from loop_desktop.library.marks import MarkStore
from loop_desktop.markup.inline import is_web_address
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.translations import LANGUAGES
from loop_desktop.ui.settings.model_form import ModelForm
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import Select
from loop_desktop.ui.widgets.entry_list import EntryList
from loop_desktop.ui.widgets.file_dialog import FileDialog

FIELD_WIDTH = 200


class SettingsDialog(QDialog):
    def __init__(
        self, context: Context, marks: MarkStore, folders_changed: Callable[[], None], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._context, self._marks, self._folders_changed = context, marks, folders_changed
        self.fields: dict[str, QWidget] = {}
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Settings"))
        self.resize(min(580, parent.width()), min(820, parent.height() - 24))
        page = QWidget()
        self._column = QVBoxLayout(page)
        self._column.setContentsMargins(24, 4, 16, 24)
        self._column.setSpacing(9)
        self._add_preferences()
        self._add_agents()
        self._add_sources()
        self._column.addStretch(1)
        area = QScrollArea(widgetResizable=True)
        area.setObjectName("bare")
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setWidget(page)
        frame = QVBoxLayout(self)
        frame.setContentsMargins(0, 0, 0, 0)
        frame.addWidget(area)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        """No button is the default one, which Enter in any field would press."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(
            button := self.focusWidget(), QPushButton
        ):
            button.click()
        else:
            super().keyPressEvent(event)

    def _add_preferences(self) -> None:
        system = tr("Follow the system")
        self._heading(tr("Appearance"))
        self._choice("appearance", tr("Theme"), {"system": system, "light": tr("Light"), "dark": tr("Dark")})
        self._choice("language", tr("Language"), {"": system, **LANGUAGES})
        self._choice("text_size", tr("Text size"), {n: f"{n} px" for n in range(SMALLEST_TEXT, LARGEST_TEXT + 1)})
        self._choice("motion", tr("Animations"), {"system": system, "full": tr("On"), "reduced": tr("Off")})
        self._heading(tr("Chats"))
        self._switch("show_thinking", tr("Show thinking"))
        self._switch("notifications", tr("Notify me when a chat waits or finishes"))
        self._switch("remote_images", tr("Always load remote images"))
        self._note(tr("The address of an image in a reply can carry data out of this computer."))
        editor = QLineEdit(self._context.settings.current.editor, placeholderText=tr("The first one found"))
        editor.editingFinished.connect(lambda: self._context.change(editor=editor.text().strip()))
        self._labelled("editor", tr("Editor command"), editor)

    def _add_agents(self) -> None:
        self._heading(tr("Agents"))
        for agent in known_agents():
            state = plain_text.LineLabel("muted")
            state.setText(tr("Installed") if agent.installed else tr("Not installed"))
            state.setToolTip(plain_text.tooltip(agent.install_hint))
            self._labelled(agent.choice[0], agent.label, state)
        self._texts("agent_commands", tr("The command of another ACP agent"), choice_named)
        self._heading(tr("Models for the built-in agent"))
        models = EntryList(
            self._context,
            lambda: [f"{profile.model} · {profile.url}" for profile in load_profiles()],
            lambda number: remove_profile(load_profiles()[number]),
        )

        def add_model() -> None:
            form = ModelForm(Profile("openai"), lambda _: models.refresh(), self)
            form.save_button.setText(tr("Save"))
            form.open()

        models.offer_button(tr("Add a model…"), add_model)
        self._put("models", models)

    def _add_sources(self) -> None:
        self._heading(tr("Loop servers"))
        self._texts(
            "loop_servers", tr("An address, such as {example}", example="http://127.0.0.1:3080"), _check_address
        )
        self._heading(tr("History folders"))
        self._note(tr("Each agent’s usual folder is always read. Add others here."))
        marks = self._marks
        folders = EntryList(
            self._context, lambda: marks.folders, lambda n: self._set_folders(_without(marks.folders, n))
        )

        def choose_folder() -> None:
            dialog = FileDialog(self, tr("Choose a folder…"), str(Path.home()))
            dialog.setFileMode(FileDialog.FileMode.Directory)
            dialog.fileSelected.connect(lambda name: folders.attempt(lambda: self._set_folders((*marks.folders, name))))
            dialog.open()

        folders.offer_button(tr("Add a folder…"), choose_folder)
        self._put("folders", folders)

    def _set_folders(self, folders: tuple[str, ...]) -> None:
        self._marks.set_folders([Path(folder) for folder in dict.fromkeys(folders)])
        self._folders_changed()

    def _heading(self, title: str) -> None:
        self._column.addSpacing(14)
        self._column.addWidget(plain_text.label(title, "title"))

    def _note(self, text: str) -> None:
        self._column.addWidget(plain_text.label(text, "muted"))

    def _put(self, name: str, field: QWidget) -> None:
        self.fields[name] = field
        self._column.addWidget(field)

    def _labelled(self, name: str, title: str, field: QWidget) -> None:
        self.fields[name] = field
        field.setAccessibleName(title)
        field.setFixedWidth(FIELD_WIDTH)
        row = QHBoxLayout()
        row.addWidget(plain_text.label(title), 1)
        row.addWidget(field)
        self._column.addLayout(row)

    def _choice(self, name: str, title: str, choices: Mapping[str, str] | Mapping[int, str]) -> None:
        select = Select()
        for value, label in choices.items():
            select.addItem(label, value)
        select.setCurrentIndex(max(0, select.findData(getattr(self._context.settings.current, name))))
        select.activated.connect(lambda: self._context.change(**{name: select.currentData()}))
        self._labelled(name, title, select)

    def _switch(self, name: str, title: str) -> None:
        box = QCheckBox(title)
        box.setChecked(getattr(self._context.settings.current, name))
        box.toggled.connect(lambda on: self._context.change(**{name: on}))
        self._put(name, box)

    def _texts(self, name: str, placeholder: str, check: Callable[[str], object]) -> None:
        def current() -> tuple[str, ...]:
            return tuple(getattr(self._context.settings.current, name))

        def add(text: str) -> None:
            check(text)
            self._context.change(**{name: tuple(dict.fromkeys((*current(), text)))})

        entries = EntryList(self._context, current, lambda n: self._context.change(**{name: _without(current(), n)}))
        entries.offer_field(placeholder, add)
        self._put(name, entries)


def _without(texts: list[str] | tuple[str, ...], number: int) -> tuple[str, ...]:
    return (*texts[:number], *texts[number + 1 :])


def _check_address(text: str) -> None:
    if not is_web_address(text):
        raise UserError(tr("A server’s address starts with http:// or https://."))
