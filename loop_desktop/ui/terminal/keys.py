"""Turning Qt's key presses into a terminal's input."""

import sys
from string import ascii_uppercase, digits
from typing import Literal

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QInputEvent, QKeyEvent

from loop_desktop.terminal.ghostty import Emulator
from loop_desktop.terminal.screen import KeyStroke, Modifiers

IS_MAC = sys.platform == "darwin"
_NAMES = {
    "Return": "ENTER",
    "Enter": "ENTER",
    "Backtab": "TAB",
    "PageUp": "PAGE_UP",
    "PageDown": "PAGE_DOWN",
    "BracketLeft": "BRACKET_LEFT",
    "BracketRight": "BRACKET_RIGHT",
    "QuoteLeft": "BACKQUOTE",
    "Apostrophe": "QUOTE",
    **{name: name.upper() for name in ("Tab", "Escape", "Backspace", "Delete", "Insert", "Home", "End", "Space")},
    **{name: name.upper() for name in ("Backslash", "Comma", "Equal", "Minus", "Period", "Semicolon", "Slash")},
    **{name: f"ARROW_{name.upper()}" for name in ("Up", "Down", "Left", "Right")},
    **{name: name for name in (*ascii_uppercase, *(f"F{number}" for number in range(1, 13)))},
    **{digit: f"DIGIT_{digit}" for digit in digits},
}
_KEYS = {Qt.Key[f"Key_{ours}"].value: theirs for ours, theirs in _NAMES.items()}
_CLASSIC_CONTROLS = {"BRACKET_LEFT": b"\x1b", "I": b"\t", "M": b"\r"}
"""With Ctrl, the emulator would send these in a form that most programs do not know."""


def modifiers_of(event: QInputEvent) -> Modifiers:
    # On macOS, Qt calls the Control key Meta.
    control = Qt.KeyboardModifier.MetaModifier if IS_MAC else Qt.KeyboardModifier.ControlModifier
    names = {
        Qt.KeyboardModifier.ShiftModifier: Modifiers.SHIFT,
        control: Modifiers.CONTROL,
        Qt.KeyboardModifier.AltModifier: Modifiers.ALT,
    }
    return Modifiers(sum(ours for theirs, ours in names.items() if event.modifiers() & theirs))


def input_for(event: QKeyEvent, emulator: Emulator) -> bytes:
    stroke = _stroke_of(event)
    is_classic = stroke.modifiers == Modifiers.CONTROL and stroke.name in _CLASSIC_CONTROLS
    if is_classic and stroke.action != "RELEASE" and not emulator.has_kitty_keys:
        return _CLASSIC_CONTROLS[stroke.name]
    return emulator.typed(stroke)


def _stroke_of(event: QKeyEvent) -> KeyStroke:
    modifiers = modifiers_of(event)
    key = event.key()
    text = event.text()
    if "\x01" <= text <= "\x1a" and modifiers & Modifiers.CONTROL and 0x7F < key <= 0xFFFF:
        # On a keyboard for another script, Ctrl goes with the Latin letter of that key.
        key = ord(text[0]) + ord("A") - 1
    unshifted = chr(key).lower() if 0x20 <= key <= 0xFFFF else ""
    if not (text and text.isprintable()) and text.isascii():
        text = unshifted
    elif IS_MAC and text.lower() != unshifted:
        # Option has typed a character.
        modifiers &= ~Modifiers.ALT
    action: Literal["PRESS", "REPEAT", "RELEASE"] = "REPEAT" if event.isAutoRepeat() else "PRESS"
    if event.type() == QEvent.Type.KeyRelease:
        action = "RELEASE"
    return KeyStroke(_KEYS.get(key, ""), text, unshifted, modifiers, action)
