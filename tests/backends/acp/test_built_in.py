from loop_desktop.backends.acp.agents.built_in import BuiltIn
from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.backends.acp.journal import load_journal
from loop_desktop.conversation.messages import Notice, ToolStatus
from tests.driving import calls, in_loop, opened, said, turn
from tests.scripted_model import Call, Failure, Reply, ScriptedModel


@in_loop
async def test_the_built_in_agents_extensions_reach_the_chat(tmp_path):
    failures, statuses, streaming = [Failure(503, retry_after=0.1)], set(), set()
    (skill := tmp_path / ".agents" / "skills" / "tidy").mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: tidy\ndescription: Tidies up\n---\nBe tidy.\n")

    def script(request):
        if failures:
            return failures.pop()
        if request.tools and request.prompt.endswith("write") and not request.results:
            return Reply("Writing.", [Call("write", {"path": "a.txt", "content": "hello " * 20})], delay=0.02)
        return Reply("Done.")

    def watch(_):
        statuses.add(chat.conversation.run.status)
        streaming.update(call.target for call in calls(chat) if isinstance(call.arguments, str))

    with ScriptedModel(script) as model:
        backend = AcpBackend(BuiltIn.using("openai:scripted", model.url, "workspace-write"), tmp_path)
        async with opened(backend) as chat:
            chat.changed.connect(watch)
            await turn(chat, "write")
            assert said(chat) == ["Writing.", "Done."]
            assert [(call.target, call.status) for call in calls(chat)] == [("a.txt", ToolStatus.SUCCESS)]
            assert ("a.txt" in streaming, any(statuses)) == (True, True)
            usage = chat.conversation.usage
            assert sum(tokens for _, tokens in usage.breakdown) == usage.context_tokens
            assert [skill.id for skill in chat.conversation.commands.skills] == ["tidy"]
            for _ in range(2):
                await turn(chat, "many words " * 5000)
            await chat.compact()
            assert chat.conversation.messages[-1].notice is Notice.COMPACTION
    assert load_journal(backend.path).messages == chat.conversation.messages
