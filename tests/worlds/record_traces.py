"""Record what habitat makes of 100 clumsy walks of each body: `python -m tests.worlds.record_traces`.

It needs VLNMON_HABITAT_PYTHON, and VLNMON_DATA with `vlnmon demo-data` in it. `test_demo_world` reads the result.
"""

import gzip
import json
import math
import random
from pathlib import Path
from statistics import median

from bridges.actions import DOWN, FORWARD, LEFT, RIGHT, STOP, UP
from bridges.body import BODIES
from bridges.tools.conditions import Terms
from bridges.worlds.demo import DEMO100
from bridges.worlds.registry import open_world
from tests.support.walks import walked
from vlnmon.hosts import env_host
from vlnmon.installed import find_split

TRACES = Path(__file__).with_name("habitat_traces.json.gz")


def clumsy_walk(world, episode, body):
    """Head for the goal, veer twice into whatever is there, and stop 2 to 4 m short: where success is in doubt."""
    dice = random.Random(episode.instruction)
    while True:
        pose, actions, bumps = world.reset(episode), [], 0
        stop_within, veer_at = dice.uniform(2.25, 4), [dice.randrange(20), dice.randrange(40, 60)]
        while pose.distance_to_goal > stop_within:
            moves = world.plan()[:1]
            if veer_at and len(actions) >= veer_at[0]:
                moves, veer_at = [dice.choice([LEFT, RIGHT])] * dice.randint(2, 7) + [FORWARD] * 14, veer_at[1:]
                if body.tilt_angle:
                    moves += dice.choices([UP, DOWN], k=3)
            for action in moves:
                pose = world.step(action)
                bumps += pose.collided
            actions += moves
        if bumps and pose.distance_to_goal >= 2:
            return [*actions, STOP]


def on_the_demo(traces, body):
    """For each trace, the demo world's end position and metrics."""
    world = open_world(DEMO100, 64, body)
    for trace in traces:
        walk = walked(world, DEMO100.episodes[trace["index"]], trace["actions"], body)
        yield {"position": walk.poses[-1].position, "metrics": walk.score()}


def gaps(traces, body):
    pairs = list(zip(traces, on_the_demo(traces, body), strict=True))
    return {
        "position": [math.dist(theirs["position"], ours["position"]) for theirs, ours in pairs],
        **{
            key: [abs(theirs["metrics"][key] - ours["metrics"][key]) for theirs, ours in pairs]
            for key in ("distance_to_goal", "ndtw", "success")
        },
    }


def on_habitat(host, body):
    world = open_world(DEMO100, 64, body)
    for episode in sorted(DEMO100.episodes, key=lambda episode: episode.scene_id):
        actions, placed = clumsy_walk(world, episode, body), host.place(episode.index, Terms(64, body=body))
        poses = placed.host.act(actions, frame=False).poses
        seen = {"position": poses[-1].position, "collisions": sum(pose.collided for pose in poses)}
        yield {"index": episode.index, "actions": actions, **seen, "metrics": placed.host.evaluate().metrics}


if __name__ == "__main__":
    with env_host(find_split("demo_houses"), Terms(64)) as host:
        traces = {name: list(on_habitat(host.client, body)) for name, body in BODIES.items()}
    TRACES.write_bytes(gzip.compress(json.dumps(traces).encode(), mtime=0))
    for name, body in BODIES.items():
        for key, values in gaps(traces[name], body).items():
            spread = f"median {median(values):.4f}, 95th {sorted(values)[94]:.4f}, most {max(values):.4f}"
            print(f"{name} {key}: {spread}, equal in {values.count(0)}")
