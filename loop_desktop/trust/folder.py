"""One folder's trust: what it would run now, against what its user has agreed to. All of this waits for git."""

import contextlib
import hashlib
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from loop_desktop.changes.repository import Repository, repository_of
from loop_desktop.host import mcp_servers
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.settings import SettingsStore
from loop_desktop.trust.agent_files import agent_risks
from loop_desktop.trust.answers import Answers, changing_answers, load_answers
from loop_desktop.trust.git_programs import GitProgram, git_programs
from loop_desktop.trust.risks import Effect, Risk, in_words, name_in
from loop_desktop.trust.scripts import script_risks
from loop_desktop.workspace.worktrees import project_of


class FolderTrust:
    """A look at a folder, taken when this is made. An answer covers only what that look found."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).resolve()
        self._repository = _repository_at(self.folder)
        self._top = self.folder
        self.project = Path(project_of(str(self.folder)))
        """The main checkout, whose answers hold in its worktrees too."""
        self._git: list[GitProgram] = []
        if self._repository:
            self._top = self._repository.top
            self.project = Path(project_of(str(_main_checkout(self._repository))))
            self._git = git_programs(self._repository)
        self._agents = self._agent_risks()
        self._answers = Answers()
        if self.risks:
            self._answers = self._migrated(load_answers())

    @property
    def risks(self) -> list[Risk]:
        return list(dict.fromkeys([*self._agents, *(program.risk for program in self._git)]))

    @property
    def untrusted(self) -> list[Risk]:
        return self._not_among(self._answers.trusted, self.risks)

    @property
    def allows_agents(self) -> bool:
        return self.allows(self._agents) and self.allows_comparing

    @property
    def allows_comparing(self) -> bool:
        """Git may use its filters to list changes. Hooks that only a commit or a checkout runs do not matter."""
        return self.allows([program.risk for program in self._git if program.runs_on_status])

    @property
    def allows_git(self) -> bool:
        return self.allows([program.risk for program in self._git])

    def allows(self, risks: Iterable[Risk]) -> bool:
        return not set(risks) & set(self.untrusted)

    def was_declined(self, risks: Iterable[Risk]) -> bool:
        return not self._not_among(self._answers.declined, set(risks) & set(self.untrusted))

    def explanation(self) -> str:
        """Say why the user is asked."""
        if str(self.project) in self._answers.trusted:
            return tr("These files are new or have changed since you last trusted it.")
        return tr(
            "These files would run with all your rights. Say yes only if you trust who wrote them.",
        )

    def in_words(self) -> str:
        """Name what is not trusted yet, and say what it would do."""
        return in_words(self.untrusted, self.folder)

    def grant(self) -> None:
        with changing_answers() as self._answers:
            self._add(self._answers.trusted, self.risks)
            self._answers.declined.pop(str(self.project), None)

    def decline(self) -> None:
        with changing_answers() as self._answers:
            self._add(self._answers.declined, self.untrusted)

    def with_scripts(self, risks: Collection[Risk]) -> list[Risk]:
        """Return these risks, and the scripts that they name."""
        found = list(risks)
        for risk in risks:
            if risk.effect in (Effect.RUNS, Effect.SERVER):
                for place in dict.fromkeys((self.folder, risk.file.parent)):
                    found += script_risks(risk.detail, place, self._top)
        return found

    def _agent_risks(self) -> list[Risk]:
        """A server that has an answer of its own needs no other: it starts, or is kept off, as the user said."""
        risks = agent_risks(self.folder)
        if any(risk.server for risk in risks):
            answered = server_answers(self.folder)
            risks = [risk for risk in risks if (risk.server, risk.digest) not in answered]
        return self.with_scripts(risks)

    def _migrated(self, answers: Answers) -> Answers:
        """The setting `trusted_folders` lists repositories whose git programs were allowed, and nothing else."""
        if not self._repository or str(self._repository.common_folder) not in _unmigrated(answers):
            return answers
        with changing_answers() as changed:
            changed.migrated.add(str(self._repository.common_folder))
            self._add(changed.trusted, [program.risk for program in self._git])
        return changed

    def _add(self, fingerprints: dict[str, set[str]], risks: Iterable[Risk]) -> None:
        fingerprints.setdefault(str(self.project), set()).update(map(self._fingerprint, risks))

    def _not_among(self, fingerprints: dict[str, set[str]], risks: Iterable[Risk]) -> list[Risk]:
        known = fingerprints.get(str(self.project), set())
        return [risk for risk in risks if self._fingerprint(risk) not in known]

    def _fingerprint(self, risk: Risk) -> str:
        base = self.project
        if risk.file.is_relative_to(self._top):
            base = self._top
        content = name_in(base, risk.file), risk.detail, risk.digest
        return hashlib.sha256(ascii(content).encode()).hexdigest()


def server_answers(folder: Path | str) -> dict[tuple[str, str], bool]:
    """Return the answers that `mcp.json` holds about a project's single servers, by name and fingerprint."""
    project = os.path.realpath(project_of(str(folder)))
    return {
        (decision.name, decision.fingerprint): decision.allowed
        for decision in _server_decisions()
        if os.path.realpath(decision.project) == project
    }


def answered_folders() -> dict[str, bool]:
    """Return each project that has an answer, and whether anything in it is trusted."""
    answers = load_answers()
    earlier = [str(_checkout_of(Path(name))) for name in _unmigrated(answers)]
    return dict.fromkeys(answers.declined, False) | dict.fromkeys([*answers.trusted, *earlier], True)


def forget_folder(folder: Path | str) -> Path:
    """Remove every Yes about a folder's project, which may be gone by now, and return that project."""
    project = Path(project_of(os.path.realpath(folder)))
    if repository := _repository_at(project):
        project = _main_checkout(repository)
    with changing_answers() as answers:
        answers.trusted.pop(str(project), None)
        answers.declined.pop(str(project), None)
        answers.migrated |= {name for name in _unmigrated(answers) if _checkout_of(Path(name)) == project}
    for decision in _server_decisions():
        if decision.allowed and Path(decision.project).resolve().is_relative_to(project):
            mcp_servers.forget_decision(decision)
    return project


def _server_decisions() -> list[mcp_servers.Decision]:
    with contextlib.suppress(UserError):
        return mcp_servers.load().decisions
    return []


def _unmigrated(answers: Answers) -> list[str]:
    return [name for name in SettingsStore().current.trusted_folders if name not in answers.migrated]


def _repository_at(folder: Path) -> Repository | None:
    """A repository of dotfiles in the home folder would make one project of everything below it."""
    with contextlib.suppress(UserError):
        repository = repository_of(folder)
        if repository and repository.top != Path.home().resolve():
            return repository
    return None


def _main_checkout(repository: Repository) -> Path:
    """Any folder can claim to be a worktree, so the repository must name it as one."""
    with contextlib.suppress(OSError):
        named = os.fsdecode((repository.git_folder / "gitdir").read_bytes()).strip()
        is_listed = repository.git_folder.resolve().parent == repository.common_folder / "worktrees"
        if is_listed and (repository.git_folder / named).resolve() == repository.top / ".git":
            return _checkout_of(repository.common_folder)
    return repository.top


def _checkout_of(git_folder: Path) -> Path:
    if git_folder.name == ".git":
        return git_folder.parent
    return git_folder
