"""Which folders and files a snapshot covers."""

import os
from pathlib import Path

from loop_desktop.changes.git import find_git
from loop_desktop.host.language import tr

MEBIBYTE = 1024 * 1024
LARGEST_FILE = 10 * MEBIBYTE
"""A larger file is neither shown nor merged, and shares the budget of the ignored ones."""
LARGEST_EXTRA = 256 * MEBIBYTE
EXTRAS_BUDGET = 1024 * MEBIBYTE
MOST_IGNORED_FILES = 30_000
"""Each snapshot looks at every one of them."""
MOST_NEW_FILES = 200_000
MOST_NEW_BYTES = 4096 * MEBIBYTE
FREE_SPACE_FLOOR = 32 * MEBIBYTE
SCRATCH_NAME = ".loop-desktop-restoring"
"""The file that a restored one is first written to."""

TOOL_FOLDERS = """node_modules bower_components .venv __pycache__ .mypy_cache .pytest_cache .ruff_cache .tox .nox
.gradle .next .nuxt .svelte-kit .turbo .parcel-cache .pnpm-store .dart_tool .terraform .hg .svn""".split()  # noqa: SIM905
"""Nobody gives these names to a folder of their own."""
_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt")
_MADE_FROM = {"target": ("Cargo.toml", "pom.xml", "build.sbt"), "Pods": ("Podfile",)}
_OUTPUT_IF_IGNORED = ("build", "_build", "dist", "target", "obj", ".cache", "htmlcov", "DerivedData")
_MADE_FROM_IF_IGNORED = {
    "vendor": ("composer.json", "go.mod", "Gemfile"),
    "deps": ("mix.exs",),
    "out": ("package.json", "build.gradle", "build.gradle.kts"),
    "coverage": ("package.json",),
}


def obstacle(folder: Path) -> str:
    """Return why this folder can have no checkpoints, or nothing."""
    if find_git() is None:
        return tr("Checkpoints are off, because git is not installed.")
    if Path.home().resolve().is_relative_to(folder) or folder == folder.parent:
        return tr("Checkpoints are off in a home or root folder. Start the chat in a project's own folder.")
    return ""


def is_generated(folder: Path, *, is_ignored: bool) -> bool:
    """Tell whether a folder holds dependencies or build output. A common name alone does not prove it."""
    name = folder.name
    sources: tuple[str, ...] = _MADE_FROM.get(name, ())
    if is_ignored:
        sources += _MADE_FROM_IF_IGNORED.get(name, ())
    if name in TOOL_FOLDERS or (is_ignored and name in _OUTPUT_IF_IGNORED):
        return True
    signs = [folder / marker for marker in _MARKERS] + [folder.parent / source for source in sources]
    return any(map(os.path.lexists, signs))
