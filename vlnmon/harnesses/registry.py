"""The harnesses that there are."""

from bridges.registry import Registry
from vlnmon.harnesses.claude import CLAUDE
from vlnmon.harnesses.codex import CODEX
from vlnmon.harnesses.harness import Harness, SignIn
from vlnmon.harnesses.mini import MINI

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
