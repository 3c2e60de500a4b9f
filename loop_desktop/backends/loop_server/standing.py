"""What a mirror says besides its messages: the run, usage, options, skills, approvals and questions."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from loop_desktop.backends.decisions import LOOP_PLAN, plan_in, with_plan
from loop_desktop.backends.loop_server.api import Json
from loop_desktop.backends.loop_server.content import parts_of
from loop_desktop.backends.loop_server.mirror import Mirror, number
from loop_desktop.backends.previews import with_relative_paths
from loop_desktop.backends.transcripts.records import mapping, mappings, milliseconds, string
from loop_desktop.conversation.messages import ToolCall
from loop_desktop.conversation.state import (
    Activity,
    Answer,
    AnswerRule,
    Approval,
    Choice,
    Option,
    Options,
    Problem,
    Question,
    Questions,
    Reply,
    Run,
    SlashCommands,
    Usage,
)
from loop_desktop.host.language import tr, translatable

_EFFORTS = {
    "default": translatable("Default"),
    "off": translatable("Off"),
    "minimal": translatable("Minimal"),
    "low": translatable("Low"),
    "medium": translatable("Medium"),
    "high": translatable("High"),
    "xhigh": translatable("Extra high"),
    "max": translatable("Maximum"),
}
_LONGEST_ANSWER = 10_000
_SHARES = {
    "systemTokens": translatable("Instructions"),
    "messageTokens": translatable("Messages"),
    "toolTokens": translatable("Tools"),
}


def model_id(model: Json, field: str = "id") -> str:
    return f"{string(model.get('provider'))}/{string(model.get(field))}"


def run_of(mirror: Mirror) -> Run:
    if mirror.operation == "compact":
        return Run(Activity.COMPACT, milliseconds(mirror.snapshot.get("compactionStartedAt")))
    if mirror.operation == "prompt":
        return Run(Activity.PROMPT, milliseconds(mapping(mirror.state.get("activeCompaction")).get("startedAt")))
    return Run()


def problem_of(mirror: Mirror, *, reported: bool) -> Problem:
    """A failure that is `reported` has been shown as the answer to a command of ours."""
    state = mirror.state
    error = string(state.get("error"))
    # It is also set during every ordinary save.
    if state.get("hasPendingSave") and mirror.operation == "idle":
        details = string(mirror.snapshot.get("commandError")) or error
        return Problem(tr("The Loop server could not save this chat."), details, can_retry=True)
    last = mirror.messages[-1] if mirror.messages else {}
    if state.get("outcome") == "error" and not last.get("errorMessage") and not reported:
        return Problem(tr("The run failed."), error)
    return Problem()


def usage_of(mirror: Mirror) -> Usage:
    budget = mapping(mirror.state.get("contextBudget"))
    available = mirror.state.get("compactionAvailable")
    compactable = available if isinstance(available, bool) else None
    if not budget:
        return Usage(compactable=compactable)
    shares = tuple((tr(label), number(budget[name])) for name, label in _SHARES.items() if name in budget)
    used = number(budget.get("estimatedInputTokens"))
    window = number(budget.get("contextWindow"))
    return Usage(used, window, model_id(budget, "model"), shares, compactable=compactable)


def options_of(mirror: Mirror, models: list[Json]) -> Options:
    model = mapping(mirror.snapshot.get("model"))
    options = []
    if model:
        offered = {model_id(m): m for m in models}
        offered.setdefault(model_id(model), model)
        choices = tuple(
            Choice(name, string(m.get("name")) or name, string(m.get("providerName"))) for name, m in offered.items()
        )
        options.append(Option("model", "model", tr("Model"), model_id(model), choices))
    effort = string(mirror.snapshot.get("effort")) or "default"
    listed = model.get("efforts")
    efforts = dict.fromkeys(["default", *map(string, listed if isinstance(listed, list) else ()), effort])
    if len(efforts) > 1:
        choices = tuple(Choice(name, tr(_EFFORTS.get(name, name))) for name in efforts)
        options.append(Option("effort", "effort", tr("Effort"), effort, choices))
    if preset := string(mirror.state.get("permissionPreset")):
        warning = tr("With full access the agent changes any file and runs any command without asking.")
        presets: tuple[Choice, ...] = (
            Choice("read-only", tr("Read only"), tr("Asks before it changes a file")),
            Choice("workspace-write", tr("Workspace write"), tr("Changes the project's files without asking")),
            Choice("danger-full-access", tr("Full access"), tr("Never asks"), warning),
        )
        if all(choice.id != preset for choice in presets):
            presets += (Choice(preset, preset),)
        options.append(Option("permission", "mode", tr("Permission"), preset, presets))
    if "planning" in mirror.state or "pendingUserInputs" in mirror.state:
        mode = string(mapping(mirror.state.get("planning")).get("mode")) or "execute"
        modes = Choice("execute", tr("Execute")), Choice("plan", tr("Plan"), tr("Proposes a plan before it acts"))
        options.append(Option("planning", "planning", tr("Mode"), mode, modes))
    return Options(tuple(options))


def commands_of(skills: list[Json]) -> SlashCommands:
    return SlashCommands(
        skills=tuple(Choice(*(string(s.get(name)) for name in ("handle", "name", "description"))) for s in skills)
    )


def requests_of(mirror: Mirror, project: str) -> Iterator[Approval | Questions]:
    for request in mappings(mirror.state.get("pendingApprovals")):
        answers = [Answer("allowed-once", tr("Allow once"), True), Answer("rejected", tr("Reject"), False)]
        if request.get("allowSession"):
            answers.insert(1, Answer("allowed-session", tr("Allow for this chat"), True, True, _scope(request)))
        name = string(request.get("requestId"))
        reason = string(request.get("reason"))
        yield Approval(name, _asked_call(mirror, request, project), tuple(answers), reason)
    for request in mappings(mirror.state.get("pendingUserInputs")):
        yield Questions(string(request.get("requestId")), tuple(map(_question, mappings(request.get("questions")))))
    if mirror.operation == "idle" and (plan := ready_plan(mirror)):
        call = with_plan(ToolCall(plan_id(plan), LOOP_PLAN), plan_in(plan))
        yield Approval(
            call.id, call, (Answer("execute-plan", tr("Execute"), True), Answer("skip-plan", tr("Skip"), False))
        )


def ready_plan(mirror: Mirror) -> Json:
    return next((plan for plan in reversed(mirror.plans) if plan.get("status") == "ready"), {})


def plan_id(plan: Json) -> str:
    return f"plan:{plan.get('id')}:{plan.get('version')}"


def _scope(request: Json) -> str:
    tool = string(mapping(request.get("operation")).get("toolName")) or string(request.get("toolName"))
    return tr("Every use of {tool} in this chat", tool=tool)


def answers_for(card: Questions, replies: Sequence[Reply]) -> Iterator[Json]:
    given = {reply.question: reply for reply in replies}
    for question in card.questions:
        reply = given.get(question.id, Reply(question.id))
        if reply.text.strip():
            yield {"questionId": question.id, "type": "text", "text": reply.text}
        elif reply.choices:
            yield {"questionId": question.id, "type": "option", "optionId": reply.choices[0]}
        else:
            yield {"questionId": question.id, "type": "skipped"}


def _asked_call(mirror: Mirror, request: Json, project: str) -> ToolCall:
    operation = mapping(request.get("operation"))
    call_id = string(request.get("toolCallId"))
    arguments = operation.get("arguments", mapping(mapping(mirror.snapshot.get("tools")).get(call_id)).get("args"))
    name = string(request.get("toolName"))
    (call,) = parts_of([{"type": "toolCall", "id": call_id, "name": name, "arguments": arguments}])
    assert isinstance(call, ToolCall)
    title = " / ".join(filter(None, (string(operation.get("serverName")), string(operation.get("toolName")))))
    # The path that the server resolved is the one that is approved, wherever the model's own spelling seems to lead.
    target = string(operation.get("targetPath")) or call.target
    changes = tuple(replace(change, path=target) for change in call.changes)
    return with_relative_paths(replace(call, target=target, title=title, changes=changes), project)


def _question(question: Json) -> Question:
    choices = tuple(
        Choice(*(string(option.get(name)) for name in ("id", "label", "description")))
        for option in mappings(question.get("options"))
    )
    name, text, recommended = (string(question.get(field)) for field in ("id", "text", "recommendedOptionId"))
    return Question(name, text, choices, recommended, rule=AnswerRule(most=_LONGEST_ANSWER))
