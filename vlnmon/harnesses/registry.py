"""The built-in harnesses, and a lab's Python agent or command as one like them."""

from bridges.registry import Registry
from vlnmon.harnesses.claude import CLAUDE
from vlnmon.harnesses.codex import CODEX
from vlnmon.harnesses.harness import Harness, SignIn
from vlnmon.harnesses.mini import MINI
from vlnmon.model import HarnessEntry

BASELINE = Harness(
    name="baseline",
    label="Baseline (no model)",
    play="driver.harnesses.baseline:play",
    folder="baselines",
    kind="baseline",
    models=("shortest-path", "random"),
    extras={"seed": int},
    find_sign_in=lambda: SignIn(True, "A baseline uses no model, and costs nothing."),
)
HARNESSES = Registry("harness", CLAUDE, CODEX, MINI, BASELINE)

FOLDER_PREFIX = "own-"


def own_harness(name: str, entry: HarnessEntry) -> Harness:
    return Harness(
        name=name,
        label=name,
        play=f"driver.harnesses.{'command' if entry.command else 'python'}:play",
        folder=FOLDER_PREFIX + name,
        extras=None,
        find_sign_in=lambda: SignIn(True, "This is your own agent. It bills whatever its code calls."),
    )
