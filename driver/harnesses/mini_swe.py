"""mini-swe-agent's own loop, with the bridge in place of its shell."""

import os
from importlib import import_module

from driver.harnesses.mini_request import limits, model_options
from driver.session import Session
from vlnmon.artifacts.files import Json

DUMP_SUFFIX = ".traj.json"
ENVIRONMENT = {
    "MSWEA_SILENT_STARTUP": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",  # without these two, LiteLLM fetches files from GitHub
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
}
AGENT = "driver.harnesses.mini_agent"
"""Its libraries read the environment as they are imported, and add to it."""


def prepare() -> None:
    os.environ.update(ENVIRONMENT)
    import_module(AGENT)


def inputs(session: Session) -> Json:
    return {"agent_config": limits(session.spec), "model_config": model_options(session.spec)}


def play(session: Session) -> None:
    import_module(AGENT).play(session)
