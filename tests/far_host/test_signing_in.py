"""The user's own ssh, with whatever it asks, and whatever shell it leads to."""

import asyncio
import contextlib
import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from loop_desktop.core.client.far.link import LinkState
from loop_desktop.core.state import NewChatAddress
from loop_desktop.host.errors import UserError
from loop_desktop.remote.saved import SavedMachine, load_machines
from tests import fake_agent
from tests.core.clients import agent_option, client, new_chat, program, run, turn
from tests.driving import in_loop, said, until
from tests.far_host.host import FAR, HOME
from tests.machines import Agreeing

pytestmark = pytest.mark.far_host
SECRET = "correct 'horse' $battery"


async def works(far, folder=f"{HOME}/project"):
    await turn(chat := await new_chat(far, folder), "really Path('env').write_text(repr(os.environ))\nsay Hello")
    return said(chat) == ["Hello"]


def add_passphrase(host):
    subprocess.run(["ssh-keygen", "-q", "-p", "-N", SECRET, "-f", host.folder / "key"], check=True, capture_output=True)


@in_loop
async def test_a_passphrase_waits_for_a_click_is_asked_again_if_wrong_and_is_kept_nowhere(host, home):
    add_passphrase(host)
    async with client() as core:
        far = core.on("far")
        await until(lambda: far.link.state is LinkState.NEEDS_USER)
        assert far.link.cause == "It needs you to sign in."
        await far.link.connect(user := Agreeing("wrong", SECRET))
        assert [(each.text[:20], each.kind) for each in user.questions] == [("Enter passphrase for", "secret")] * 2
        assert await works(far)
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                assert "battery" not in repr((process.cmdline(), process.environ()))
        host.do("cut")
        await until(lambda: far.link.state is LinkState.NEEDS_USER)
        assert host.connections == 3
    assert not any(b"battery" in path.read_bytes() for path in home.rglob("*") if path.is_file())


@in_loop
async def test_a_password_and_then_a_code(host):
    check = host.folder / "check"
    check.write_text(
        f'#!/bin/sh\ngiven=$(tr -d "\\0"); cd {host.folder}\n'
        'if [ -e passed ]; then [ "$given" = 123456 ]; else [ "$given" = hunter2 ] && touch passed; fi\n'
    )
    check.chmod(0o755)
    (host.folder / "notice").write_text("Verification code")
    lines = f"auth optional pam_echo.so file={host.folder}/notice", f"auth required pam_exec.so expose_authtok {check}"
    host.replace_file("/etc/pam.d/sshd", "\n".join([*lines, *(f"{kind} required pam_permit.so" for kind in _PAM), ""]))
    host.configure("sshd", "UsePAM yes\nPermitRootLogin yes\nAuthenticationMethods password,keyboard-interactive")
    async with client() as core:
        far = await core.machines.add(FAR, user := Agreeing("hunter2", "123456"))
        assert [question.text for question in user.questions] == [
            "root@far's password: ",
            "(root@far) Verification code\nPassword: ",
        ]
        assert await works(far)


_PAM = "auth", "account", "session"


@in_loop
async def test_an_unknown_host_key_is_asked_about_and_a_changed_one_is_refused(host):
    known = host.folder / "known_hosts"
    known.write_text("")
    async with client() as core:
        far = core.on("far")
        await until(lambda: far.link.state is LinkState.NEEDS_USER)
        with pytest.raises(UserError, match="Host key verification failed"):
            await far.link.connect(Agreeing("no"))
        assert known.read_text() == ""
        await far.link.connect(user := Agreeing("yes"))
        (question,) = user.questions
        assert (question.kind, "fingerprint is SHA256:" in question.text) == ("yes or no", True)
        known.write_text("far " + (host.folder / "key.pub").read_text())
        host.do("cut")
        await until(lambda: far.link.state is LinkState.NEEDS_USER)
        assert re.match(r"Offending .*known_hosts:1 Host key for far has changed.*verification failed", far.link.cause)


@in_loop
async def test_a_jump_host_and_a_configuration_that_would_forward_the_key_agent(host, monkeypatch):
    async def serve(listener):
        connection, _ = await asyncio.get_running_loop().sock_accept(listener)
        with connection:
            connection.setblocking(True)
            command = ["/usr/sbin/sshd", "-i", "-f", host.folder / "inner_config"]
            env = {"FAR_HOST": str(host.folder)}
            return subprocess.Popen(command, stdin=connection, stdout=connection, env=env)

    (host.folder / "inner_config").write_text((host.folder / "sshd_config").read_text().replace(HOME, str(host.home)))
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket(socket.AF_UNIX) as key_agent:
        listener.setblocking(False)
        key_agent.bind(str(host.folder / "agent"))
        key_agent.listen()
        monkeypatch.setenv("SSH_AUTH_SOCK", str(host.folder / "agent"))
        host.configure(
            "ssh",
            f"Host inner\nHostName 127.0.0.1\nPort {listener.getsockname()[1]}\nProxyJump far\nHostKeyAlias far\n"
            f"ForwardAgent yes\nRequestTTY force\nRemoteCommand tmux\nIdentityFile {host.folder}/key\n"
            f"UserKnownHostsFile {host.folder}/known_hosts\nHost *\nIdentitiesOnly yes",
        )
        answering = asyncio.ensure_future(refuse_every_key(key_agent))
        inner = asyncio.ensure_future(serve(listener))
        async with client() as core:
            far = await core.machines.add(SavedMachine("inner", "ssh", "inner"), Agreeing())
            assert await works(far, host.home / "project")
        answering.cancel()
        inner.result().wait(20)
    assert "SSH_AUTH_SOCK" not in (host.home / "project/env").read_text()


