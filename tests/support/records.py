"""Small runs written by hand, as another program would leave them."""

import gzip
import json

from PIL import Image

from bridges.worlds.demo import DEMO100
from vlnmon.harnesses.registry import HARNESSES


def record(index, success=1.0, **fields):
    metrics = {"success": success, "spl": success / 2, "distance_to_goal": 1.0 if success else 6.0}
    agent = {"env_steps": 10, "called_stop": True, "total_cost_usd": 0.5}
    return {"index": index, "episode_id": str(100 + index), "metrics": metrics, "agent": agent, "wall_sec": 9} | fields


def measured_record(index, **metrics):
    """A record with these metrics, and no cost."""
    return {"index": index, "metrics": metrics, "agent": {"env_steps": 5}}


def write_run(outputs, name, records=(), source="claude-sdk", logs=None, **config):
    """`logs` has each episode's events; by default each record gets an empty one."""
    folder = outputs / HARNESSES[source].folder / name
    folder.mkdir(parents=True)
    (folder / "summary.json").write_text(json.dumps({"run_name": name, "config": config, "episodes": list(records)}))
    for index, events in (logs or {each["index"]: [{"t": 0, "kind": "episode_meta"}] for each in records}).items():
        append(folder / f"episode_{index}.jsonl", *events)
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


def append(path, *events):
    with path.open("a") as file:
        file.writelines(json.dumps(event) + "\n" for event in events)


def save_frame(folder, index, capture, colour="teal"):
    path = folder / f"live_{index}" / f"obs_{capture:04d}_step000.png"
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", (64, 64), colour).save(path)
    return path


def meta(instruction):
    return {"t": 0, "kind": "episode_meta", "instruction": instruction}


def say(text):
    return {"t": 1, "kind": "assistant_text", "text": text}


OLD_OBSERVE = [
    {"kind": "tool_use", "name": "mcp__env__observe", "input": {}},
    {"kind": "tool_result", "texts": ["<image elided>"]},
]
"""As older logs have it: no ids, and no names of frames."""

ODD_EVENTS = [
    {},
    {"kind": ["a", "list"], "t": "soon"},
    {"kind": "from_the_future", "detail": {"deep": [1]}},
    {"kind": "assistant_text", "text": "half a pair \ud83d and a NUL \0"},
    {"kind": "tool_use", "id": 7, "name": None, "input": {"actions": [[1], True]}},
    {"kind": "tool_result", "tool_use_id": 7, "texts": {"not": "a list"}, "frames": [3, "../x.png"]},
    {"kind": "tool_result", "tool_use_id": "orphan", "texts": ["a reply to no call"], "frames": []},
    {"kind": "driver_error", "error": {"message": "an object"}, "t": 10**400},
    {"kind": "result", "result": "words"},
    {"kind": "episode_metrics", "metrics": {"success": "yes", "spl": float("nan")}},
]


def habitat_episodes():
    """The demo's, in scenes that only habitat could load."""
    return [each | {"scene_id": each["scene_id"].replace("demo/", "mp3d/")} for each in demo_episodes()]
