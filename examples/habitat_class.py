"""A class as habitat's challenges have it: vlnmon run --harness habitat-class"""

from __future__ import annotations

from typing import Any


class Agent:
    def __init__(self) -> None:
        self.steps_for_a_word = 0.5  # load your network here: this runs once for each worker

    def reset(self) -> None:
        self.steps = 0

    def act(self, observations: dict[str, Any]) -> dict[str, str]:
        words = observations["instruction"]["text"].split()  # observations["rgb"] is the frame
        self.steps += 1
        return {"action": "MOVE_FORWARD" if self.steps <= len(words) * self.steps_for_a_word else "STOP"}
