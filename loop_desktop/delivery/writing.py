"""A commit's message and a pull request's text: from the commits alone, or as a request to an agent."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes.git import fields
from loop_desktop.changes.repository import Repository
from loop_desktop.conversation.messages import Message, Role, source_text
from loop_desktop.delivery.branches import Route
from loop_desktop.host.decoding import encoding_of

LONGEST_CHAT = 12_000
LONGEST_GUIDE = 6000
MOST_COMMITS = 50
_LONGEST_MESSAGE = 2000
_PLACES = (".github", "", "docs")
_GUIDES = re.compile(r"contributing(\.\w+)?|agents\.md|claude\.md|\.?commitlint.*|\.gitmessage(\.txt)?", re.I)
_ABOUT_COMMITS = re.compile(r"commit|pull request|merge request|\bPRs?\b", re.I)
_TEMPLATE = re.compile(r"pull_request_template(\.md|\.txt)?", re.I)
_ONLY_READ = "Everything that you need is attached. Do not run commands, change files or ask questions."
_ANSWER = "Put your answer between <text> and </text>, with nothing else inside them."

COMMIT_REQUEST = (
    "Write the commit message for the attached changes.diff. Say what it does and why. Follow the repository's "
    f"conventions, and the style and language of its recent commits, in context.md. {_ONLY_READ} {_ANSWER}"
)
PULL_REQUEST_REQUEST = (
    "Write a pull request for the attached changes.diff: its title on the first line, then an empty line, then its "
    "description in Markdown. Follow the repository's conventions in context.md, and fill in its template if it has "
    f"one. Claim no test or check that the chat does not show. {_ONLY_READ} {_ANSWER}"
)


class Wording(NamedTuple):
    title: str = ""
    body: str = ""


def from_commits(repository: Repository, route: Route) -> Wording:
    """One commit gives its own words. Several are listed, under the first one's subject."""
    messages = [wording_of(message) for message in _own_commits(repository, route)]
    if not messages:
        return Wording(route.branch, template_of(repository))
    body = messages[0].body
    if len(messages) > 1:
        body = "\n".join(f"- {message.title}" for message in messages)
    return Wording(messages[0].title, "\n\n".join(filter(None, (body, template_of(repository)))))


def template_of(repository: Repository) -> str:
    top = repository.top
    single = [file for file in _files_in(top, *_PLACES) if _TEMPLATE.fullmatch(file.name)]
    several = _files_in(top, ".github/PULL_REQUEST_TEMPLATE", ".gitlab/merge_request_templates")
    usual = [file for file in several if len(several) == 1 or file.stem.casefold() == "default"]
    return next((_text_of(file, top).strip() for file in (*single, *usual)), "")


def context_for(repository: Repository, messages: Sequence[Message], route: Route | None = None) -> str:
    """Return what an agent needs besides the diff. With a `route`, that is for its pull request."""
    recent = repository.plain.call("log", "-z", "-12", "--no-merges", "--format=%B").stdout
    sections = {
        "The repository's conventions": _conventions(repository.top),
        "Recent commit messages": "\n---\n".join(message.strip()[:500] for message in fields(recent)),
        "The chat in which the changes were made": _chat_text(messages),
    }
    if route:
        sections["The pull request's commits"] = "\n---\n".join(_own_commits(repository, route))
        sections["The pull request template"] = template_of(repository)
    return "\n\n".join(f"# {title}\n\n{text}" for title, text in sections.items() if text) or "There is none."


def text_in(reply: str) -> str:
    """Return the answer without what an agent says around it."""
    text = reply.rpartition("<text>")[2].partition("</text>")[0].strip()
    fenced = re.fullmatch(r"(`{3,})\w*\n(.*)\n\1", text, re.S)
    return fenced[2].strip() if fenced else text


def wording_of(text: str) -> Wording:
    title, _, body = text.strip().partition("\n")
    return Wording(re.sub(r"^(#+ |Title: )", "", title).strip(), body.strip())


def _own_commits(repository: Repository, route: Route) -> list[str]:
    if not (route.base and route.head):
        return []
    log = repository.plain.run("log", "-z", "--reverse", "--no-merges", "--format=%B", f"{route.base}..{route.head}")
    return [message.strip() for message in log.decode(errors="replace").split("\0")[:-1]][:MOST_COMMITS]


def _conventions(top: Path) -> str:
    parts = []
    for file in _files_in(top, *_PLACES):
        if _GUIDES.fullmatch(file.name):
            text = _text_of(file, top)
            if not re.search("commitlint|gitmessage", file.name):
                text = "\n".join(filter(_ABOUT_COMMITS.search, re.split(r"\n(?=#+ )", text)))
            if text.strip():
                parts.append(f"From {file.relative_to(top).as_posix()}:\n{text.strip()[:LONGEST_GUIDE]}")
    return "\n\n".join(parts)[: 2 * LONGEST_GUIDE]


def _chat_text(messages: Sequence[Message]) -> str:
    """The first prompt says what the work was for, and the latest messages how it went."""
    speakers = {Role.USER: "User", Role.ASSISTANT: "Agent"}
    said = [(speakers[each.role], source_text(each).strip()) for each in messages if each.role in speakers]
    first, *later = [f"{speaker}: {text[:_LONGEST_MESSAGE]}" for speaker, text in said if text] or [""]
    return "\n\n".join(filter(None, (first, "\n\n".join(later[-100:])[-LONGEST_CHAT:])))


def _files_in(top: Path, *places: str) -> list[Path]:
    files = []
    for place in places:
        with contextlib.suppress(OSError):
            files += sorted(file for file in (top / place).iterdir() if file.is_file())
    return files


def _text_of(file: Path, top: Path) -> str:
    """A link could lead to any of the user's files, which would then be published."""
    with contextlib.suppress(OSError):
        real = file.resolve()
        if real.is_relative_to(top) and (real == file or real.suffix == ".md"):
            with file.open("rb") as opened:
                data = opened.read(60_000)
            return re.sub(r"\r\n?", "\n", data.decode(encoding_of(data), "replace"))
    return ""
