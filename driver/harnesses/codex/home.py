"""A CODEX_HOME that holds our settings and the user's login alone. In the user's own, AGENTS.md would get in."""

import contextlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bridges.tools import SERVER_NAME
from driver.session import Session
from vlnmon.formats import Json
from vlnmon.harnesses.codex import catalogue, key_variable, levels_of, login_file
from vlnmon.model import RunSettings

FEATURES_OFF = (
    *("shell_tool", "unified_exec", "view_image", "apps", "plugins", "multi_agent", "goals", "image_generation"),
    *("browser_use", "computer_use", "sleep_tool", "tool_suggest", "skill_search", "hooks", "shell_snapshot"),
    "unbounded_connection_retries",
)
LOCKDOWN = {
    f"mcp_servers.{SERVER_NAME}.required": True,  # or Codex plays on without tools
    f"mcp_servers.{SERVER_NAME}.startup_timeout_sec": 90,
    f"mcp_servers.{SERVER_NAME}.default_tools_approval_mode": "approve",
    f"mcp_servers.{SERVER_NAME}.omit_tools_from": ["deferred", "code_mode"],
    "web_search": "disabled",
    "agents.enabled": False,
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "tools.experimental_request_user_input.enabled": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "include_collaboration_mode_instructions": False,
    "analytics.enabled": False,
    "check_for_update_on_startup": False,
    "model_reasoning_summary": "auto",
    "tool_output_token_limit": 1_000_000,  # so that ours is the only limit
    **{f"features.{feature}": False for feature in FEATURES_OFF},
}
ONLY_MCP_TOOLS: Json = {"apply_patch_tool_type": None, "tool_mode": "direct", "experimental_supported_tools": []}
"""Set on each model of the catalogue. Its own entry would add a patch tool, and put the bridge behind JavaScript."""


def effort(spec: RunSettings) -> str | None:
    if spec.tier == "default":
        return None
    return (levels_of(spec.model) or ["max"])[-1] if spec.tier == "max" else spec.tier


def options(spec: RunSettings) -> Json:
    return LOCKDOWN | {"model_reasoning_effort": effort(spec)} if effort(spec) else LOCKDOWN


def _provider() -> Json:
    """With a key or another address. The built-in provider takes neither, and first tries a WebSocket."""
    key = key_variable()
    url = os.environ.get("OPENAI_BASE_URL")
    if not (key or url):
        return {}
    provider: Json = {"name": "openai", "base_url": url or "https://api.openai.com/v1", "wire_api": "responses"}
    provider["request_max_retries"] = 0  # those are silent; the stream's own retries are reported
    access: Json = {"env_key": key} if key else {"requires_openai_auth": True}
    return {"model_provider": "api"} | {f"model_providers.api.{k}": v for k, v in (provider | access).items()}


@contextlib.contextmanager
def private_home(session: Session) -> Iterator[dict[str, str]]:
    """Yields the variables that point Codex at it."""
    with tempfile.TemporaryDirectory(prefix="vlnmon-codex-", ignore_cleanup_errors=True) as scratch:
        home = Path(scratch)
        bridge = session.bridge
        server: Json = {
            "command": bridge.command,
            "args": bridge.args,
            **{f"env.{k}": v for k, v in bridge.env.items()},
        }
        server.update(tool_timeout_sec=session.longest_call_sec)
        config = options(session.spec) | _provider() | {"model_catalog_json": str(home / "models.json")}
        config |= {f"mcp_servers.{SERVER_NAME}.{key}": value for key, value in server.items()}
        (home / "models.json").write_text(json.dumps({"models": [each | ONLY_MCP_TOOLS for each in catalogue()]}))
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in config.items())
        (home / "config.toml").write_text("".join(lines), encoding="utf-8")
        login = home / "auth.json"
        if login_file().exists():
            login.symlink_to(login_file())  # a copy would go stale, since a refresh retires the old token
        try:
            yield {"CODEX_HOME": scratch}
        finally:
            if login.exists() and not login.is_symlink():
                shutil.copyfile(login, login_file())
