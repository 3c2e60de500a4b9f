"""Picking a new chat's agent, model and mode, from what each agent offered when it last ran."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout

from loop_desktop.conversation.modes import next_asking_mode
from loop_desktop.conversation.state import Choice, Option, Options
from loop_desktop.core.requests.starting import StartOffer
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.composer.agent_words import translated
from loop_desktop.ui.composer.pickers import chosen, confirm_choice
from loop_desktop.ui.start.pick_list import Pick, matching, section
from loop_desktop.ui.start.picker_button import PickerButton

_MODES = "mode", "planning"


class AgentPicker(QFrame):
    changed = Signal()
    picked = Signal()
    """The user has made a choice in one of the lists."""
    command_typed = Signal(str)

    def __init__(self, context: Context, more_picks: Callable[[], list[Pick]]) -> None:
        """`more_picks` end the list of agents."""
        super().__init__()
        self.offers: Sequence[StartOffer] = ()
        self._more_picks = more_picks
        self._wanted: tuple[object, ...] | None = None
        self._choices: dict[str, str] = {}
        """By option. They belong to the wanted agent."""
        self.setObjectName("agentPicker")
        prompt = tr("Find an agent or a model, or type a command")
        self.agent = PickerButton(context, "bot", tr("Agent"), prompt, self._agent_picks)
        self.mode = PickerButton(context, "shield", tr("Mode"), tr("Find a mode"), self._mode_picks)
        self.mode.hide()
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addWidget(self.agent)
        row.addWidget(self.mode)

    @property
    def offer(self) -> StartOffer | None:
        """The one that the user picked, or else the first."""
        wanted = (offer for offer in self.offers if _identity(offer) == self._wanted)
        return next(wanted, next(iter(self.offers), None))

    @property
    def options(self) -> Options:
        offer = self.offer
        options = Options(offer.options if offer else ())
        if offer and _identity(offer) == self._wanted:
            for option, choice in self._choices.items():
                options = options.choosing(option, choice)
        return options

    def show_offers(self, offers: Sequence[StartOffer]) -> None:
        self.offers = offers
        self._refresh()

    def want(self, offer: StartOffer) -> None:
        """Pick an agent, which may yet have to be offered."""
        if _identity(offer) != self._wanted:
            self._wanted = _identity(offer)
            self._choices = {}
        self._refresh()

    def forget_picks(self) -> None:
        self._wanted = None
        self._choices = {}

    def step_mode(self) -> None:
        for option, choice in next_asking_mode(self.options.options):
            self._set(option, choice)
        announce(self, self.mode.accessibleName())

    def _refresh(self) -> None:
        offer = self.offer
        options = self.options.options
        if offer:
            model = next((chosen(option) for option in options if option.category == "model"), offer.detail)
            self.agent.show_picked(agent_name(offer.name), model, agent=offer.name)
        else:
            self.agent.show_picked(tr("Choose an agent"))
        modes = [chosen(option) for option in options if option.category == "mode" or option.is_planning]
        self.mode.trailing_icon = "chevron-down" if modes else ""
        self.mode.set_look("shield" if modes else "shield-off", accented=False)
        self.mode.show_picked(*modes or [tr("Never asks first")])
        self.mode.setEnabled(bool(modes))
        self.mode.setVisible(bool(offer and (modes or not offer.asks_first)))
        self.changed.emit()

    async def _agent_picks(self, text: str) -> list[Pick]:
        agents = [
            Pick(
                agent_name(offer.name),
                partial(self._pick_agent, offer),
                offer.detail,
                agent=offer.name,
                is_chosen=offer is self.offer,
            )
            for offer in self.offers
        ]
        picks = section(tr("Agent"), matching(agents, text))
        for option in self.options.options:
            if option.category not in _MODES:
                picks += self._section_for(option, text)
        picks += section(tr("More"), matching(self._more_picks(), text))
        if text and not picks:
            return [
                Pick(tr("Use as an agent’s command"), partial(self.command_typed.emit, text), text, icon="terminal")
            ]
        return picks

    async def _mode_picks(self, text: str) -> list[Pick]:
        modes = (option for option in self.options.options if option.category in _MODES)
        return [pick for option in modes for pick in self._section_for(option, text)]

    def _section_for(self, option: Option, text: str) -> list[Pick]:
        picks = [
            Pick(
                translated(choice.label),
                partial(self._pick_choice, option, choice),
                translated(choice.description),
                is_chosen=choice.id == option.current,
            )
            for choice in option.choices
        ]
        return section(translated(option.label), matching(picks, text))

    def _pick_agent(self, offer: StartOffer) -> None:
        self.want(offer)
        self.picked.emit()

    def _pick_choice(self, option: Option, choice: Choice) -> None:
        self.picked.emit()
        confirm_choice(self, option, choice, partial(self._set, option.id, choice.id))

    def _set(self, option: str, choice: str) -> None:
        if offer := self.offer:
            self.want(offer)
            self._choices[option] = choice
            self._refresh()


def _identity(offer: StartOffer) -> tuple[object, ...]:
    return offer.choice, offer.server
