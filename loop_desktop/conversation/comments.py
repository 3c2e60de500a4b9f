"""Review comments as the agent gets them: plain text, with each one's path and quoted lines."""

import re

from msgspec.structs import replace

from loop_desktop.conversation.changes import Comment
from loop_desktop.conversation.state import Prompt


def with_comments_as_text(prompt: Prompt) -> Prompt:
    if not prompt.comments:
        return prompt
    paragraphs = [prompt.text.rstrip(), *map(_as_text, prompt.comments)]
    return replace(prompt, text="\n\n".join(filter(None, paragraphs)), comments=())


def _as_text(comment: Comment) -> str:
    place = f"{comment.path}:{comment.first}"
    if comment.last > comment.first:
        place += f"-{comment.last}"
    if not comment.first:
        place = comment.path
    if comment.on_old_side:
        place += " (removed lines)"
    if comment.outdated:
        place += " (these lines have changed since)"
    if comment.author:
        place = f"{place} (from a review by {comment.author})".lstrip()
    if not comment.quoted:
        return f"{place}\n{comment.text}"
    longest = max(map(len, re.findall("`+", comment.quoted)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{place}\n{fence}diff\n{comment.quoted}\n{fence}\n{comment.text}"
