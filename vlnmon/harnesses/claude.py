"""The Claude Agent SDK: its efforts, its sign-in, and which of the user's variables reach it."""

import json
import os
import re
import subprocess
from importlib.util import find_spec
from pathlib import Path

from pydantic import BaseModel
from pydantic.alias_generators import to_camel

from vlnmon.harnesses.harness import USUAL_EFFORTS, Harness, SignIn, first_set, through

_ALL_EFFORTS = (*USUAL_EFFORTS, "xhigh", "max")
_OLDER_MODELS: dict[str, tuple[str, ...]] = {
    r"claude-3|(haiku|sonnet)-4-5|opus-4-1\b|(sonnet|opus)-4(-0\b|[-@]\d{8}|$)": (),
    r"opus-4-5": USUAL_EFFORTS,
    r"(sonnet|opus)-4-6": (*USUAL_EFFORTS, "max"),
}
_SET_UP = re.compile(r"CLAUDE|DISABLE_|MAX_THINKING_TOKENS|MAX_MCP_OUTPUT_TOKENS|FALLBACK_FOR_ALL_PRIMARY_MODELS")
_ACCESS = re.compile(r"CLAUDE_(CONFIG_DIR|CODE_(OAUTH_|USE_|SKIP_\w+_AUTH|CLIENT_|CERT_|API_KEY_|PROXY_))")
_SWITCH = re.compile(
    r"DISABLE_(PROMPT_CACHING|INTERLEAVED_THINKING|TELEMETRY|ERROR_REPORTING)|CLAUDE_\w*STREAM_(IDLE|FIRST|WATCHDOG)"
    r"|CLAUDE_CODE_(DISABLE_(EXPERIMENTAL_BETAS|NONSTREAMING_FALLBACK)|ATTRIBUTION_HEADER|MAX_RETRIES)"
)
_NOT_SIGNED_IN = "Not signed in to Claude. Put ANTHROPIC_API_KEY in .env and restart, or run: vlnmon login"
_SETTINGS_ARE_IGNORED = "A run does not read ~/.claude/settings.json, so put its key or gateway in .env."


class _AuthStatus(BaseModel, alias_generator=to_camel):
    logged_in: bool = False
    auth_method: str | None = None
    api_provider: str = "firstParty"
    api_key_source: str | None = None
    config_directory: Path = Path("~/.claude")


def _efforts_of(model: str | None) -> tuple[str, ...]:
    """The CLI would send a lower one, or none, in silence."""
    older = (efforts for pattern, efforts in _OLDER_MODELS.items() if re.search(pattern, model or ""))
    return next(older, _ALL_EFFORTS)


def gateway_switches() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if _SWITCH.match(name)}


def without_set_up() -> dict[str, str]:
    """The user's own set-up would override a run's effort and thinking. The CLI takes an empty variable for unset."""
    return {name: "" for name in os.environ if _SET_UP.match(name) and not (_ACCESS.match(name) or _SWITCH.match(name))}


def _sign_in() -> SignIn:
    """A cloud outranks a key, and a key a login."""
    gateway = through("ANTHROPIC_BASE_URL")
    key = first_set("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY")
    if key and not any(name.startswith("CLAUDE_CODE_USE_") for name in os.environ):
        return SignIn(True, f"Bills the API key in {key}{gateway}.")
    try:
        command = [_cli(), "--setting-sources=", "auth", "status"]
        answer = subprocess.run(command, env=os.environ | without_set_up(), capture_output=True, timeout=60).stdout
        status = _AuthStatus.model_validate(json.loads(answer))
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return SignIn(False, f"Cannot ask {_cli()} who is signed in: {error}")
    if not status.logged_in:
        has_settings = (status.config_directory.expanduser() / "settings.json").exists()
        return SignIn(False, f"{_SETTINGS_ARE_IGNORED} {_NOT_SIGNED_IN}" if has_settings else _NOT_SIGNED_IN)
    if status.api_provider != "firstParty":
        return SignIn(True, f"Bills your {status.api_provider.capitalize()} account.")
    if status.auth_method in ("claude.ai", "oauth_token") and not (key or status.api_key_source):
        return SignIn(True, f"Bills your Claude subscription{gateway}.")
    return SignIn(True, f"Bills the API key {f'in {key}' if key else 'of your Claude sign-in'}{gateway}.")


def _cli() -> str:
    """The one that the SDK will run."""
    spec = find_spec("claude_agent_sdk")
    bundled = Path(spec.origin).with_name("_bundled") / "claude" if spec and spec.origin else None
    return str(bundled) if bundled and bundled.exists() else "claude"


CLAUDE = Harness(
    name="claude-sdk",
    label="Claude Agent SDK",
    play="driver.harnesses.claude.adapter:play",
    folder="beta-coding-agent",
    key="sdk",
    packages=("claude-agent-sdk",),
    efforts=_ALL_EFFORTS,
    efforts_of=_efforts_of,
    find_sign_in=_sign_in,
    login_command=lambda: [_cli(), "auth", "login"],
)
