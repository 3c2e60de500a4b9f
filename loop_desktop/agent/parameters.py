"""The agent's own tools as the model sees them. Each docstring is a description that it reads."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from loop_desktop.agent import files
from loop_desktop.host.json_rpc import Json

Text = Annotated[str, Meta(min_length=1)]
Why = Annotated[str, Meta(max_length=240, description="Shown to the user if approval is needed")]
Count = Annotated[int, Meta(ge=1)]


class Read(Struct):
    """Read a text file, up to 2000 lines or 50 KiB, or list a folder. offset is the first line, from 1."""

    path: Text
    offset: Count = 1
    limit: Count = files.MOST_LINES


class Write(Struct):
    """Create or replace a file, and any folders above it."""

    path: Text
    content: str
    justification: Why = ""


class Replacement(Struct, rename="camel"):
    old_text: Text
    new_text: str


class Edit(Struct):
    """Replace text in a file. Each oldText must occur exactly once in the original, and overlap no other."""

    path: Text
    edits: Annotated[list[Replacement], Meta(min_length=1)]
    justification: Why = ""


class Bash(Struct):
    """Run a command in the project, with no input; timeout is in seconds. To leave the sandbox, with the user's
    approval, give require_escalated and a justification."""

    command: Text
    timeout: Annotated[float, Meta(ge=0.01)] | None = None
    sandbox_permissions: Literal["use_default", "require_escalated"] = "use_default"
    justification: Why = ""


class LoadSkill(Struct):
    """Load the instructions of the skill with this name."""

    handle: Text


class QuestionOption(Struct):
    label: Text
    description: str = ""


class QuestionParameters(Struct, rename="camel"):
    question: Text
    header: str = ""
    options: list[QuestionOption] = []
    multi_select: bool = False


class AskUser(Struct):
    """Ask the user what only they can decide. They can always answer in their own words."""

    questions: Annotated[list[QuestionParameters], Meta(min_length=1, max_length=8)]


class Todo(Struct):
    content: Text
    status: Literal["pending", "in_progress", "completed"] = "pending"


class WriteTodos(Struct):
    """Replace the to-do list that the user sees. Keep one for work of several steps."""

    todos: list[Todo]


class ExitPlanMode(Struct):
    """In plan mode only: put your plan, in Markdown, to the user for approval."""

    plan: Text


TOOLS: dict[str, type[Struct]] = {
    "read": Read,
    "write": Write,
    "edit": Edit,
    "bash": Bash,
    "load_skill": LoadSkill,
    "ask_user": AskUser,
    "todo_write": WriteTodos,
    "exit_plan_mode": ExitPlanMode,
}


def _definitions() -> list[Json]:
    _, schemas = msgspec.json.schema_components(TOOLS.values(), ref_template="{name}")

    def inlined(schema: Any) -> Any:
        """Small servers do not follow references, and some refuse a choice that has no type."""
        if not isinstance(schema, dict):
            return schema
        schema = schemas.get(schema.get("$ref", ""), schema)
        typed = {"type": "string"} if "enum" in schema else {}
        return typed | {name: inlined(value) for name, value in schema.items() if name != "title"}

    return [
        {"name": name, "description": schema.pop("description"), "parameters_json_schema": schema}
        for name, schema in ((name, inlined(schemas[kind.__name__])) for name, kind in TOOLS.items())
    ]


DEFINITIONS = _definitions()
