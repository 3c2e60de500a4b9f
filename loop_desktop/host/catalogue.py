"""The user's language in our processes that have no Qt to read the compiled catalogue with."""

import os
from contextvars import ContextVar
from functools import cache

from loop_desktop.host.folders import bundled
from loop_desktop.host.language import install_translator

_VARIABLE = "LOOP_DESKTOP_CATALOGUE"


class Language:
    """Names a catalogue, such as `zh_CN`. Empty is English. Tasks share one, so that they follow a change."""

    def __init__(self, name: str = "") -> None:
        self.name = name


LANGUAGE = ContextVar("language", default=Language())  # noqa: B039 (the default is this process's own)
"""In the core, each client's requests, and the tasks that they start, have that client's language."""


def language_environment() -> dict[str, str]:
    """Return what to add to the environment of a subcommand whose words the window shows."""
    if name := LANGUAGE.get().name:
        return {_VARIABLE: name}
    return {}


def take_up() -> None:
    """Translate from now on, into the language that the window named. Programs that we start do not inherit it."""
    LANGUAGE.get().name = os.environ.pop(_VARIABLE, "")
    # Each of our catalogues has one plural form.
    install_translator(lambda text, _: _texts_of(LANGUAGE.get().name).get(text))


@cache
def _texts_of(name: str) -> dict[str | None, str | None]:
    path = bundled("i18n") / f"loop_desktop_{name}.ts"
    if not (name.isidentifier() and path.is_file()):
        return {}
    from xml.etree import ElementTree

    return {
        message.findtext("source"): message.findtext("translation/numerusform") or message.findtext("translation")
        for message in ElementTree.parse(path).iter("message")
    }
