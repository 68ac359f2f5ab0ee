"""Train a tiny policy by imitation on eight demo houses: python imitation.py. It needs NumPy alone.

Then play it on the three that it has not seen: vlnmon run --harness imitation --condition rgbd --episodes UNSEEN
"""

import sys
import zlib
from typing import Any

import numpy as np

HIDDEN, WORDS = 128, 64


def features(depth: Any, instruction: str, pose: list[float], steps: int, last: int) -> Any:
    """What is near in each direction, how the route begins, how long it is, and how far the walk has come."""
    rows = np.array_split(depth[depth.shape[0] * 3 // 8 : depth.shape[0] * 3 // 4], 3)
    near = [np.log(0.2 + part.min()) for row in rows for part in np.array_split(row, 16, axis=1)]
    words = instruction.lower().split()
    beginning = np.zeros(WORDS)
    beginning[[zlib.crc32(" ".join(words[:count]).encode()) % WORDS for count in (1, 2, 3)]] = np.exp(-steps / 12)
    ahead, left, _, heading = pose
    where = [ahead / 5, left / 5, np.hypot(ahead, left) / 5, np.cos(np.radians(heading)), np.sin(np.radians(heading))]
    return np.concatenate([near, beginning, where, [steps / 50, len(words) / 40], np.eye(4)[last], [1]])


def chances(weights: list[Any], seen: Any) -> tuple[Any, Any]:
    hidden = np.maximum(seen @ weights[0], 0)
    odds = np.exp((scores := hidden @ weights[1]) - scores.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True), hidden


def train(walks: int) -> None:
    import vlnmon

    env = vlnmon.Env("demo100", senses=["depth", "pose"], rgb_resolution=64, step_budget=150)
    houses = sorted({episode.scene_id for episode in env.episodes})
    unseen = [episode.index for episode in env.episodes if episode.scene_id in houses[8:]]
    dice, inputs, labels = np.random.default_rng(0), [], []
    for index in dice.choice([each for each in env.indices if each not in unseen], walks):
        (seen, info), action, over = env.reset(options={"index": index}), 0, False
        while not over:  # a slip now and then, so that it also learns to recover
            inputs.append(features(seen["depth"], seen["instruction"], seen["pose"], info["steps"], action))
            labels.append(env.expert_action())
            action = int(dice.integers(1, 4)) if dice.random() < 0.1 else labels[-1]
            seen, _, stopped, out_of_steps, info = env.step(action)
            over = stopped or out_of_steps
    x, y = np.array(inputs), np.eye(4)[labels]
    weights = [dice.normal(0, 0.1, (x.shape[1], HIDDEN)), dice.normal(0, 0.1, (HIDDEN, 4))]
    for batch in dice.integers(len(x), size=(40 * walks, 128)):
        guessed, hidden = chances(weights, x[batch])
        error = (guessed - y[batch]) / len(batch)
        weights[0] -= 0.1 * x[batch].T @ (error @ weights[1].T * (hidden > 0))
        weights[1] -= 0.1 * hidden.T @ error
    np.savez("imitation.npz", *weights)
    print(",".join(map(str, unseen)))


class Policy:
    def __init__(self) -> None:
        self.weights = list(np.load("imitation.npz").values())

    def play(self, episode: Any) -> None:
        """It stops once the chances of a STOP have added up to one half."""
        dice, action, stopping = np.random.default_rng([episode.seed, int(episode.id)]), 0, 0.0
        for steps in range(100):
            pose = episode.pose()
            seen = features(episode.depth(), episode.instruction, [*pose["position"], pose["heading"]], steps, action)
            guessed, _ = chances(self.weights, seen)
            if (stopping := stopping + guessed[0]) > 0.5:
                break
            episode.step(action := 1 + int(dice.choice(3, p=guessed[1:] ** 2 / (guessed[1:] ** 2).sum())))
        episode.stop()


if __name__ == "__main__":
    train(int(sys.argv[1]) if sys.argv[1:] else 200)
