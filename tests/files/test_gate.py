import asyncio
import base64
import os
import struct

import pytest
from msgspec.structs import replace

from loop_desktop.conversation.events import Reset
from loop_desktop.conversation.messages import Ending, Thinking
from loop_desktop.files import gate, local
from loop_desktop.files.gate import Gate
from loop_desktop.files.local import local_files
from loop_desktop.files.source import MIB
from loop_desktop.host.errors import UserError
from loop_desktop.markup.inline import inline
from loop_desktop.markup.targets import local_path
from tests import media_files
from tests.samples import call, conversation_of, prompt, reply


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name in ("project/my shots", "temporary", "elsewhere"):
        (tmp_path / name).mkdir(parents=True)
        media_files.picture(tmp_path / name / "a.png")
    monkeypatch.setattr(local, "temporary_folders", lambda: [str(tmp_path / "temporary")])
    return tmp_path / "project"


def gate_of(project, *messages):
    conversation = conversation_of(*messages)
    conversation.info = replace(conversation.info, project=str(project))
    return Gate(local_files(conversation))


def image(project, destination):
    text = f"![x]({destination})"
    return asyncio.run(gate_of(project, reply("a", text)).image(inline(text).links[0].target))


@pytest.mark.parametrize(
    "destination",
    [
        *[
            "my shots/a.png",
            "<my shots/a.png>",
            "./my%20shots/a.png",
            "my shots\\a.png",
            "{root}/project/my shots/a.png",
        ],
        *["{uri}/project/my%20shots/a.png", "{root}/temporary/a.png", "../temporary/a.png", "my%20shots/a.png?v=2"],
    ],
)
def test_every_way_of_writing_a_path_works(project, destination):
    assert image(project, destination.format(root=project.parent, uri=project.parent.as_uri())).format == "png"


@pytest.mark.parametrize(
    ("destination", "path"),
    [
        (r"C:\Users\me\.cache\_a b.png", r"C:\Users\me\.cache\_a b.png"),
        ("file:///C:/a%20b/c.png", "C:/a b/c.png"),
        ("D:/x/100%2525.png", "D:/x/100%25.png"),
        *[(other, "") for other in ("https://e.com/a.png", "//e.com/a.png", "#top", "mailto:a@e.com", "docs/")],
    ],
)
def test_destinations_are_decoded_once_and_keep_their_backslashes(destination, path):
    assert local_path(inline(f"[x]({destination})").links[0].target) == path


def test_only_the_assistants_own_links_grant_access(project):
    link = "![x](my%20shots/a.png)"
    others = prompt("q", link), reply("a", f"`{link}`\n\n```\n{link}\n```", Thinking(link), call("c", output=link))
    with pytest.raises(UserError, match="No reply"):
        asyncio.run(gate_of(project, *others).image("my%20shots/a.png"))
    assert asyncio.run(gate_of(project, reply("a", link, ending=Ending.OPEN)).image("my%20shots/a.png")).data


def test_a_removed_reply_grants_nothing(project):
    conversation = conversation_of(reply("a", f"[x]({project.parent}/temporary/a.png)"))
    files, path = local_files(conversation), f"{project.parent}/temporary/a.png"
    assert asyncio.run(files.read(path, 1, 3, image=False)) == b"PNG"
    conversation.apply(Reset(()))
    with pytest.raises(UserError, match="No reply"):
        asyncio.run(files.size(path, image=False))


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.write_text('<svg xmlns="http://www.w3.org/2000/svg"/>'), "not a PNG"),
        (lambda path: path.write_text("<html></html>"), "not a PNG"),
        (lambda path: path.write_bytes(b"\x89PNG\r\n\x1a\n"), "damaged"),
        (lambda path: path.write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(8) + struct.pack(">II", 30000, 30000)), "pixels"),
        (lambda path: path.symlink_to(path.parent.parent / "elsewhere/a.png"), "outside the project"),
        (lambda path: os.mkfifo(path) if hasattr(os, "mkfifo") else path.mkdir(), "not a regular file"),
        (lambda path: sparse(path, 32 * MIB + 1), "larger than 32 MiB"),
    ],
)
def test_a_refused_image_says_why(project, make, why):
    make(project / "b.png")
    if "outside" in why and not (project / "b.png").is_symlink():
        pytest.skip("Wine reports success, but makes no link")
    with pytest.raises(UserError, match=why):
        image(project, "b.png")


@pytest.mark.parametrize(
    ("destination", "why"),
    [
        ("../elsewhere/a.png", "outside"),
        ("file://share.invalid/a.png", "network share"),
        (r"\\share.invalid\x\a.png", "network share"),
        ("a%00.png", "not a valid path"),
        ("data:image/png;base64," + base64.b64encode(b"<svg/>").decode(), "not a PNG"),
    ],
)
def test_a_refused_address_says_why(project, destination, why):
    with pytest.raises(UserError, match=why):
        image(project, destination)


def test_large_files_and_embedded_images_are_refused(project):
    sparse(project / "big.zip", 512 * MIB + 1)
    opened = gate_of(project, reply("a", "[x](big.zip)"))
    with pytest.raises(UserError, match="512 MiB"):
        asyncio.run(opened.size("big.zip"))
    with pytest.raises(UserError, match="10 MiB"):
        asyncio.run(opened.image("", "A" * 14 * MIB))


@pytest.mark.parametrize("tag", [b"", b"ID3\4\0\0\0\0\0\2\0\0"])
@pytest.mark.parametrize("playlist", [b"ffconcat version 1.0\nfile a.wav\n", b"#EXTM3U\na.wav\n"])
def test_a_playlist_named_mp3_reaches_no_decoder(project, tag, playlist):
    (project / "a.mp3").write_bytes(tag + playlist)
    with pytest.raises(UserError, match="not MP3"):
        asyncio.run(gate_of(project, reply("a", "[x](a.mp3)")).copy_for_decoder("a.mp3", project / "copy", print))
    assert not (project / "copy").exists()


def test_a_cancelled_save_leaves_the_old_file_and_nothing_else(project, monkeypatch):
    monkeypatch.setattr(gate, "CHUNK", 100)
    (project / "a.zip").write_bytes(data := os.urandom(1000))
    opened, folder, steps = gate_of(project, reply("a", "[x](a.zip)")), project / "out", []
    folder.mkdir()
    (folder / "a.zip").write_text("old")
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(opened.save("a.zip", folder / "a.zip", lambda _: asyncio.current_task().cancel()))
    assert [path.read_text() for path in folder.iterdir()] == ["old"]
    asyncio.run(opened.save("a.zip", folder / "a.zip", steps.append))
    assert ((folder / "a.zip").read_bytes(), len(steps), steps[-1]) == (data, 10, 1)
