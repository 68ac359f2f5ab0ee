"""Whom a run will bill. This looks for a sign-in; only a model call can show that it is valid."""

import json
import os
import subprocess
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from bridges.errors import Problem
from vlnmon.runs.harnesses import harness_info
from vlnmon.settings import settings


@dataclass(frozen=True)
class SignIn:
    ok: bool
    text: str
    """Whom the run bills, or how to sign in."""


def sign_in(harness: str) -> SignIn:
    settings()  # brings in the keys of `.env`
    info = harness_info(harness)
    if info.install_extra and (lack := missing_extra(info.package, info.install_extra)):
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
    if lack := missing_extra(harness_info(harness).package, "codex"):
        raise Problem(lack)
    return [str(import_module("codex_cli_bin").bundled_codex_path()), "login"]


def codex_key() -> str | None:
    """The variable that holds the key."""
    return next((name for name in ("CODEX_API_KEY", "OPENAI_API_KEY") if os.environ.get(name)), None)


def codex_login() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute() / "auth.json"


def _codex() -> SignIn:
    if key := codex_key():
        return SignIn(True, f"Bills the API key in {key}.")
    if codex_login().exists():
        return SignIn(True, f"Bills the ChatGPT subscription or key that Codex is signed in with ({codex_login()}).")
    return SignIn(False, "Not signed in to Codex. Put OPENAI_API_KEY in .env and restart, or run: vlnmon login codex")


def _mini() -> SignIn:
    return SignIn(True, "Bills the API key of the model's provider, such as OPENAI_API_KEY. A local model needs none.")


def _baseline() -> SignIn:
    return SignIn(True, "A baseline uses no model, and costs nothing.")


def _claude() -> SignIn:
    for variable in ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"):
        if os.environ.get(variable):
            return SignIn(True, f"Bills the API key in {variable}.")
    cli = _claude_cli()
    try:
        status = json.loads(subprocess.run([cli, "auth", "status"], capture_output=True, timeout=60).stdout)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return SignIn(False, f"Cannot ask {cli} who is signed in: {error}")
    if not status.get("loggedIn"):
        return SignIn(False, "Not signed in to Claude. Put ANTHROPIC_API_KEY in .env and restart, or run: vlnmon login")
    if status.get("authMethod") in ("claude.ai", "oauth_token") and not status.get("apiKeySource"):
        return SignIn(True, "Bills your Claude subscription.")
    return SignIn(True, f"Bills the API key of your Claude sign-in ({status.get('apiProvider') or 'Anthropic'}).")


def _claude_cli() -> str:
    """The one that the SDK will run."""
    spec = find_spec("claude_agent_sdk")
    bundled = Path(spec.origin).with_name("_bundled") / "claude" if spec and spec.origin else None
    return str(bundled) if bundled and bundled.exists() else "claude"