async def refuse_every_key(listener):
    listener.setblocking(False)
    while True:
        (await asyncio.get_running_loop().sock_accept(listener))[0].close()


@pytest.mark.parametrize("shell", ["bash that prints and runs exec tcsh", "tcsh"])
@in_loop
async def test_a_profile_that_prints_and_a_shell_that_is_not_posix(host, shell):
    if not (tcsh := shutil.which("tcsh")):
        pytest.skip("needs tcsh")
    (host.home / ".cshrc").write_text("echo Hello; echo -n 'no line break'")
    if shell == "tcsh":
        host.replace_file(
            "/etc/passwd", re.sub(r"(?m)^(root:.*:).*$", rf"\g<1>{tcsh}", Path("/etc/passwd").read_text())
        )
    else:
        (host.home / ".bashrc").write_text(f"head -c 3000 /dev/urandom; echo Oops >&2; exec {tcsh}\n")
    async with client() as core:
        assert await works(core.on("far"))
    done = await asyncio.to_thread(run, "list", "--json", "--host", "far")
    assert (len(json.loads(done.stdout)), done.stderr) == (1, "")


@in_loop
async def test_an_agent_that_only_the_login_shell_can_find_is_found(host):
    (agent := host.home / "tools/only-here").parent.mkdir()
    agent.write_text(f"#!/bin/sh\nexec {shlex.join(fake_agent.command())}\n")
    agent.chmod(0o755)
    (host.home / ".bash_profile").write_text("echo Welcome; PATH=$HOME/tools:$PATH")
    async with client() as core:
        await turn(chat := await core.on("far").open(NewChatAddress(("custom", "only-here"), HOME)), "say Hello")
        assert said(chat) == ["Hello"]


def test_paths_and_host_names_with_spaces_quotes_and_a_leading_dash(host, tmp_path):
    (folder := host.home / "-a 'b' \"c\" $(d) 文").mkdir()
    done = run("run", f"./{folder.name}", *agent_option(), "--prompt", "write -x.txt 1", "--wait", "--host", "far")
    assert (done.returncode, done.stderr, (folder / "-x.txt").exists()) == (0, "", True)
    (chat,) = json.loads(run("list", "--json", "--host", "far").stdout)
    assert run("export", chat["id"], "-o", tmp_path / "chat.png", "--host", "far").returncode == 0
    assert (tmp_path / "chat.png").read_bytes().startswith(b"\x89PNG")
    assert run("undo", chat["id"], "--host", "far").returncode == 0
    assert list(folder.iterdir()) == []
    # Whatever ssh makes of a name, it leads to the test's own host or nowhere.
    host.configure("ssh", "Host * !far\nProxyCommand false")
    for name in (f"-oProxyCommand=touch {tmp_path}/ran", "two words", 'it\'s "far"'):
        done = run("list", f"--host={name}")
        assert (done.returncode, done.stderr.count("\n"), done.stderr.startswith(f"loop-desktop: {name}: ")) == (
            1,
            1,
            True,
        )
    assert (not (tmp_path / "ran").exists(), list(load_machines())) == (True, ["far"])


@pytest.mark.parametrize("profile", ["exec cat /dev/urandom", "exec yes"])
@in_loop
async def test_a_host_that_sends_garbage(host, profile):
    (host.home / ".bashrc").write_text(profile)
    async with client() as core:
        with pytest.raises(UserError, match="does not understand"):
            await core.on("far").link.reach()


def test_on_the_command_line_ssh_asks_on_the_terminal(host):
    import pty

    add_passphrase(host)
    child, terminal = pty.fork()
    if child == 0:
        os.execv(sys.executable, program("status", "--json", "--host", "far"))
    shown = b""
    while b"passphrase" not in shown:
        shown += os.read(terminal, 4096)
    os.write(terminal, SECRET.encode() + b"\n")
    with contextlib.suppress(OSError):
        while piece := os.read(terminal, 4096):
            shown += piece
    os.close(terminal)
    assert (os.waitpid(child, 0)[1], shown.split()[-1], b"battery" in shown) == (0, b"[]", False)
