"""A policy as a model's tool, with depth that the model does not get: vlnmon run --condition piloted"""

from __future__ import annotations

from typing import Any


class drive:  # noqa: N801
    def __init__(self) -> None:
        self.keeps_clear_m = 0.8  # load your network here: this runs once for each worker

    def __call__(self, episode: Any, turns_left: int = 0, steps: int = 8) -> str:
        """Turn left so many times, or right if that is negative. Then walk until something is in the way."""
        episode.step([2 if turns_left > 0 else 3] * abs(turns_left))
        for taken in range(steps):
            if (
                episode.over
                or (depth := episode.depth())[depth.shape[0] // 2, depth.shape[1] // 2] < self.keeps_clear_m
            ):
                return f"The way was blocked after {taken} steps."
            episode.step(1)
        return f"Walked {steps} steps."


def arrive(episode: Any) -> str:
    """End the episode where you stand."""
    episode.stop()
    return "Stopped."
