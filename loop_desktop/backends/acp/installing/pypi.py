"""Agents that are Python packages, which uv sets up."""

import re
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from pathlib import Path

from loop_desktop.backends.acp.installed import Release
from loop_desktop.backends.acp.installing.source import Report, Source, Step, output_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.programs import locate

PACKAGE = re.compile(r"(\w[\w.-]*)(?:\[[\w,.-]+\])?(?:(?:==|@)\w[\w.+-]*)?", re.ASCII)


class PythonPackage(Source):
    def __init__(self, package: str, version: str, arguments: Sequence[str], variables: Mapping[str, str]) -> None:
        super().__init__(arguments, variables)
        self._package = package
        self._version = version

    def describe(self) -> str:
        return tr(
            "This fetches {package} from PyPI, with the packages that it depends on, and Python if it needs another.",
            package=self._package,
        )

    async def require_tools(self) -> None:
        await _uv()

    async def fetch(self, folder: Path, report: Report) -> Release:
        uv, env = await _uv()
        places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin"), "NO_COLOR": "1"}
        async with aclosing(output_of([uv, "tool", "install", self._package], folder, env | places)) as lines:
            async for line in lines:
                report(Step(line))
        # As with `uvx`, the program has the package's name.
        program = re.split(r"[\[=@]", self._package)[0]
        return Release(folder.name, self._version, f"bin/{program}", self.arguments, self.variables)


async def _uv() -> tuple[str, dict[str, str]]:
    if found := await locate("uv"):
        return found
    raise UserError(tr("This agent needs uv, which is not on this computer. Install uv, then try again."))
