"""Putting the core on a host, with small archives in the place of what uv gathers."""

import os
import site
import sys
from pathlib import Path

import pytest

from loop_desktop.core.client.far.link import LinkState
from loop_desktop.core.requests import machines
from loop_desktop.host.errors import UserError
from loop_desktop.remote import bundle, set_up
from loop_desktop.remote.prompter import Prompter
from loop_desktop.remote.saved import SavedMachine, load_machines
from loop_desktop.remote.suggestions import suggested_machines
from loop_desktop.remote.survey import facts_in
from tests.core.clients import client, new_chat, run_apart, turn
from tests.driving import in_loop, until
from tests.machines import PROJECT, Agreeing, install_in, posix_only


@pytest.fixture(autouse=True)
def small_archives(monkeypatch):
    async def libraries(facts, folder, needed, pins, scratch):
        assert "msgspec>=0.19" in needed
        (scratch / "ours.pth").write_text("\n".join([str(PROJECT), *site.getsitepackages()]))
        (scratch / "ballast").write_bytes(os.urandom(3 << 20))
        return [(scratch / name, f"{folder}/{name}") for name in ("ours.pth", "ballast")]

    async def program(folder, scratch):
        return [(PROJECT / "LICENSE", "LICENSE")]

    monkeypatch.setattr(bundle, "_libraries", libraries)
    monkeypatch.setattr(bundle, "_program", program)
    monkeypatch.setenv("PATH", str(Path(sys.executable).resolve().parent), prepend=os.pathsep)


def with_program(box, name, script):
    (programs := box.home / "bin").mkdir()
    (programs / name).write_text(f"#!/bin/sh\n{script}\n")
    (programs / name).chmod(0o755)
    box.before.write_text(f'PATH="{programs}:$PATH"')


@posix_only
@in_loop
async def test_a_machine_is_set_up_once_agreed_and_remove_takes_ours_off_it(bare_box):
    box = bare_box
    async with client() as core:
        with pytest.raises(UserError, match="not set up"):
            await core.machines.add(box.machine, Prompter())
        assert (box.root.exists(), load_machines()) == (False, {})
        far = await core.machines.add(box.machine, user := Agreeing())
        assert str(box.root) in user.plans[0]
        assert user.fractions == sorted(user.fractions)
        assert user.fractions[-1] == 1
        assert len(box.connections) == 2
        assert load_machines() == {box.name: box.machine}
        assert (await machines.folder_listing(far, "~")).folders[0] == box.project.name
        await turn(await new_chat(far, box.project), "write kept.txt 1")
        assert (await run_apart("hooks", "install", "pi", "--host", box.name)).returncode == 0
        assert "/current/bin/python" in (box.home / "loop-desktop/hooks/run").read_text()
        await core.machines.remove(box.name, deletes_chats=True)
        await until(lambda: not box.cores)
        assert (core.machines.saved, core.all_chats, load_machines()) == ({}, [], {})
        assert [path.name for path in box.home.rglob("*") if path.is_file()] == ["kept.txt"]


@posix_only
@pytest.mark.far_host
@in_loop
async def test_an_older_version_is_replaced_unasked_and_a_newer_one_is_left_alone(box):
    (own,) = box.root.iterdir()
    old = own.rename(box.root / "0.1.9-7-abc")
    async with client() as core:
        await core.on(box.name).link.reach()
        await until(lambda: not old.exists())
        assert (box.root / "current").resolve() == own
    install_in(box.home, "99.0.0/1")
    async with client() as core:
        with pytest.raises(UserError, match="A newer Loop Desktop"):
            await core.on(box.name).link.reach()
        assert core.on(box.name).link.state is LinkState.NEEDS_USER


@posix_only
@pytest.mark.parametrize(
    ("program", "script", "cause"),
    [
        ("head", "/usr/bin/env -i head -c 400000", "arrived damaged"),
        ("tar", "echo 'tar: No space left on device' >&2; exit 2", "No space left on device"),
        ("df", "echo 'disk 9000 8000 1024 90% /'", "too full: .* needs 7 MB, and 1 MB are free"),
        ("uname", "echo FreeBSD", "not supported: FreeBSD"),
    ],
    ids=["cut short", "filling up", "full", "unsupported"],
)
@in_loop
async def test_a_set_up_that_fails_names_the_cause_and_leaves_nothing(bare_box, program, script, cause):
    with_program(bare_box, program, script)
    async with client() as core:
        with pytest.raises(UserError, match=cause):
            await core.machines.add(bare_box.machine, Agreeing())
    await until(lambda: not bare_box.root.exists())
    assert load_machines() == {}


@pytest.mark.parametrize(
    ("printed", "platform", "python"),
    [
        ("system=Linux\nprocessor=aarch64\nglibc=glibc 2.35\npython=3.12 /a b", "aarch64-manylinux_2_35", "/a b"),
        ("system=Linux\nprocessor=x86_64\nglibc=glibc 2.27", "x86_64-manylinux_2_17", ""),
        ("system=Linux\nprocessor=x86_64\nglibc=\npython=../x /bin/python", "x86_64-unknown-linux-musl", ""),
        ("system=Darwin\nprocessor=arm64\nglibc=", "aarch64-apple-darwin", ""),
    ],
)
def test_each_system_gets_its_own_files_and_a_python_if_it_has_none(printed, platform, python):
    facts = facts_in(printed)
    assert (facts.platform, facts.python, facts.python_version) == (platform, python, "3.12")
    assert ("no suitable Python" in set_up.plan_for("box", facts)) is not bool(python)


def test_a_destination_is_never_an_option_and_the_key_agent_is_never_forwarded():
    command = SavedMachine("box", "ssh", "-oProxyCommand=x 'y'").shell_command()
    assert command[-3:] == ["--", "-oProxyCommand=x 'y'", "sh"]
    assert "-oForwardAgent=no" in command
    assert not any("StrictHostKeyChecking" in word or "BatchMode" in word for word in command)


def test_the_hosts_of_the_ssh_configuration_are_suggested(home):
    (home / ".ssh/more").mkdir(parents=True)
    (home / ".ssh/config").write_text('Host one "two words" *.lan !not # three\n  User me\nInclude more/*\nHOST=four')
    (home / ".ssh/more/work").write_text("Include ~/.ssh/config\nhost work one\nHost 'unclosed")
    assert [machine.target for machine in suggested_machines()][:4] == ["one", "two words", "work", "four"]
