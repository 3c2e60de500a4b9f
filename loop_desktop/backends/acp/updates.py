"""Turns `session/update` notifications into our events."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.background import BackgroundWork
from loop_desktop.backends.acp.calls import LiveCall, image_of
from loop_desktop.backends.acp.compaction import CompactionMarker
from loop_desktop.backends.acp.fields import Json, at, integer, objects, string, text_of
from loop_desktop.backends.acp.options import in_mode, options_of, with_choice
from loop_desktop.backends.acp.replies import Replies, new_key
from loop_desktop.backends.acp.steering import ACTIVITY
from loop_desktop.backends.acp.turn import Turn
from loop_desktop.backends.interface import Emit
from loop_desktop.conversation.events import Put, PutCall
from loop_desktop.conversation.messages import Ending, Message, Notice, Role, Step, Text, ToolStatus, Verdict
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Activity, Choice, Limit, Plan, SlashCommands
from loop_desktop.host.clock import now_ms
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.markup.quoting import verbatim

_COMPACTION_TITLE = "Compact conversation"


@dataclass
class SubAgent:
    call: LiveCall
    message_id: str = ""
    report: str = ""


class Updates:
    def __init__(self, agent: Agent, conversation: Conversation, emit: Emit) -> None:
        self.replies = Replies(conversation, emit)
        self.turn = Turn()
        """The run that is going on, or else the latest."""
        self.compaction = CompactionMarker(conversation, emit, self.end_reply)
        self.session_id = ""
        self._is_replaying = False
        """The agent is repeating history that we already have."""
        self.busy: bool | None = None
        """Whether the agent says that it is in a turn, if it ever says."""
        self._unlisted_mode = ""
        """The mode that the agent is really in, where its standard updates may go on naming another."""
        self.unprompted: Signal[[]] = Signal()
        """Something is about to be said or done outside a run."""
        self.background = BackgroundWork(
            emit, lambda call_id: self.known_call(self.session_id, call_id), lambda: self.turn.commands
        )
        self._agent = agent
        self._conversation = conversation
        self._emit = emit
        self._calls: dict[tuple[str, str], LiveCall] = {}
        self._changed: dict[LiveCall, None] = {}
        self._children: dict[str, SubAgent] = {}
        self._notices: set[str] = set()
        self._compaction_call = ""
        self._agent_counts = False
        self._state: dict[str, Callable[[Json], None]] = {
            "usage_update": self._usage,
            "available_commands_update": self._commands,
            "config_option_update": self.take_options,
            "current_mode_update": self._mode,
            "_true_mode": self._true_mode,
            "session_info_update": self._title,
            "_busy": self._busy,
            "_jobs": lambda update: self.background.report(objects(update, "jobs")),
            "_limit": self._limit,
        }
        self._content: dict[str, Callable[[Json], None]] = {
            "agent_message_chunk": self._text,
            "agent_thought_chunk": self._thought,
            "tool_call": self._call,
            "tool_call_update": self._call,
            "plan": self._plan,
            "plan_update": self._plan,
            "plan_removed": lambda _: emit(Plan()),
            "compaction_update": self._compaction,
            "compaction_summary_chunk": self._summary_chunk,
            "notice": lambda update: self.notice(string(update, "title"), string(update, "description")),
            "subagent_update": self._sub_agent,
            "session_message": self._delegation,
            "_error": self._error,
            "_status": lambda update: emit(replace(conversation.run, status=string(update, "text"))),
            "_abandon": self._abandon,
            "_session": self._session,
        }

    @property
    def working(self) -> bool:
        """A tool or a compaction is under way, so silence is to be expected."""
        return self._conversation.run.compacting_since is not None or any(c.unfinished for c in self.turn.calls)

    @property
    def _manual(self) -> bool:
        return self._conversation.run.activity is Activity.COMPACT

    def take(self, params: Json) -> None:
        session = string(params, "sessionId")
        sent = params.get("update")
        if isinstance(sent, dict):
            for update in self._agent.rewrite(sent):
                kind = string(update, "sessionUpdate")
                if self.session_id and session != self.session_id:
                    self._from_child(session, kind, update)
                elif handle := self._state.get(kind) or (None if self._is_replaying else self._content.get(kind)):
                    if kind in ACTIVITY and not self._conversation.running:
                        self.unprompted.emit()
                    handle(update)
                    if self.turn.steering.unread and not self.turn.is_stopping:
                        self.turn.steering.observe(update, working=self.working)

    def flush(self) -> None:
        changed = self._changed
        self._changed = {}
        for call in changed:
            shown = call.call()
            self._emit(PutCall(call.key, shown))
            if shown.steps and shown.status is ToolStatus.SUCCESS:
                self._emit(Plan(tuple(step for step in shown.steps if step.status != "cancelled")))
        self.replies.flush()

    def follow(self, session_id: str, *, is_replaying: bool) -> None:
        """Take this session's updates as the chat's own. Until its id is known, all of them are."""
        self.session_id = session_id
        self._is_replaying = is_replaying

    def forget_process(self) -> None:
        """Drop what held only for the process that is ending."""
        self.busy = None
        self._unlisted_mode = ""

    def begin(self, activity: Activity) -> Turn:
        self.replies.begin()
        self.turn = Turn(activity)
        self.compaction = CompactionMarker(self._conversation, self._emit, self.end_reply)
        return self.turn

    def end_reply(self) -> None:
        """End the message that is being streamed, so that another row can follow it."""
        self.flush()
        self.replies.cut()

    def finish(self, ending: Ending, error: str = "") -> None:
        if ending is Ending.DONE:
            self.background.set_sub_agents(
                {s: child.call for s, child in self._children.items() if child.call.unfinished}
            )
        going_on = [work.call for work in self.background.all.values() if work.call]
        going_on += [inner for call in going_on for inner in call.children]
        self.abandon([call for call in self.turn.calls if call not in going_on], stopped=ending is Ending.ABORTED)
        self.replies.finish(ending, error)

    def abandon(self, calls: list[LiveCall], *, stopped: bool) -> None:
        """End calls of which no more will be heard."""
        for call in calls:
            if call.unfinished:
                call.status = ToolStatus.STOPPED if stopped or call.cancelled else ToolStatus.NO_RESULT
                self.show(call)
        self.flush()

    def known_call(self, session: str, call_id: str) -> LiveCall | None:
        return self._calls.get((session, call_id))

    def propose(self, call: LiveCall, plan: str) -> None:
        call.proposal = Text(plan, verdict=Verdict.NONE)
        self.turn.proposal = call
        self.show(call)

    def reviewed_plan(self, request: Json) -> LiveCall | None:
        """Codex first sends a plan, then asks about it under another id."""
        call = self.turn.proposal
        if call and call.proposal and call.proposal.verdict is Verdict.NONE and request.get("kind") == "switch_mode":
            self._calls[self.session_id, string(request, "toolCallId")] = call
            call.status = ToolStatus.WAITING
            return call
        return None

    def mark_clear(self, session_id: str) -> None:
        """The agent goes on in another session, which knows nothing of this one."""
        info = self._conversation.info
        self.end_reply()
        self.replies.count_as_answered()
        self._emit(Put(Message(new_key(), Role.NOTICE, (), now_ms(), notice=Notice.CLEAR)))
        earlier = tuple(filter(None, (*info.earlier_sessions, info.session_id)))
        self._emit(replace(info, session_id=session_id, earlier_sessions=earlier, unheard=(), origin=None))
        self._emit(replace(self._conversation.usage, context_tokens=None, breakdown=()))
        self._emit(Plan())

    def call_for(self, session: str, update: Json) -> LiveCall:
        """Return the call that an update or a permission request is about, which may be new."""
        own = session == self.session_id
        name = session, string(update, "toolCallId") or new_key()
        call = self._calls.get(name)
        # Some model servers use the same ids again in every reply.
        if call is None or (update.get("sessionUpdate") == "tool_call" and not call.unfinished):
            call_id = f"{name[1]}:{new_key()}" if call else name[1]
            call = LiveCall(call_id, self._conversation.info.project)
            self._calls[name] = call
            call.cancelled = self.turn.is_stopping
            self.turn.calls.append(call)
            if own and not self._manual and not update.get("parentCall"):
                call.key = self.replies.batch()
        return call

    def show(self, call: LiveCall) -> None:
        if call.key:
            self._changed[call] = None

    def notice(self, *lines: str) -> None:
        """They are plain text, and often hold paths. Indented, a line would be read as code."""
        plain = "\n\n".join(filter(None, lines))
        text = verbatim("\n".join(map(str.strip, plain.splitlines())))
        if text and text not in self._notices:
            self._notices.add(text)
            self.flush()
            self._emit(Put(Message(new_key(), Role.NOTICE, (Text(text),), now_ms())))

    def take_options(self, answer: Json) -> None:
        self._emit(in_mode(options_of(answer, self._conversation.options), self._unlisted_mode))

    def take_choice(self, option_id: str, choice_id: str, answer: Json) -> None:
        """Show a choice that the agent has accepted."""
        options = self._conversation.options
        if options.mode and options.mode.id == option_id:
            self._unlisted_mode = ""
        self._emit(with_choice(options, option_id, choice_id))
        self.take_options(answer)

    def count_tokens(self, answer: Json) -> None:
        usage = self._conversation.usage
        if (spent := integer(answer, "usage", "totalTokens")) and not self._agent_counts:
            self._emit(replace(usage, total_tokens=(usage.total_tokens or 0) + spent))

    def _text(self, update: Json) -> None:
        content = update.get("content")
        text = string(content, "text") or string(content, "resource", "text") or string(content, "uri")
        if self._manual:
            self.compaction.add_text(text)
        elif isinstance(content, dict) and (image := image_of(content)):
            self.flush()
            self.replies.attach(image)
        elif text:
            if self._changed:
                self.flush()
            self.replies.text(text, string(update, "messageId"))

    def _thought(self, update: Json) -> None:
        if not self._manual:
            if self._changed:
                self.flush()
            self.replies.thought(string(update, "content", "text"), string(update, "messageId"))

    def _call(self, update: Json) -> None:
        if update.get("title") == _COMPACTION_TITLE and update.get("kind") == "think":
            self._compaction_call = string(update, "toolCallId")
        if self._compaction_call and update.get("toolCallId") == self._compaction_call:
            self._compaction(update)
        else:
            call = self.call_for(self.session_id, update)
            call.update(update)
            self.show(call)
            if parent := self.known_call(self.session_id, string(update, "parentCall")):
                parent.children[call] = None
                parent.update({"childSession": update["parentCall"]})
                self.show(parent)

    def _compaction(self, update: Json) -> None:
        status = update.get("status")
        run = self._conversation.run
        if status == "in_progress" and (self._manual or run.compacting_since is None):
            self.compaction = CompactionMarker(self._conversation, self._emit, self.end_reply)
        self.compaction.take_summary(update)
        failure = string(update, "error") or string(update, "error", "message") or tr("The agent gave no reason.")
        if self._manual:
            if status == "failed":
                self.turn.error = failure
        elif status == "in_progress":
            if self._conversation.running:
                self._emit(replace(run, compacting_since=run.compacting_since or now_ms()))
        elif status:
            if status == "completed":
                self.flush()
                self.compaction.mark()
            elif status == "failed":
                self.notice(tr("Compaction failed: {reason}", reason=failure))
            self._emit(replace(run, compacting_since=None))

    def _summary_chunk(self, update: Json) -> None:
        self.compaction.add_text(string(update, "content", "text"))

    def _plan(self, update: Json) -> None:
        if string(update, "plan", "type") == "markdown":
            self._markdown_plan(string(update, "plan", "planId"), string(update, "plan", "content"))
            return
        entries = objects(update, "entries") or objects(update, "plan", "entries")
        steps = (Step(string(entry, "content"), string(entry, "status") or "pending") for entry in entries)
        self._emit(Plan(tuple(step for step in steps if step.status != "cancelled")))

    def _markdown_plan(self, plan_id: str, plan: str) -> None:
        """Claude Code repeats a plan once it is approved."""
        shown = self.turn.proposal.proposal if self.turn.proposal else None
        if not plan.strip() or (shown and (shown.text.strip() == plan.strip() or shown.verdict is Verdict.APPROVED)):
            return
        call = self.turn.proposal
        if not (call and shown and shown.verdict is Verdict.NONE):
            call = self.call_for(self.session_id, {"toolCallId": plan_id, "sessionUpdate": "tool_call"})
        call.update({"name": "proposed_plan", "status": "completed", "rawInput": {"plan": plan}})
        self.propose(call, plan)

    def _busy(self, update: Json) -> None:
        self.busy = bool(update.get("busy"))

    def _session(self, update: Json) -> None:
        if string(update, "id") not in ("", self._conversation.info.session_id):
            self.mark_clear(update["id"])

    def _limit(self, update: Json) -> None:
        usage = self._conversation.usage
        limit = update.get("limit")
        if isinstance(limit, Limit):
            self._emit(replace(usage, limits=(*(old for old in usage.limits if old.name != limit.name), limit)))

    def _usage(self, update: Json) -> None:
        usage = self._conversation.usage
        parts = update.get("breakdown")
        cost = at(update, "cost", "amount")
        total = integer(update, "totalTokens")
        compactable = update.get("compactable")
        self.compaction.note_measured()
        self._agent_counts |= total is not None
        self._emit(
            replace(
                usage,
                context_tokens=integer(update, "used"),
                context_window=integer(update, "size") or None,
                model=next((o.current for o in self._conversation.options.options if o.category == "model"), ""),
                breakdown=tuple((name, integer(parts, name) or 0) for name in parts) if isinstance(parts, dict) else (),
                total_tokens=usage.total_tokens if total is None else total,
                cost=float(cost) if type(cost) in (int, float) else usage.cost,
                currency=string(update, "cost", "currency") or usage.currency,
                compactable=compactable if isinstance(compactable, bool) else None,
            )
        )

    def _commands(self, update: Json) -> None:
        commands: list[Choice] = []
        skills: list[Choice] = []
        for entry in objects(update, "availableCommands"):
            if name := string(entry, "skill") or string(entry, "name"):
                choices = skills if entry.get("skill") else commands
                choices.append(Choice(name, name, string(entry, "description")))
        self._emit(SlashCommands(tuple(commands), tuple(skills)))

    def _mode(self, update: Json) -> None:
        self._unlisted_mode = ""
        self._emit(in_mode(self._conversation.options, string(update, "currentModeId")))

    def _true_mode(self, update: Json) -> None:
        self._unlisted_mode = string(update, "id")
        self._emit(in_mode(self._conversation.options, self._unlisted_mode))

    def _title(self, update: Json) -> None:
        if title := string(update, "title"):
            self._emit(replace(self._conversation.info, title=title))

    def _error(self, update: Json) -> None:
        self.turn.error += string(update, "text")

    def _abandon(self, update: Json) -> None:
        if message_id := string(update, "messageId"):
            self.flush()
            self.replies.abandon(message_id, tr("This reply was interrupted, so the agent asked the model again."))

    def _sub_agent(self, update: Json) -> None:
        if not (session := string(update, "sessionId")):
            return
        if session not in self._children:
            self._children[session] = SubAgent(self.call_for(self.session_id, {"toolCallId": session}))
        status = "in_progress"
        if string(update, "state", "state") not in ("", "running", "requires_action"):
            outcome = string(update, "state", "stopReason") or "end_turn"
            status = {"end_turn": "completed", "cancelled": "stopped"}.get(outcome, "failed")
        self._tell(session, {"name": "task", "title": update.get("title"), "status": status, "childSession": session})
        working = {name: work.call for name, work in self.background.all.items() if work.session and work.call}
        self.background.set_sub_agents({name: call for name, call in working.items() if call.unfinished})

    def _delegation(self, update: Json) -> None:
        if text := text_of(objects(update, "content")):
            self._tell(string(update, "recipientSessionId"), {"rawInput": {"prompt": text}})
            self._tell(string(update, "senderSessionId"), {"output": text})

    def _from_child(self, session: str, kind: str, update: Json) -> None:
        if self._is_replaying or not (child := self._children.get(session)):
            return
        if kind in ("tool_call", "tool_call_update"):
            inner = self.call_for(session, update)
            inner.update(update)
            child.call.children[inner] = None
            self.show(child.call)
        elif kind == "agent_message_chunk":
            if child.message_id != string(update, "messageId"):
                child.message_id = string(update, "messageId")
                child.report = ""
            child.report += string(update, "content", "text")
            self._tell(session, {"output": child.report})

    def _tell(self, session: str, update: Json) -> None:
        if child := self._children.get(session):
            child.call.update(update)
            self.show(child.call)
