from tests.scripted_model import Call, Reply, in_turn


def heard(model):
    return [text for role, text in model.requests[-1].messages if role != "system"]


def fork(agent, project, through):
    meta = {"loopDesktop": {"through": through}}
    return agent.call("session/fork", sessionId=agent.session, cwd=str(project), mcpServers=[], _meta=meta)


def test_a_fork_ends_with_the_turn_that_is_named_and_the_source_keeps_all(agent, model, project):
    model.script = lambda request: Reply(f"Re: {request.prompt}")
    agent.say("one")
    first = agent.of("agent_message_chunk")[-1]["messageId"]
    agent.say("two")
    source = agent.session
    assert fork(agent, project, "absent") == "This chat has no message absent."
    agent.session = fork(agent, project, first)["sessionId"]
    agent.say("other")
    assert heard(model) == ["one", "Re: one", "other"]
    agent.session = source
    agent.say("three")
    assert heard(model) == ["one", "Re: one", "two", "Re: two", "three"]


def test_a_call_names_its_whole_turn(agent, model, project):
    model.script = in_turn(Reply(calls=[Call("read", {"path": "absent"})]), Reply("Done."))
    agent.say("one")
    call = agent.of("tool_call")[0]["toolCallId"]
    agent.say("two")
    agent.session = fork(agent, project, call)["sessionId"]
    model.script = lambda _: Reply("Fine.")
    agent.say("other")
    assert heard(model)[-2:] == ["Done.", "other"]
    assert "two" not in heard(model)


def test_a_note_reaches_the_model_and_is_not_replayed_as_the_users_words(agent, model, project):
    model.script = lambda _: Reply("Fine.")
    agent.say("one", {"type": "text", "text": "\n\nan aside", "_meta": {"loopDesktop": {"note": True}}})
    assert heard(model) == ["one\n\nan aside"]
    agent.call("session/load", sessionId=agent.session, cwd=str(project), mcpServers=[])
    assert agent.text("user_message_chunk") == "one"
