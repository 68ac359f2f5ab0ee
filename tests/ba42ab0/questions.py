"""What a program may ask of the fixture, through the names that the manual shows."""

import json

import vlnmon
from tests.format1.questions import of_reply

RUNS = {
    **{"claude": "claude-sdk", "codex": "codex", "mini": "mini-swe", "short": "baseline", "wide": "baseline"},
    **{"gated": "gated", "dice": "dice", "command": "command", "theirs": "imported"},
}
PEOPLE = ("ann", "p1", "p2")
PLAIN = ("name", "state", "indices", "aggregate", "records", "settings", "hashes")


def rest_routes():
    yield from ("/experiments/grid", "/experiments/grid/table")
    for name, source in RUNS.items():
        yield f"/coding-agent/runs?source={source}"
        run, episode = f"runs/{name}", f"runs/{name}/episode/0"
        for route in (f"{run}/summary", f"{episode}/textlog", f"{episode}/frames"):
            yield f"/coding-agent/{route}?source={source}"
    yield from (f"/human/status?participant={person}&split=demo100" for person in PEOPLE)


def of_run(run):
    return {name: getattr(run, name) for name in PLAIN} | {"events": run.events(0), "poses": run.poses(0)}


def answers(api):
    pairs = [("claude", "mini"), ("short", "human/ann/demo100"), ("study/pilot", "wide"), ("theirs", "codex")]
    found = {
        "rest": {route: of_reply(api.get(route)) for route in rest_routes()},
        "load_run": {name: of_run(vlnmon.load_run(name)) for name in RUNS},
        "episodes": {name: vlnmon.episodes(name) for name in (*RUNS, "study/pilot", "experiment/grid")},
        "calls": {name: vlnmon.calls(name) for name in RUNS},
        "steps": {name: vlnmon.steps(name) for name in RUNS},
        "failures": {name: vlnmon.failures(name) for name in RUNS},
        "board": {row["name"]: row for row in vlnmon.board()},
        "table": vlnmon.table("experiment/grid"),
        "compare": {f"{a} {b}": vlnmon.compare(a, b) for a, b in pairs},
    }
    return json.loads(json.dumps(found))
