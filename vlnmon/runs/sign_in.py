"""Whom a run will bill. This looks for a sign-in; only a model call can show that it is valid."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from bridges.errors import Problem
from vlnmon.runs.harnesses import harness_info
from vlnmon.settings import settings

_CLAUDE_SET_UP = re.compile(r"CLAUDE|DISABLE_|MAX_THINKING_TOKENS|MAX_MCP_OUTPUT_TOKENS")
_CLAUDE_ACCESS = re.compile(r"CLAUDE_(CONFIG_DIR|CODE_(OAUTH_|USE_|SKIP_\w+_AUTH|CLIENT_|CERT_|API_KEY_|PROXY_))")
_CLAUDE_SWITCH = re.compile(
    r"DISABLE_(PROMPT_CACHING|INTERLEAVED_THINKING|TELEMETRY|ERROR_REPORTING)|CLAUDE_\w*STREAM_(IDLE|FIRST|WATCHDOG)"
    r"|CLAUDE_CODE_(DISABLE_(EXPERIMENTAL_BETAS|NONSTREAMING_FALLBACK)|ATTRIBUTION_HEADER|MAX_RETRIES)"
)
_SETTINGS_ARE_IGNORED = "A run does not read ~/.claude/settings.json, so put its key or gateway in .env."


@dataclass(frozen=True)
class SignIn:
    ok: bool
    text: str
    """Whom the run bills, or how to sign in."""


def sign_in(harness: str) -> SignIn:
    settings()  # brings in the keys of `.env`
    info = harness_info(harness)
    if info.install_extra and (lack := missing_extra(info.packages[0], info.install_extra)):
        return SignIn(False, lack)
    return {"claude-sdk": _claude, "codex": _codex, "mini-swe": _mini, "baseline": _baseline}[harness]()


def missing_extra(package: str, extra: str) -> str | None:
    """How to install the package, if it is not there."""
    if next(iter(distributions(name=package)), None):
        return None
    return f"{package} is not installed. Run: pip install 'vlnmon[{extra}]' (in a clone: pip install -e '.[{extra}]')"


def login_command(harness: str) -> list[str]:
    if harness == "claude-sdk":
        return [_claude_cli(), "auth", "login"]
    if harness != "codex":
        raise Problem(f"{harness} has no login. {sign_in(harness).text}")
    if lack := missing_extra(harness_info(harness).packages[0], "codex"):
        raise Problem(lack)
    return [str(import_module("codex_cli_bin").bundled_codex_path()), "login"]


def codex_key() -> str | None:
    """The variable that holds the key."""
    return next((name for name in ("CODEX_API_KEY", "OPENAI_API_KEY") if os.environ.get(name)), None)


def codex_login() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute() / "auth.json"


def _codex() -> SignIn:
    if key := codex_key():
        return SignIn(True, f"Bills the API key in {key}{_through('OPENAI_BASE_URL')}.")
    if codex_login().exists():
        return SignIn(True, f"Bills the ChatGPT subscription or key that Codex is signed in with ({codex_login()}).")
    return SignIn(False, "Not signed in to Codex. Put OPENAI_API_KEY in .env and restart, or run: vlnmon login codex")


def _mini() -> SignIn:
    return SignIn(True, "Bills the API key of the model's provider, such as OPENAI_API_KEY. A local model needs none.")


def _baseline() -> SignIn:
    return SignIn(True, "A baseline uses no model, and costs nothing.")


def claude_environment() -> dict[str, str]:
    """This process's, less the user's own set-up, which would override a run's effort and thinking."""
    kept = {k: value for k, value in os.environ.items() if not _CLAUDE_SET_UP.match(k) or _CLAUDE_ACCESS.match(k)}
    return kept | claude_switches()


def claude_switches() -> dict[str, str]:
    """The user's own that a gateway may need."""
    return {name: value for name, value in os.environ.items() if _CLAUDE_SWITCH.match(name)}


def _claude() -> SignIn:
    """A cloud outranks a key, and a key a login."""
    through = _through("ANTHROPIC_BASE_URL")
    key = next((name for name in ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY") if os.environ.get(name)), None)
    if key and not any(name.startswith("CLAUDE_CODE_USE_") for name in os.environ):
        return SignIn(True, f"Bills the API key in {key}{through}.")
    command = [_claude_cli(), "--setting-sources=", "auth", "status"]
    try:
        status = json.loads(subprocess.run(command, env=claude_environment(), capture_output=True, timeout=60).stdout)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return SignIn(False, f"Cannot ask {command[0]} who is signed in: {error}")
    if not status.get("loggedIn"):
        cure = "Not signed in to Claude. Put ANTHROPIC_API_KEY in .env and restart, or run: vlnmon login"
        settings_file = Path(status.get("configDirectory", "~/.claude")).expanduser() / "settings.json"
        return SignIn(False, f"{_SETTINGS_ARE_IGNORED} {cure}" if settings_file.exists() else cure)
    if (cloud := status.get("apiProvider", "firstParty")) != "firstParty":
        return SignIn(True, f"Bills your {cloud.capitalize()} account.")
    if status.get("authMethod") in ("claude.ai", "oauth_token") and not (key or status.get("apiKeySource")):
        return SignIn(True, f"Bills your Claude subscription{through}.")
    return SignIn(True, f"Bills the API key {f'in {key}' if key else 'of your Claude sign-in'}{through}.")


def _through(variable: str) -> str:
    host = urlsplit(os.environ.get(variable, "")).hostname
    return f". It goes through {host}" if host else ""


def _claude_cli() -> str:
    """The one that the SDK will run."""
    spec = find_spec("claude_agent_sdk")
    bundled = Path(spec.origin).with_name("_bundled") / "claude" if spec and spec.origin else None
    return str(bundled) if bundled and bundled.exists() else "claude"
