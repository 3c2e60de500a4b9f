"""Real images, sound, video and PDFs, made without any other program."""

import math
import struct
import wave

from PySide6.QtCore import QEventLoop, QSize, QTimer, QUrl
from PySide6.QtGui import QColor, QImage, QPainter, QPdfWriter


def picture(path, colour="red", size=(640, 480), right_half=None):
    image = QImage(*size, QImage.Format.Format_RGB32)
    image.fill(QColor(colour))
    if right_half:
        with QPainter(image) as painter:
            painter.fillRect(size[0] // 2, 0, size[0], size[1], QColor(right_half))
    assert image.save(str(path))
    return path


def turn_by_exif(path):
    """Mark a JPEG as needing a quarter turn clockwise."""
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    data = path.read_bytes()
    path.write_bytes(data[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + data[2:])


def animated_gif(path):
    """One pixel that is red, then blue."""
    head = b"GIF89a\1\0\1\0\x80\0\0\xff\0\0\0\0\xff!\xff\x0bNETSCAPE2.0\3\1\0\0\0"
    frames = (b"!\xf9\4\0\5\0\0\0,\0\0\0\0\1\0\1\0\0\2\2" + pixel + b"\1\0" for pixel in (b"\x44", b"\x4c"))
    path.write_bytes(head + b"".join(frames) + b";")


def animated_webp(path):
    def chunk(name, data):
        return name + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)

    corner, body = (15).to_bytes(3, "little") * 2, b""
    for colour in ("red", "blue"):
        still = picture(path, colour, (16, 16)).read_bytes()
        body += chunk(b"ANMF", bytes(6) + corner + b"\x32\0\0\2" + still[still.index(b"VP8 ") :])
    path.write_bytes(chunk(b"RIFF", b"WEBP" + chunk(b"VP8X", b"\2\0\0\0" + corner) + chunk(b"ANIM", bytes(6)) + body))


def tone(seconds):
    return b"".join(struct.pack("<h", round(3000 * math.sin(n / 3))) for n in range(80)) * 100 * seconds


def wav(path, seconds=30):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(tone(seconds))


def silent_mp3(path, seconds=30):
    path.write_bytes(b"ID3\4\0\0\0\0\0\x0a" + bytes(10) + (b"\xff\xfb\x90\xc0" + bytes(413)) * 39 * seconds)


def recorded(path, container, *, video):
    """Have Qt's own encoders write 12 seconds of a tone or of green frames. Return whether they could."""
    from PySide6 import QtMultimedia as media

    wanted = media.QMediaFormat(getattr(media.QMediaFormat.FileFormat, container))
    if not wanted.isSupported(media.QMediaFormat.ConversionMode.Encode):
        return False
    session, recorder, loop = media.QMediaCaptureSession(), media.QMediaRecorder(), QEventLoop()
    if video:
        image = QImage(QSize(160, 96), QImage.Format.Format_RGB32)
        image.fill(QColor("#00c000"))
        items = [media.QVideoFrame(image) for _ in range(60)]
        for number, frame in enumerate(items):
            frame.setStartTime(number * 200_000)
            frame.setEndTime((number + 1) * 200_000)
        items.append(media.QVideoFrame())
        source = media.QVideoFrameInput()
        session.setVideoFrameInput(source)
        send, ready = source.sendVideoFrame, source.readyToSendVideoFrame
        recorder.setVideoFrameRate(5)
    else:
        shape = media.QAudioFormat()
        shape.setSampleRate(8000)
        shape.setChannelCount(1)
        shape.setSampleFormat(media.QAudioFormat.SampleFormat.Int16)
        items = [*(media.QAudioBuffer(tone(1), shape, n * 1_000_000) for n in range(12)), media.QAudioBuffer()]
        source = media.QAudioBufferInput()
        session.setAudioBufferInput(source)
        send, ready = source.sendAudioBuffer, source.readyToSendAudioBuffer

    def feed():
        while items and send(items[0]):
            items.pop(0)

    ready.connect(feed)
    session.setRecorder(recorder)
    recorder.setMediaFormat(wanted)
    recorder.setOutputLocation(QUrl.fromLocalFile(path))
    recorder.setAutoStop(True)
    recorder.recorderStateChanged.connect(lambda state: state == recorder.RecorderState.StoppedState and loop.quit())
    QTimer.singleShot(10_000, loop, loop.quit)
    recorder.record()
    if recorder.error() == recorder.Error.NoError:
        loop.exec()
    if not items:
        type(path)(recorder.actualLocation().toLocalFile()).replace(path)
    return not items


def pdf(path, pages=2):
    writer = QPdfWriter(str(path))
    with QPainter(writer) as painter:
        for number in range(pages):
            if number:
                writer.newPage()
            painter.drawText(500, 500, f"Page {number + 1}")


def _vp8_frame(path):
    """A lossy WebP holds one VP8 key frame, a codec that Qt decodes but does not encode as video."""
    still = picture(path.with_suffix(".webp"), "#00c000", (160, 96)).read_bytes()
    return still[still.index(b"VP8 ") + 8 :]


def webm(path, frames=60):
    def element(name, *parts):
        return bytes.fromhex(name) + (2**56 + sum(map(len, parts))).to_bytes(8) + b"".join(parts)

    frame = _vp8_frame(path)
    size = element("e0", element("b0", b"\xa0"), element("ba", b"\x60"))
    track = element("ae", element("d7", b"\1"), element("83", b"\1"), element("86", b"V_VP8"), size)
    blocks = (element("a3", b"\x81", (200 * n).to_bytes(2), b"\x80", frame) for n in range(frames))
    info = element("1549a966", element("4489", struct.pack(">d", 200 * frames)))
    segment = element("18538067", info, element("1654ae6b", track), element("1f43b675", element("e7", b"\0"), *blocks))
    path.write_bytes(element("1a45dfa3", element("4282", b"webm")) + segment)


def ogv(path, frames=60):
    def page(number, packet, flags):
        lengths = bytes([255] * (len(packet) // 255) + [len(packet) % 255])
        granule = (number << 32 | 3 << 30) if number else 0
        data = b"OggS\0" + struct.pack("<BQIIIB", flags, granule, 1, number, 0, len(lengths)) + lengths + packet
        check = 0
        for byte in data:
            check ^= byte << 24
            for _ in range(8):
                check = check << 1 ^ (0x104C11DB7 if check >> 31 else 0)
        return data[:22] + struct.pack("<I", check) + data[26:]

    frame, head = _vp8_frame(path), b"OVP80\1\1\0\0\xa0\0\x60\0\0\1\0\0\1" + struct.pack(">II", 5, 1)
    path.write_bytes(page(0, head, 2) + b"".join(page(n, frame, 4 * (n == frames)) for n in range(1, frames + 1)))
