"""What we send is checked against the protocol's own models."""

import json

from acp import schema

from loop_desktop.conversation.messages import File, Image
from loop_desktop.conversation.state import Prompt
from tests.driving import fake_chat, in_loop, turn, until

MODELS = {
    "initialize": schema.InitializeRequest,
    "session/new": schema.NewSessionRequest,
    "session/load": schema.LoadSessionRequest,
    "session/prompt": schema.PromptRequest,
    "session/cancel": schema.CancelNotification,
    "session/set_config_option": schema.SetSessionConfigOptionSelectRequest,
    None: schema.RequestPermissionResponse,
}


@in_loop
async def test_every_message_that_we_send_fits_the_schema(tmp_path):
    async with fake_chat(tmp_path, "--log", log := tmp_path / "log") as chat:
        await chat.send(Prompt("ask ls", (Image("image/png", "AAAA"), File("a.txt", "words"))))
        (approval,) = await until(lambda: list(chat.conversation.approvals.values()))
        await chat.backend.approve(approval.id, approval.answers[0].id)
        await until(lambda: not chat.conversation.running)
        await chat.backend.choose("model", "large")
        await turn(chat, "crash")
        await chat.send(Prompt("ask ls"))
        await until(lambda: chat.conversation.approvals)
        await chat.stop()
    messages = [json.loads(line) for line in log.read_text().splitlines()]
    assert {message.get("method") for message in messages} == MODELS.keys()
    for message in messages:
        body = message.get("params") or message["result"]
        parsed = MODELS[message.get("method")].model_validate(body)
        # The models drop what they do not know, and forgive some wrong values.
        assert parsed.model_dump(by_alias=True, exclude_unset=True) == body
        assert message["jsonrpc"] == "2.0"
