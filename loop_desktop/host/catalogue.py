"""The window's language for our own child processes, which have no Qt to read the compiled catalogue with."""

import os

from loop_desktop.host.folders import bundled
from loop_desktop.host.language import install_translator

_VARIABLE = "LOOP_DESKTOP_CATALOGUE"
_passed_on: dict[str, str] = {}


def pass_on(catalogue: str) -> None:
    """Name the catalogue that children should use from now on."""
    _passed_on[_VARIABLE] = catalogue


def language_environment() -> dict[str, str]:
    """Return what to add to the environment of a subcommand whose words the window shows."""
    return dict(_passed_on)


def take_up() -> None:
    """Use the catalogue that the window named, if any. Programs that this one starts do not inherit it."""
    name = os.environ.pop(_VARIABLE, "")
    path = bundled("i18n") / f"loop_desktop_{name}.ts"
    if name and path.is_file():
        from xml.etree import ElementTree

        texts = {
            message.findtext("source"): message.findtext("translation/numerusform") or message.findtext("translation")
            for message in ElementTree.parse(path).iter("message")
        }
        # Each of our catalogues has one plural form.
        install_translator(lambda text, _: texts.get(text))
