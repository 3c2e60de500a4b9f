import json

import pytest

from tests.agent.client import KEY, Agent
from tests.scripted_model import PROVIDERS, Reply, ScriptedModel, in_turn


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """One agent for all formats, since each start costs seconds. Its saved profiles make the others choices."""
    home = tmp_path_factory.mktemp("agent")
    with ScriptedModel(key=KEY, models=("scripted", "small", "openai/scripted")) as model:
        names = [(provider, "scripted", None) for provider in (*PROVIDERS, "ollama", "openrouter")]
        names += [("openai", "small", 8000), ("openai", "absent", None), ("openrouter", "openai/scripted", None)]
        profiles = [{"provider": p, "model": m, "base_url": model.url, "context_window": w} for p, m, w in names]
        (home / "storage").mkdir()
        (home / "storage" / "models.json").write_text(json.dumps({"version": 1, "profiles": profiles}))
        with Agent(home, model.arguments(), OLLAMA_API_KEY=KEY, LOOP_DESKTOP_MCP_SECONDS="3") as agent:
            yield agent, model


@pytest.fixture
def model(shared):
    model = shared[1]
    model.key = KEY
    model.requests.clear()
    model.stalled.clear()
    model.hung_up.clear()
    model.refusals.clear()
    yield model
    assert model.refusals == []


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def agent(shared, model, project):
    return shared[0].open(project)


@pytest.fixture(params=PROVIDERS)
def each_format(request, agent):
    assert "configOptions" in agent.choose("model", f"{request.param}:scripted")


@pytest.fixture
def run(agent, model):
    def run(preset, *calls, on=agent, **more):
        on.choose("mode", preset)
        on.updates.clear()
        model.script = in_turn(Reply("Plan.", list(calls), piece=200), Reply("Done."))
        assert on.say("Go", **more) == "end_turn"
        return on.results()

    return run
