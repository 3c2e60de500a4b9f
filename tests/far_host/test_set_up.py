"""The whole set-up, with the files that uv gathers. That takes a package index."""

import asyncio
import json
import os
import platform
import sys
import tarfile
from pathlib import Path

import pytest

from loop_desktop.host.errors import UserError
from loop_desktop.remote import bundle, survey
from loop_desktop.remote.saved import load_machines
from tests.core.clients import agent_option, client, new_chat, run, turn
from tests.driving import in_loop, said, until
from tests.far_host.host import FAR, HOME
from tests.machines import Agreeing

pytestmark = pytest.mark.far_host


def test_host_on_the_command_line_sets_a_machine_up_over_one_connection(bare_host):
    done = run("run", "project", *agent_option(), "--prompt", "say Hello", "--wait", "--host", "far")
    assert (done.returncode, done.stdout) == (0, "Hello\n"), done.stderr
    assert f"{HOME}/.local/share/loop-desktop-core on far" in done.stderr
    assert (bare_host.connections, load_machines()) == (1, {"far": FAR})
    assert not list(bare_host.root.glob("*/lib/*/site-packages/PySide6"))


@in_loop
async def test_an_interrupted_upload_leaves_nothing(bare_host):
    user = Agreeing(on_progress=lambda fraction: fraction > 0.5 and bare_host.do("cut"))
    async with client() as core:
        with pytest.raises(UserError, match="did not finish, and nothing was installed"):
            await core.machines.add(FAR, user)
    await until(lambda: not bare_host.root.exists())


@pytest.mark.parametrize(
    ("limit", "cause"), [("size=20m", "too full.* 20 MB are free"), ("nr_inodes=200", "No space left on device")]
)
@in_loop
async def test_a_full_disk_is_named(bare_host, limit, cause):
    (bare_host.home / ".local").mkdir()
    bare_host.mount("-t", "tmpfs", "-o", limit, "none", f"{HOME}/.local")
    async with client() as core:
        with pytest.raises(UserError, match=cause):
            await core.machines.add(FAR, Agreeing())
    (server,) = bare_host.processes(lambda words: words[-2:] == ["serve", str(bare_host.folder)])
    await until(lambda: not list(Path(f"/proc/{server.pid}/root{HOME}/.local/share").iterdir()))


@in_loop
async def test_a_host_with_no_python_is_brought_one(bare_host, tmp_path, monkeypatch):
    """uv is told of a download on this disk, which holds the Python that runs the tests."""
    major, minor, patch = sys.version_info[:3]
    unwanted = {"site-packages", "test", "__pycache__", "share", "include"}
    with tarfile.open(tmp_path / "python.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add(sys.base_prefix, "python", filter=lambda m: None if unwanted & set(Path(m.name).parts) else m)
    download = {
        "name": "cpython",
        "arch": {"family": platform.machine(), "variant": None},
        "os": "linux",
        "libc": "gnu",
    }
    download |= {"major": major, "minor": minor, "patch": patch, "prerelease": "", "sha256": None, "variant": None}
    download["url"] = (tmp_path / "python.tar.gz").as_uri()
    (tmp_path / "downloads.json").write_text(json.dumps({f"cpython-{major}.{minor}.{patch}": download}))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS_JSON_URL", str(tmp_path / "downloads.json"))
    monkeypatch.setattr(survey, "OWN_PYTHON", f"{major}.{minor}")
    for python in {os.path.realpath(path) for path in Path("/usr").glob("*bin/python3*")}:
        bare_host.mount("--bind", "/bin/false", python)
    async with client() as core:
        far = await core.machines.add(FAR, user := Agreeing())
        assert "no suitable Python" in user.plans[0]
        await turn(chat := await new_chat(far, f"{HOME}/project"), "say Hello")
        assert said(chat) == ["Hello"]
        assert "loop-desktop-core" in bare_host.cores[0].exe()
        await core.machines.remove("far", deletes_chats=False)
    await until(lambda: not bare_host.cores)
    assert not bare_host.root.exists()
    assert len(list(bare_host.home.glob(".local/share/loop-desktop/*/*.jsonl"))) == 1


@pytest.mark.parametrize(
    "system",
    [
        "system=Linux\nprocessor=aarch64\nglibc=glibc 2.35",
        "system=Linux\nprocessor=x86_64",
        "system=Darwin\nprocessor=arm64",
    ],
    ids=["arm64", "musl", "macOS"],
)
def test_the_files_for_another_platform_can_be_gathered(bare_host, system):
    facts = survey.facts_in(f"{system}\npython=3.12 /usr/bin/python3")
    with tarfile.open(asyncio.run(bundle.gather(facts))[0]) as libraries:
        (core,) = [name for name in libraries.getnames() if "msgspec/_core." in name and name.endswith(".so")]
    assert any(mark in core for mark in ("312-aarch64-linux-gnu", "312-x86_64-linux-musl", "312-darwin"))
