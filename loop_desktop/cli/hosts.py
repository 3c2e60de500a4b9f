"""`--host`: a subcommand is run on another machine, by our program there. Also that program's side of it."""

import asyncio
import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable

from loop_desktop.core.messages import VERSION
from loop_desktop.export.controls import without_controls
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.remote.entering import prepared_shell, run_our_program
from loop_desktop.remote.prompter import Prompter
from loop_desktop.remote.saved import machine_named, save_machine
from loop_desktop.remote.shell import HostShell

READS_INPUT = ("mcp",)
_OWN_STATUSES = 0, 1, 2, 3, 130


class TerminalPrompter(Prompter):
    """Naming a host on the command line counts as agreeing to the set-up."""

    on_terminal = True

    def __init__(self) -> None:
        self._shown = ""
        self._is_setting_up = False

    async def agree(self, plan: str) -> None:
        self._is_setting_up = True
        self.report(plan)

    def report(self, words: str, fraction: float | None = None) -> None:
        words = without_controls(words.encode(errors="replace")).decode()
        if sys.stderr.isatty() and fraction is not None:
            print(f"\r{words} {fraction:.0%}", end="", file=sys.stderr, flush=True)
            self._shown = "\r"
        elif words != self._shown and (self._is_setting_up or sys.stderr.isatty()):
            self.end_line()
            print(words, file=sys.stderr, flush=True)
            self._shown = words

    def end_line(self) -> None:
        if self._shown == "\r":
            print(file=sys.stderr)
            self._shown = ""


def run_on_host(name: str, arguments: list[str], take: Callable[[bytes], object] | None = None) -> int:
    """Return the subcommand's exit status. Its output goes to `take`, or else to ours."""
    try:
        return asyncio.run(_run(name, arguments, take or _print))
    except UserError as error:
        raise UserError(f"{name}: {error}") from error


def run_for_client(arguments: list[str], main: Callable[[list[str]], int]) -> int:
    """With no terminal, the end of the input is the only sign that the user has pressed Ctrl+C."""
    from loop_desktop.host.programs import ask_login_shell_for_git

    def interrupt_at_end(link: int) -> None:
        while os.read(link, 4096):
            pass
        os.kill(os.getpid(), signal.SIGINT)

    ask_login_shell_for_git()
    if arguments[0] not in READS_INPUT:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt_at_end, args=(os.dup(0),), daemon=True).start()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return main(arguments)


async def _run(name: str, arguments: list[str], take: Callable[[bytes], object]) -> int:
    machine = machine_named(name)
    prompter = TerminalPrompter()
    try:
        shell = await prepared_shell(machine, VERSION, prompter)
    finally:
        prompter.end_line()
    try:
        save_machine(machine)
        _pass_on_complaints(shell)
        await run_our_program(shell, ["bridge", *arguments])
        if arguments[0] in READS_INPUT:
            _pass_on_input(shell)
        while data := await shell.output.read(1 << 16):
            take(data)
        status = await shell.process.wait()
        await shell.failure()
    finally:
        await shell.close()
    if status not in _OWN_STATUSES:
        raise UserError(tr("The connection was lost. A turn that had begun goes on there."))
    return status


def _print(data: bytes) -> None:
    sys.stdout.buffer.write(without_controls(data) if sys.stdout.isatty() else data)
    sys.stdout.buffer.flush()


def _pass_on_complaints(shell: HostShell) -> None:
    """What comes before the mark is the profile's."""
    before = b""

    def pass_on(piece: bytes) -> None:
        sys.stderr.buffer.write(without_controls(piece))
        sys.stderr.buffer.flush()

    def look_for_mark(piece: bytes) -> None:
        nonlocal before
        before, mark, after = (before[-len(shell.mark) :] + piece).partition(shell.mark)
        if mark:
            shell.on_complaint = pass_on
            pass_on(after)

    shell.on_complaint = look_for_mark


def _pass_on_input(shell: HostShell) -> None:
    loop = asyncio.get_running_loop()

    def read() -> None:
        with contextlib.suppress(RuntimeError):
            while data := os.read(0, 1 << 16):
                loop.call_soon_threadsafe(shell.input.write, data)
            loop.call_soon_threadsafe(shell.input.close)

    threading.Thread(target=read, daemon=True).start()
