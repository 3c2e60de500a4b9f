"""What is known about a conversation besides its messages."""

from enum import Flag, StrEnum, auto

from msgspec import Struct
from msgspec.structs import replace

from loop_desktop.conversation.branches import ForkPoint, Origin
from loop_desktop.conversation.changes import Comment
from loop_desktop.conversation.messages import File, Image, Message, Request, Step, ToolCall, Value, source_text


class Info(Value, frozen=True, tag="info"):
    title: str = ""
    """The title that the source gives, if any."""
    agent: str = ""
    project: str = ""
    session_id: str = ""
    skipped_records: int = 0
    is_blank: bool = False
    """The source is a saved file in which no message was found."""
    earlier_sessions: tuple[str, ...] = ()
    """The agent's sessions that this chat left behind when its context was cleared."""
    unheard: tuple[str, ...] = ()
    """The keys of prompts that the agent dropped when it was stopped. They go with the next prompt."""
    pinned: bool = False
    archived: bool = False
    """The marks that the agent itself has saved."""
    origin: Origin | None = None


class UnshownRequests(Value, frozen=True, tag="unshown"):
    """Requests that were paid for but belong to no message on show, such as those of a rewound turn."""

    requests: tuple[Request, ...] = ()


class TurnRequests(Value, frozen=True, tag="turn_requests"):
    """A turn's requests as the indexer has them, with their list prices. It is not journalled."""

    prompt: str
    requests: tuple[Request, ...]


class Timing(Value, frozen=True, tag="timing"):
    """One attempt at a prompt. It covers the messages after `after`, up to the next prompt or attempt."""

    after: str
    started: int
    finished: int | None = None
    stopped: bool = False
    fork: ForkPoint | None = None
    """Where the agent can fork its session, to keep all up to the end of this attempt."""


class Activity(StrEnum):
    IDLE = "idle"
    PROMPT = "prompt"
    COMPACT = "compact"


class Run(Value, frozen=True, tag="run"):
    activity: Activity = Activity.IDLE
    compacting_since: int | None = None
    """Set during both kinds of compaction; an automatic one keeps the activity `PROMPT`."""
    status: str = ""
    """What is holding the run up, such as a retry."""


class Elsewhere(Value, frozen=True, tag="elsewhere"):
    """What the program that writes a watched chat is doing."""

    is_working: bool = False


class Loading(Value, frozen=True, tag="loading"):
    fraction: float | None = None
    """How much of the history has been read; None once it all has."""


class SignIn(Value, frozen=True):
    """One of an agent's ways to sign in."""

    id: str
    label: str
    description: str = ""
    in_terminal: bool = False
    takes_key: bool = False


class Problem(Value, frozen=True, tag="problem"):
    """Trouble with the source rather than in the conversation. Empty text means that there is none."""

    text: str = ""
    details: str = ""
    can_retry: bool = False
    sign_ins: tuple[SignIn, ...] = ()


class Limit(Value, frozen=True):
    """A rate limit of the user's account."""

    name: str
    used: float | None = None
    """From 0 to 1."""
    resets: int | None = None
    near: bool = False
    reached: bool = False


class Usage(Value, frozen=True, tag="usage"):
    context_tokens: int | None = None
    context_window: int | None = None
    model: str = ""
    """The model that the context was measured for."""
    breakdown: tuple[tuple[str, int], ...] = ()
    total_tokens: int | None = None
    cost: float | None = None
    currency: str = ""
    compactable: bool | None = None
    """Whether there is anything to compact, where the source says so."""
    limits: tuple[Limit, ...] = ()


class Choice(Value, frozen=True):
    id: str
    label: str
    description: str = ""
    warning: str = ""
    """To be confirmed before this is chosen."""


class Option(Value, frozen=True):
    """Something that the user can pick for this chat."""

    id: str
    category: str
    """`model`, `mode`, `planning` (plan mode, if it is no `mode`) or `effort`; anything else is the agent's own."""
    label: str
    current: str
    choices: tuple[Choice, ...]
    usual: str | None = None
    """Before the agent has started: the choice that applies if it is not told of one."""

    @property
    def is_planning(self) -> bool:
        return self.category in ("mode", "planning") and self.current.rpartition("#")[2] == "plan"


class Options(Value, frozen=True, tag="options"):
    options: tuple[Option, ...] = ()

    @property
    def mode(self) -> Option | None:
        return next((option for option in self.options if option.category == "mode"), None)

    def choosing(self, option_id: str, choice_id: str) -> "Options":
        """Return the options with one choice made, if it is offered."""

        def changed(option: Option) -> Option:
            is_offered = option.id == option_id and any(choice.id == choice_id for choice in option.choices)
            return replace(option, current=choice_id) if is_offered else option

        return Options(tuple(map(changed, self.options)))

    @property
    def mode_to_ask_for(self) -> str:
        """The mode that an agent must be told of when it starts, if any."""
        mode = self.mode
        return mode.current if mode and mode.current != mode.usual else ""

    @property
    def choices_to_ask_for(self) -> dict[str, str]:
        """The other choices that it must be told of, by option."""
        others = (option for option in self.options if option is not self.mode)
        return {option.id: option.current for option in others if option.current != option.usual}


