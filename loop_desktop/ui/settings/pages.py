"""The settings that belong to no other feature."""

import asyncio
from functools import partial

from PySide6.QtWidgets import QLineEdit

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import projects
from loop_desktop.core.requests.agents import AgentList
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.mcp_servers import Stored
from loop_desktop.host.model_profiles import Profile, load_profiles, remove_profile
from loop_desktop.host.settings import LARGEST_TEXT, SMALLEST_TEXT
from loop_desktop.markup.inline import is_web_address
from loop_desktop.ui.base.translations import LANGUAGES
from loop_desktop.ui.settings.agents_page import fill_agents_page
from loop_desktop.ui.settings.keys_editor import KeysEditor
from loop_desktop.ui.settings.mcp_page import fill_mcp_page
from loop_desktop.ui.settings.model_form import ModelForm
from loop_desktop.ui.widgets.entry_list import EntryList
from loop_desktop.ui.widgets.settings_form import SettingsForm
from loop_desktop.ui.widgets.settings_page import SettingsPage


def all_pages(core: MachineCore, agents: AgentList, servers: Stored, added: list[SettingsPage]) -> list[SettingsPage]:
    """Return these pages with those that other features have added."""
    return [
        SettingsPage(tr("General"), _general, "sliders-horizontal"),
        SettingsPage(tr("Agents"), partial(fill_agents_page, core, agents), "bot", is_per_machine=True),
        SettingsPage(tr("Models"), _models, "box"),
        SettingsPage(tr("MCP servers"), partial(fill_mcp_page, servers), "plug"),
        SettingsPage(tr("Loop servers"), _servers, "server"),
        SettingsPage(tr("Trusted folders"), partial(_trusted_folders, core), "shield-check", is_per_machine=True),
        *added,
        SettingsPage(tr("Keyboard shortcuts"), _keys, "keyboard"),
    ]


def _general(form: SettingsForm) -> None:
    form.add_heading(tr("Appearance"))
    _appearance(form)
    form.add_heading(tr("Chats"))
    _chats(form)


def _appearance(form: SettingsForm) -> None:
    system = tr("Follow the system")
    form.add_choice("appearance", tr("Theme"), {"system": system, "light": tr("Light"), "dark": tr("Dark")})
    form.add_choice("language", tr("Language"), {"": system, **LANGUAGES})
    form.add_choice("text_size", tr("Text size"), {n: f"{n} px" for n in range(SMALLEST_TEXT, LARGEST_TEXT + 1)})
    form.add_choice("motion", tr("Animations"), {"system": system, "full": tr("On"), "reduced": tr("Off")})


def _chats(form: SettingsForm) -> None:
    form.add_switch("show_thinking", tr("Show thinking"))
    form.add_switch("follow_prompts", tr("Follow new content after each prompt"))
    form.add_switch("open_batches", tr("Always expand groups of tool calls"))
    form.add_switch("notifications", tr("Notify me when a chat waits or finishes"))
    closing = {"ask": tr("Ask"), "keep": tr("Keep working"), "stop": tr("Stop and quit")}
    form.add_choice("when_closing", tr("When I close the window while agents work"), closing)
    form.add_switch("remote_images", tr("Load images from the web without asking"))
    form.add_note(
        tr("An agent could hide your data in an image’s address. Loading the image would send it to that site.")
    )
    editor = QLineEdit(form.context.settings.current.editor, placeholderText=tr("Detect automatically"))
    editor.textEdited.connect(lambda text: form.context.change(editor=text.strip()))
    form.add_labelled("editor", tr("Editor command"), editor)
    form.add_note(tr("Opens files in your editor. For example: {example}", example="code --goto {path}:{line}"))


def _keys(form: SettingsForm) -> None:
    editor = KeysEditor(form.context)
    form.add_field("keys", editor, editor.narrow)


def _models(form: SettingsForm) -> None:
    form.add_note(tr("The built-in agent can use these models. Other agents bring their own."))
    models = EntryList(
        form.context,
        lambda: asyncio.to_thread(lambda: [f"{profile.model} · {profile.url}" for profile in load_profiles()]),
        lambda number: asyncio.to_thread(lambda: remove_profile(load_profiles()[number])),
    )

    def add_model() -> None:
        ModelForm(Profile("openai"), lambda _: models.refresh(), form).open()

    models.offer_button(tr("Add a model…"), add_model)
    form.add_field("models", models)


def _trusted_folders(core: MachineCore, form: SettingsForm) -> None:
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
    form.add_note(tr("The chats of these servers are listed in the sidebar."))
    example = tr("An address, such as {example}", example="http://127.0.0.1:3080")
    form.add_texts("loop_servers", example, _check_address)


async def _check_address(text: str) -> None:
    if not is_web_address(text):
        raise UserError(tr("A server’s address starts with http:// or https://."))
