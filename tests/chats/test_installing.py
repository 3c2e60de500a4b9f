"""Fetching the registry, and setting agents up from it."""

import io
import os
import shutil
import sys
import zipfile

import pytest

from loop_desktop.backends.acp import installed
from loop_desktop.backends.acp.agents.presets import agent_named
from loop_desktop.backends.acp.installing.npm import NpmPackages
from loop_desktop.backends.acp.installing.registry import fetch_registry
from loop_desktop.chats.installing import Installer, Order, all_agents, order_for
from loop_desktop.host.errors import UserError
from tests.driving import in_loop, until
from tests.registry_server import BROKEN, WORKING, registry_in, tarred

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="its agents are shell scripts")
ZEBRA = "listed-zebra"


@pytest.fixture
def registry(tmp_path, monkeypatch):
    with registry_in(tmp_path / "registry", monkeypatch) as server:
        yield server


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(name, content)
    return packed.getvalue()


async def ended(installer):
    state = await installer.state_after(-1)
    while state.steps:
        state = await installer.state_after(state.revision)
    return "".join(outcome.words for outcome in state.outcomes.values())


async def install(order=None):
    installer = Installer()
    installer.install(order or await order_for(ZEBRA))
    return await ended(installer)


def releases():
    return len(list(installed.home_of(ZEBRA).glob("*/")))


@in_loop
async def test_an_update_that_fails_in_any_way_leaves_the_version_that_worked(registry):
    registry.publish()
    await fetch_registry()
    assert await install() == ""
    assert await install() == "This is the newest version."
    for fault, words in (
        ({"download": tarred("dist/zebra", BROKEN)}, "does not start.\nlibfoo is missing"),
        ({"download": tarred("dist/other", WORKING)}, "was not found"),
        ({"download": tarred("../outside", WORKING)}, "could not be unpacked"),
        ({"download": zipped("dist/zebra", WORKING)[:40]}, "could not be unpacked"),
        ({"sha256": "0" * 64}, "checksum differs"),
        ({"cmd": "../zebra"}, "outside the download"),
        ({"archive": f"{registry.url}/gone"}, "status 404"),
    ):
        registry.publish("2.0.0", **fault)
        problem = await install()
        assert words in problem
        assert problem.endswith("Version 1.0.0 stays in use.")
        assert (installed.installation_of(ZEBRA).current.version, releases()) == ("1.0.0", 1)
    for version, download in (("2.0.0", zipped("dist/zebra", WORKING)), ("3.0.0", WORKING)):
        registry.publish(version, download)
        assert await install() == ""
    kept = installed.installation_of(ZEBRA)
    assert (kept.current.version, kept.earlier.version, releases()) == ("3.0.0", "2.0.0", 2)
    assert agent_named("Zebra").id == ZEBRA


@in_loop
async def test_a_cancelled_installation_leaves_nothing(registry, tmp_path):
    registry.publish(download=f"#!/bin/sh\ntouch {tmp_path}/started\nsleep 600\n".encode())
    await fetch_registry()
    installer = Installer()
    installer.install(await order_for(ZEBRA))
    await until((tmp_path / "started").exists)
    installer.cancel(ZEBRA)
    assert await ended(installer) == ""
    assert (installed.installation_of(ZEBRA), releases()) == (None, 0)


@in_loop
async def test_the_list_leaves_out_what_cannot_be_used_and_outlasts_a_bad_answer(registry):
    def entry(name, **distribution):
        return {"id": name, "name": name, "version": "1", "distribution": distribution}

    others = [
        entry("node-agent", npx={"package": "@some/agent@1.2.3", "args": ["--acp"]}),
        entry("python-agent", uvx={"package": "some-agent==1.0"}),
        entry("gemini", npx={"package": "@google/gemini-cli@1.0.0"}),
        entry("option", npx={"package": "--global"}),
        entry("../up", npx={"package": "fine"}),
        entry("elsewhere", binary={"plan9-mips": {"archive": "a", "cmd": "b"}}),
        {"id": "half"},
    ]
    registry.publish(others=others)
    await fetch_registry()
    (registry.folder / "registry.json").write_text("<html>Sign in to the network</html>")
    with pytest.raises(UserError, match="did not send a list of agents"):
        await fetch_registry()
    listed = [agent.label for agent in all_agents(os.defpath).agents if not agent.is_tested]
    assert listed == ["node-agent", "python-agent", "Zebra"]


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
@in_loop
async def test_a_preset_from_npm_is_started_from_the_data_folder(tmp_path, monkeypatch):
    (package := tmp_path / "package").mkdir()
    (package / "package.json").write_text('{"name": "zebra", "version": "4.5.6", "bin": {"stripes": "run"}}')
    (package / "run").write_bytes(WORKING)
    monkeypatch.setenv("npm_config_offline", "true")
    assert await install(Order("gemini", "Gemini CLI", NpmPackages([f"zebra@file:{package}"], ["--acp"]))) == ""
    program, flag = (await agent_named("gemini").launch()).command
    assert program.startswith(str(installed.home_of("gemini")))
    assert (program.endswith("stripes"), flag) == (True, "--acp")
    assert installed.installation_of("gemini").current.version == "4.5.6"
