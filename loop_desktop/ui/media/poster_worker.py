"""Takes one frame from a video, in a process of its own: a decoder that hangs or crashes must not take the window."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, QUrl
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtMultimedia import QMediaPlayer, QVideoFrame, QVideoSink

from loop_desktop.host.headless import QT_ARGUMENTS

LARGEST = QSize(1280, 720)
PATIENCE_MS = 10_000


def save_first_frame(video: Path, picture: Path) -> bool:
    """Write a PNG file, and return whether there was a frame to write."""
    application = QGuiApplication(list(QT_ARGUMENTS))
    frames: list[QImage] = []

    def take(frame: QVideoFrame) -> None:
        if frame.isValid():
            frames.append(frame.toImage())
            application.quit()

    sink = QVideoSink()
    sink.videoFrameChanged.connect(take, Qt.ConnectionType.QueuedConnection)
    player = QMediaPlayer()
    player.setVideoSink(sink)
    player.errorOccurred.connect(application.quit, Qt.ConnectionType.QueuedConnection)
    player.setSource(QUrl.fromLocalFile(video.absolute()))
    player.pause()
    QTimer.singleShot(PATIENCE_MS, application.quit)
    application.exec()
    player.stop()
    if not frames:
        return False
    size = frames[0].size().scaled(LARGEST.boundedTo(frames[0].size()), Qt.AspectRatioMode.KeepAspectRatio)
    return frames[0].scaled(size, mode=Qt.TransformationMode.SmoothTransformation).save(str(picture))
