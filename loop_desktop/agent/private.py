"""What the model is not shown unasked: credentials, browser profiles, other agents' homes and our own storage."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from loop_desktop.agent.permissions import inside
from loop_desktop.host.folders import data_folder

_CREDENTIALS = """.ssh .gnupg .aws .azure .kube .docker .oci .netrc .authinfo* .git-credentials .npmrc .yarnrc.yml
.pypirc .pgpass .my.cnf .mylogin.cnf .s3cfg .boto .vault-token .password-store .pki .databrickscfg .terraformrc
.terraform.d/credentials* .cargo/credentials* .gem/credentials .m2/settings*.xml .gradle/gradle.properties .Xauthority
.pulumi/credentials.json .composer/auth.json .cache/huggingface/*token* .huggingface .kaggle .ollama/id_* .*_history"""
_BROWSERS = ".mozilla .thunderbird .librewolf .zen .var/app snap/firefox snap/chromium snap/brave snap/thunderbird"
_AGENTS = ".claude .claude.json* .codex .gemini .qwen .copilot .pi .cursor .continue .loop .aider*"
_IN_SETTINGS = """gcloud gh glab-cli hub doctl rclone op sops 1Password Bitwarden* keepassxc git/credentials
containers/auth.json pypoetry/auth.toml composer/auth.json configstore .wrangler keyrings kwalletd python_keyring
uv/credentials fish/fish_history atuin google-chrome* Google/Chrome* chromium Chromium BraveSoftware microsoft-edge*
Microsoft?Edge* vivaldi Vivaldi opera com.operasoftware.* Arc Firefox mozilla Slack discord Signal Code Cursor Claude
claude opencode github-copilot goose loop-desktop"""
_SETTINGS_FOLDERS = ".config", ".local/share", ".local/state", "Library/Application Support"
_OF_MACOS = "Library/Keychains Library/Cookies Library/Safari Library/Mail Library/Messages Library/Containers/*Safari"
_OF_THE_SYSTEM = "/run/user", "/run/secrets"
_VARIABLES = """CLAUDE_CONFIG_DIR CODEX_HOME COPILOT_HOME PI_CODING_AGENT_DIR QWEN_HOME QWEN_RUNTIME_DIR LOOP_DATA_DIR
OPENCODE_DB GNUPGHOME GH_CONFIG_DIR DOCKER_CONFIG CLOUDSDK_CONFIG KUBECONFIG AWS_SHARED_CREDENTIALS_FILE NETRC
GOOGLE_APPLICATION_CREDENTIALS PASSWORD_STORE_DIR XAUTHORITY"""


class PrivatePlaces:
    """Those that exist at present. Finding them waits for the disk."""

    def __init__(self, shown: Iterable[Path] = ()) -> None:
        """`shown` are resolved folders that are open even inside a private one, such as a worktree or a skill."""
        self.shown = set(shown)
        existing = (Path(os.path.realpath(path)) for path in _candidates() if os.path.exists(path))  # noqa: PTH110
        # A history is often a link to /dev/null.
        self.hidden = {path for path in existing if not path.is_relative_to("/dev")} - self.shown

    def hides(self, path: Path) -> bool:
        """Tell whether a resolved path is private. The innermost folder decides."""
        around = [folder for folder in self.hidden if inside(path, folder)]
        opened = [folder for folder in self.shown if path.is_relative_to(folder)]
        return any(not any(folder in each.parents for each in opened) for folder in around)


def _candidates() -> Iterator[Path]:
    home = Path.home()
    for pattern in f"{_CREDENTIALS} {_BROWSERS} {_AGENTS} {_OF_MACOS}".split():
        yield from _matches(home, pattern)
    moved = _named_by("XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME APPDATA LOCALAPPDATA")
    for folder in {*(home / name for name in _SETTINGS_FOLDERS), *moved}:
        for pattern in _IN_SETTINGS.split():
            yield from _matches(folder, pattern)
    yield from _named_by(_VARIABLES)
    yield from (folder / ".gemini" for folder in _named_by("GEMINI_CLI_HOME"))
    yield from map(Path, _OF_THE_SYSTEM)
    yield data_folder()


def _matches(folder: Path, pattern: str) -> Iterator[Path]:
    return (folder / name for name in glob.glob(pattern, root_dir=folder))  # noqa: PTH207 (pathlib's can raise)


def _named_by(variables: str) -> list[Path]:
    values = (value for name in variables.split() for value in os.environ.get(name, "").split(os.pathsep))
    return [path for path in map(Path, values) if path.is_absolute()]
