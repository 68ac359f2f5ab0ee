"""Keep a wall on the right for 10 metres: vlnmon run --harness wall-follower --condition rgbd"""

from typing import Any

FORWARD, LEFT, RIGHT = 1, 2, 3


def play(episode: Any) -> None:
    walked = 0.0
    while walked < 10 and not episode.over:
        episode.observe()  # for the log
        depth = episode.depth()
        depth[depth == 0] = float("inf")  # a hole in the scan is no wall
        height, width = depth.shape
        ahead = depth[height // 2 :, width // 3 : 2 * width // 3].min()
        right = depth[height // 2, -1]
        if ahead < 0.6:
            episode.say(f"Blocked at {ahead:.1f} m.")
            episode.step([LEFT, LEFT])
        else:
            episode.step([RIGHT, FORWARD] if right > 1.5 else [FORWARD])
            walked += 0.25
    episode.stop()
