"""Small runs written by hand, as another program would leave them."""

import gzip
import json

from bridges.worlds.demo import DEMO100


def record(index, success=1.0, **fields):
    metrics = {"success": success, "spl": success / 2, "distance_to_goal": 1.0 if success else 6.0}
    agent = {"env_steps": 10, "called_stop": True, "total_cost_usd": 0.5}
    return {"index": index, "episode_id": str(100 + index), "metrics": metrics, "agent": agent, "wall_sec": 9} | fields


def write_run(outputs, name, records, root="beta-coding-agent", **config):
    folder = outputs / root / name
    folder.mkdir(parents=True)
    (folder / "summary.json").write_text(json.dumps({"run_name": name, "config": config, "episodes": records}))
    for each in records:
        (folder / f"episode_{each['index']}.jsonl").write_text('{"t": 0, "kind": "episode_meta"}\n')
    return folder


def write_split(data, place, episodes=None, truth=None):
    """`place` is the split's folder below `data`. By default it has the demo's episodes, without ground truth."""
    folder = data / place
    folder.mkdir(parents=True)
    for suffix, content in {"": {"episodes": demo_episodes() if episodes is None else episodes}, "_gt": truth}.items():
        if content:
            (folder / f"{folder.name}{suffix}.json.gz").write_bytes(gzip.compress(json.dumps(content).encode()))


def demo_episodes():
    return json.loads(gzip.decompress(DEMO100.path.read_bytes()))["episodes"]
