"""Terminals in a real core: dropped links, a window that falls behind, and how long they keep the core alive."""

import asyncio

import pytest

from loop_desktop.core.requests import terminals
from loop_desktop.host.launcher import current_launchers
from loop_desktop.terminal.screen import Size, has_emulator
from tests.core.clients import client
from tests.core.test_clients import cut
from tests.core.test_lifetime import started_core
from tests.driving import in_loop, until

pytestmark = pytest.mark.skipif(not has_emulator(), reason="the emulator has no wheel for this system")


@pytest.fixture(autouse=True)
def plain_shell(monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/sh")


def shown(core, terminal):
    from loop_desktop.core.client.terminal_replica import TerminalReplica

    replica = TerminalReplica(core.terminals.link, terminal)
    replica.set_shown(True)
    return replica


@in_loop
async def test_a_dropped_link_doubles_no_key_and_a_window_that_fell_behind_gets_the_same_screen(project):
    async with client() as core, client() as other:
        terminal = await core.terminals.open(str(project), Size(40, 10))
        await other.join()
        watching, away = shown(core, terminal), shown(other, terminal)
        await until(lambda: away.emulator.size == Size(40, 10))
        away.set_shown(False)
        for key in b"seq 400000; echo end$((1+1))\r":
            watching.type(bytes([key]))
            await asyncio.sleep(0)
            if key in b"4;":
                cut(core)
                await asyncio.sleep(0.05)
                await core.join()
        await until(lambda: "400000\nend2\n" in watching.emulator.contents()[-30:])
        before = away.emulator
        away.set_shown(True)
        await until(lambda: away.emulator.contents()[-50_000:] == watching.emulator.contents()[-50_000:])
        assert away.emulator is not before
        assert away.emulator.scroll_position.total > 10_000


@pytest.mark.parametrize(("is_far", "setting"), [(False, "SHELL_LINGER"), (True, "CUT_OFF_SHELL_LINGER")])
@in_loop
async def test_a_program_keeps_the_core_while_it_runs_and_a_prompt_for_a_while(project, is_far, setting):
    process = await started_core(f"process.LINGER_SECONDS = 600; process.{setting}_SECONDS = 0.2")
    async with client() as core:
        link = core.terminals.link
        terminal = await terminals.open_in(link, str(project), None, current_launchers(), Size())
        await terminals.listing(link, "", is_far)
        await core.terminals.catch_up()
        await terminals.type_keys(link, terminal, b"sleep 1; touch done\r")
        await until(lambda: core.terminals.terminals[0].program == "sleep")
        # It goes without a word, as a killed window does.
        await link.close()
    await until(lambda: process.poll() is not None)
    assert (project / "done").exists()


@in_loop
async def test_a_terminal_goes_on_with_its_keys_in_order_though_they_are_typed_while_the_link_is_restored(project):
    letters = "abcdefghijklmnopqrstuvwxyz"
    async with client() as core:
        terminal = await core.terminals.open(str(project), Size(200, 10))
        watching = shown(core, terminal)
        await until(lambda: watching.emulator.contents().strip())
        async with core._socket._connecting:
            watching.type(b"echo ")
            cut(core)
            await until(lambda: not core._socket.is_connected)
            watching.set_shown(False)
            watching.set_shown(True)
        for letter in letters * 4:
            watching.type(letter.encode())
            await asyncio.sleep(0)
        watching.type(b"\r")
        await until(lambda: f"\n{letters * 4}\n" in watching.emulator.contents(), 20)
