"""Each real agent: how it is installed and pointed at a scripted model, and what its tools are called.

To add one, subclass `Setup`, list it in `SETUPS`, and give it a column in the table of docs/agents.md.
"""

import json
import re

from loop_desktop.backends.acp.agents import presets
from tests.scripted_model import Call

COLOURS = [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Calm"}]
QUESTION = {"question": "Which colour?", "header": "Colour", "options": COLOURS}


def switched_on(names):
    return dict.fromkeys(names.split(), "1")


class Setup:
    id = ""
    """The app's preset."""
    name = ""
    """Its column in the table."""
    packages = ()
    asks = True
    programs = ""
    """The pattern of a package's folder of programs, where npm's own link to them does not work."""

    @classmethod
    def key(cls):
        """Return its name in the ids of tests."""
        return cls.id

    def __init__(self, home, project, model):
        self.home, self.project, self.model = home, project, model

    def environment(self):
        return {}

    def files(self):
        """Return its configuration, as text or JSON, by path in the home folder."""
        return {}

    def sign_out(self, monkeypatch):
        """Take away the key that it was set up with."""
        raise NotImplementedError

    def alone(self, prompt):
        """Return the command that runs one prompt on its own command line."""
        raise NotImplementedError

    def command(self, line):
        """Return the call that runs a command."""
        raise NotImplementedError

    def write(self, name, text):
        """Return the call that makes a file, for which it asks first if it ever does."""
        raise NotImplementedError

    def job(self, line):
        """Return the call that leaves a command running."""
        return self.command(f"nohup {line} > job.log 2>&1 &")

    def question(self):
        """Return the call that asks `QUESTION`."""
        raise NotImplementedError

    def delegating(self, prompt):
        """Return the call that hands a prompt to a sub-agent."""
        raise NotImplementedError

    def proposing(self, plan):
        """Return the steps by which the model puts a plan to the user."""
        raise NotImplementedError


class ClaudeCode(Setup):
    id = "claude"
    name = "Claude Code"
    packages = presets.ClaudeCode.packages

    def environment(self):
        quiet = "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL"
        server = {"ANTHROPIC_BASE_URL": self.model.origin, "ANTHROPIC_API_KEY": "dummy", "ENABLE_TOOL_SEARCH": "false"}
        return switched_on(quiet) | server | {"CLAUDE_CODE_TMPDIR": str(self.home)}

    def sign_out(self, monkeypatch):
        monkeypatch.delenv("ANTHROPIC_API_KEY")

    def alone(self, prompt):
        return ["claude-agent-acp", "--cli", "-p", prompt]

    def command(self, line):
        return Call("Bash", {"command": line})

    def write(self, name, text):
        return Call("Write", {"file_path": str(self.project / name), "content": text})

    def job(self, line):
        return Call("Bash", {"command": line, "run_in_background": True})

    def question(self):
        return Call("AskUserQuestion", {"questions": [QUESTION | {"multiSelect": False}]})

    def delegating(self, prompt):
        task = {"description": "Notes", "prompt": prompt, "subagent_type": "general-purpose"}
        return Call("Agent", task | {"run_in_background": False})

    def proposing(self, plan):
        def save(request):
            return self.write(re.search(r"/[\w/.-]+/plans/[\w-]+\.md", json.dumps(request.body))[0], plan)

        return [save, Call("ExitPlanMode", {})]


class Codex(Setup):
    id = "codex"
    name = "Codex"
    packages = presets.Codex.packages

    def environment(self):
        return {"SCRIPTED_KEY": "dummy", "NO_BROWSER": "1"}

    def files(self):
        unwanted = "apps", "plugins", "remote_plugin", "api_key_model_discovery", "daemon_auto_start"
        lines = [
            'model = "scripted"',
            'model_provider = "scripted"',
            'web_search = "disabled"',
            "check_for_update_on_startup = false",
            "analytics.enabled = false",
            *(f"features.{name} = false" for name in unwanted),
            "[model_providers.scripted]",
            'name = "Scripted"',
            f'base_url = "{self.model.url}"',
            'env_key = "SCRIPTED_KEY"',
        ]
        return {".codex/config.toml": "\n".join(lines)}

    def sign_out(self, monkeypatch):
        config = self.home / ".codex" / "config.toml"
        config.write_text(config.read_text().replace('env_key = "SCRIPTED_KEY"', "requires_openai_auth = true"))

    def alone(self, prompt):
        return ["codex-acp", "cli", "exec", "--skip-git-repo-check", prompt]

    def command(self, line, wait=25_000):
        unconfined = {"sandbox_permissions": "require_escalated", "justification": "It writes to the project."}
        return Call("exec_command", {"cmd": line, "yield_time_ms": wait} | unconfined)

    def write(self, name, text):
        added = "".join(f"+{line}\n" for line in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {name}\n{added}*** End Patch"
        return Call("exec_command", {"cmd": f"apply_patch <<'END'\n{patch}\nEND\n"})

    def job(self, line):
        return self.command(line, wait=500)

    def question(self):
        return Call("request_user_input", {"questions": [QUESTION | {"id": "colour"}]})

    def delegating(self, prompt):
        def spawn(request):
            group = next(
                g for g in request.body["tools"] if any(t["name"] == "spawn_agent" for t in g.get("tools", ()))
            )
            return Call("spawn_agent", {"message": prompt}, namespace=group["name"])

        return spawn

    def proposing(self, plan):
        return [f"Here it is.\n\n<proposed_plan>\n{plan}\n</proposed_plan>\n"]


class Gemini(Setup):
    id = "gemini"
    name = "Gemini CLI"
    packages = presets.Gemini.packages

    def environment(self):
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.model.origin}

    def files(self):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        return {".gemini/settings.json": settings, ".gemini/trustedFolders.json": {str(self.project): "TRUST_FOLDER"}}

    def sign_out(self, monkeypatch):
        monkeypatch.delenv("GEMINI_API_KEY")

    def alone(self, prompt):
        return ["gemini", "-p", prompt]

    def command(self, line):
        return Call("run_shell_command", {"command": line})

    def write(self, name, text):
        return Call("write_file", {"file_path": str(self.project / name), "content": text})

    def job(self, line):
        return Call("run_shell_command", {"command": line, "is_background": True})

    def proposing(self, plan):
        def save(request):
            folder = re.search(r"\.gemini/tmp/[\w/-]+/plans", json.dumps(request.body))[0]
            return self.write(self.home / folder / "plan.md", plan)

        return [save, Call("exit_plan_mode", {"plan_filename": "plan.md"})]


class OpenCode(Setup):
    id = "opencode"
    name = "OpenCode"
    packages = presets.OpenCode.packages
    programs = "opencode-linux-*/bin"

    def environment(self):
        unwanted = "AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE", "EXTERNAL_SKILLS"
        return {f"OPENCODE_DISABLE_{name}": "1" for name in unwanted}

    def files(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.model.url, "apiKey": "dummy"},
            "models": {"scripted": {"tool_call": True, "limit": {"context": 128000, "output": 8192}}},
        }
        config = {"share": "disabled", "lsp": False, "formatter": False}
        config |= {"enabled_providers": ["local"], "provider": {"local": provider}, "model": "local/scripted"}
        return {".config/opencode/opencode.json": config}

    def alone(self, prompt):
        return ["opencode", "run", prompt]

    def command(self, line):
        return Call("bash", {"command": line, "description": "Run it"})

    def write(self, name, text):
        return Call("write", {"filePath": str(self.project / name), "content": text})

    def question(self):
        return Call("question", {"questions": [QUESTION]})

    def delegating(self, prompt):
        return Call("task", {"description": "Notes", "prompt": prompt, "subagent_type": "general"})


