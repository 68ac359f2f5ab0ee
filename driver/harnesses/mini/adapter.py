"""mini-swe-agent's own loop, with the bridge in place of its shell."""

import contextlib
import json
import os
from collections.abc import Callable
from typing import Any

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from minisweagent.agents.default import DefaultAgent

from bridges.tools import IMAGE_MARKER
from driver.harnesses.mini.model import BridgeModel, exit_with
from driver.harnesses.mini.request import limits, model_options
from driver.session import Session
from vlnmon.formats import Json, result_status
from vlnmon.model import Ending
from vlnmon.model.endings import LONGER_ANSWERS
from vlnmon.model.events import Exit, Prompt, Ready, Reply


def play(session: Session) -> None:
    session.begin(agent_config=limits(session.spec), model_config=model_options(session.spec))
    bridge = session.bridge
    patience = session.longest_call_sec
    inherited = {name: os.environ[name] for name in ("TMPDIR",) if name in os.environ}
    server = StdioServerParameters(command=bridge.command, args=bridge.args, env=inherited | bridge.env)
    with start_blocking_portal() as portal, contextlib.ExitStack() as connection:
        try:
            client = connection.enter_context(portal.wrap_async_context_manager(Client(server)))
        except Exception as error:
            session.halt.end(Ending.BRIDGE_BROKEN, f"The bridge did not start: {error!r}")
            return

        def call(action: Json) -> Any:
            meta: Any = {"callId": action["id"]}
            return portal.call(lambda: client.call_tool(action["name"], action["input"], patience, meta=meta))

        _run_agent(session, BridgeEnvironment(session, call))


def _run_agent(session: Session, environment: "BridgeEnvironment") -> None:
    templates: Json = {"system_template": "{{ briefing }}", "instance_template": "{{ task }}"}
    agent = DefaultAgent(model := BridgeModel(session), environment, **templates, **limits(session.spec))
    session.log(Ready(session.spec.model, {"tools": session.tool_names}))
    session.log(Prompt(session.first_prompt))
    status = agent.run(session.first_prompt, briefing=session.briefing)["exit_status"]
    if status == "LimitsExceeded":
        session.halt.end(Ending.TURN_CAP if agent.n_calls >= session.spec.max_turns else Ending.COST_CAP)
    elif status == "RepeatedFormatError" and model.was_cut:
        session.halt.end(Ending.OUTPUT_CUT, f"The model's answers were cut before they called a tool. {LONGER_ANSWERS}")
    elif status == "RepeatedFormatError":
        session.halt.end(Ending.NO_TOOL_CALL, "Three replies in a row called no tool.")
    session.extras["exit_status"] = status
    session.log(Exit(status))
    session.recorder.dump(json.dumps(agent.serialize(), default=str))
    if session.over:  # the env's verdict then gives the ending
        session.halt.end(Ending.GAVE_UP)


class BridgeEnvironment:
    """mini's Environment: it carries out an action."""

    config: Any = None

    def __init__(self, session: Session, call: Callable[[Json], Any]) -> None:
        self._session = session
        self._call = call

    def execute(self, action: Json, cwd: str = "") -> Json:
        try:
            result = self._call(action)
        except Exception as error:
            raise self._lost(repr(error)) from error
        texts = [IMAGE_MARKER if part.type == "image" else part.text for part in result.content]
        self._session.log(Reply(action["id"], texts))
        if result.is_error:
            raise self._lost(" ".join(texts))
        if self._session.over:
            raise exit_with(result_status({"texts": texts}).get("end_reason", "episode_over"), texts[-1])
        return {"parts": result.content}

    def _lost(self, why: str) -> Exception:
        self._session.halt.end(Ending.BRIDGE_LOST, f"A tool call failed: {why}")
        return exit_with("BridgeLost", why)

    def get_template_vars(self, **_: Any) -> Json:
        return {}

    def serialize(self) -> Json:
        return {}
