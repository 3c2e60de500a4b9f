import os
import shutil
import sys
import threading

import pytest

from tests.agent.client import KEY, Agent, needs_bash
from tests.scripted_model import Call, Reply

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and links")
bubblewrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")


def bash(command, **more):
    return Call("bash", {"command": command, **more})


def write(path):
    return Call("write", {"path": str(path), "content": "new\n"})


def edit(*pairs):
    return Call("edit", {"path": "a", "edits": [{"oldText": old, "newText": new} for old, new in pairs]})


@posix
def test_edits_keep_line_endings_and_mode_and_bad_ones_never_ask(agent, run, project):
    (project / "a").write_bytes(b"one\r\ntwo\r\n")
    (project / "a").chmod(0o755)
    bad = edit(("o", "")), edit(("six", "")), edit(("one", ""), ("ne", "")), Call("edit", "{no"), Call("fly", {})
    run("read-only", *bad, edit(("one\ntwo", "1\n2")))
    assert (agent.outcomes(), len(agent.asked)) == (["failed"] * 5 + ["completed"], 1)
    assert ((project / "a").read_bytes(), (project / "a").stat().st_mode & 0o777) == (b"1\r\n2\r\n", 0o755)


@needs_bash
def test_long_output_is_capped_and_failures_keep_theirs(run, project):
    (project / "a").write_bytes(b"line\n" * 2500)
    calls = Call("read", {"path": "a"}), bash("seq 3000"), bash("echo no; exit 3"), bash("sleep 60", timeout=0.1)
    start, end, failed, late = (text for _, text in run("full-access", *calls))
    assert (start.count("line\n"), "offset=2001" in start) == (2000, True)
    assert end.startswith("1001\n")
    assert len((project / end.rpartition(" is in ")[2][:-1]).read_text().split()) == 3000
    assert failed == "no\n\nThe command exited with code 3."
    assert "timed out" in late


@posix
def test_dots_and_links_get_no_write_past_the_preset(agent, run, project):
    (project / "out").symlink_to(project.parent)
    (project / "ours").symlink_to(agent.storage)
    run("workspace-write", write("in"), write("../x"), write("out/x"), write("ours/x"), answer=lambda: "reject")
    assert agent.outcomes() == ["completed", "rejected", "rejected", "failed"]
    assert not (project.parent / "x").exists()


def test_an_approval_is_void_once_the_file_changes(run, project):
    def meddle():
        (project / "a").write_text("mine")
        return "allow"

    assert "changed while" in run("read-only", write("a"), answer=meddle)[0][1]
    assert (project / "a").read_text() == "mine"


@needs_bash
def test_a_key_reaches_neither_a_command_nor_the_history(agent, run, project):
    (project / "a").write_text(KEY)
    environment, shown, read = run("full-access", bash("env"), bash("cat a"), Call("read", {"path": "a"}))
    assert "SAME_KEY" not in environment[1]
    assert "OPENAI_API_KEY" not in environment[1]
    assert shown[1] == read[1] == "[key]"
    assert KEY not in str(agent.updates) + (agent.storage / "agent" / f"{agent.session}.jsonl").read_text()


@bubblewrap
def test_the_sandbox_holds_commands_to_the_preset(agent, run, model, project):
    connect = f"exec 3<>/dev/tcp/127.0.0.1/{model.origin.rpartition(':')[2]}"
    run("read-only", bash("ls"), bash("touch a"), bash(connect))
    assert agent.outcomes() == ["completed", "failed", "failed"]
    run("workspace-write", bash("touch a $TMPDIR/b"), bash("touch ../c"), bash(connect))
    assert (agent.outcomes(), agent.asked) == (["completed", "failed", "failed"], [])
    run("read-only", bash(connect, sandbox_permissions="require_escalated", justification="To connect"))
    assert (agent.outcomes(), len(agent.asked)) == (["completed"], 1)


@bubblewrap
def test_our_storage_is_safe_even_inside_the_project(agent, run):
    agent.open(agent.storage.parent)
    run("workspace-write", bash("touch fine"), bash("touch storage/x"), bash("mv storage moved"), write("storage/x"))
    assert agent.outcomes() == ["completed", "failed", "failed", "failed"]


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for bubblewrap")
def test_without_a_working_sandbox_every_command_asks(run, model, project, tmp_path):
    (tmp_path / "bwrap").symlink_to(shutil.which("false"))
    with Agent(tmp_path, [*model.arguments(), "--environment-key"], PATH=f"{tmp_path}:/usr/bin:/bin") as bare:
        results = run("workspace-write", bash("touch a"), on=bare.open(project), answer=lambda: "reject")
    assert results[0][0] == "rejected"
    assert not (project / "a").exists()


@posix
@pytest.mark.parametrize("preset", ["full-access", pytest.param("workspace-write", marks=bubblewrap)])
def test_stop_ends_everything_that_a_command_started(agent, model, project, preset):
    import fcntl

    agent.choose("mode", preset)
    hold = "import fcntl, time; f = open('lock', 'w'); fcntl.flock(f, fcntl.LOCK_EX); "
    hold += "print(str(6 * 7) + '-up'); time.sleep(300)"
    model.script = lambda _: Reply("Plan.", [bash(f"(trap '' TERM; '{sys.executable}' -uc \"{hold}\") & wait")])
    agent.say("Go", until="42-up")
    with (project / "lock").open() as lock:
        with pytest.raises(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert agent.stop() == "cancelled"
        waiting = threading.Thread(target=fcntl.flock, args=(lock, fcntl.LOCK_EX), daemon=True)
        waiting.start()
        waiting.join(10)
        assert not waiting.is_alive()


@posix
def test_a_new_file_follows_the_umask(run, project):
    (project / "usual").touch()
    run("workspace-write", write("new"))
    assert (project / "new").stat().st_mode == (project / "usual").stat().st_mode


@posix
def test_saved_output_is_capped_and_old_output_expires(agent, run):
    old = agent.storage / "agent" / "output" / "call_old.txt"
    old.parent.mkdir(parents=True, exist_ok=True)
    old.write_text("old")
    os.utime(old, (0, 0))
    ((_, text),) = run("full-access", bash("yes 0123456789012345678901234567890123456789 | head -c 20000000"))
    file = max(old.parent.rglob("*.txt"), key=os.path.getsize)
    assert (file.stat().st_size, old.exists()) == (16 << 20, False)
    assert text.endswith(f"the end of 20,000,000 bytes. The first 16 MiB is in {file}]")


def test_a_mask_is_never_written_over_a_secret(agent, run, project):
    def rewrite(content):
        return Call("write", {"path": "a", "content": content})

    (project / "a").write_bytes(f"API={KEY}\r\nPORT=1\r\n".encode())
    run("full-access", rewrite("API=[key]\nPORT=2\nx = d[key]\n"), edit(("[key]\nPORT=2", "[key]\nPORT=3")))
    assert agent.outcomes() == ["completed"] * 2
    results = run("full-access", rewrite('export API="[key]"\n'), bash("echo API=[key] > a"))
    assert all("stands for a secret" in text for _, text in results)
    assert (project / "a").read_bytes() == f"API={KEY}\r\nPORT=3\r\nx = d[key]\r\n".encode()