class OpenCode2(OpenCode):
    name = "OpenCode 2"
    packages = ("@opencode/cli@2.2.5",)
    programs = "@opencode/cli-linux-*/bin"

    @classmethod
    def key(cls):
        return "opencode2"

    def alone(self, prompt):
        return ["opencode", "run", "--standalone", prompt]

    def command(self, line):
        return Call("shell", {"command": line})

    def write(self, name, text):
        return Call("write", {"path": str(self.project / name), "content": text})

    def delegating(self, prompt):
        return Call("subagent", {"description": "Notes", "prompt": prompt, "agent": "general"})


class Pi(Setup):
    id = "pi"
    name = "pi"
    packages = presets.Pi.packages
    asks = False

    def environment(self):
        return switched_on("PI_OFFLINE PI_SKIP_VERSION_CHECK")

    def files(self):
        provider = {"baseUrl": self.model.url, "api": "openai-completions", "apiKey": "dummy"}
        return {
            ".pi/agent/models.json": {"providers": {"local": provider | {"models": [{"id": "scripted"}]}}},
            ".pi/agent/settings.json": {"defaultProvider": "local", "defaultModel": "scripted", "quietStartup": True},
        }

    def sign_out(self, monkeypatch):
        (self.home / ".pi" / "agent" / "models.json").unlink()

    def alone(self, prompt):
        return ["pi", "-p", prompt]

    def command(self, line):
        return Call("bash", {"command": line})

    def write(self, name, text):
        return Call("write", {"path": name, "content": text})


