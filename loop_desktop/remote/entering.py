"""From a saved machine to our own program running on it, over one connection."""

import asyncio
import shlex
from collections.abc import Sequence

from loop_desktop.host.catalogue import language_environment
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.remote import bundle
from loop_desktop.remote.installed import ROOT, version_in
from loop_desktop.remote.prompter import Prompter
from loop_desktop.remote.saved import SavedMachine
from loop_desktop.remote.shell import HostShell

_LOOK = """
root="$HOME/{root}"
build={build}
for folder in "$root"/*; do [ -x "$folder/bin/python" ] && printf '%s\\n' "${{folder##*/}}"; done
"""


async def prepared_shell(machine: SavedMachine, version: str, prompter: Prompter) -> HostShell:
    """Return a shell on a machine that has this version of our program, after setting that up if need be."""
    build = f"{version.replace('/', '-')}-{await asyncio.to_thread(bundle.program_digest)}"
    prompter.report(tr("Connecting to {machine}…", machine=machine.name))
    shell = await HostShell.open(machine, prompter)
    async with shell.closed_on_failure():
        builds = (await shell.run(_LOOK.format(root=ROOT, build=shlex.quote(build)))).split()
        if any(version_in(other) > version_in(build) for other in builds):
            # Each computer would otherwise keep replacing the other's core.
            raise UserError(tr("A newer Loop Desktop has set it up. Update the one on this computer."))
        if build not in builds:
            await _set_up(machine, shell, prompter, is_upgrade=any(map(version_in, builds)))
    return shell


async def run_our_program(shell: HostShell, arguments: Sequence[str]) -> None:
    """Return once all that the shell's streams carry is that program's. A mark begins its standard error too."""
    variables = (f"export {name}={shlex.quote(value)}; " for name, value in language_environment().items())
    program = f'"$root/$build/bin/python" -P -m loop_desktop {shlex.join(arguments)}'
    shell.send(f'{{ cd "$HOME"; {"".join(variables)}{shell.say_mark} >&2; {shell.say_mark}; exec {program}; }}')
    await shell.until_mark()


async def _set_up(machine: SavedMachine, shell: HostShell, prompter: Prompter, *, is_upgrade: bool) -> None:
    from loop_desktop.remote.set_up import install, plan_for
    from loop_desktop.remote.survey import survey

    facts = await survey(shell)
    if not is_upgrade:
        await prompter.agree(plan_for(machine.name, facts))
    prompter.report(tr("Gathering the files for {machine}…", machine=machine.name))
    await install(shell, facts, await bundle.gather(facts), prompter)
