"""A new chat asks before it acts, unless the user has chosen otherwise."""

import json
import shlex

import pytest

from loop_desktop.backends.acp.agents.agent import Agent, Launch
from loop_desktop.backends.acp.agents.codex import Codex
from loop_desktop.backends.acp.agents.opencode_permissions import asking_first
from loop_desktop.backends.acp.agents.permission_flags import without_permission_flags
from loop_desktop.backends.acp.backend import AcpBackend
from tests import fake_agent
from tests.driving import in_loop, opened, turn, until
from tests.samples import save_settings


class AsksWhenFree(Agent):
    """The fake agent starts in `ask`, which here stands for a mode that does not ask."""

    asking_modes = ("free",)


async def mode_of(project, kind=AsksWhenFree, named="", flags=()):
    async with opened(AcpBackend(kind([*fake_agent.command(), *flags]), project)) as chat:
        chat.backend.start_in_mode(named)
        await turn(chat, "say hello")
        await until(lambda: chat.conversation.options.mode)
        return chat.conversation.problem.text or chat.conversation.options.mode.current


@in_loop
async def test_the_asking_mode_gives_way_only_to_a_choice_of_the_users(tmp_path):
    class Configured(AsksWhenFree):
        def configured_mode(self, env):
            return "ask"

    assert await mode_of(tmp_path) == "free"
    assert await mode_of(tmp_path, Configured) == "ask"
    assert await mode_of(tmp_path, named="ASK") == "ask"
    save_settings(agent_modes={"custom": "ask"})
    assert await mode_of(tmp_path) == "ask"
    assert await mode_of(tmp_path, named="free") == "free"


@in_loop
async def test_an_unknown_mode_is_refused_with_those_that_there_are(tmp_path):
    assert (await mode_of(tmp_path, named="wild")).endswith("has no mode called wild. It has: ask, free.")


@in_loop
async def test_a_prompt_that_comes_after_the_refusal_does_not_run_in_another_mode(tmp_path):
    async with opened(AcpBackend(Agent(fake_agent.command()), tmp_path)) as chat:
        chat.backend.start_in_mode("wild")
        await until(lambda: chat.conversation.problem.text)
        await turn(chat, "write a.txt new")
        assert "no mode called wild" in chat.conversation.problem.text
        assert not (tmp_path / "a.txt").exists()
        await chat.retry()
        await until((tmp_path / "a.txt").exists)


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("qwen -y --acp", "qwen --acp"),
        ("qwen --allowed-tools a b --acp", "qwen --acp"),
        ("copilot --allow-tool=shell --acp --allow-url a --deny-tool b", "copilot --acp --deny-tool b"),
        ("npx -y @google/gemini-cli --acp -y --approval-mode yolo", "npx -y @google/gemini-cli --acp"),
        ("env INITIAL_AGENT_MODE=agent codex-acp -c approval_policy=never -c a=b", "env codex-acp -c a=b"),
    ],
)
def test_no_flag_that_skips_approvals_is_carried_on(command, kept):
    assert without_permission_flags(shlex.split(command)) == tuple(kept.split())


@pytest.mark.parametrize(
    ("settings", "mode"),
    [
        ("", ""),
        ('sandbox_mode = "workspace-write"', "workspace-write"),
        ('sandbox_mode = "workspace-write"\napproval_policy = "untrusted"', ""),
        ('sandbox_mode = "danger-full-access"', "workspace-write"),
        (
            'profile = "a"\n[profiles.a]\nsandbox_mode = "danger-full-access"\napproval_policy = "never"',
            "agent-full-access",
        ),
    ],
)
def test_codex_gets_the_nearest_mode_that_is_no_looser_than_its_own_settings(tmp_path, settings, mode):
    (tmp_path / "config.toml").write_text(settings)
    assert Codex().configured_mode({"CODEX_HOME": str(tmp_path)}) == mode


@pytest.mark.parametrize(
    ("own", "of_project", "rules"),
    [
        ({}, {}, [("*", "ask")]),
        ({"permission": "allow"}, {}, [("*", "allow")]),
        ({"tools": {"bash": False}}, {}, [("*", "deny")]),
        ({"permission": {"bash": {"rm *": "deny"}}}, {}, [("*", "ask"), ("rm *", "deny")]),
        ({}, {"permission": {"bash": {"*": "allow", "ls": "allow"}}}, [("*", "ask"), ("ls", "allow")]),
    ],
)
def test_opencode_is_told_to_ask_with_the_users_rules_after_ours(home, tmp_path, own, of_project, rules):
    (home / ".config/opencode").mkdir(parents=True)
    (home / ".config/opencode/opencode.json").write_text(json.dumps(own))
    (tmp_path / "opencode.json").write_text(json.dumps(of_project))
    env = asking_first(Launch([], {}), str(tmp_path), ()).env
    assert list(json.loads(env["OPENCODE_PERMISSION"])["bas?"].items()) == rules