class Copilot(Setup):
    id = "copilot"
    name = "Copilot CLI"
    packages = presets.Copilot.packages

    def environment(self):
        provider = {"COPILOT_PROVIDER_BASE_URL": self.model.url, "COPILOT_PROVIDER_API_KEY": "dummy"}
        return provider | {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_MODEL": "scripted"}

    def files(self):
        return {".copilot/config.json": {"trustedFolders": [str(self.project)]}}

    def alone(self, prompt):
        return ["copilot", "--allow-all-tools", "-p", prompt]

    def command(self, line):
        return Call("bash", {"command": line, "description": "Run it"})

    def write(self, name, text):
        return Call("create", {"path": str(self.project / name), "file_text": text})

    def delegating(self, prompt):
        return Call(
            "task", {"name": "notes", "description": "Notes", "prompt": prompt, "agent_type": "general-purpose"}
        )


class Qwen(Setup):
    id = "qwen"
    name = "Qwen Code"
    packages = presets.Qwen.packages

    def environment(self):
        return {"OPENAI_BASE_URL": self.model.url, "OPENAI_API_KEY": "dummy", "OPENAI_MODEL": "scripted"}

    def files(self):
        settings = {
            "general": {"enableAutoUpdate": False},
            "memory": dict.fromkeys(("enableManagedAutoMemory", "enableManagedAutoDream", "enableAutoSkill"), False),
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "openai"}},
            "ui": {"enableFollowupSuggestions": False},
        }
        return {".qwen/settings.json": settings}

    def alone(self, prompt):
        return ["qwen", prompt]

    def command(self, line):
        return Call("run_shell_command", {"command": line})

    def write(self, name, text):
        return Call("write_file", {"file_path": str(self.project / name), "content": text})

    def delegating(self, prompt):
        task = {"description": "Notes", "prompt": prompt, "subagent_type": "general-purpose"}
        return Call("agent", task | {"run_in_background": False})

    def job(self, line):
        return Call("run_shell_command", {"command": line, "is_background": True})

    def question(self):
        return Call("ask_user_question", {"questions": [QUESTION | {"multiSelect": False}]})

    def proposing(self, plan):
        return [Call("exit_plan_mode", {"plan": plan})]


SETUPS = ClaudeCode, Codex, Gemini, OpenCode, OpenCode2, Pi, Copilot, Qwen
