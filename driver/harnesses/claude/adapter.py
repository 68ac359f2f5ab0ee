"""The Claude Agent SDK, with the bridge as its only tools and none of the user's own set-up."""

import asyncio
import contextlib
import os
from collections import deque
from typing import Any

import claude_agent_sdk as sdk

from bridges.tools import SERVER_NAME
from driver.harnesses.claude.stream import ClaudeStream, priced_by_the_lab, tool_names
from driver.session import Session
from vlnmon.formats import Json
from vlnmon.harnesses.claude import gateway_switches, without_set_up
from vlnmon.model import Ending
from vlnmon.model.events import BridgeStatus

INTERRUPT_GRACE_SEC = 10
ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",  # read even with no setting sources
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
    "CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK": "1",  # or another model plays on after a refusal
    "CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP": "1",  # or a newer model plays under an old one's name
    "CLAUDE_CODE_DISABLE_MODEL_ACCESS_FALLBACK": "1",
    "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",
    "CLAUDE_CODE_TOTAL_TOKENS_REMINDER": "off",  # these six add to the prompt what no log shows
    "CLAUDE_CODE_SILENT_TURN_REMINDER": "0",
    "CLAUDE_CODE_TOASTY_THIMBLE": "0",
    "CLAUDE_CODE_GENTLE_PARASOL": "0",
    "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO": "1",
    "CLAUDE_CODE_DISABLE_CURRENT_DATE": "1",
    "DISABLE_GROWTHBOOK": "1",  # remote flags, which could turn on more
    "DISABLE_AUTOUPDATER": "1",
    "ENABLE_TOOL_SEARCH": "false",
    "MAX_MCP_OUTPUT_TOKENS": "1000000",  # so that ours is the only limit
    "MCP_TIMEOUT": "90000",  # the bridge can miss the default 30 s on a loaded machine
}
WAIT_OUT_LIMITS = {"CLAUDE_CODE_RETRY_WATCHDOG": "1", "CLAUDE_CODE_RETRY_WATCHDOG_END_AT_ADMIN_LIMIT": "1"}
"""Without these the CLI gives up on a wait of more than a minute."""


def _environment() -> dict[str, str]:
    return ENVIRONMENT if "CLAUDE_CODE_MAX_RETRIES" in os.environ else ENVIRONMENT | WAIT_OUT_LIMITS


def _options(session: Session) -> Json:
    spec = session.spec
    return {
        "model": spec.model,
        "effort": None if spec.tier == "default" else spec.tier,
        "max_turns": spec.max_turns,
        "max_budget_usd": None if priced_by_the_lab(session) else spec.max_episode_cost,
        "include_partial_messages": True,  # or a long thought could not be told from silence
        "tools": [],
        "allowed_tools": tool_names(session),
        "permission_mode": "dontAsk",  # bypassPermissions is refused for root
        "setting_sources": [],
        "strict_mcp_config": True,
        "verbatim_prompts": True,  # or "@file" in an instruction would inline that file
        "max_buffer_size": 64 << 20,  # the default fails on a single frame
        "thinking": {"type": "adaptive", "display": "summarized"},
        "extra_args": {"no-session-persistence": None, "disable-slash-commands": None},
    }


def play(session: Session) -> None:
    session.begin(options=_options(session) | {"env": gateway_switches() | _environment()})
    stream = ClaudeStream(session)
    stderr = deque[str](maxlen=5)
    options = sdk.ClaudeAgentOptions(
        system_prompt=session.briefing,
        mcp_servers={SERVER_NAME: {"type": "stdio", "command": session.bridge.command, "args": session.bridge.args}},
        env=without_set_up() | _environment() | session.bridge.env,  # in mcp_servers, the last would show in `ps`
        cwd=session.workdir,
        stderr=stderr.append,
        **_options(session),
    )
    if options.effort:
        session.extras["effort_sent"] = {"effort": options.effort}
    try:
        asyncio.run(_converse(session, options, stream))
    except sdk.ClaudeSDKError as error:
        session.halt.end(Ending.HARNESS_LOST, " | ".join([str(error), *stderr]))


async def _converse(session: Session, options: sdk.ClaudeAgentOptions, stream: ClaudeStream) -> None:
    async with sdk.ClaudeSDKClient(options) as client:
        # With no bridge the CLI would play on without tools, and report success.
        bridge = await _bridge_status(client, session)
        session.log(BridgeStatus(bridge["status"]))
        if bridge["status"] != "connected":
            session.halt.end(
                Ending.BRIDGE_BROKEN, f"The bridge did not start: {bridge.get('error') or bridge['status']}"
            )
            return
        await client.query(session.first_prompt)
        async with asyncio.timeout(None) as deadline:
            watcher = asyncio.create_task(_interrupt_when_needed(client, session, deadline))
            async for message in client.receive_response():
                stream.take(message)
            watcher.cancel()


async def _bridge_status(client: sdk.ClaudeSDKClient, session: Session) -> Any:
    while True:
        servers = (await client.get_mcp_status())["mcpServers"]
        bridge = next((server for server in servers if server["name"] == SERVER_NAME), {"status": "pending"})
        if bridge["status"] != "pending" or session.halt.is_set():
            return bridge
        await asyncio.sleep(0.1)


async def _interrupt_when_needed(client: sdk.ClaudeSDKClient, session: Session, deadline: asyncio.Timeout) -> None:
    """An interrupt, unlike a kill, still yields the result with the cost."""
    while not session.halt.is_set():
        await asyncio.sleep(0.05)
    deadline.reschedule(asyncio.get_running_loop().time() + INTERRUPT_GRACE_SEC)
    with contextlib.suppress(Exception):
        await client.interrupt()
