"""Whom a run will bill. This looks for a sign-in; only a model call can show that it is valid."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from vlnmon.settings import settings


@dataclass(frozen=True)
class SignIn:
    ok: bool
    text: str
    """Whom the run bills, or how to sign in."""


def sign_in(harness: str) -> SignIn:
    settings()  # brings in the keys of `.env`
    return {"claude-sdk": _claude, "baseline": _baseline}[harness]()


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
        login = f"{'claude' if shutil.which('claude') else cli} auth login"
        return SignIn(False, f"Not signed in to Claude. Put ANTHROPIC_API_KEY in .env and restart, or run: {login}")
    if status.get("authMethod") in ("claude.ai", "oauth_token") and not status.get("apiKeySource"):
        return SignIn(True, "Bills your Claude subscription.")
    return SignIn(True, f"Bills the API key of your Claude sign-in ({status.get('apiProvider') or 'Anthropic'}).")


def _claude_cli() -> str:
    """The one that the SDK will run."""
    spec = find_spec("claude_agent_sdk")
    bundled = Path(spec.origin).with_name("_bundled") / "claude" if spec and spec.origin else None
    return str(bundled) if bundled and bundled.exists() else "claude"
