from loop_desktop.backends.acp import runs
from tests.driving import fake_chat, in_loop, said, turn, until


@in_loop
async def test_a_fault_of_ours_ends_the_run_and_can_be_retried(tmp_path, monkeypatch):
    async with fake_chat(tmp_path) as chat:
        with monkeypatch.context() as broken:
            broken.setattr(runs, "content_blocks", lambda *_: 1 / 0)
            await turn(chat, "hello")
        assert chat.conversation.problem.text == "Unexpected failure: ZeroDivisionError"
        await chat.retry()
        await until(lambda: said(chat) == ["You said: hello"])
