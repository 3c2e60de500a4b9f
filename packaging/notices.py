"""Collects the licences of everything that a frozen build carries."""

import os
import re
import sys
import sysconfig
import tomllib
from collections.abc import Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parent.parent
GNU_LICENCES = "LGPL-3", "GPL-3", "LGPL-2.1"
"""Qt's wheels name these but do not hold them."""


def dependencies() -> list[Distribution]:
    """Return what the installed program needs on this system, directly or not."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    waiting = [(line, "") for line in project["dependencies"]]
    found, seen = {}, set()
    while waiting:
        line, asked = waiting.pop()
        wanted = Requirement(line)
        if wanted.marker and not wanted.marker.evaluate({"extra": asked}):
            continue
        package = distribution(wanted.name)
        found[package.name.lower()] = package
        for extra in ("", *wanted.extras):
            if (package.name, extra) not in seen:
                seen.add((package.name, extra))
                waiting += [(need, extra) for need in package.requires or ()]
    return [found[name] for name in sorted(found)]


def _sections() -> Iterator[tuple[str, str]]:
    yield "Overview", (ROOT / "THIRD-PARTY-NOTICES.md").read_text(encoding="utf-8")
    places = Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt")
    if python := next(filter(Path.exists, places), None):
        yield f"Python {sys.version.split()[0]}", python.read_text(encoding="utf-8")
    for package in dependencies():
        fields = package.metadata
        classified = [line.split(" :: ")[-1] for line in fields.get_all("Classifier", []) if line.startswith("License")]
        texts = [fields.get("License-Expression") or fields.get("License") or ", ".join(classified)]
        for file in package.files or ():
            if file.parts[0].endswith(".dist-info") and re.search("licen[cs]e|copying|notice", str(file), re.I):
                texts.append(f"--- {'/'.join(file.parts[1:])}\n{file.read_binary().decode(errors='replace')}")
        yield f"{package.name} {package.version}", "\n\n".join(texts)
    folder = Path(os.environ.get("GNU_LICENCES", "/usr/share/common-licenses"))
    for name in GNU_LICENCES:
        if not (folder / name).is_file():
            sys.exit(
                f"notices: {folder / name} is missing. Set GNU_LICENCES to a folder with {', '.join(GNU_LICENCES)}."
            )
        yield name, (folder / name).read_text(encoding="utf-8")


def write(path: Path) -> None:
    rule = "=" * 79
    path.write_text("".join(f"{rule}\n{title}\n{rule}\n{text}\n\n" for title, text in _sections()), encoding="utf-8")
