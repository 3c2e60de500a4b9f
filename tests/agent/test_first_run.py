import asyncio
import subprocess
import sys

import keyring
import pytest
from keyring.backends import fail

from loop_desktop.agent.main import main
from loop_desktop.host import keys, model_servers
from loop_desktop.host.errors import UserError
from loop_desktop.host.model_profiles import Profile, load_profiles, save_profile
from tests.agent.client import KEY, Agent
from tests.scripted_model import PROVIDERS, Reply, ScriptedModel


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_server_lists_its_models_and_a_wrong_key_is_named_but_not_shown(provider):
    with ScriptedModel(key=KEY, context_window=9000) as model:
        [found] = asyncio.run(model_servers.list_models(Profile(provider, base_url=model.url), KEY))
        assert found == Profile(provider, "scripted", model.url, 9000)
        asyncio.run(model_servers.check_connection(found, KEY))
        with pytest.raises(UserError, match=r"did not accept the key.*provided: \[key\]"):
            asyncio.run(model_servers.check_connection(found, "a-wrong-key"))
    save_profile(found)
    save_profile(found)
    assert load_profiles() == [found]


def test_ollama_is_offered_only_while_it_runs():
    with ScriptedModel() as model:
        assert [found.name for found in asyncio.run(model_servers.running_ollama(model.origin))] == ["ollama:scripted"]
    assert asyncio.run(model_servers.running_ollama(model.origin)) == []


def test_a_key_is_kept_for_its_own_server_and_without_a_keyring_the_environment_serves(monkeypatch):
    ring, stored = fail.Keyring(), {}
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring)
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-environment")
    with pytest.raises(UserError, match=r"no keyring.*OPENAI_API_KEY"):
        asyncio.run(keys.save_key(Profile("openai"), KEY))
    monkeypatch.setattr(fail.Keyring, "priority", 5)
    ring.set_password = lambda _, name, key: stored.update({name: key})
    ring.get_password = lambda _, name: stored.get(name)
    asyncio.run(keys.save_key(Profile("openai"), KEY))
    assert asyncio.run(keys.find_key(Profile("openai"))) == KEY
    elsewhere = Profile("openai", base_url="http://127.0.0.1/v1", environment_key=True)
    assert asyncio.run(keys.find_key(elsewhere)) == "from-the-environment"


def test_the_providers_variable_goes_only_to_its_own_server_unless_the_user_chose_otherwise():
    url = "http://127.0.0.1/v1"
    assert keys.may_inherit(Profile("openai"))
    assert not keys.may_inherit(Profile("openai", environment_key=False))
    assert not keys.may_inherit(Profile("openai", "a", url))
    save_profile(Profile("openai", "saved", url, environment_key=True))
    assert keys.may_inherit(Profile("openai", "a", url))
    assert not keys.may_inherit(Profile("openrouter", "a", url))
    assert not keys.may_inherit(Profile("openai", "a", url, environment_key=False))


@pytest.mark.parametrize(("flags", "sent"), [([], "none"), (["--environment-key"], KEY)])
def test_a_base_url_gets_a_key_only_with_the_option(tmp_path, project, flags, sent):
    with (
        ScriptedModel(lambda _: Reply("Yes.")) as model,
        Agent(tmp_path, [*model.arguments(), *flags]) as agent,
    ):
        assert agent.open(project).say("Go") == "end_turn"
    assert model.requests[0].key == sent


@pytest.mark.skipif(sys.platform != "linux", reason="needs POSIX modes, and names Linux's folder")
@pytest.mark.parametrize("is_there", [False, True])
def test_the_data_folder_is_private_whoever_makes_it(tmp_path, monkeypatch, is_there):
    monkeypatch.delenv("LOOP_DESKTOP_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    if is_there:
        (tmp_path / "loop-desktop").mkdir(0o755)
    subprocess.run([sys.executable, "-m", "loop_desktop", "list"], check=True, umask=0o022)
    assert (tmp_path / "loop-desktop").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("arguments", ["", "--model x", "--model x:y", "--model openai:y --base-url nowhere"])
def test_bad_arguments_are_one_line(arguments, capsys):
    assert main(arguments.split()) == 2
    assert capsys.readouterr().err.count("\n") == 1
