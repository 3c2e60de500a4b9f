"""Running the user's git program."""

import os
import subprocess
import sys
from collections.abc import Container, Iterable, Mapping
from functools import cache
from pathlib import Path

from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.host.lookup import find_program, path_folders
from loop_desktop.host.programs import git_environment

_APPLES_STUB = "/usr/bin/git"
_running: set[subprocess.Popen[bytes]] = set()


class GitFailure(UserError):
    """Git ran, and refused."""

    interrupted = False
    """It was ended by a signal."""


class Git:
    """Git in one folder. `settings` outrank every configuration file, and an empty variable is left unset."""

    def __init__(
        self,
        folder: Path,
        settings: Mapping[str, str] | None = None,
        variables: Mapping[str, str] | None = None,
        lock: int | None = None,
    ) -> None:
        self.folder = folder
        self._settings = dict(settings or {})
        self._variables = dict(variables or {})
        self._lock = lock

    def using(self, settings: Mapping[str, str] | None = None, **variables: str) -> "Git":
        return Git(self.folder, self._settings | dict(settings or {}), self._variables | variables, self._lock)

    @property
    def environment(self) -> dict[str, str]:
        own = {"GIT_LITERAL_PATHSPECS": "1", "GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_COUNT": str(len(self._settings))}
        for number, (name, value) in enumerate(self._settings.items()):
            own[f"GIT_CONFIG_KEY_{number}"] = name
            own[f"GIT_CONFIG_VALUE_{number}"] = value
        variables = without_git_variables(git_environment(self.folder)) | own | self._variables
        return {name: value for name, value in variables.items() if self._variables.get(name) != ""}

    def call(self, *arguments: str, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Return how git ended, whatever its exit status."""
        command = [git_program(), *arguments]
        flags = 0
        inherited: list[int] = []
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW
        elif self._lock is not None:
            # If we are killed, the lock lasts until git has finished.
            inherited = [self._lock]
        try:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=inherited,
                creationflags=flags,
            )
        except OSError as error:
            text = tr("Git could not be started in {path}: {reason}.", path=self.folder, reason=reason(error))
            raise UserError(text) from error
        _running.add(process)
        try:
            output, errors = process.communicate(feed)
        finally:
            _running.discard(process)
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def run(self, *arguments: str, feed: bytes = b"", ok: Container[int] = (0,)) -> bytes:
        done = self.call(*arguments, feed=feed)
        if done.returncode not in ok:
            raise failure_of(done)
        return done.stdout

    def line(self, *arguments: str, feed: bytes = b"") -> str:
        return os.fsdecode(self.run(*arguments, feed=feed)).removesuffix("\n")

    def ask(self, *arguments: str) -> str:
        """Return git's answer, or nothing where it has none."""
        try:
            return self.line(*arguments)
        except GitFailure:
            return ""


def failure_of(done: subprocess.CompletedProcess[bytes]) -> GitFailure:
    lines = done.stderr.decode(errors="replace").splitlines()
    causes = [line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: "))]
    cause = next(iter(causes or lines), "") or tr("exit {code}", code=done.returncode)
    failure = GitFailure(tr("Git failed: {reason}", reason=cause))
    failure.interrupted = done.returncode < 0
    return failure


def without_git_variables(env: Mapping[str, str]) -> dict[str, str]:
    """Return the environment without the variables that would point git at another repository."""
    kept = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_SSH")
    return {name: value for name, value in env.items() if not name.startswith("GIT_") or name.startswith(kept)}


def find_git() -> str | None:
    path = git_environment("").get("PATH")
    found = find_program("git", path)
    if sys.platform == "darwin" and found == _APPLES_STUB and not _has_developer_tools():
        # Running it would bring up Apple's offer to install them.
        return find_program("git", os.pathsep.join(folder for folder in path_folders(path) if folder != "/usr/bin"))
    return found


@cache
def _has_developer_tools() -> bool:
    answer = subprocess.run(["/usr/bin/xcode-select", "--print-path"], capture_output=True, check=False)
    return not answer.returncode and Path(os.fsdecode(answer.stdout.strip())).is_dir()


def git_program() -> str:
    program = find_git()
    if program is None:
        raise UserError(tr("Git is not installed."))
    return program


def interrupt_all() -> None:
    """End the commands that threads are waiting for, so that the program can quit."""
    for process in list(_running):
        process.terminate()


def terminated(items: Iterable[str]) -> bytes:
    """Return a list as git's `-z` takes it."""
    return os.fsencode("".join(item + "\0" for item in items))


def fields(output: bytes) -> list[str]:
    """Return the list that git's `-z` gave."""
    return os.fsdecode(output).split("\0")[:-1]
