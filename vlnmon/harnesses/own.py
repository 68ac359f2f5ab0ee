"""A lab's Python agent or command, as a harness like any other."""

from vlnmon.harnesses.harness import Harness, SignIn
from vlnmon.model.method import HarnessEntry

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
