"""Run folders written by hand, for what no honest run would leave."""

import json

from PIL import Image

from vlnmon.artifacts.layout import ROOTS


def append(path, *events):
    with path.open("a") as file:
        file.writelines(json.dumps(event) + "\n" for event in events)


def record(index, **metrics):
    return {"index": index, "metrics": metrics, "agent": {"env_steps": 5}}


def write_run(outputs, name, logs, records=(), source="claude-sdk", **config):
    folder = outputs / ROOTS[source] / name
    folder.mkdir(parents=True)
    (folder / "summary.json").write_text(json.dumps({"config": config, "episodes": list(records)}))
    for index, events in logs.items():
        append(folder / f"episode_{index}.jsonl", *events)
    return folder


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
