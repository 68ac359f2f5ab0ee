"""What each harness accepts. Data only: the adapters are in `driver/harnesses/`, under `module`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bridges.errors import Problem

TIERS = ("default", "low", "medium", "high", "max")
LOCAL_PREFIXES = ("ollama/", "ollama_chat/", "hosted_vllm/")


@dataclass(frozen=True)
class HarnessInfo:
    label: str
    key: str
    """As in a standard run's name."""
    module: str
    package: str
    """The distribution whose version is recorded."""
    install_extra: str | None = None
    models: tuple[str, ...] = ()
    """The only models it has, the default first; empty when it takes any."""
    needs_model: bool = False
    tiers: tuple[str, ...] = TIERS
    extras: dict[str, type | tuple[type, ...]] = field(default_factory=dict)
    """The keys that `extra` may have, and their types."""
    reports_cost: bool = True


HARNESSES = {
    "claude-sdk": HarnessInfo("Claude Agent SDK", "sdk", "claude_sdk", "claude-agent-sdk"),
    "codex": HarnessInfo("Codex", "codex", "codex", "openai-codex", "codex", reports_cost=False),
    "mini-swe": HarnessInfo(
        "mini-swe-agent",
        "mini",
        "mini_swe",
        "mini-swe-agent",
        "mini",
        needs_model=True,
        extras={"api_base": str, "temperature": (int, float), "max_tokens": int, "tool_choice": str},
    ),
    "baseline": HarnessInfo(
        "Baseline (no model)",
        "baseline",
        "baseline",
        "vlnmon",
        models=("shortest-path", "random"),
        tiers=("default",),
        extras={"seed": int},
    ),
}


def harness_info(name: str) -> HarnessInfo:
    if name not in HARNESSES:
        raise Problem(f"Unknown harness {name!r}: choose from {', '.join(HARNESSES)}.")
    return HARNESSES[name]


def is_local(model: object, extra: Mapping[str, object]) -> bool:
    """A model on a server of the lab's own."""
    return str(model).startswith(LOCAL_PREFIXES) or "api_base" in extra
