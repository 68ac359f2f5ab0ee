"""mini-swe-agent: its extras, and the variables that its libraries read as they are imported."""

from bridges.errors import Problem
from vlnmon.harnesses import model_list
from vlnmon.harnesses.harness import EFFORTS, Harness, SignIn

_WHILE_IMPORTING = {
    "PYTHON_DOTENV_DISABLED": "1",  # mini and LiteLLM would each load a `.env` of their own
    "MSWEA_GLOBAL_COST_LIMIT": "0",  # these two count the calls of all runs together
    "MSWEA_GLOBAL_CALL_LIMIT": "0",
    "MSWEA_SILENT_STARTUP": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",  # without these two, LiteLLM fetches files from GitHub
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
}
_BILLS = "Bills the API key of the model's provider, such as OPENAI_API_KEY. None is sent to an api_base."


def _check_extras(model: str | None, extra: dict[str, int]) -> None:
    for key in extra.keys() & {"keep_frames", "num_ctx"}:
        if extra[key] < 1 or extra[key] is True:
            raise Problem(f"The extra setting {key!r} must be 1 or more, not {extra[key]!r}.")
    if "num_ctx" in extra and not str(model).startswith("ollama"):
        raise Problem("num_ctx is a setting of Ollama's, and this model is not an ollama_chat/ one.")


MINI = Harness(
    name="mini-swe",
    label="mini-swe-agent",
    play="driver.harnesses.mini.adapter:play",
    folder="beta-react-harness",
    key="mini",
    packages=("mini-swe-agent", "litellm"),
    install_extra="mini",
    needs_model=True,
    efforts=EFFORTS,
    efforts_of=model_list.efforts_of,
    extras={
        "api_base": str,
        "temperature": (int, float),
        "max_tokens": int,
        "tool_choice": str,
        "keep_frames": int,
        "num_ctx": int,
    },
    check_extras=_check_extras,
    find_sign_in=lambda: SignIn(True, _BILLS),
    while_importing=_WHILE_IMPORTING,
    dump_suffix=".traj.json",
)
