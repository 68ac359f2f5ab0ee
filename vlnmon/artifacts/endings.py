"""The ways an episode can end. Each is the agent's own, passing, or fatal."""

from enum import StrEnum


class Ending(StrEnum):
    # The agent's own: evaluated where it stands, and counted.
    STOP = "stop"
    GAVE_UP = "gave_up"
    TURN_CAP = "turn_cap"
    STEP_BUDGET = "step_budget"
    TIMEOUT = "timeout"
    COST_CAP = "cost_cap"
    REFUSAL = "refusal"
    CONTEXT_FULL = "context_full"
    NO_TOOL_CALL = "no_tool_call"
    # Passing: retried from the start, and never counted.
    RATE_LIMITED = "rate_limited"
    OVERLOADED = "overloaded"
    STREAM_CUT = "stream_cut"
    BRIDGE_LOST = "bridge_lost"
    ENV_LOST = "env_lost"
    HARNESS_LOST = "harness_lost"
    # Fatal: the run halts, and can be resumed.
    BAD_KEY = "bad_key"
    NO_CREDIT = "no_credit"
    UNKNOWN_MODEL = "unknown_model"
    TOOLS_UNAVAILABLE = "tools_unavailable"
    REQUEST_REJECTED = "request_rejected"


PROVIDER_FAULTS = frozenset({Ending.RATE_LIMITED, Ending.OVERLOADED, Ending.STREAM_CUT})
PASSING = PROVIDER_FAULTS | {Ending.BRIDGE_LOST, Ending.ENV_LOST, Ending.HARNESS_LOST}
CURES = {
    Ending.BAD_KEY: "Correct the key, or sign in again.",
    Ending.NO_CREDIT: "Add credit to the account.",
    Ending.UNKNOWN_MODEL: "Check the model's name, and that this account may use it.",
    Ending.TOOLS_UNAVAILABLE: "Allow the MCP server `env` in the harness's managed settings.",
    Ending.REQUEST_REJECTED: "Check that the model takes images, tools and the chosen tier.",
}
FATAL = frozenset(CURES)
OWN = frozenset(Ending) - PASSING - FATAL
