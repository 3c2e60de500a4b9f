"""The card above a History: the check, how the search for the turn that broke it goes, and each run's output."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAccessible, QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QLineEdit, QPlainTextEdit, QProgressBar, QVBoxLayout

from loop_desktop.core.requests.history import Outcome, Progress, Trial
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.dates import time_of_day
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, Glyph
from loop_desktop.ui.widgets.select import Select

_NARROW = 520


class CheckCard(QFrame):
    start_wanted = Signal(str)
    stop_wanted = Signal()
    output_wanted = Signal()
    """The output of the run that is chosen in `trials` is on show, and may have changed."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.progress: Progress | None = None
        self.setObjectName("card")
        self.setAccessibleName(tr("Check"))
        set_role(self, QAccessible.Role.Grouping)
        self.check = QLineEdit(placeholderText=tr("A command that fails now, such as pytest -q"))
        self.check.setAccessibleName(tr("Check"))
        self.check.setFont(font(13, mono=True))
        self.check.returnPressed.connect(self._start)
        self.button = FlatButton(context)
        self.button.variant = "outlined"
        self.button.clicked.connect(self._press)
        self._tick = Glyph(context, "check", "success")
        self.status = plain_text.StatusLabel()
        self.output_button = FlatButton(context, tr("Show output"), muted=True)
        self.output_button.clicked.connect(lambda: self._show_output(self.output.isHidden()))
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(tr("Runs of the check"))
        self.trials = Select()
        self.trials.setAccessibleName(tr("Runs of the check"))
        self.trials.setSizeAdjustPolicy(Select.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.trials.activated.connect(self.output_wanted)
        self.output: QPlainTextEdit = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.output.setObjectName("field")
        self.output.setAccessibleName(tr("Output of the check"))
        self.output.setFont(font(12, mono=True))
        self.output.setFixedHeight(160)
        self._lay_out()
        self._show_output(False)
        self.show_progress(None)

    @property
    def is_running(self) -> bool:
        return bool(self.progress and self.progress.outcome is Outcome.RUNNING)

    def show_progress(self, progress: Progress | None) -> None:
        was_running = self.is_running
        is_new = progress != self.progress
        self.progress = progress
        if progress and (self.is_running or not self.check.text()):
            self.check.setText(progress.check)
        self.check.setReadOnly(self.is_running)
        self.button.set_label(tr("Stop") if self.is_running else tr("Find the turn that broke it"))
        self.button.set_look("square" if self.is_running else "search", accented=False)
        self._tick.setVisible(bool(progress and progress.culprit))
        self._bar.setVisible(self.is_running)
        self.output_button.setVisible(bool(progress and progress.trials))
        if progress is None:
            self.status.hide()
        elif is_new:
            self.status.say(_status_of(progress), "caution" if progress.outcome is Outcome.UNCLEAR else "")
            self._bar.setMaximum(max(1, progress.most_runs))
            self._bar.setValue(progress.runs)
            self._list_trials(progress.trials)
            if self.is_running != was_running:
                self._show_output(self.is_running or (bool(progress.trials) and progress.outcome is Outcome.UNCLEAR))
        if not self.output.isHidden():
            self.output_wanted.emit()

    def take_output(self, text: str) -> None:
        """The end stays in sight unless the reader has scrolled away from it."""
        bar = self.output.verticalScrollBar()
        if text != self.output.toPlainText():
            place = None if bar.value() == bar.maximum() else bar.value()
            self.output.setPlainText(text)
            bar.setValue(bar.maximum() if place is None else place)

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self._grid.removeWidget(self.button)
        if self.width() < _NARROW:
            self._grid.addWidget(self.button, 1, 1, Qt.AlignmentFlag.AlignLeft)
        else:
            self._grid.addWidget(self.button, 0, 2)

    def _lay_out(self) -> None:
        title = plain_text.label(tr("Check"), "title")
        title.setWordWrap(False)
        self._grid = QGridLayout()
        self._grid.addWidget(title, 0, 0)
        self._grid.addWidget(self.check, 0, 1)
        self._grid.addWidget(self.button, 0, 2)
        self._grid.setColumnStretch(1, 1)
        self.status.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        status = QHBoxLayout()
        status.addWidget(self._tick)
        status.addWidget(self.status, 1)
        status.addWidget(self.output_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 13, 16, 13)
        column.setSpacing(8)
        column.addLayout(self._grid)
        column.addLayout(status)
        for widget in (self._bar, self.trials, self.output):
            column.addWidget(widget)

    def _list_trials(self, trials: tuple[Trial, ...]) -> None:
        """The latest is chosen, unless the reader has gone back to an earlier one."""
        chosen = self.trials.currentIndex()
        follows = chosen >= min(self.trials.count(), len(trials)) - 1
        verdicts = {None: tr("Running"), True: tr("Passed"), False: tr("Failed")}
        self.trials.clear()
        self.trials.addItems([f"{verdicts[trial.passed]} · {trial.title}" for trial in trials])
        self.trials.setCurrentIndex(len(trials) - 1 if follows else chosen)

    def _show_output(self, is_shown: bool) -> None:
        self.trials.setVisible(is_shown)
        self.output.setVisible(is_shown)
        self.output_button.set_label(tr("Hide output") if is_shown else tr("Show output"))
        if is_shown:
            self.output_wanted.emit()

    def _press(self) -> None:
        if self.is_running:
            self.stop_wanted.emit()
        else:
            self._start()

    def _start(self) -> None:
        if not self.is_running:
            self.start_wanted.emit(self.check.text().strip())


def _status_of(progress: Progress) -> str:
    if row := progress.culprit:
        found = tr("Found it: your edits before {time}.", time=time_of_day(row.time))
        if row.agent:
            found = tr("Found it: {agent}’s turn at {time}.", agent=row.author, time=time_of_day(row.time))
        ran = plural(
            progress.runs,
            "The check ran {n} time on a copy of the project, so your files were not touched.",
            "The check ran {n} times on a copy of the project, so your files were not touched.",
        )
        return f"{found} {ran}\n{progress.words}"
    if progress.outcome is Outcome.STOPPED:
        return tr("The search was stopped.")
    if progress.outcome is Outcome.UNCLEAR:
        return progress.words
    if not progress.runs:
        return tr("Making a copy of the project…")
    return tr("Run {run} of at most {most}, on a copy of the project.", run=progress.runs, most=progress.most_runs)
