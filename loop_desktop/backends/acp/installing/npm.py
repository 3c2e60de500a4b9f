"""Agents that are npm packages."""

import asyncio
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from pathlib import Path

from loop_desktop.backends.acp.fields import Json, string
from loop_desktop.backends.acp.installed import Release, package_name, without_node
from loop_desktop.backends.acp.installing.source import Report, Source, Step, output_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.host.programs import locate

PACKAGE = re.compile(r"((?:@\w[\w.-]*/)?\w[\w.-]*)(?:@(\w[\w.+-]*))?", re.ASCII)
"""A name, and perhaps a version. npm would also take an option, a folder or an address."""
_QUIET = "--no-audit", "--no-fund", "--no-update-notifier", "--no-progress", "--color=false"


class NpmPackages(Source):
    def __init__(
        self, packages: Sequence[str], arguments: Sequence[str] = (), variables: Mapping[str, str] | None = None
    ) -> None:
        """The last package has the agent's program."""
        super().__init__(arguments, variables)
        self._packages = packages

    def describe(self) -> str:
        return tr(
            "This fetches {packages} from npm, with the packages that it depends on, and runs their install scripts.",
            packages=", ".join(self._packages),
        )

    async def require_tools(self) -> None:
        await _npm()

    async def fetch(self, folder: Path, report: Report) -> Release:
        npm, env = await _npm()
        # Without this file, npm would look for a project in the folders above.
        await asyncio.to_thread((folder / "package.json").write_text, "{}")
        command = [npm, "install", "--prefix=.", "--global=false", "--loglevel=http", *_QUIET, *self._packages]
        fetched = 0
        async with aclosing(output_of(command, folder, env)) as lines:
            async for line in lines:
                if "EBADENGINE" in line:
                    self.advice = tr("It needs a newer Node.js than this computer has.")
                if line.startswith("npm http"):
                    fetched += 1
                    report(Step(plural(fetched, "Downloading… {n} file", "Downloading… {n} files")))
        return await asyncio.to_thread(self._release_in, folder)

    def _release_in(self, folder: Path) -> Release:
        name = package_name(self._packages[-1])
        manifest = _manifest_in(folder / "node_modules" / name)
        short_name = name.rpartition("/")[2]
        programs = manifest.get("bin")
        names = list(programs) if isinstance(programs, dict) else []
        program = next(iter(names), short_name)
        if short_name in names:
            program = short_name
        # An adapter and the agent that it drives are updated apart.
        manifests = (_manifest_in(folder / "node_modules" / package_name(package)) for package in self._packages)
        version = " + ".join(string(each, "version") for each in manifests)
        return Release(folder.name, version, f"node_modules/.bin/{program}", self.arguments, self.variables, True)


def version_of_package_with(program: Path) -> str:
    """Return the version of the npm package that a program belongs to, if it belongs to one."""
    for folder in program.resolve().parents:
        if "node_modules" in folder.parts[-3:-1] and (version := string(_manifest_in(folder), "version")):
            return version
    return ""


def _manifest_in(folder: Path) -> Json:
    try:
        manifest = json.loads((folder / "package.json").read_bytes())
    except (OSError, ValueError):
        return {}
    return manifest if isinstance(manifest, dict) else {}


async def _npm() -> tuple[str, dict[str, str]]:
    if not await locate("node"):
        raise UserError(without_node())
    if found := await locate("npm"):
        return found
    raise UserError(tr("Node.js is on this computer, but its installer, npm, is not. Install npm, then try again."))
