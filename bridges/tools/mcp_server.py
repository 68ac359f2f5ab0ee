"""The bridge: a stdio MCP server that relays each call to the env host. It keeps no state and writes nothing."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from typing import Any, AsyncIterator, Callable

import anyio
import mcp.types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from bridges.host.client import ORDERS, HostLost
from bridges.tools import SERVER_NAME, Output, ToolCall, ToolSchema, readable
from bridges.wire import unpacked

CallTool = Callable[[ToolCall], Output]


async def _requests() -> AsyncIterator[str]:
    """MCP's parser would refuse some arguments, which a harness takes for an outage. The env must refuse them."""
    async for line in anyio.wrap_file(sys.stdin.buffer):
        with contextlib.suppress(ValueError):  # a blank line, or any other that is no request
            yield json.dumps(readable(json.loads(line)))


def server_of(call: CallTool, schemas: list[ToolSchema]) -> Server[Any]:
    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool(**vars(tool)) for tool in schemas])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        """Blocks on purpose, so that calls run in the order they came. Only an outage is an MCP error."""
        meta = context.meta or {}
        try:
            call_id = meta.get("claudecode/toolUseId") or meta.get("callId")
            output = call(ToolCall(params.name, readable(params.arguments or {}), call_id))
        except HostLost:
            return types.CallToolResult(content=[types.TextContent(text="The robot is offline.")], is_error=True)
        return types.CallToolResult(
            content=[
                types.ImageContent(data=part.png, mime_type="image/png")
                if part.png
                else types.TextContent(text=part.text)
                for part in output.for_a_model
            ]
        )

    return Server(SERVER_NAME, on_list_tools=list_tools, on_call_tool=call_tool)


async def serve(orders: str) -> None:
    lease, schemas = unpacked(orders.encode())
    server = server_of(lease.call, schemas)
    requests: Any = _requests()
    async with stdio_server(requests) as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(serve, os.environ[ORDERS])
