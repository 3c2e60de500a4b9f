"""Hands Qt's translator for the system's language to the whole program."""

from PySide6.QtCore import QCoreApplication, QLocale, QTranslator

from loop_desktop.host.folders import bundled
from loop_desktop.host.language import install_translator

CONTEXT = "LoopDesktop"


def load_translations(application: QCoreApplication) -> None:
    translator = QTranslator(application)
    if translator.load(QLocale(), "loop_desktop", "_", str(bundled("i18n"))):
        install_translator(lambda text, n: translator.translate(CONTEXT, text, None, n) or None)