class SlashCommands(Value, frozen=True, tag="commands"):
    commands: tuple[Choice, ...] = ()
    skills: tuple[Choice, ...] = ()


class Plan(Value, frozen=True, tag="plan"):
    steps: tuple[Step, ...] = ()

    @property
    def is_done(self) -> bool:
        """A plan that is done is shown until the next prompt."""
        return all(step.status == "completed" for step in self.steps)


class Job(Value, frozen=True):
    """Work that goes on between turns, such as a server that the agent started."""

    id: str
    title: str


class Background(Value, frozen=True, tag="background"):
    jobs: tuple[Job, ...] = ()


class Answer(Value, frozen=True):
    """One way to answer an approval, in the agent's own words."""

    id: str
    label: str
    allows: bool
    lasting: bool = False
    covers: str = ""
    """What a lasting answer would apply to."""


class Approval(Value, frozen=True, tag="approval"):
    id: str
    call: ToolCall
    answers: tuple[Answer, ...]
    reason: str = ""
    is_about_trust: bool = False
    """It is our own "Trust this folder?", and the call's `target` names the folder's files."""


class AnswerRule(Value, frozen=True):
    """What an answer must be like. The bounds are on a number's value, a text's length or the count of choices."""

    kind: str = "text"
    """`text`, `number`, `integer`, `email`, `uri`, `date` or `date-time`."""
    least: float | None = None
    most: float | None = None
    pattern: str = ""


class Reply(Value, frozen=True):
    """The answer to one question: the ids of choices, the user's own text, or both. With neither, it is skipped."""

    question: str
    choices: tuple[str, ...] = ()
    text: str = ""

    @property
    def is_skipped(self) -> bool:
        return not self.choices and not self.text


class Question(Value, frozen=True):
    id: str
    text: str
    choices: tuple[Choice, ...] = ()
    recommended: str = ""
    note: str = ""
    multiple: bool = False
    takes_text: bool = True
    secret: bool = False
    required: bool = False
    """Skipping it declines the whole card."""
    rule: AnswerRule = AnswerRule()
    default: Reply | None = None
    url: str = ""
    """The question is whether to open this address. Its one choice agrees."""


class Questions(Value, frozen=True, tag="questions"):
    """One card of questions from the model. The run waits until they are answered together."""

    id: str
    questions: tuple[Question, ...]
    intro: str = ""


class ServerLink(Value, frozen=True, tag="link"):
    """The connection to a source that is a server."""

    offline: str = ""
    """Why nothing can be sent now."""
    stream: str = ""
    """Changes when the server has loaded the chat anew, which makes all that was measured stale."""


class Prompt(Value, frozen=True):
    """What the user has composed: a draft, a queued prompt, or one being sent."""

    text: str = ""
    attachments: tuple[Image | File, ...] = ()
    skills: tuple[str, ...] = ()
    comments: tuple[Comment, ...] = ()
    """A draft's review comments, which join its text when it is sent."""
    note: str = ""
    """What we tell the agent along with it. It is not the user's words, and is not shown as theirs."""


def prompt_of(message: Message) -> Prompt:
    attachments = tuple(part for part in message.parts if isinstance(part, Image | File))
    return Prompt(source_text(message), attachments, message.skills)


class Ability(Flag):
    """How a chat that takes prompts differs from others. The window hides what it lacks."""

    NONE = 0
    IMAGES = auto()
    COMPACT = auto()
    CLEAR = auto()
    """The prompt `/clear` makes the model forget the chat so far."""
    STEER = auto()
    ASK_FIRST = auto()
    """Without it, tools always run without approval, which the window must not hide."""
    RUN_ELSEWHERE = auto()
    """Its runs belong to a server, and go on when the chat is closed."""


class Alert(StrEnum):
    """Why a chat wants the user."""

    WAITING = "waiting"
    ASKING = "asking"
    FINISHED = "finished"
    FAILED = "failed"


class Objection(Value, frozen=True):
    """A question that holds a prompt back until the user agrees to send it all the same."""

    cause: str
    """Names it when the prompt is sent again."""
    title: str
    text: str
    verb: str
    suggests_worktree: bool = False


class ReadingPlace(Struct, frozen=True):
    """Where the user left off in a chat."""

    message: str
    part: int | str = 0
    offset: int = 0
