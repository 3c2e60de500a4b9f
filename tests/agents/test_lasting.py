"""What must outlast a turn, an idle spell or a restart: a cleared context, and background jobs."""

import pytest

from loop_desktop.conversation.messages import Ending, Role
from loop_desktop.core.requests import chats
from tests.agents.saved import listed
from tests.agents.table import only, works
from tests.agents.test_deciding import PLAN, plan_mode, wait_for_plan
from tests.cores import looks_inside, served
from tests.driving import said
from tests.exported import as_text
from tests.scripted_model import Call, Reply

pytestmark = pytest.mark.agents


def idle_briefly(user):
    """Have the wait for idleness be a second instead of minutes."""
    session = served(user.chat).backend._session
    session._timeouts = session._timeouts._replace(idle=1)
    session.touch()
    return session


def start_server(user, agent, story):
    script = "until [ -e quit ]; do echo serving; date +%N > beat; sleep 0.2; done\n"
    (user.project / "serve.sh").write_text(script)
    story.on("Start the server", agent.job("sh serve.sh"), "It runs.", "It runs.")
    user.begin(agent=(agent.id,))
    user.send("Start the server")
    user.allow_all()
    user.until(user.composer.jobs.isVisible)
    assert user.composer.jobs.label == "1 background job"


def is_beating(user, name="beat"):
    (user.project / name).unlink(missing_ok=True)
    user.qtbot.wait(1000)
    return (user.project / name).exists()


@works("`/clear`, then a restart")
@pytest.mark.parametrize("restart_at_once", [False, True])
def test_after_a_clear_and_a_restart_the_model_knows_what_followed_and_no_more(user, agent, story, restart_at_once):
    story.on("Remember", "Noted.")
    user.begin(agent=(agent.id,))
    user.window.install_features()
    user.turn("Remember apples")
    user.type("/clear ")
    user.keys("Return")
    user.until(lambda: "Context cleared" in user.seen() and not user.chat.conversation.running)
    if restart_at_once:
        user.restart()
    user.turn("Remember pears")
    user.restart()
    user.turn("Remember plums")
    assert [story.heard().count(f"Remember {fruit}") for fruit in ("apples", "pears", "plums")] == [0, 1, 1]
    assert user.said() == ["Noted."] * 3
    assert not any("could not" in notice for notice in said(user.chat, Role.NOTICE))
    assert len(listed(user)) == 1


@only("claude")
@looks_inside
def test_a_plan_approved_with_a_clear_context_survives_the_idle_shutdown(user, agent, story):
    story.on("Plan it", *agent.proposing(PLAN), "Unexpected.")
    story.on("wording", "Implemented.")
    user.begin(agent=(agent.id,))
    plan_mode(user)
    user.send("Plan it")
    wait_for_plan(user)
    clearing = [answer.label for answer in user.card().approval.answers if "clear" in answer.label]
    if not clearing:
        # Newer adapters have no such answer.
        user.allow_all()
        assert "Plan it" in story.heard()
        assert not user.composer.plan.isVisible()
        return
    user.click(clearing[0])
    user.rest()
    session = idle_briefly(user)
    user.until(lambda: session.process is None)
    user.turn("Is the wording done?")
    assert "Implemented." in story.heard("assistant")
    assert "Plan it" not in story.heard()
    assert as_text(user.view.timeline).count("Context cleared") == 1
    assert len(listed(user)) == 1


@works("Background jobs")
@looks_inside
def test_a_background_job_outlives_idleness_and_is_stopped_from_the_composer(user, agent, story):
    start_server(user, agent, story)
    session = idle_briefly(user)
    user.qtbot.wait(2500)
    assert session.process
    assert is_beating(user)
    user.click("1 background job")
    user.until(lambda: "serving" in user.dock.jobs.output.toPlainText())
    user.click("Stop", user.dock.jobs)
    user.until(lambda: not user.chat.jobs)
    assert not is_beating(user)
    user.until(lambda: session.process is None)


@works("Background jobs")
def test_stopping_one_of_two_similarly_worded_jobs_leaves_the_other(user, agent, story):
    (user.project / "serve.sh").write_text('until [ -e quit ]; do touch "beat$1"; sleep 0.2; done\n')
    story.on("Start both", agent.job("sh serve.sh"), agent.job("sh serve.sh 2"), "They run.", "They run.")
    user.begin(agent=(agent.id,))
    user.send("Start both")
    user.allow_all()
    user.until(lambda: len(user.chat.jobs) == 2)
    shorter = min(user.chat.jobs, key=lambda job: len(job.title))
    user.finish(chats.stop_job(user.chat, shorter))
    user.until(lambda: len(user.chat.jobs) < 2)
    assert not is_beating(user)
    assert is_beating(user, "beat2")
    assert len(user.chat.jobs) == 1


@works("Going on by itself when a job ends")
def test_a_turn_that_the_agent_starts_by_itself_is_shown_and_ends(user, agent, story):
    start_server(user, agent, story)
    story.on("task-notification", agent.write("after.txt", "over\n"), "The server has exited.")
    (user.project / "quit").touch()
    user.card()
    assert user.chat.conversation.running
    user.send("Start nothing")
    user.allow_all()
    user.until(lambda: len(said(user.chat, Role.USER)) == 2 and not user.chat.conversation.running)
    assert user.said()[:2] == ["It runs.", "The server has exited."]
    assert said(user.chat, Role.NOTICE) == ["The agent continued automatically"]
    assert not user.chat.jobs


@only("claude")
@looks_inside
def test_a_turn_of_its_own_is_stopped_without_ending_the_agent(user, agent, story):
    start_server(user, agent, story)
    story.on("task-notification", Reply("It has exited, and so " * 9, stall="text", piece=90))
    process = served(user.chat).backend._session.process
    (user.project / "quit").touch()
    user.until(lambda: user.chat.conversation.running)
    user.keys("Ctrl+.")
    user.rest()
    assert (user.chat.conversation.messages[-1].ending, process.alive) == (Ending.ABORTED, True)


@only("claude")
def test_a_scheduled_prompt_counts_as_work(user, agent, story):
    story.on("Remind me", Call("CronCreate", {"cron": "7 3 1 1 *", "prompt": "Tidy up"}), "Scheduled.")
    user.begin(agent=(agent.id,))
    user.send("Remind me")
    user.allow_all()
    assert [job.title.partition(":")[0] for job in user.chat.jobs] == ["Scheduled prompt"]


@only("codex")
def test_a_sub_agent_that_outlives_its_parent_is_stopped_as_a_job(user, agent, story):
    story.on("Delegate", agent.delegating("Ramble"), "Handed over.")
    story.on("Ramble", Reply("On and on " * 9, stall="text"))
    user.begin(agent=(agent.id,))
    user.turn("Delegate")
    user.until(story.model.stalled.is_set)
    user.click("1 background job")
    user.click("Stop", user.dock.jobs)
    user.until(lambda: story.model.hung_up.is_set() and not user.chat.jobs)
