"""A file cannot take more memory than it is worth."""

import base64
import json
import random
import subprocess
import sys

import pytest
import zstandard

from loop_desktop.backends.acp import journal
from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.backends.transcripts.backend import TranscriptBackend
from loop_desktop.conversation.state import prompt_of
from loop_desktop.conversation.stored import loaded
from loop_desktop.conversation.unsent import Unsent, UnsentFile, drafts_folder
from loop_desktop.export.in_background import export_to
from loop_desktop.files.gate import Gate
from loop_desktop.host.errors import UserError
from tests.backends.transcripts import saved
from tests.driving import fake, in_loop, opened, turn
from tests.samples import PI_HEADER, jsonl, pi_entry
from tests.shared_data import ROOT

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
from loop_desktop.cli import main
sys.exit(main())
"""
PICTURES = [base64.b64encode(random.Random(seed).randbytes(200_000)).decode() for seed in range(3)]


def capped(*arguments):
    return subprocess.run(
        [sys.executable, "-c", CAPPED, *arguments], cwd=ROOT, capture_output=True, text=True, timeout=60
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
@pytest.mark.parametrize(("filling", "cause"), [(b"x", "line of more than 256 MiB"), (b"\n", "expands far more")])
def test_a_small_file_that_expands_to_gigabytes_shows_its_start_and_says_why_not_the_rest(home, filling, cause):
    endless = zstandard.compress(filling * (32 << 20)) * 256
    folder = home / ".codex/archived_sessions"
    begun = saved.put(folder / "rollout-a.jsonl.zst", zstandard.compress(saved.codex("Asked", "Said")) + endless)
    shown = capped("export", begun)
    assert (shown.returncode, "Said" in shown.stdout, cause in shown.stdout) == (0, True, True)
    refused = capped("export", saved.put(folder / "rollout-b.jsonl.zst", endless))
    assert (refused.returncode, cause in refused.stderr) == (1, True)
    assert [entry["title"] for entry in json.loads(capped("list", "--json").stdout)] == ["Asked"]


def with_pictures():
    blocks = ([{"type": "image", "mimeType": "image/png", "data": data}] for data in PICTURES)
    return jsonl(PI_HEADER, *(pi_entry("user", content) for content in blocks))


def pictures_of(chat):
    return [message.parts[0].data for message in chat.conversation.messages[:3]]


@pytest.mark.parametrize(
    "form",
    [
        bytes,
        zstandard.compress,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\n"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.replace(b"/", b"\\/"),
    ],
)
@in_loop
async def test_pictures_stay_on_disk_in_any_form_of_file(tmp_path, form):
    async with opened(TranscriptBackend(saved.put(tmp_path / "a.jsonl", form(with_pictures())))) as chat:
        assert max(map(len, pictures_of(chat))) < 100
        assert list(map(loaded, pictures_of(chat))) == PICTURES


@in_loop
async def test_a_picture_on_disk_is_exported_recalled_and_carried_on_whole(tmp_path):
    path = saved.put(tmp_path / "a.jsonl", with_pictures())
    async with opened(TranscriptBackend(path)) as chat:
        await export_to(tmp_path / "a.json", chat.conversation, [])
        assert PICTURES[2] in (tmp_path / "a.json").read_text()
        drafts = UnsentFile(drafts_folder(), "draft")
        drafts.save(Unsent(prompt_of(chat.conversation.messages[1])))
        await drafts.flush()
        assert drafts.load().draft.attachments[0].data == PICTURES[1]
    async with opened(AcpBackend(fake(), tmp_path, history=chat.conversation.messages)) as continued:
        await turn(continued, "Go on")
    path.write_bytes(with_pictures().replace(PICTURES[0][:40].encode(), b"A" * 40))
    with pytest.raises(UserError, match="no longer holds"):
        await Gate(None).image("", pictures_of(chat)[0])
    assert journal.load_journal(continued.backend.path).messages[0].parts[0].data == PICTURES[0]
    async with opened(AcpBackend.reopen(continued.backend.path)) as reopened:
        assert max(map(len, pictures_of(reopened))) < 100
        assert list(map(loaded, pictures_of(reopened))) == PICTURES
