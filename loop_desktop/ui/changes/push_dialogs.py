"""Pushing and fetching, and opening a pull request, which pushes first if it must."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QPushButton

from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import delivery, opinions
from loop_desktop.core.requests.delivery import Proposal, PullForm, Refusal, Route, Wording
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.changes.git_dialog import GitDialog, in_tab_order, replace_text, text_field
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.select import Select


class PushDialog(GitDialog):
    """It starts at once, and stays until the user has read the output."""

    def __init__(
        self, shell: Shell, chat: ChatReplica, route: Route, run: Callable[[str], None], *, forces: bool = False
    ) -> None:
        """`run` takes the name of the command that the user chooses after a rejection."""
        title = tr("Push {branch} to {destination}", branch=route.branch, destination=route.destination)
        super().__init__(shell, chat, title, tr("Try again"))
        self._route = route
        self._forces = forces
        self._remedies = {"fetch": QPushButton(tr("Fetch")), "force_push": QPushButton(tr("Force push…"))}
        for place, (command, button) in enumerate(self._remedies.items()):
            self.buttons.insertWidget(place, button)
            button.clicked.connect(self.reject)
            button.clicked.connect(lambda _checked=False, name=command: run(name))
        self.start(self.carry_out())

    async def carry_out(self) -> None:
        for button in (self.yes, *self._remedies.values()):
            button.hide()
        self.no.setFocus()
        outcome = await self.watching(delivery.push(self.chat, self._route, self._forces))
        self._remedies["fetch"].setVisible(outcome.refusal in (Refusal.DIVERGED, Refusal.STALE_LEASE))
        self._remedies["force_push"].setVisible(outcome.refusal is Refusal.DIVERGED)
        if outcome.refusal:
            raise UserError(outcome.advice)
        self.heading.setText(tr("Pushed to {destination}", destination=self._route.destination))
        self.offer_only_closing()

    def fail(self, problem: str) -> None:
        self.yes.show()
        super().fail(problem)


class FetchDialog(GitDialog):
    def __init__(self, shell: Shell, chat: ChatReplica, route: Route) -> None:
        super().__init__(shell, chat, tr("Fetch from {remote}", remote=route.remote), tr("Try again"))
        self._route = route
        self.start(self.carry_out())

    async def carry_out(self) -> None:
        outcome = await self.watching(delivery.fetch(self.chat, self._route))
        if outcome.refusal:
            raise UserError(outcome.advice)
        self.shell.context.show_toast(tr("Fetched from {remote}.", remote=self._route.remote))
        self.accept()


class PullDialog(GitDialog):
    def __init__(self, shell: Shell, chat: ChatReplica, form: PullForm, wording: Wording) -> None:
        route = form.standing.route
        super().__init__(shell, chat, tr("Open a pull request for {branch}", branch=route.branch), "")
        self.is_done = False
        self._form = form
        self._route = route
        self._must_push = route.pushed != route.head and bool(form.standing.ahead or not route.pushed)
        self.target = Select()
        self.target.setAccessibleName(tr("Repository"))
        self.target.addItems([target.repository.path for target in form.targets])
        self.base = QLineEdit(form.targets[0].default_branch)
        self.base.setAccessibleName(tr("Base branch"))
        self.target.currentIndexChanged.connect(lambda index: self.base.setText(form.targets[index].default_branch))
        into = QHBoxLayout()
        into.addWidget(plain_text.label(tr("Into"), "muted"))
        into.addWidget(self.target, 3)
        into.addWidget(self.base, 2)
        self.title = QLineEdit(wording.title, placeholderText=tr("Title"))
        self.title.setAccessibleName(tr("Title"))
        self.body = text_field(tr("Description"), min(220, shell.window.height() // 4))
        self.body.setPlaceholderText(tr("Description"))
        self.body.setPlainText(wording.body)
        self.draft = QCheckBox(tr("Open it as a draft"))
        self.form.addLayout(into)
        for widget in (self.title, self.body, self.draft):
            self.form.addWidget(widget)
        self.draft.setVisible(not form.trouble)
        for warning in self._warnings():
            self.form.addWidget(plain_text.label(warning, "caution"))
        writer = self.offer_writing(self._write)
        in_tab_order(
            self.target, self.base, self.title, self.body, self.draft, self.output, self.answer, writer, self.no
        )
        self.title.textChanged.connect(self.describe)
        self.base.textChanged.connect(self.describe)
        self.describe()
        self.title.setFocus()

    @property
    def wording(self) -> Wording:
        return Wording(self.title.text().strip(), self.body.toPlainText())

    def is_complete(self) -> bool:
        return bool(self.title.text().strip() and self.base.text().strip())

    def describe(self) -> None:
        super().describe()
        self.title.setReadOnly(self.is_busy)
        self.body.setReadOnly(self.is_busy)
        if self._form.trouble:
            self.yes.setText(tr("Push and open the host’s page") if self._must_push else tr("Open the host’s page"))
        else:
            self.yes.setText(tr("Push and open pull request") if self._must_push else tr("Open pull request"))

    async def carry_out(self) -> None:
        context = self.shell.context
        repository = self._form.targets[self.target.currentIndex()].repository.full_name
        proposal = Proposal(repository, self.base.text().strip(), *self.wording, self.draft.isChecked())
        if self._must_push:
            outcome = await self.watching(delivery.push(self.chat, self._route, False))
            if outcome.refusal:
                raise UserError(outcome.advice)
            self._must_push = False
        if not self._form.trouble:
            pull = await delivery.open_pull_request(self.chat, self._route, proposal)
            context.show_toast(tr("Pull request #{number} is open.", number=pull.number))
            self.is_done = True
        elif page := await delivery.page_for(self.chat, self._route, proposal):
            context.open_web_link(page)
        else:
            raise UserError(
                tr("The branch is pushed. Its host’s page is not known, so open the request there yourself.")
            )
        self.accept()

    def _warnings(self) -> list[str]:
        count = self._form.standing.uncommitted
        left = plural(count, "{n} uncommitted file is not part of it.", "{n} uncommitted files are not part of it.")
        return [warning for warning in (self._form.trouble, left * bool(count)) if warning]

    async def _write(self, agent: tuple[str, ...]) -> None:
        wording = await opinions.write_pull_request(self.chat, agent)
        self.title.setReadOnly(False)
        self.title.selectAll()
        self.title.insert(wording.title)
        replace_text(self.body, wording.body)
        self.title.setFocus()
