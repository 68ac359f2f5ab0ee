"""The ways an episode can end. Only the agent's own are scored."""

from enum import StrEnum


class Ending(StrEnum):
    # The agent's own: evaluated where it stands, and counted.
    STOP = "stop"
    GAVE_UP = "gave_up"
    TURN_CAP = "turn_cap"
    STEP_BUDGET = "step_budget"
    MOVE_BUDGET = "move_budget"
    TIMEOUT = "timeout"
    COST_CAP = "cost_cap"
    REFUSAL = "refusal"
    CONTEXT_FULL = "context_full"
    NO_TOOL_CALL = "no_tool_call"
    OUTPUT_CUT = "output_cut"
    # Outages: retried from the start, and never counted.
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
    NO_PRICE = "no_price"
    OWN_CODE_FAILED = "own_code_failed"
    REPLAY_DIFFERS = "replay_differs"
    # Fatal if it repeats: played once more first.
    REQUEST_REJECTED = "request_rejected"
    BRIDGE_BROKEN = "bridge_broken"
    COMMAND_FAILED = "command_failed"
    OTHER_MODEL = "other_model"
    # The world cannot begin the episode: it counts as not played, and the run goes on.
    NOT_PLACED = "not_placed"


PROVIDER_FAULTS = frozenset({Ending.RATE_LIMITED, Ending.OVERLOADED, Ending.STREAM_CUT})
OUTAGES = PROVIDER_FAULTS | {Ending.BRIDGE_LOST, Ending.ENV_LOST, Ending.HARNESS_LOST}
CURES = {
    Ending.BAD_KEY: "Correct the key, or sign in again.",
    Ending.NO_CREDIT: "Add credit to the account.",
    Ending.UNKNOWN_MODEL: "Check the model's name, and that this account may use it.",
    Ending.TOOLS_UNAVAILABLE: "Allow the MCP server `env` in the harness's managed settings.",
    Ending.NO_PRICE: "Give the model a price in vlnmon.yaml, or start a run with no cap.",
    Ending.REQUEST_REJECTED: "The provider refuses the request itself: its words name the setting to change.",
    Ending.BRIDGE_BROKEN: "The tools' server cannot start. Install vlnmon and its dependencies again.",
    Ending.OWN_CODE_FAILED: "Mend it. Then start a new run, or resume this one with --changed-code.",
    Ending.REPLAY_DIFFERS: "Undo the change and replay again, or play a new run without --replay.",
    Ending.COMMAND_FAILED: "Check the command in vlnmon.yaml, and that it reaches its model and the tools.",
    Ending.OTHER_MODEL: "Give --model the name of the one that answers, or turn off your gateway's fallback.",
}
LONGER_ANSWERS = "With mini-swe, raise it by --extra max_tokens=N. With any harness, a lower --tier thinks less."
FATAL = frozenset(CURES)
FATAL_IF_REPEATED = frozenset(
    {Ending.REQUEST_REJECTED, Ending.BRIDGE_BROKEN, Ending.COMMAND_FAILED, Ending.OTHER_MODEL}
)
AGENTS_ENDINGS = frozenset(Ending) - OUTAGES - FATAL - {Ending.NOT_PLACED}
