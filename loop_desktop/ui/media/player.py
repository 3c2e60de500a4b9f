"""The picture and controls of a playing file, in its card or on the full screen."""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtMultimedia import QAudioOutput, QMediaPlayer, QVideoSink
from PySide6.QtWidgets import QDialog, QHBoxLayout, QSlider, QVBoxLayout, QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import icon
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import IconButton

SEEK_MS = 5000
VOLUME_STEP = 10
_ARROWS = Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down


class PlayerPanel(QWidget):
    left = Signal()
    """The user wants the keyboard back in the conversation."""
    returned = Signal()
    """It is back from the full screen."""

    def __init__(self, context: Context, parent: QWidget, *, video: bool) -> None:
        super().__init__(parent)
        self._context = context
        self._home = parent
        self._video = video
        self._window: QDialog | None = None
        self.player = QMediaPlayer(self)
        self.audio = QAudioOutput(self)
        self.player.setAudioOutput(self.audio)
        self.picture = _Picture(context)
        self.player.setVideoSink(self.picture.sink)
        self.play_button = IconButton(context, "pause", tr("Pause"))
        self.mute_button = IconButton(context, "volume-2", tr("Mute"))
        self.full_button = IconButton(context, "maximize", tr("Full screen"))
        self.seek = _Slider(tr("Position"), 0)
        self.volume = _Slider(tr("Volume"), 100)
        self.volume.setFixedWidth(64)
        self.time = plain_text.label("", "muted")
        self.time.setWordWrap(False)
        controls = QHBoxLayout()
        controls.setContentsMargins(0, 0, 6, 0)
        for widget in (self.play_button, self.seek, self.time, self.mute_button, self.volume, self.full_button):
            controls.addWidget(widget, int(widget is self.seek))
            widget.installEventFilter(self)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 4)
        column.setSpacing(4)
        column.addWidget(self.picture, 1)
        column.addLayout(controls)
        self.picture.setVisible(video)
        self.full_button.setVisible(video)
        self.setFocusProxy(self.play_button)
        self.play_button.clicked.connect(self.toggle)
        self.picture.clicked.connect(self.toggle)
        self.mute_button.clicked.connect(self._toggle_mute)
        self.full_button.clicked.connect(self.toggle_full_screen)
        self.seek.valueChanged.connect(self.player.setPosition)
        self.volume.valueChanged.connect(lambda value: self.audio.setVolume(value / 100))
        for signal in (self.player.positionChanged, self.player.durationChanged):
            signal.connect(self._show_time)
        for signal in (self.player.playbackStateChanged, self.audio.mutedChanged, context.changed):
            signal.connect(self._show_state)
        self._show_time()

    @property
    def is_full_screen(self) -> bool:
        return self._window is not None

    def toggle(self) -> None:
        if self.player.isPlaying():
            self.player.pause()
        else:
            self.player.play()

    def show_loading(self, fraction: float) -> None:
        self.time.setText(tr("Loading {percent}%", percent=round(100 * fraction)))

    def toggle_full_screen(self) -> None:
        if self._window:
            self._window.reject()
        elif self._video:
            self._window = QDialog(self._home.window())
            column = QVBoxLayout(self._window)
            column.setContentsMargins(0, 0, 0, 0)
            column.addWidget(self)
            self._window.finished.connect(self._return)
            self._window.setGeometry(self._home.screen().geometry())
            self._window.showFullScreen()
            self._window.activateWindow()
            self.setFocus()

    def discard(self) -> None:
        if self._window:
            self._window.reject()
        self.player.stop()
        self.player.setSource("")
        self.hide()
        self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        key = Qt.Key
        position = self.player.position()
        volume = self.volume.value()
        action = {
            key.Key_Space: self.toggle,
            key.Key_Return: self.toggle,
            key.Key_Left: lambda: self.player.setPosition(max(0, position - SEEK_MS)),
            key.Key_Right: lambda: self.player.setPosition(min(self.player.duration(), position + SEEK_MS)),
            key.Key_Home: lambda: self.player.setPosition(0),
            key.Key_Up: lambda: self.volume.setValue(volume + VOLUME_STEP),
            key.Key_Down: lambda: self.volume.setValue(volume - VOLUME_STEP),
            key.Key_M: self._toggle_mute,
            key.Key_F: self.toggle_full_screen,
            key.Key_Escape: self.toggle_full_screen if self._window else self.left.emit,
        }.get(Qt.Key(event.key()))
        if action and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            action()
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        self.setFocus()

    def focusNextPrevChild(self, forwards: bool, /) -> bool:
        order = [widget for widget in (self.play_button, self.mute_button, self.full_button) if widget.isVisible()]
        if not order:
            return False
        place = next((n for n, widget in enumerate(order) if widget.hasFocus()), 0) + (1 if forwards else -1)
        if 0 <= place < len(order) or self._window:
            order[place % len(order)].setFocus(Qt.FocusReason.TabFocusReason)
        else:
            self.left.emit()
        return True

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        # A button would take the arrows for moving the focus.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _ARROWS:
            self.keyPressEvent(event)
            return True
        return False

    def _return(self) -> None:
        window = self._window
        self._window = None
        self.setParent(self._home)
        if window:
            window.deleteLater()
        self.returned.emit()
        self._home.activateWindow()
        self.setFocus()

    def _toggle_mute(self) -> None:
        self.audio.setMuted(not self.audio.isMuted())

    def _show_time(self) -> None:
        position = self.player.position()
        duration = self.player.duration()
        self.seek.blockSignals(True)
        self.seek.setMaximum(min(duration, 2**31 - 1))
        self.seek.setValue(min(position, 2**31 - 1))
        self.seek.blockSignals(False)
        self.time.setText(f"{_clock(position)} / {_clock(duration)}")

    def _show_state(self) -> None:
        playing = self.player.isPlaying()
        muted = self.audio.isMuted()
        for button, name, title in (
            (self.play_button, *(("pause", tr("Pause")) if playing else ("play", tr("Play")))),
            (self.mute_button, *(("volume-x", tr("Unmute")) if muted else ("volume-2", tr("Mute")))),
        ):
            button.setIcon(icon(name, self._context.theme["ink"]))
            button.setToolTip(title)
            button.setAccessibleName(title)


class _Picture(QWidget):
    """Paints the frames itself: a native video window would cover whatever floats over the conversation."""

    clicked = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.sink = QVideoSink(self)
        self.sink.videoFrameChanged.connect(self._changed)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        image = self.sink.videoFrame().toImage()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self._context.theme["screen"])
            if not image.isNull():
                area = QRectF(image.rect())
                area.setSize(area.size().scaled(self.size().toSizeF(), Qt.AspectRatioMode.KeepAspectRatio))
                area.moveCenter(QRectF(self.rect()).center())
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(area, image)

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        self.clicked.emit()
        event.ignore()

    def _changed(self) -> None:
        self.update()


class _Slider(QSlider):
    """It goes straight to where it is pressed, and leaves the wheel to the conversation."""

    def __init__(self, name: str, maximum: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setObjectName("media")
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMaximum(maximum)
        self.setValue(maximum)

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent, /) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.setValue(round(self.maximum() * min(1, max(0, (event.position().x() - 6) / (self.width() - 12)))))

    def wheelEvent(self, event: QWheelEvent, /) -> None:
        event.ignore()


def _clock(milliseconds: int) -> str:
    minutes, seconds = divmod(milliseconds // 1000, 60)
    if minutes >= 60:
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return f"{minutes}:{seconds:02}"
