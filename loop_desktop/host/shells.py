"""The shell that runs a line of text, for the built-in agent and for the user's own commands."""

import functools
import os
import sys
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from loop_desktop.host.lookup import find_program

_COMMAND_VARIABLE = "LOOP_DESKTOP_COMMAND"
# PowerShell otherwise writes in the console's code page. A locked-down one refuses the change.
_IN_UTF8 = "try { [Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new($false) } catch {}; "
# PowerShell 7 colours even what goes to a pipe. Version 5 has no such setting.
_WITHOUT_COLOURS = "try { $PSStyle.OutputRendering = 'PlainText' } catch {}; "
# It would otherwise end with 1, whichever code the last program gave.
_WITH_EXIT_CODE = "\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 } }"


class Dialect(StrEnum):
    BASH = "Bash"
    GIT_BASH = "Git Bash"
    SH = "POSIX sh"
    POWERSHELL = "PowerShell"
    CMD = "cmd.exe"


class Invocation(NamedTuple):
    words: list[str]
    env: dict[str, str]


class SystemShell(NamedTuple):
    dialect: Dialect
    program: str

    def running(self, command: str, env: Mapping[str, str]) -> Invocation:
        """Return how to run a command without the user's profile, and with its output in UTF-8."""
        if self.dialect is Dialect.CMD:
            return self._through_cmd(command, env)
        if self.dialect is Dialect.POWERSHELL:
            script = _IN_UTF8 + _WITHOUT_COLOURS + command + _WITH_EXIT_CODE
            arguments = ["-NoProfile", "-NonInteractive", "-Command", script]
        elif self.dialect is Dialect.SH:
            arguments = ["-c", command]
        else:
            arguments = ["--noprofile", "--norc", "-c", command]
        return Invocation([self.program, *arguments], dict(env))

    def _through_cmd(self, command: str, env: Mapping[str, str]) -> Invocation:
        """cmd.exe does not read an argument's escaped quotes, so a first one hands the text to a second as it is."""
        line = "& ".join(filter(str.strip, command.splitlines()))
        code_page = [str(Path(self.program).with_name("chcp.com")), "65001", ">nul", "2>nul"]
        inner = [self.program, "/d", "/s", "/c", f"!{_COMMAND_VARIABLE}!"]
        words = [self.program, "/d", "/v:on", "/c", *code_page, "&", *inner]
        return Invocation(words, {**env, _COMMAND_VARIABLE: f'"{line}"'})


@functools.cache
def system_shell() -> SystemShell:
    if sys.platform == "win32":
        return windows_shell()
    if bash := find_program("bash"):
        return SystemShell(Dialect.BASH, bash)
    return SystemShell(Dialect.SH, "/bin/sh")


def windows_shell() -> SystemShell:
    """Return Git Bash, else PowerShell, else cmd.exe."""
    # The bash.exe on PATH is usually WSL's, which sees other paths.
    git = Path(find_program("git") or r"C:\Program Files\Git\cmd\git.exe")
    for folder in git.parents[:3]:
        if (folder / "bin" / "bash.exe").is_file():
            return SystemShell(Dialect.GIT_BASH, str(folder / "bin" / "bash.exe"))
    if powershell := find_program("pwsh") or find_program("powershell"):
        return SystemShell(Dialect.POWERSHELL, powershell)
    return SystemShell(Dialect.CMD, str(Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "cmd.exe")))
