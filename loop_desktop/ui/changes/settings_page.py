"""The settings of checkpoints, and the way back to what an undo or a discard replaced."""

from pathlib import Path

from PySide6.QtCore import QDateTime, QLocale
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import undo
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.ui.base import tasks
from loop_desktop.ui.connecting.paths import choose_path
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.select import Select
from loop_desktop.ui.widgets.settings_form import SettingsForm

DAYS = (7, 30, 90, 365)
GIGABYTES = (1, 2, 5, 20, 100)


def add_checkpoint_settings(form: SettingsForm, core: MachineCore) -> None:
    context = form.context
    current = form.settings
    form.add_switch("checkpoints", tr("Take a checkpoint of the project before and after each turn, for Undo"))
    days = {n: plural(n, "{n} day", "{n} days") for n in sorted({*DAYS, current.checkpoint_days})}
    form.add_choice("checkpoint_days", tr("Keep checkpoints for"), days)
    quotas = sorted({*(1024 * size for size in GIGABYTES), current.checkpoint_megabytes})
    form.add_choice("checkpoint_megabytes", tr("Most disk space to use"), {n: f"{n / 1024:.3g} GB" for n in quotas})
    size = plain_text.label(name="muted")
    form.add_field("checkpoint_size", size)
    copies = _SafetyCopies(form, core)
    form.add_field("safety_copies", copies)

    async def measure() -> None:
        taken = await undo.size_of_checkpoints(core)
        words = QLocale().formattedDataSize(taken, 1, QLocale.DataSizeFormat.DataSizeTraditionalFormat)
        size.setText(
            tr(
                "Checkpoints use {size} now. Files that you undo or discard are backed up for at least 30 days.",
                size=words,
            )
        )
        copies.offer(await undo.safety_copies(core))

    def apply_limits() -> None:
        settings = form.settings
        if (settings.checkpoint_days, settings.checkpoint_megabytes) != limits:
            tidying = undo.tidy_checkpoints(core, settings.checkpoint_days, settings.checkpoint_megabytes)
            tasks.start(tidying, context.show_toast)

    # Lower limits delete checkpoints, so they act only once the user has settled on them.
    limits = (current.checkpoint_days, current.checkpoint_megabytes)
    form.destroyed.connect(apply_limits)
    form.destroyed.connect(tasks.start(measure(), context.show_toast).cancel)


class _SafetyCopies(QWidget):
    def __init__(self, form: SettingsForm, core: MachineCore) -> None:
        super().__init__(form)
        self._core = core
        self._context = form.context
        self._copies: list[undo.SafetyCopy] = []
        self.choice = Select()
        self.choice.setAccessibleName(tr("Backups of files that you undid or discarded"))
        self.choice.setSizeAdjustPolicy(Select.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        save = QPushButton(tr("Save a copy…"))
        save.setAutoDefault(False)
        save.clicked.connect(self._choose_folder)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.choice, 1)
        row.addWidget(save)
        self.hide()

    def offer(self, copies: list[undo.SafetyCopy]) -> None:
        self._copies = copies
        for copy in copies:
            moment = QLocale().toString(QDateTime.fromMSecsSinceEpoch(copy.time), QLocale.FormatType.ShortFormat)
            self.choice.addItem(f"{moment} · {copy.folder.name} · {some_of(tuple(copy.paths))[:80]}")
        self.setVisible(bool(copies))

    def _choose_folder(self) -> None:
        context = self._context
        copy = self._copies[self.choice.currentIndex()]

        async def save(parent: str) -> None:
            folder = await undo.save_safety_copy(self._core, copy, Path(parent))
            context.show_toast(tr("Saved in {path}", path=folder))

        def chosen(parent: str) -> None:
            tasks.start(save(parent), context.show_toast)

        choose_path(self, context, self._core, tr("Choose a folder…"), "", chosen)
