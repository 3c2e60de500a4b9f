"""Hands Qt's translator for the chosen language to the whole program."""

from PySide6 import QtCore
from PySide6.QtCore import QCoreApplication, QLocale, QTranslator

from loop_desktop.host.catalogue import LANGUAGE
from loop_desktop.host.folders import bundled
from loop_desktop.host.language import install_translator

CONTEXT = "LoopDesktop"
LANGUAGES = {"en": "English", "zh_CN": "简体中文"}
"""Each is named in itself."""

_qt_translators: list[QTranslator] = []


def use_language(name: str) -> None:
    """Translate whatever is made from now on, and write dates in that language. An empty name is the system's."""
    system = QLocale.system()
    if name and QLocale(name).language() != system.language():
        locale = QLocale(name)
    else:
        locale = system
    QLocale.setDefault(locale)
    wanted = QLocale(name or system.uiLanguages()[0])
    catalogue = "zh_CN" if wanted.language() == QLocale.Language.Chinese else "en"
    LANGUAGE.get().name = catalogue
    ours = QTranslator()
    qts = QTranslator()
    found = catalogue != "en" and ours.load(f"loop_desktop_{catalogue}", str(bundled("i18n")))
    install_translator((lambda text, n: ours.translate(CONTEXT, text, None, n) or None) if found else None)
    while _qt_translators:
        QCoreApplication.removeTranslator(_qt_translators.pop())
    # This one is for Qt's own file dialogs and text menus.
    if found and qts.load(f"qtbase_{catalogue}", _qt_catalogues()):
        QCoreApplication.installTranslator(qts)
        _qt_translators.append(qts)


def _qt_catalogues() -> str:
    return QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.TranslationsPath)
