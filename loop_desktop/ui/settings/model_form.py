"""The form that adds a model for the built-in agent."""

import asyncio
import os
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from loop_desktop.host import keys, model_servers
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.host.model_profiles import PROVIDERS, Profile, save_profile
from loop_desktop.ui.settings.work_status import WorkStatus
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.select import Select


class ModelForm(QDialog):
    def __init__(self, server: Profile, saved: Callable[[Profile], None], parent: QWidget) -> None:
        super().__init__(parent.window())
        self._saved = saved
        self._windows: dict[str, int | None] = {}
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Add a model"))
        self.setAccessibleName(self.windowTitle())
        self.resize(min(520, parent.window().width()), 0)
        self.provider = Select()
        self.model = Select(editable=True)
        for name, provider in PROVIDERS.items():
            self.provider.addItem(provider.label, name)
        self.provider.setCurrentIndex(self.provider.findData(server.provider))
        self.url = QLineEdit(server.base_url)
        self.key = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.send_variable = QCheckBox()
        self.size_field = QLineEdit(placeholderText=tr("Tokens; leave empty if unknown"))
        self.status = WorkStatus()
        self.list_button = QPushButton(tr("List models"))
        self.test_button = QPushButton(tr("Test connection"))
        self.save_button = QPushButton(tr("Save"))
        self._lay_out()
        self.provider.currentIndexChanged.connect(self._describe)
        self.url.textChanged.connect(self._describe)
        self.model.currentTextChanged.connect(self._fill_window)
        self.list_button.clicked.connect(self.list_models)
        self.test_button.clicked.connect(lambda: self.status.begin(self._test()))
        self.save_button.clicked.connect(lambda: self.status.begin(self._save()))
        self.finished.connect(self.status.stop)
        self._describe()

    def _lay_out(self) -> None:
        models = QHBoxLayout()
        form = QFormLayout()
        buttons = QHBoxLayout()
        self.model.setMinimumContentsLength(8)
        self.model.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        models.addWidget(self.model, 1)
        models.addWidget(self.list_button)
        form.setSpacing(10)
        form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for title, field in (
            (tr("Provider"), self.provider),
            (tr("URL"), self.url),
            (tr("Key"), self.key),
            (tr("Model"), self.model),
            (tr("Context window"), self.size_field),
        ):
            field.setAccessibleName(title)
            if field is self.model:
                form.addRow(title, models)
            else:
                form.addRow(title, field)
            if field is self.key:
                form.addRow(self.send_variable)
        cancel = QPushButton(tr("Cancel"))
        cancel.clicked.connect(self.reject)
        self.save_button.setObjectName("primary")
        buttons.addWidget(self.test_button)
        buttons.addStretch(1)
        buttons.addWidget(cancel)
        buttons.addWidget(self.save_button)
        self.status.setMinimumHeight(52)
        column = QVBoxLayout(self)
        column.setContentsMargins(20, 18, 20, 16)
        column.setSpacing(12)
        column.addWidget(plain_text.label(self.windowTitle(), "question"))
        column.addLayout(form)
        column.addWidget(self.status, 1)
        column.addLayout(buttons)
        self.save_button.setDefault(True)

    def list_models(self) -> None:
        self.status.begin(self._list())

    def _describe(self) -> None:
        provider = PROVIDERS[self.provider.currentData()]
        self.url.setPlaceholderText(provider.url)
        inherited = bool(os.environ.get(provider.variable))
        self.send_variable.setText(tr("Send {variable} to this server", variable=provider.variable))
        self.send_variable.setChecked(False)
        self.send_variable.setVisible(inherited and not self._is_providers_own())
        if inherited and self._is_providers_own():
            self.key.setPlaceholderText(tr("Leave empty to use {variable}", variable=provider.variable))
        else:
            self.key.setPlaceholderText(tr("Leave empty if the server needs none"))

    def _is_providers_own(self) -> bool:
        return self.url.text().strip().rstrip("/") in ("", PROVIDERS[self.provider.currentData()].url)

    def _fill_window(self, model: str) -> None:
        if model in self._windows:
            self.size_field.setText(str(self._windows[model] or ""))

    def _profile(self, *, needs_model: bool = True) -> Profile:
        model = self.model.currentText().strip()
        size = "".join(self.size_field.text().replace(",", "").split())
        if needs_model and not model:
            raise UserError(tr("Choose a model, or type its name."))
        if size and not (size.isdecimal() and len(size) < 12):
            raise UserError(tr("The context window must be a positive number of tokens."))
        provider = self.provider.currentData()
        url = self.url.text().strip()
        typed = self.key.text().strip()
        inherited = os.environ.get(PROVIDERS[provider].variable, "").strip()
        inherits = self._is_providers_own() or self.send_variable.isChecked() or bool(typed and typed == inherited)
        return Profile(provider, model if needs_model else "", url, int(size) if size else None, inherits)

    def _key_for(self, profile: Profile) -> str | None:
        if self.send_variable.isChecked():
            ticked = os.environ.get(PROVIDERS[profile.provider].variable)
        else:
            ticked = None
        return self.key.text().strip() or ticked

    async def _list(self) -> None:
        server = self._profile(needs_model=False)
        typed = self.model.currentText()
        found = await model_servers.list_models(server, self._key_for(server))
        self._windows = {profile.model: profile.context_window for profile in found}
        self.model.clear()
        self.model.addItems(list(self._windows))
        if typed in self._windows:
            self.model.setCurrentText(typed)
        self.status.say(plural(len(found), "The server has {n} model.", "The server has {n} models."))

    async def _test(self) -> None:
        profile = self._profile()
        await model_servers.check_connection(profile, self._key_for(profile))
        self.status.say(tr("The model answered."), "success")

    async def _save(self) -> None:
        profile = self._profile()
        key = self.key.text().strip()
        if key and key != os.environ.get(PROVIDERS[profile.provider].variable, "").strip():
            await keys.save_key(profile, key)
        await asyncio.to_thread(save_profile, profile)
        self.status.let_finish()
        self.accept()
        self._saved(profile)
