"""The archives that make up our core on a host. uv gathers another platform's files, which are kept for next time."""

import asyncio
import contextlib
import hashlib
import os
import sys
import tarfile
import tempfile
import tomllib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from functools import cache, partial
from importlib import metadata
from pathlib import Path

from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import bundled, data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.processes import DEVNULL, spawn
from loop_desktop.host.programs import user_environment
from loop_desktop.remote.survey import HostFacts

Members = Iterable[tuple[Path, str]]
"""Each file or folder, with its name in an archive."""
_OPTIONAL = "pyghostty"
"""A host for which it has no wheel does without the terminal pane."""
_PACKAGE = Path(__file__).resolve().parent.parent


@cache
def program_digest() -> str:
    """Return what tells this program from any other of the same version. This waits for the disk."""
    digest = hashlib.sha256()
    for path, name in _program_files():
        digest.update(name.encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:10]


async def gather(facts: HostFacts) -> list[Path]:
    """Return the archives for a host, which are all unpacked into one folder."""
    site = f"lib/python{facts.python_version}/site-packages"
    try:
        wanted = await asyncio.to_thread(_requirements)
        libraries = f"{facts.platform}-{facts.python_version}"
        archives = [
            await _kept(libraries, repr(wanted), partial(_libraries, facts, site, *wanted)),
            await _kept(f"program-{facts.python_version}", program_digest(), partial(_program, site)),
        ]
        if not facts.python:
            archives.append(await _kept(facts.python_build, "", partial(_python, facts.python_build)))
    except OSError as error:
        raise UserError(tr("The files for it could not be gathered: {reason}", reason=reason(error))) from error
    return archives


def _requirements() -> tuple[list[str], list[str]]:
    """Return what the core needs, and the versions that this computer has."""
    project = tomllib.loads(bundled("resources").with_name("pyproject.toml").read_text("utf-8"))
    versions = {each.name: each.version for each in reversed(list(metadata.distributions())) if each.name}
    pins = sorted(f"{name}=={version}" for name, version in versions.items() if "+" not in version)
    return project["dependency-groups"]["core"], pins


def _program_files() -> Iterator[tuple[Path, str]]:
    for path in sorted(_PACKAGE.rglob("*.py"), key=Path.as_posix):
        name = path.relative_to(_PACKAGE).as_posix()
        if not name.startswith("ui/"):
            yield path, name
    for folder in map(bundled, ("resources", "i18n")):
        for path in sorted(filter(Path.is_file, folder.rglob("*")), key=Path.as_posix):
            if path.suffix != ".qm":
                yield path, path.relative_to(folder.parent).as_posix()


async def _program(site: str, _: Path) -> Members:
    return ((path, f"{site}/loop_desktop/{name}") for path, name in _program_files())


async def _libraries(facts: HostFacts, site: str, needed: list[str], pins: list[str], scratch: Path) -> Members:
    await asyncio.to_thread((scratch / "pins.txt").write_text, "\n".join(pins))
    # A frozen program has no Python for uv to look at, so uv then gets one of its own.
    python = [] if getattr(sys, "frozen", False) else ["--python", sys.executable]
    target = "--python-platform", facts.platform, "--python-version", facts.python_version, "--target", "site"
    how = "--only-binary", ":all:", "--link-mode", "copy", "--constraints", "pins.txt"
    install = partial(_uv, scratch, "pip", "install", *python, *target, *how)
    try:
        await install(*needed)
    except UserError as error:
        if _OPTIONAL not in str(error):
            raise
        await install(*(each for each in needed if not each.startswith(_OPTIONAL)))
    return [(scratch / "site", site)]


async def _python(build: str, scratch: Path) -> Members:
    await _uv(scratch, "python", "install", "--no-bin", "--no-registry", "--install-dir", "pythons", build)
    found = await asyncio.to_thread(lambda: max(scratch.glob("pythons/cpython-*")).resolve())
    return [(found, "python")]


async def _uv(folder: Path, *arguments: str) -> None:
    command = [await asyncio.to_thread(_uv_program), "--system-certs", "--no-progress", "--color", "never", *arguments]
    async with await spawn(command, cwd=folder, env=await user_environment(), stdin=DEVNULL, stdout=DEVNULL) as child:
        _, complaint = await child.process.communicate()
    if child.process.returncode:
        words = complaint.decode(errors="replace")
        cause = " ".join(words[max(0, words.find("error: ")) :].removeprefix("error: ").split())[:600]
        raise UserError(tr("The files for it could not be gathered: {reason}", reason=cause))


def _uv_program() -> str:
    if getattr(sys, "frozen", False):
        return str(_PACKAGE / ("uv.exe" if sys.platform == "win32" else "uv"))
    from uv import find_uv_bin

    return find_uv_bin()


async def _kept(kind: str, content: str, fetch: Callable[[Path], Awaitable[Members]]) -> Path:
    """Return the archive of one kind, making it unless that has been done for this content."""
    archive = data_folder().absolute() / "bundles" / f"{kind}.{hashlib.sha256(content.encode()).hexdigest()[:12]}.tgz"
    if not await asyncio.to_thread(archive.exists):
        async with _scratch_in(archive.parent) as scratch:
            await asyncio.to_thread(_pack, await fetch(scratch), scratch / "archive", archive, kind)
    return archive


@contextlib.asynccontextmanager
async def _scratch_in(folder: Path) -> AsyncIterator[Path]:
    await asyncio.to_thread(folder.mkdir, mode=0o700, parents=True, exist_ok=True)
    scratch = await asyncio.to_thread(tempfile.TemporaryDirectory, dir=folder, ignore_cleanup_errors=True)
    try:
        yield Path(scratch.name)
    finally:
        await asyncio.shield(asyncio.to_thread(scratch.cleanup))


def _pack(members: Members, scratch: Path, archive: Path, kind: str) -> None:
    with tarfile.open(scratch, "w:gz", compresslevel=4, format=tarfile.GNU_FORMAT) as tar:
        for path, name in members:
            tar.add(path, name, filter=_without_owner)
    for old in archive.parent.glob(f"{kind}.*.tgz"):
        if old != archive:
            old.unlink(missing_ok=True)
    scratch.replace(archive)


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Windows does not say which files are programs."""
    if "__pycache__" in member.name:
        return None
    member.uid = 0
    member.gid = 0
    member.uname = ""
    member.gname = ""
    member.mode = 0o700 if member.isdir() or member.mode & 0o100 or os.name == "nt" else 0o600
    return member
