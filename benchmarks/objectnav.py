"""A step with 5,000 view points, against habitat-lab's own ObjectNav task.

python -m benchmarks.objectnav content/SCENE.json.gz scene_datasets
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.report import compare
from tests.support.lab import REPO

ROUNDS = 5
WALK = [1, 1, 2] * 60
OURS = """
import json, sys, time
from pathlib import Path
from bridges.body import RXR
from bridges.host.service import HostService
from bridges.splits import Split
from bridges.tools.conditions import Terms
host, answer = HostService(Split("many", "habitat", Path(sys.argv[1]), Path(sys.argv[2]))), []
for index, actions in enumerate(json.loads(sys.argv[3])):
    host.place(index, Terms(64, body=RXR))
    began = time.process_time()
    for action in actions:
        host.act([action], frame=False)
    answer.append({"seconds": (time.process_time() - began) / len(actions)})
print("ANSWER", json.dumps(answer))
"""


def with_many_view_points(source: Path, path: Path) -> None:
    """The first episode of an ObjectNav scene's file, with its view points repeated a millimetre apart."""
    content = json.loads(gzip.decompress(source.read_bytes()))
    first = content["episodes"][0]
    goal = content["goals_by_category"][key := f"{Path(first['scene_id']).name}_{first['object_category']}"][0]
    states = [each["agent_state"] for each in goal["view_points"]]
    moved = ((states[n % len(states)], n // len(states) / 1000) for n in range(5000))
    points = [
        {"agent_state": own | {"position": [own["position"][0] + by, *own["position"][1:]]}, "iou": 1}
        for own, by in moved
    ]
    content |= {"episodes": [first] * ROUNDS, "goals_by_category": {key: [goal | {"view_points": points}]}}
    path.write_bytes(gzip.compress(json.dumps(content).encode()))


def main(source: str, scenes: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        with_many_view_points(Path(source), path := Path(folder, "many.json.gz"))

        def seconds(*program: str) -> list[float]:
            command = [os.environ["VLNMON_HABITAT_PYTHON"], *program, str(path), scenes, json.dumps([WALK] * ROUNDS)]
            printed = subprocess.run(command, cwd=REPO, capture_output=True, text=True, check=True).stdout
            return [each["seconds"] for each in json.loads(printed.partition("ANSWER")[2].splitlines()[0])]

        pairs = zip(seconds("-c", OURS), seconds("tests/worlds/lab_objectnav.py"), strict=True)
        return compare("A step with 5,000 view points, against habitat-lab's", list(pairs), 1.2)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
