"""Gateways and compatible servers: their ids for calls, their ways of failing, and proxies on the way to them."""

import asyncio
import json
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import sys
import threading

import pytest

from loop_desktop.host import model_servers
from loop_desktop.host.errors import UserError
from loop_desktop.host.model_profiles import Profile
from tests.agent.client import Agent
from tests.agent.test_runs import one_by_one
from tests.scripted_model import Call, Failure, Reply, ScriptedModel

GATEWAY = "openrouter:openai/scripted"
OVERFLOWS = [
    "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)",
    "This model's maximum prompt length is 131072 but the request contains 537812 tokens.",
    "Invalid request: Your request exceeded model token limit: 262144",
    "Prompt too long",
    "Prompt exceeds max length",
    "Range of input length should be [1, 129024]",
]


def chunk(finish=None, **more):
    choice = {"index": 0, "delta": {"role": "assistant", "content": "Half"}, "finish_reason": finish}
    return {"id": "a", "object": "chat.completion.chunk", "created": 1, "model": "a/b", "choices": [choice]} | more


def passed_on(message):
    return {"raw": json.dumps({"error": {"message": message}}), "provider_name": "Other"}


def sent_ids(model):
    return [message["tool_call_id"] for message in model.requests[-1].body["messages"] if message["role"] == "tool"]


def test_a_model_gets_its_own_call_ids_back_but_none_twice_and_no_other_model_does(agent, model, project):
    names = "functions.read:0", "functions.read:1", "functions.read:0"
    model.script = one_by_one(*(Reply("Plan.", [Call("read", {"path": "."}, name)]) for name in names), Reply("Ok."))
    agent.choose("model", GATEWAY)
    assert agent.say("Go") == "end_turn"
    assert len({update["toolCallId"] for update in agent.of("tool_call")}) == 3
    model.script = lambda _: Reply("Ok.")
    agent.call("session/resume", sessionId=agent.session, cwd=str(project), mcpServers=[])
    agent.choose("model", GATEWAY)
    agent.say("Again")
    assert sent_ids(model)[:2] == list(names[:2])
    assert len(set(sent_ids(model))) == 3
    agent.choose("model", "openai:scripted")
    agent.say("And you?")
    assert set(sent_ids(model)).isdisjoint(names)


@pytest.mark.parametrize("message", OVERFLOWS)
def test_each_providers_word_for_a_full_context_compacts(agent, model, message):
    model.script = one_by_one(Reply("A."), Failure(400, message), Reply("SUMMARY"), Reply("B."))
    agent.say("first " * 500)
    assert agent.say("second") == "end_turn"


@pytest.mark.parametrize("name", [GATEWAY, "openai:scripted"])
@pytest.mark.parametrize("in_stream", [False, True])
def test_what_the_provider_behind_a_gateway_said_is_shown_and_acted_on(agent, model, name, in_stream):
    def failure(message):
        if in_stream:
            error = {"code": 400, "message": "Provider returned error", "metadata": passed_on(message)}
            return Reply(events=[{"error": error}])
        return Failure(400, "Provider returned error", metadata=passed_on(message))

    agent.choose("model", name)
    model.script = one_by_one(Reply("A."), failure(OVERFLOWS[0]), Reply("SUMMARY"), Reply("B."), failure("No credit"))
    agent.say("first " * 500)
    assert agent.say("second") == "end_turn"
    assert agent.say("third").endswith("Provider returned error: No credit")


@pytest.mark.parametrize(
    ("name", "trouble"),
    [
        (GATEWAY, Reply(events=[chunk("error"), "[DONE]"])),
        ("openai:scripted", Reply(events=[chunk("error"), "[DONE]"])),
        ("openai:scripted", Reply()),
        (GATEWAY, Reply(events=["[DONE]"])),
        ("openai:scripted", Reply(events=[])),
        ("openai-responses:scripted", Reply(events=[])),
        ("anthropic:scripted", Reply(events=[])),
    ],
)
def test_a_reply_that_ends_in_an_error_or_is_empty_is_asked_for_again(agent, model, name, trouble):
    agent.choose("model", name)
    model.script = one_by_one(trouble, Reply("Whole."))
    assert agent.say("Go") == "end_turn"
    assert agent.text().endswith("Whole.")
    assert model.requests[0].messages == model.requests[1].messages


class _Socks(socketserver.BaseRequestHandler):
    """Takes every connection to the scripted model, whatever name it asks for."""

    def handle(self):
        self.request.recv(64)
        self.request.sendall(b"\5\0")
        self.request.recv(512)
        self.request.sendall(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(("127.0.0.1", self.server.model_port)) as far:
            others = {far: self.request, self.request: far}
            while data := (ready := select.select(list(others), [], [])[0][0]).recv(65536):
                others[ready].sendall(data)


@pytest.fixture
def socks():
    with (
        ScriptedModel(lambda _: Reply("Yes.")) as model,
        socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Socks) as proxy,
    ):
        proxy.model_port = int(model.origin.rpartition(":")[2])
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{proxy.server_address[1]}"
        proxy.shutdown()


@pytest.fixture(autouse=True)
def no_other_proxy(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


def test_a_socks_proxy_carries_a_chat_and_the_forms_requests(socks, tmp_path, project, monkeypatch):
    url = "http://model.invalid/v1"
    with Agent(tmp_path, ["--model", "openai:scripted", "--base-url", url], all_proxy=f"socks5://{socks}") as agent:
        assert agent.open(project).say("Go") == "end_turn"
    monkeypatch.setenv("all_proxy", f"socks://{socks}/")
    assert asyncio.run(model_servers.list_models(Profile("openai", base_url=url), ""))
    monkeypatch.setenv("all_proxy", f"ftp://{socks}")
    with pytest.raises(UserError, match="proxy's address must start"):
        asyncio.run(model_servers.list_models(Profile("openai", base_url=url), ""))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_no_proxy_hides_a_server_on_this_computer(monkeypatch, host):
    with ScriptedModel(models=("behind-the-proxy",)) as proxy, ScriptedModel() as model:
        monkeypatch.setenv("http_proxy", proxy.origin)
        [found] = asyncio.run(model_servers.running_ollama(model.origin.replace("127.0.0.1", host)))
    assert found.model == "scripted"


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("openssl"), reason="stands in for Linux's own store")
def test_the_form_accepts_a_certificate_that_the_system_trusts_and_no_other(tmp_path, monkeypatch):
    pem = str(tmp_path / "company.pem")
    subject = ["-subj", "/CN=company", "-addext", "subjectAltName=IP:127.0.0.1"]
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", f"{pem}.key", "-out", pem, *subject]
    subprocess.run(["openssl", *request], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem, f"{pem}.key")
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    with ScriptedModel() as model:
        model._server.socket = context.wrap_socket(model._server.socket, server_side=True)
        server = Profile("openai", base_url=model.url.replace("http:", "https:"))
        with pytest.raises(UserError, match="failed"):
            asyncio.run(model_servers.list_models(server, ""))
        store = ssl.get_default_verify_paths()._replace(openssl_cafile=pem)
        monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: store)
        assert asyncio.run(model_servers.list_models(server, ""))
