"""The settings that belong to no other feature."""

import asyncio
from functools import partial

from PySide6.QtWidgets import QLineEdit, QPushButton

from loop_desktop.core.client.core import Core
from loop_desktop.core.requests import projects
from loop_desktop.core.requests.projects import KnownAgent
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.mcp_servers import Stored
from loop_desktop.host.model_profiles import Profile, load_profiles, remove_profile
from loop_desktop.host.settings import LARGEST_TEXT, SMALLEST_TEXT
from loop_desktop.markup.inline import is_web_address
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.translations import LANGUAGES
from loop_desktop.ui.settings.keys_dialog import KeysDialog
from loop_desktop.ui.settings.mcp_page import fill_mcp_page
from loop_desktop.ui.settings.model_form import ModelForm
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.entry_list import EntryList
from loop_desktop.ui.widgets.select import Select
from loop_desktop.ui.widgets.settings_form import FIELD_WIDTH, SettingsForm
from loop_desktop.ui.widgets.settings_page import SettingsPage


def general_pages(core: Core, agents: list[KnownAgent], servers: Stored) -> list[SettingsPage]:
    return [
        SettingsPage(tr("Appearance"), _appearance),
        SettingsPage(tr("Chats"), _chats),
        SettingsPage(tr("Keyboard shortcuts"), _keys),
        SettingsPage(tr("Agents"), partial(_agents, core, agents)),
        SettingsPage(tr("How new chats start"), partial(_modes, agents)),
        SettingsPage(tr("Models for the built-in agent"), _models),
        SettingsPage(tr("MCP servers"), partial(fill_mcp_page, servers)),
        SettingsPage(tr("Trusted folders"), partial(_trusted_folders, core)),
        SettingsPage(tr("Loop servers"), _servers),
    ]


def _appearance(form: SettingsForm) -> None:
    system = tr("Follow the system")
    form.add_choice("appearance", tr("Theme"), {"system": system, "light": tr("Light"), "dark": tr("Dark")})
    form.add_choice("language", tr("Language"), {"": system, **LANGUAGES})
    form.add_choice("text_size", tr("Text size"), {n: f"{n} px" for n in range(SMALLEST_TEXT, LARGEST_TEXT + 1)})
    form.add_choice("motion", tr("Animations"), {"system": system, "full": tr("On"), "reduced": tr("Off")})


def _chats(form: SettingsForm) -> None:
    form.add_switch("show_thinking", tr("Show thinking"))
    form.add_switch("open_batches", tr("Open every group of tool calls"))
    form.add_switch("notifications", tr("Notify me when a chat waits or finishes"))
    closing = {"ask": tr("Ask"), "keep": tr("Keep working"), "stop": tr("Stop and quit")}
    form.add_choice("when_closing", tr("When I close the window while agents work"), closing)
    form.add_switch("remote_images", tr("Always load remote images"))
    form.add_note(tr("The address of an image in a reply can carry data out of this computer."))
    editor = QLineEdit(form.context.settings.current.editor, placeholderText=tr("Detect automatically"))
    editor.editingFinished.connect(lambda: form.context.change(editor=editor.text().strip()))
    form.add_labelled("editor", tr("Editor command"), editor)


def _keys(form: SettingsForm) -> None:
    button = QPushButton(tr("Change keys…"))
    button.setAutoDefault(False)
    button.clicked.connect(lambda: KeysDialog(form.context, form).open())
    form.add_labelled("keys", tr("The keys of every command"), button)


def _agents(core: Core, agents: list[KnownAgent], form: SettingsForm) -> None:
    states = {}
    for agent in agents:
        states[agent.label] = plain_text.LineLabel("muted")
        states[agent.label].setToolTip(plain_text.tooltip(agent.install_hint))
        form.add_labelled(agent.label, agent.label, states[agent.label])

    async def look_for_agents() -> None:
        words = {True: tr("Installed"), False: tr("Not installed")}
        for agent in await projects.agents_of_login_shell(core, always_asks=True):
            states[agent.label].setText(words[agent.installed])

    looking = tasks.start(look_for_agents(), form.context.show_toast)
    form.destroyed.connect(lambda: looking.cancel())
    form.add_texts("agent_commands", tr("The command of another ACP agent"), partial(projects.agent_named, core))


def _modes(agents: list[KnownAgent], form: SettingsForm) -> None:
    form.add_note(
        tr("An agent asks before it changes anything, unless you choose otherwise here or in its own settings.")
    )
    selects = []
    for agent in sorted(agents, key=lambda agent: not agent.modes):
        if agent.modes:
            selects.append(_mode_choice(form.context, agent))
            form.add_labelled(f"mode_{agent.choice[0]}", agent.label, selects[-1])
        else:
            form.add_note(tr("{agent} has no such mode: it never asks.", agent=agent.label))
    width = max(FIELD_WIDTH, *(select.sizeHint().width() for select in selects))
    for select in selects:
        select.setFixedWidth(width)


def _mode_choice(context: Context, agent: KnownAgent) -> Select:
    agent_id = agent.choice[0]
    select = Select()
    select.addItem(tr("Default"), "")
    for mode, name in agent.modes.items():
        select.addItem(tr(name), mode)
    select.setCurrentIndex(max(0, select.findData(context.settings.current.agent_modes.get(agent_id, ""))))

    def choose() -> None:
        modes = context.settings.current.agent_modes | {agent_id: select.currentData()}
        context.change(agent_modes={name: mode for name, mode in modes.items() if mode})

    select.activated.connect(choose)
    # The style sheet's padding counts towards its width only from now on.
    select.ensurePolished()
    return select


def _models(form: SettingsForm) -> None:
    models = EntryList(
        form.context,
        lambda: asyncio.to_thread(lambda: [f"{profile.model} · {profile.url}" for profile in load_profiles()]),
        lambda number: asyncio.to_thread(lambda: remove_profile(load_profiles()[number])),
    )

    def add_model() -> None:
        dialog = ModelForm(Profile("openai"), lambda _: models.refresh(), form)
        dialog.save_button.setText(tr("Save"))
        dialog.open()

    models.offer_button(tr("Add a model…"), add_model)
    form.add_field("models", models)


def _trusted_folders(core: Core, form: SettingsForm) -> None:
    async def entries() -> list[str]:
        states = {True: tr("Trusted"), False: tr("Not trusted")}
        return [
            f"{states[is_trusted]} · {folder}" for folder, is_trusted in (await projects.trusted_folders(core)).items()
        ]

    async def forget(number: int) -> None:
        await projects.forget_trust(core, list(await projects.trusted_folders(core))[number])

    form.add_note(
        tr(
            "A folder’s own hooks, plugins and servers run only if you trust it. Remove a folder to be "
            "asked about it again."
        )
    )
    form.add_field("trusted_folders", EntryList(form.context, entries, forget))


def _servers(form: SettingsForm) -> None:
    example = tr("An address, such as {example}", example="http://127.0.0.1:3080")
    form.add_texts("loop_servers", example, _check_address)


async def _check_address(text: str) -> None:
    if not is_web_address(text):
        raise UserError(tr("A server’s address starts with http:// or https://."))
