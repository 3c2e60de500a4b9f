"""Nothing private reaches the model unasked, and a sandboxed command reaches no program outside."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from loop_desktop.agent.confine import landlock_version
from tests.agent.test_tools import bash, bubblewrap, posix
from tests.scripted_model import Call, Reply

PRIVATE = [".ssh/id_ed25519", ".aws/credentials", ".codex/auth.json", ".claude.json", ".netrc", ".config/gh/hosts.yml"]
PRIVATE += [".mozilla/firefox/a/cookies.sqlite", ".local/share/opencode/auth.json", "storage/journals/other.jsonl"]
WITH_AN_OLDER_LANDLOCK = """
import sys
from loop_desktop.agent import confine
confine.landlock_version = lambda: 0
confine.run_confined(["--", sys.executable, "-c", sys.argv[1]])
"""


def read(path):
    return Call("read", {"path": str(path)})


def python(code):
    return bash(f"'{sys.executable}' -c \"{code}\"")


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def own_home(agent):
    home = agent.storage.parent
    for name in PRIVATE:
        put(home / name, "made-up-credential")
    put(home / ".claude/skills/tidy/SKILL.md", "Tidy up.")
    put(home / ".claude/skills/tidy/rules.md", "The rules.")
    yield home
    shutil.rmtree(home / ".claude")


@pytest.fixture
def short_folder():
    """The path of a socket has about a hundred bytes at most."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder).resolve()


@posix
@pytest.mark.parametrize("preset", ["read-only", "workspace-write"])
def test_reading_outside_the_project_and_its_skills_asks(agent, run, model, project, own_home, preset):
    (project / "link").symlink_to(own_home / PRIVATE[0])
    outside = [*(f"~/{name}" for name in PRIVATE), "link", "..", put(project.parent / "notes", "made-up-credential")]
    guess = Call("edit", {"path": "~/.netrc", "edits": [{"oldText": "wrong", "newText": ""}]})
    run(preset, *map(read, outside), guess, read("."), read("~/.claude/skills/tidy/rules.md"), answer=lambda: "reject")
    assert agent.outcomes() == ["rejected"] * (len(outside) + 1) + ["completed"] * 2
    assert "made-up" not in str(model.requests[-1].body)
    assert run(preset, read("../notes")) == [("completed", "made-up-credential")]


def test_credentials_ask_even_where_the_project_is_the_home_folder(agent, run, own_home):
    agent.open(own_home)
    run("workspace-write", read(PRIVATE[0]), read("."), answer=lambda: "reject")
    assert agent.outcomes() == ["rejected", "completed"]


@bubblewrap
@pytest.mark.parametrize("preset", ["read-only", "workspace-write"])
@pytest.mark.parametrize("at_home", [False, True])
def test_a_command_finds_nothing_private_but_still_its_skills_and_output(agent, run, own_home, preset, at_home):
    if at_home:
        agent.open(own_home)
    calls = (
        bash("mv ~/.config ~/moved"),
        bash("grep -r made-up-cred[e]ntial ~"),
        bash("cat ~/.claude/skills/*/rules.md"),
    )
    moved, found, rules, long = run(preset, *calls, bash("seq 3000"))
    assert moved[0] == "failed"
    assert found == ("failed", "(no output)\nThe command exited with code 1.")
    assert rules == ("completed", "The rules.")
    saved = long[1].rpartition(" is in ")[2][:-1]
    run(preset, read(saved), bash(f"head -1 {saved}"))
    assert (agent.outcomes(), agent.asked) == (["completed"] * 2, [])


@bubblewrap
def test_a_worktree_in_our_storage_is_still_the_project(agent, run):
    tree = put(agent.storage / "worktrees/a/b/file", "Mine").parent
    agent.open(tree)
    run("workspace-write", read("file"), bash("cp file copy"), bash("ls ../../../models.json"))
    assert (agent.outcomes(), agent.asked) == (["completed", "completed", "failed"], [])
    assert (tree / "copy").read_text() == "Mine"


