"""The Claude Agent SDK, with the bridge as its only tools and none of the user's own set-up."""

import asyncio
import contextlib
import os
import re
from collections import deque
from typing import Any

import claude_agent_sdk as sdk

from bridges.tools import SERVER_NAME
from driver.harnesses import Session
from driver.harnesses.claude_stream import ClaudeStream, tool_names
from vlnmon.artifacts.endings import Ending
from vlnmon.artifacts.files import Json

DUMP_SUFFIX = None
INTERRUPT_GRACE_SEC = 10
ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",  # read even with no setting sources
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
    "DISABLE_AUTOUPDATER": "1",
    "ENABLE_TOOL_SEARCH": "false",
    "MCP_TIMEOUT": "90000",  # the bridge can miss the default 30 s on a loaded machine
}

_SET_UP = re.compile(r"CLAUDE|DISABLE_|MAX_THINKING_TOKENS|MAX_MCP_OUTPUT_TOKENS")
_ACCESS = re.compile(r"CLAUDE_(CONFIG_DIR|CODE_(OAUTH_|USE_|SKIP_\w+_AUTH|CLIENT_|CERT_|API_KEY_|PROXY_|MAX_RETRIES))")

# The user's own variables would override the run's effort and thinking, and the SDK's options cannot remove one.
for _name in [name for name in os.environ if _SET_UP.match(name) and not _ACCESS.match(name)]:
    del os.environ[_name]


def inputs(session: Session) -> Json:
    return {"options": _options(session) | {"env": ENVIRONMENT}}


def _options(session: Session) -> Json:
    spec = session.spec
    return {
        "model": spec.model,
        "effort": None if spec.tier == "default" else spec.tier,
        "max_turns": spec.max_turns,
        "max_budget_usd": spec.max_episode_cost,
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
    stream, stderr = ClaudeStream(session), deque[str](maxlen=5)
    options = sdk.ClaudeAgentOptions(
        system_prompt=session.briefing,
        mcp_servers={SERVER_NAME: {"type": "stdio", "command": session.bridge.command, "args": session.bridge.args}},
        env=ENVIRONMENT | session.bridge.env,  # the bridge inherits it; in mcp_servers it would show in `ps`
        cwd=session.workdir,
        stderr=stderr.append,
        **_options(session),
    )
    try:
        asyncio.run(_converse(session, options, stream))
    except sdk.ClaudeSDKError as error:
        session.end(Ending.HARNESS_LOST, " | ".join([str(error), *stderr]))


async def _converse(session: Session, options: sdk.ClaudeAgentOptions, stream: ClaudeStream) -> None:
    async with sdk.ClaudeSDKClient(options) as client:
        # With no bridge the CLI would play on without tools, and report success.
        bridge = await _bridge_status(client, session)
        session.sink.event("bridge_status", status=bridge["status"])
        if bridge["status"] != "connected":
            session.end(Ending.BRIDGE_LOST, f"The bridge did not start: {bridge.get('error') or bridge['status']}")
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
