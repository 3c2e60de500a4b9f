"""The model, mode and effort pickers, from either of the two ways in which agents offer them."""

from collections.abc import Iterator

from msgspec.structs import replace

from loop_desktop.backends.acp.fields import Json, at, objects, string
from loop_desktop.conversation.state import Choice, Option, Options
from loop_desktop.host.language import tr

MODE = "session/set_mode"
MODEL = "session/set_model"
"""The ids of the older kind of option, which are the methods that set them."""


def options_of(answer: Json, known: Options) -> Options:
    """Return the options in a session's answer or update, keeping those that it does not speak of."""
    if not any(answer.get(name) for name in ("configOptions", "modes", "models")):
        return known
    options = [_configured(option) for option in objects(answer, "configOptions") if option.get("type") == "select"]
    older = list(_older(answer)) or [option for option in known.options if option.id in (MODE, MODEL)]
    for option in older:
        # pi repeats its thinking levels as modes.
        ids = [choice.id for choice in option.choices]
        if not any(o.category == option.category or [choice.id for choice in o.choices] == ids for o in options):
            options.append(option)
    return Options(tuple(options))


def with_choice(options: Options, option_id: str, choice_id: str) -> Options:
    return Options(tuple(replace(o, current=choice_id) if o.id == option_id else o for o in options.options))


def request_for(option_id: str, choice_id: str) -> tuple[str, Json]:
    if option_id in (MODE, MODEL):
        return option_id, {"modeId" if option_id == MODE else "modelId": choice_id}
    return "session/set_config_option", {"configId": option_id, "value": choice_id}


def _configured(option: Json) -> Option:
    category = string(option, "category").replace("thought_level", "effort").replace("collaboration_mode", "planning")
    offered = [choice for entry in objects(option, "options") for choice in objects(entry, "options") or [entry]]
    label = string(option, "name") or string(option, "id")
    return _option(string(option, "id"), category, label, string(option, "currentValue"), offered, "value")


def _older(answer: Json) -> Iterator[Option]:
    if models := objects(answer, "models", "availableModels"):
        yield _option(MODEL, "model", tr("Model"), string(answer, "models", "currentModelId"), models, "modelId")
    if modes := objects(answer, "modes", "availableModes"):
        yield _option(MODE, "mode", tr("Mode"), string(answer, "modes", "currentModeId"), modes, "id")


def _option(option_id: str, category: str, label: str, current: str, offered: list[Json], id_field: str) -> Option:
    choices = [
        Choice(
            string(entry, id_field),
            string(entry, "name") or string(entry, id_field),
            string(entry, "description"),
            string(at(entry, "_meta", "loopDesktop"), "confirm"),
        )
        for entry in offered
    ]
    if current and all(choice.id != current for choice in choices):
        choices.insert(0, Choice(current, current))
    return Option(option_id, category, label, current, tuple(choices))
