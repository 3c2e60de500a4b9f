"""The project's scripts that a command names. Changing one changes what runs, although the command stays the same."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from loop_desktop.trust.risks import Effect, Risk, as_json, program_risk
from loop_desktop.trust.servers import configuration_in

_VARIABLE = re.compile(r"\$\{?\w+\}?|%\w+%")
_WORD = re.compile(r"""[^\s"'`;|&<>=,:()\[\]{}]+""")
_QUOTED = re.compile(r"""(?<=["'])[^"']+(?=["'])""")
_SCRIPT = re.compile(r"(?i).*\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|lua|ps1|bat|cmd|ya?ml)|Makefile|justfile")
_MODULE = re.compile(r"""\s-m\s+["']?([\w.]+)""")
_READ_BY = {"make": "Makefile", "just": "justfile", "lefthook": "lefthook.yml"}
_PACKAGE_RUNNERS = {"npm", "pnpm", "yarn", "bun"}


def script_risks(command: str, folder: Path, top: Path) -> Iterator[Risk]:
    """Yield the scripts inside `top` that a command names, from `folder`, from `top` or from a folder that it names.

    A server's `cwd`, `cd tools` and `uv --directory tools` all name one.
    """
    bare = _VARIABLE.sub("", command)
    words = {*_WORD.findall(bare), *_QUOTED.findall(bare)}
    words |= {_READ_BY[word] for word in words & _READ_BY.keys()}
    for module in _MODULE.findall(bare):
        path = module.replace(".", "/")
        words |= {f"{source}{path}{ending}" for source in ("", "src/") for ending in (".py", "/__main__.py")}
    names = sorted(words | {word.lstrip("/\\") for word in words})
    named = [path for path in _paths([folder, top], names) if path.is_relative_to(top) and os.path.isdir(path)]  # noqa: PTH112
    places = list(dict.fromkeys([folder, top, *named]))
    yield from (program_risk(file) for file in _paths(places, names) if _is_script(file, top))
    if words & _PACKAGE_RUNNERS:
        for place in places:
            yield from _package_scripts(place / "package.json")


def _paths(places: list[Path], names: list[str]) -> list[Path]:
    return list(dict.fromkeys(Path(os.path.normpath(place / name)) for place in places for name in names))


def _is_script(file: Path, top: Path) -> bool:
    try:
        if not (file.is_relative_to(top) and file.is_file() and file.resolve().is_relative_to(top)):
            return False
        with file.open("rb") as opened:
            return bool(_SCRIPT.fullmatch(file.name)) or opened.read(4).startswith((b"#!", b"\x7fELF"))
    except (OSError, ValueError):
        return False


def _package_scripts(file: Path) -> Iterator[Risk]:
    with contextlib.suppress(OSError, ValueError):
        if scripts := configuration_in(file).get("scripts"):
            yield Risk(file, Effect.RUNS, digest=as_json(scripts))