@posix
def test_instructions_may_link_within_the_repository_but_not_out_of_it(agent, model, project, own_home):
    (project / ".git").mkdir()
    put(project / "CLAUDE.md", "Use tabs.")
    (project / "AGENTS.md").symlink_to("CLAUDE.md")
    (project / "sub/.agents/skills/a").mkdir(parents=True)
    (project / "sub/AGENTS.md").symlink_to(own_home / PRIVATE[0])
    (project / "sub/.agents/skills/a/SKILL.md").symlink_to(put(project.parent / "b/SKILL.md", "made-up"))
    (project / "sub/.agents/skills/b").symlink_to(project.parent / "b")
    model.script = lambda _: Reply("Hello.")
    assert agent.open(project / "sub").say("hello") == "end_turn"
    assert "Use tabs." in model.requests[0].system
    assert "made-up" not in model.requests[0].system
    assert sum("links to something outside" in notice for notice in agent.notices()) == 3
    assert "no skill named a" in agent.say("/skill:a")


def connecting(path):
    return f"import socket; socket.socket(socket.AF_UNIX).connect('{path}')"


def sending(path):
    return f"import socket; socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{path}')"


@pytest.fixture
def sockets(short_folder):
    with socket.socket(socket.AF_UNIX) as stream, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagrams:
        stream.bind(str(short_folder / "stream"))
        stream.listen()
        datagrams.bind(str(short_folder / "datagrams"))
        yield connecting(short_folder / "stream"), sending(short_folder / "datagrams")


@bubblewrap
@pytest.mark.parametrize("preset", ["read-only", "workspace-write"])
@pytest.mark.parametrize("in_project", [False, True])
def test_a_command_reaches_no_socket_or_fifo_of_another_program(agent, run, short_folder, sockets, preset, in_project):
    if landlock_version() < 2:
        pytest.skip("needs Landlock")
    os.mkfifo(short_folder / "pipe")
    pipe = os.open(short_folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    if in_project:
        agent.open(short_folder)
    calls = *map(python, sockets), bash(f"echo x > {short_folder}/pipe")
    run(preset, *calls)
    assert agent.outcomes() == ["failed"] * 3
    assert os.read(pipe, 9) == b""
    run("full-access", *calls)
    assert agent.outcomes() == ["completed"] * 3
    os.close(pipe)


@bubblewrap
@pytest.mark.parametrize("depth", [1, 120], ids=["in the data folder", "in the temporary folder"])
def test_a_command_cannot_reach_the_core(agent, run, short_folder, depth):
    from loop_desktop.host.local_socket import socket_paths

    path = socket_paths(short_folder / ("x" * depth))[0]
    path.parent.mkdir(mode=0o700)
    with socket.socket(socket.AF_UNIX) as core:
        core.bind(str(path))
        core.listen()
        for preset, outcome in ("workspace-write", "failed"), ("full-access", "completed"):
            run(preset, python(connecting(path)))
            assert agent.outcomes() == [outcome]
    shutil.rmtree(path.parent)


@bubblewrap
def test_a_commands_own_sockets_and_pipes_work(agent, run):
    if landlock_version() < 9:
        pytest.skip("needs a Landlock that knows sockets")
    forkserver = python("import multiprocessing as m; assert m.get_context('forkserver').Pool(1).map(abs, [-1]) == [1]")
    pipes = bash("mkfifo p; echo a > p & cat p <(echo b) > /dev/stdout; mkdir d; ln p d/p; yes | head -1")
    assert run("workspace-write", forkserver, pipes) == [("completed", "(no output)"), ("completed", "a\nb\ny\n")]


@bubblewrap
def test_on_an_older_kernel_seccomp_closes_the_sockets(sockets):
    def last_words(code):
        command = ["bwrap", "--ro-bind", "/", "/", sys.executable, "-c", WITH_AN_OLDER_LANDLOCK, code]
        return subprocess.run(command, capture_output=True, text=True).stderr.strip().rpartition("\n")[2]

    assert [last_words(code) for code in sockets] == ["PermissionError: [Errno 1] Operation not permitted"] * 2
    ring = "import ctypes as c; c.CDLL(None, use_errno=True).syscall(425, 1, 0); exit(str(c.get_errno()))"
    assert last_words(ring) == "1"
    assert last_words("import asyncio, socket; socket.socket().close(); asyncio.run(asyncio.sleep(0))") == ""
