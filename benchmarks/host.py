"""What the env host adds to a step and its frame: `python -m benchmarks.host [SPLIT]`."""

import base64
import subprocess
import sys
import time

from benchmarks.report import compare
from bridges.host.process import HostProcess
from bridges.wire import packed
from bridges.worlds.registry import HABITAT
from tests.support.lab import REPO
from vlnmon.installed import find_split
from vlnmon.settings import interpreter

IN_PROCESS = """
import sys, time
from bridges.pixels import Pixels
from bridges.wire import unpacked
from bridges.worlds.registry import open_world
split = unpacked(sys.argv[1])
world = open_world(split, 512)
world.reset(split.episodes[0])
for action in sys.stdin:
    began = time.perf_counter()
    world.step(int(action))
    Pixels.of(world.rgb()).as_png()
    print("seconds", time.perf_counter() - began, flush=True)
"""


def main(name: str = "demo100") -> bool:
    split = find_split(name)
    python = str(interpreter(HABITAT.interpreter)) if split.world == "habitat" else sys.executable
    command = [python, "-c", IN_PROCESS, packed(split).decode()]
    pipe, pairs = subprocess.PIPE, []
    with (
        subprocess.Popen(command, cwd=REPO, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as floor,
        HostProcess(split, interpreter(HABITAT.interpreter)) as host,
    ):
        assert floor.stdin and floor.stdout
        placed = host.client.place(0)
        for action in placed.host.plan()[:-1] + [2] * 96:
            print(action, file=floor.stdin, flush=True)
            direct = float(next(line for line in floor.stdout if line.startswith("seconds")).split()[1])
            began = time.perf_counter()
            base64.b64decode(placed.host.act([action]).png or "")
            pairs.append((time.perf_counter() - began, direct))
    return compare(f"A step and frame through the host, {split.world}", pairs, 1.3)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
