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
    """Return the options with one choice made. An agent may be in a mode that it does not offer."""
    changed = []
    for option in options.options:
        if option.id == option_id:
            choices = option.choices
            if all(choice.id != choice_id for choice in choices):
                choices = (*choices, Choice(choice_id, choice_id))
            option = replace(option, current=choice_id, choices=choices)
        changed.append(option)
    return Options(tuple(changed))


def in_mode(options: Options, mode_id: str) -> Options:
    """Return the options with this mode as the current one, if one is named."""
    if not (options.mode and mode_id):
        return options
    return with_choice(options, options.mode.id, mode_id)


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
