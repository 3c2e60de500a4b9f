"""Putting our core on a host. It is unpacked and tried beside its place, so it is there whole or not at all."""

import asyncio
import hashlib
import shlex
from pathlib import Path
from typing import NamedTuple

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.remote.installed import CURRENT
from loop_desktop.remote.prompter import Prompter, Unreachable
from loop_desktop.remote.shell import ANSWER_SECONDS, HostShell
from loop_desktop.remote.survey import HostFacts

UNPACKING_SECONDS = 300
_PIECE = 256 << 10
_SCRIPT = r"""
(
    set -e
    umask 077
    work="$root/partial.$$"
    trap 'rm -rf "$work"; rmdir "$root" 2>/dev/null || true' EXIT
    trap 'exit 1' HUP INT PIPE TERM
    for left in "$root"/partial.*; do kill -0 "${{left##*.}}" 2>/dev/null || rm -rf "$left"; done
    mkdir -p "$work/core/bin"
    df -Pk "$work" </dev/null | tail -n 1
    take() {{
        {say_mark}
        head -c "$1" >"$work/archive"
        case $(sha256sum <"$work/archive" 2>/dev/null || shasum -a 256 <"$work/archive") in
            "$2"*) ;;
            *) echo {damaged} >&2; exit 1 ;;
        esac
        # tar goes on after a failure, and only its first complaint is the cause.
        said=$(tar -xmzf "$work/archive" -C "$work/core" </dev/null 2>&1) || {{
            printf '%s\n' "$said" | head -n 1 >&2
            exit 1
        }}
        rm "$work/archive"
    }}
    settle() {{
        case $python in /*) home=$python ;; *) home="$1/bin/$python" ;; esac
        printf 'home = %s\ninclude-system-site-packages = false\n' "${{home%/*}}" >"$work/core/pyvenv.cfg"
    }}
    {takes}
    python={python}
    ln -s "$python" "$work/core/bin/python"
    settle "$work/core"
    "$work/core/bin/python" -P -c 'import loop_desktop.cli, loop_desktop.core.server.process' </dev/null
    settle "$root/$build"
    if [ ! -x "$root/$build/bin/python" ]; then
        rm -rf "$root/$build"
        mv "$work/core" "$root/$build"
    fi
    ln -sfn "$build" "$root/{current}"
); [ $? = 0 ] || exit 1; {say_mark}"""
"""The shell ends on any failure, since it would take the rest of an upload for commands."""


class _Archive(NamedTuple):
    data: bytes
    digest: str
    unpacked_size: int


def plan_for(name: str, facts: HostFacts) -> str:
    words = tr(
        "Loop Desktop will put its background program in {folder} on {machine}, and keep it up to date. That takes "
        "about 200 MB. It needs no root and no internet there, and nothing starts at login.",
        folder=facts.root,
        machine=name,
    )
    if facts.python:
        return words
    return words + " " + tr("There is no suitable Python, so one goes into the same folder, for another 100 MB.")


async def install(shell: HostShell, facts: HostFacts, files: list[Path], prompter: Prompter) -> None:
    """The shell has `root` and `build` set. It cannot be used again after a failure."""
    archives = await asyncio.to_thread(lambda: list(map(_read, files)))
    script = _SCRIPT.format(
        say_mark=shell.say_mark,
        damaged=shlex.quote(tr("The upload arrived damaged.")),
        takes="; ".join(f"take {len(archive.data)} {archive.digest}" for archive in archives),
        python=shlex.quote(facts.python or f"../python/bin/python{facts.python_version}"),
        current=CURRENT,
    )
    shell.send(script)
    total = sum(len(archive.data) for archive in archives)
    sent = 0
    try:
        _require_room(await shell.until_mark(), total + sum(archive.unpacked_size for archive in archives), facts)
        for archive in archives:
            for start in range(0, len(archive.data), _PIECE):
                sent += await _upload(shell, archive.data[start : start + _PIECE])
                prompter.report(tr("Uploading {size} MB…", size=max(1, total >> 20)), sent / total)
            if sent == total:
                prompter.report(tr("Unpacking…"))
            await shell.until_mark(UNPACKING_SECONDS)
    except Unreachable as error:
        raise UserError(tr("The set-up did not finish, and nothing was installed. {cause}", cause=error)) from error


def _read(file: Path) -> _Archive:
    data = file.read_bytes()
    # A gzip file ends with the size of its content.
    return _Archive(data, hashlib.sha256(data).hexdigest(), int.from_bytes(data[-4:], "little"))


def _require_room(disk: str, needed: int, facts: HostFacts) -> None:
    """`disk` is a line of df's, whose free kilobytes stand before the percentage."""
    numbers = [int(word) for word in disk.partition("%")[0].split() if word.isascii() and word.isdecimal()]
    if len(numbers) >= 4 and numbers[-2] << 10 < needed:
        words = tr(
            "Its disk is too full: {folder} needs {needed} MB, and {free} MB are free.",
            folder=facts.root,
            needed=(needed >> 20) + 1,
            free=numbers[-2] >> 10,
        )
        raise UserError(words)


async def _upload(shell: HostShell, piece: bytes) -> int:
    try:
        if shell.input.is_closing():
            raise ConnectionError
        shell.input.write(piece)
        async with asyncio.timeout(2 * ANSWER_SECONDS):
            await shell.input.drain()
    except TimeoutError as error:
        raise Unreachable(tr("It does not answer.")) from error
    except OSError as error:
        raise await shell.failure() from error
    return len(piece)
