"""An agent that walks by the dice."""

import random
from typing import Any


def play(episode: Any) -> None:
    dice, turns = random.Random(f"{episode.seed} {episode.id}"), episode.options["turns"]
    for _ in range(8):
        episode.say("I go on, and turn by the dice.")
        episode.step(dice.choice([[], [2] * turns, [3] * turns]) + [1, 1, 1])
    episode.stop()
