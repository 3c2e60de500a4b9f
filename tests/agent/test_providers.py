"""Today's models by their real names, against a server that refuses what their providers refuse."""

import asyncio
import base64
import io
import json
import random

import pytest
from PIL import Image

from loop_desktop.host import model_servers
from loop_desktop.host.errors import UserError
from loop_desktop.host.model_profiles import PROVIDERS, Profile
from tests.agent.client import KEY, Agent
from tests.provider_rules import images_in, objects_in
from tests.scripted_model import Failure, Ollama, Reply, ScriptedModel, edit_and_test

REASONING = ["openai:gpt-5.6", "openai:gpt-5.4", "anthropic:claude-opus-5-5", "anthropic:claude-sonnet-4-6"]
REASONING += ["anthropic:claude-haiku-4-5", "openrouter:anthropic/claude-sonnet-5-5"]
PLAIN = ["openai:gpt-4.1", "anthropic:claude-3-5-haiku-latest"]
OTHERS = ["openai:gpt-5.6-unverified", "openai:text-only", "ollama:qwen"]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    home = tmp_path_factory.mktemp("providers")
    names = (name.split(":") for name in REASONING + PLAIN + OTHERS)
    profiles = [{"provider": provider, "model": name} for provider, name in names]
    (home / "storage").mkdir()
    (home / "storage" / "models.json").write_text(json.dumps({"version": 1, "profiles": profiles}))
    with (
        ScriptedModel(models=()) as model,
        Agent(home, ["--model", REASONING[0]], providers_at=model.url, OLLAMA_API_KEY=KEY) as agent,
    ):
        yield agent, model


def picture(size=(8, 8), kind="PNG", noisy=False):
    image = Image.new("RGB", size, "red")
    if noisy:
        image = Image.frombytes("RGB", size, random.Random(1).randbytes(size[0] * size[1] * 3))
    encoded = io.BytesIO()
    image.save(encoded, kind, compress_level=1)
    return {"type": "image", "mimeType": "image/png", "data": base64.b64encode(encoded.getvalue()).decode()}


def efforts(request):
    return {"reasoning_effort", "reasoning", "thinking", "output_config"} & set(request.body)


@pytest.mark.parametrize("name", REASONING + PLAIN)
def test_a_task_and_a_summary_break_no_rule_and_effort_goes_only_where_it_is_taken(agent, model, project, name):
    agent.choose("model", name)
    agent.choose("effort", "high")
    model.script = edit_and_test
    assert agent.say("Greet me " * 3000) == "end_turn"
    assert (project / "greeting.txt").read_text() == "hello\n"
    assert agent.text("agent_thought_chunk") == "A new file is needed."
    assert bool(efforts(model.requests[0])) is (name in REASONING)
    assert model.requests[0].provider == {"openai": "openai-responses", "openrouter": "openai"}.get(
        name.partition(":")[0], "anthropic"
    )
    assert agent.say("Again " * 20_000) == agent.say("/compact") == "end_turn"
    if name in REASONING:
        summary = model.requests[-1].body
        limits = (summary.get(key) for key in ("max_tokens", "max_output_tokens", "max_completion_tokens"))
        assert all(limit > 4096 for limit in limits if limit)


@pytest.mark.parametrize("name", ["openai:gpt-5.6", "anthropic:claude-opus-5-5"])
def test_thinking_is_shown_at_the_default_effort(agent, model, name):
    agent.choose("model", name)
    model.script = lambda _: Reply("Yes.", thinking="Hm")
    assert (agent.say("Go"), agent.text("agent_thought_chunk")) == ("end_turn", "Hm")


def test_an_organization_that_gets_no_summaries_is_asked_once(agent, model):
    agent.choose("model", "openai:gpt-5.6-unverified")
    model.script = lambda _: Reply("Yes.")
    assert agent.say("Go") == agent.say("Again") == "end_turn"
    assert "must be verified" in model.refusals.pop()


@pytest.mark.parametrize("name", ["anthropic:claude-opus-5-5", "openrouter:anthropic/claude-sonnet-5-5"])
def test_the_prompt_is_cached(agent, model, name):
    agent.choose("model", name)
    model.script = lambda _: Reply("Yes.")
    agent.say("Go")
    assert any("cache_control" in part for part in objects_in(model.requests[0].body))


@pytest.mark.parametrize("name", ["openai:gpt-5.6", "anthropic:claude-opus-5-5", "ollama:qwen"])
def test_a_turn_reports_its_tokens_by_kind(agent, model, name):
    agent.choose("model", name)
    model.script = lambda _: Reply("Yes.", cached=70)
    usage = agent.call("session/prompt", sessionId=agent.session, prompt=[{"type": "text", "text": "Go"}])["usage"]
    assert usage == {"inputTokens": 30, "cachedReadTokens": 70, "outputTokens": 20, "totalTokens": 120}


