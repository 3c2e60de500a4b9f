"""The two ends of a branch, each of which leads to the other, and the place where an agent rewound."""

from collections.abc import Iterator, Sequence

from loop_desktop.conversation.branches import BranchLink, branch_of
from loop_desktop.conversation.messages import Message, Notice, Role, source_text
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.rows import Key, Row


class OriginRow(Row, frozen=True):
    """The divider under the turns that a branch took over."""

    branch: str
    agent: str
    has_brief: bool

    def text(self) -> str:
        if self.has_brief:
            return tr("Handed over to {agent}, with a summary of the chat", agent=agent_name(self.agent))
        return tr("Branched from another chat")


class BranchRow(Row, frozen=True):
    """In the source, where it is no part of the text."""

    link: BranchLink

    def spoken(self) -> str:
        return tr("{agent} continues from here in another chat", agent=agent_name(self.link.agent))


class RewoundRow(Row, frozen=True):
    """Stands for the messages that the agent's own rewind dropped."""

    messages: tuple[Message, ...]

    def text(self) -> str:
        if turns := sum(message.role is Role.USER for message in self.messages):
            return plural(turns, "{n} turn was rewound here", "{n} turns were rewound here")
        return tr("Part of a turn was rewound here")


def origin_row(divider: Message) -> Row:
    key = Key(divider.key, "origin", 0)
    return OriginRow(key, branch_of(divider.key), source_text(divider), divider.notice is Notice.HANDOVER)


def branch_rows(message: str, links: Sequence[BranchLink]) -> Iterator[Row]:
    for link in links:
        yield BranchRow(Key(message, "branch", link.branch), link)
