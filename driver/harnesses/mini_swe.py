"""mini-swe-agent's own loop, with the bridge in place of its shell."""

import json
import os
from collections.abc import Callable
from typing import Any

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from bridges.tools import IMAGE_MARKER
from driver.harnesses import Session
from driver.harnesses.mini_model import BridgeModel, DefaultAgent, Submitted, ending_of, model_options
from vlnmon.artifacts.endings import Ending
from vlnmon.artifacts.files import Json

DUMP_SUFFIX = ".traj.json"
CALL_TIMEOUT_SEC = 360


def inputs(session: Session) -> Json:
    return {"agent_config": _limits(session), "model_config": model_options(session.spec)}


def _limits(session: Session) -> Json:
    return {"step_limit": session.spec.max_turns, "cost_limit": session.spec.max_episode_cost or 0}


def play(session: Session) -> None:
    bridge = session.bridge
    inherited = {name: os.environ[name] for name in ("TMPDIR",) if name in os.environ}
    server = StdioServerParameters(command=bridge.command, args=bridge.args, env=inherited | bridge.env)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call(action: Json) -> Any:
            meta: Any = {"callId": action["id"]}
            return portal.call(lambda: client.call_tool(action["name"], action["input"], CALL_TIMEOUT_SEC, meta=meta))

        _run_agent(session, BridgeEnvironment(session, call))


def _run_agent(session: Session, environment: "BridgeEnvironment") -> None:
    outcome = session.outcome
    templates: Json = {"system_template": "{{ briefing }}", "instance_template": "{{ task }}"}
    agent = DefaultAgent(BridgeModel(session), environment, **templates, **_limits(session))
    session.sink.event("system_init", model=session.spec.model, tools=[tool["name"] for tool in session.tools])
    session.sink.event("user_text", text=session.first_prompt)
    try:
        status = agent.run(session.first_prompt, briefing=session.briefing)["exit_status"]
    except Exception as error:
        status = type(error).__name__
        session.end(ending_of(error), str(error))
    if status == "LimitsExceeded":
        session.end(Ending.TURN_CAP if agent.n_calls >= session.spec.max_turns else Ending.COST_CAP, None)
    elif status == "RepeatedFormatError":
        session.end(Ending.NO_TOOL_CALL, "Three replies in a row called no tool.")
    outcome.extras["exit_status"] = status
    session.sink.event("exit", exit_status=status, content="")
    session.sink.dump(json.dumps(agent.serialize(), default=str))


class BridgeEnvironment:
    """mini's Environment: it carries out an action."""

    config: Any = None

    def __init__(self, session: Session, call: Callable[[Json], Any]) -> None:
        self._session, self._call = session, call

    def execute(self, action: Json, cwd: str = "") -> Json:
        try:
            result = self._call(action)
        except Exception as error:
            raise self._lost(repr(error)) from error
        texts = [IMAGE_MARKER if part.type == "image" else part.text for part in result.content]
        self._session.sink.event("tool_result", tool_use_id=action["id"], texts=texts)
        if result.is_error:
            raise self._lost(" ".join(texts))
        status = {} if texts[-1] == IMAGE_MARKER else json.loads(texts[-1])
        if status.get("episode_over"):
            raise Submitted({"role": "exit", "content": texts[-1], "extra": {"exit_status": status["end_reason"]}})
        return {"parts": result.content}

    def _lost(self, why: str) -> Exception:
        self._session.end(Ending.BRIDGE_LOST, f"A tool call failed: {why}")
        return Submitted({"role": "exit", "content": why, "extra": {"exit_status": "BridgeLost"}})

    def get_template_vars(self, **_: Any) -> Json:
        return {}

    def serialize(self) -> Json:
        return {}