def test_stale_thinking_costs_one_refusal_even_across_a_reopening(agent, model, project):
    agent.choose("model", "anthropic:claude-opus-5-5")
    model.script = lambda _: Reply("Yes.", thinking="Hm")
    agent.say("Go")
    agent.choose("mode", "workspace-write")
    assert agent.say("Again") == "end_turn"
    agent.call("session/resume", sessionId=agent.session, cwd=str(project), mcpServers=[])
    agent.choose("model", "anthropic:claude-opus-5-5")
    assert agent.say("Once more") == "end_turn"
    assert "bound to a different conversation" in model.refusals.pop()


@pytest.mark.parametrize("name", ["openai:gpt-5.6", "anthropic:claude-opus-5-5"])
def test_images_that_are_too_wide_too_heavy_or_misnamed_are_made_to_fit(agent, model, name):
    agent.choose("model", name)
    model.script = lambda _: Reply("Seen.")
    assert agent.say("Look", picture((9000, 90)), picture((1400, 1400), noisy=True), picture(kind="JPEG")) == "end_turn"
    sent = [Image.open(io.BytesIO(base64.b64decode(data))) for _, data in images_in(model.requests[-1].body)]
    assert [image.size for image in sent] == [(2000, 20), (1400, 1400), (8, 8)]


def test_past_a_hundred_images_the_oldest_give_way(agent, model):
    model.script = lambda _: Reply("Seen.")
    assert agent.say("Look", *[picture()] * 100) == agent.say("And this", picture((9, 9))) == "end_turn"
    assert images_in(model.requests[-1].body)[-1][1] == picture((9, 9))["data"]
    assert "goes on without" in agent.notices()[0]


def test_a_refused_image_is_left_out_for_good_and_the_others_stay(agent, model, project):
    model.script = lambda _: Reply("Seen.")
    assert agent.say("Look", picture(), picture() | {"data": "iVBORw0KGgo="}) == "end_turn"
    assert agent.notices() == ["The chat goes on without 1 image. Could not process image"]
    model.refusals.clear()
    agent.call("session/resume", sessionId=agent.session, cwd=str(project), mcpServers=[])
    assert agent.say("Again") == "end_turn"
    assert [data for _, data in images_in(model.requests[-1].body)] == [picture()["data"]]


def test_a_text_only_model_goes_on_without_images_which_the_next_model_gets(agent, model):
    model.script = lambda _: Reply("Seen.")
    agent.choose("model", "openai:text-only")
    assert agent.say("Look", picture()) == agent.say("Again") == "end_turn"
    assert "only supported by certain models" in model.refusals.pop()
    assert len(agent.notices()) == 1
    agent.choose("model", "openai:gpt-5.6")
    agent.say("And you?")
    assert len(images_in(model.requests[-1].body)) == 1


def test_a_refusal_for_another_cause_costs_no_image(agent, model):
    model.script = lambda _: Failure(400, "Your credit balance is too low")
    assert "credit balance" in agent.say("Look", picture())
    model.script = lambda _: Reply("Seen.")
    agent.say("Again")
    assert (len(images_in(model.requests[-1].body)), agent.notices()) == (1, [])


def test_ollama_is_asked_for_its_real_window_and_what_its_model_takes(agent, model, monkeypatch):
    monkeypatch.setattr(model, "ollama", Ollama(4096))
    agent.choose("model", "ollama:qwen")
    agent.choose("effort", "high")
    model.script = lambda _: Reply("Yes.")
    assert agent.say("Look", picture()) == "end_turn"
    assert agent.of("usage_update")[-1]["size"] == 4096
    advice, without_image = agent.notices()
    assert "only 4,096 tokens" in advice
    assert "qwen takes only text" in without_image
    assert "OLLAMA_CONTEXT_LENGTH" in agent.say("word " * 5000)
    model.ollama.window = 64_000
    assert agent.say("Now?") == "end_turn"
    assert agent.of("usage_update")[-1]["size"] == 64_000


def test_the_connection_test_sends_a_tool_by_the_api_that_a_chat_would_use(model, monkeypatch):
    model.script = lambda _: Reply("OK")
    elsewhere = Profile("openai", "gpt-5.6", model.url)
    with pytest.raises(UserError, match="Choose the provider openai-responses"):
        asyncio.run(model_servers.check_connection(elsewhere, KEY))
    model.refusals.clear()
    monkeypatch.setitem(PROVIDERS, "openai", PROVIDERS["openai"]._replace(url=model.url))
    asyncio.run(model_servers.check_connection(Profile("openai", "gpt-5.6"), KEY))
    assert (model.requests[-1].provider, model.requests[-1].tools) == ("openai-responses", ["ping"])
