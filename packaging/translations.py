"""Brings the Qt Linguist files in `i18n/` up to date with the source, and compiles them.

With `--check` it changes nothing, and fails if a catalogue is out of date or a translation is missing.
"""

import ast
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from string import Formatter
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
CONTEXT = "LoopDesktop"
SOURCE_ARGUMENT = {"tr": 0, "translatable": 0, "plural": 2}


def _literals(node: ast.expr) -> Iterator[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif isinstance(node, ast.IfExp):
        yield from (*_literals(node.body), *_literals(node.orelse))


def source_texts() -> dict[str, bool]:
    """Return each translatable text, and whether it counts something."""
    texts = {}
    for path in sorted((ROOT / "loop_desktop").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in SOURCE_ARGUMENT:
                texts |= dict.fromkeys(_literals(node.args[SOURCE_ARGUMENT[node.func.id]]), node.func.id == "plural")
    return dict(sorted(texts.items()))


def translations_in(path: Path) -> dict[str, str]:
    messages = ElementTree.parse(path).iter("message")
    return {
        message.findtext("source"): message.findtext("translation/numerusform") or message.findtext("translation")
        for message in messages
        if message.find("translation").get("type") != "unfinished"
    }


def catalogue(language: str, texts: dict[str, bool], known: dict[str, str]) -> bytes:
    """Return a catalogue for a language with one plural form."""
    root = ElementTree.Element("TS", version="2.1", language=language, sourcelanguage="en")
    context = ElementTree.SubElement(root, "context")
    ElementTree.SubElement(context, "name").text = CONTEXT
    for text, counts in texts.items():
        message = ElementTree.SubElement(context, "message", {"numerus": "yes"} if counts else {})
        ElementTree.SubElement(message, "source").text = text
        translation = ElementTree.SubElement(message, "translation", {} if text in known else {"type": "unfinished"})
        (ElementTree.SubElement(translation, "numerusform") if counts else translation).text = known.get(text, "")
    ElementTree.indent(root)
    return (
        b'<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE TS>\n'
        + ElementTree.tostring(root, "unicode").encode()
        + b"\n"
    )


def _fields(text: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def problems() -> Iterator[str]:
    texts = source_texts()
    for path in sorted((ROOT / "i18n").glob("*.ts")):
        known = translations_in(path)
        for text in texts:
            if text not in known:
                yield f"{path.name}: no translation of {text!r}"
            elif _fields(known[text]) != _fields(text):
                yield f"{path.name}: the translation of {text!r} has other fields"


def update() -> None:
    texts = source_texts()
    for path in sorted((ROOT / "i18n").glob("*.ts")):
        path.write_bytes(catalogue(path.stem.removeprefix("loop_desktop_"), texts, translations_in(path)))
        subprocess.run(
            [Path(sys.executable).with_name("pyside6-lrelease"), "-silent", "-nounfinished", path], check=True
        )


if __name__ == "__main__":
    if "--check" not in sys.argv:
        update()
    sys.exit("\n".join(problems()) or None)
