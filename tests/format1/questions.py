"""What a program may ask of the format 1 fixture, through the released names alone."""

import csv
import hashlib
import json

import vlnmon
from tests.support.runs import Stored

RUNS = {"claude": "claude-sdk", "codex": "codex", "mini": "mini-swe", "shortest": "baseline", "again": "baseline"}
PLAIN = ("name", "state", "live", "broken", "started", "indices", "active", "aggregate", "left_out", "seconds_each")
STORED = ("summary", "manifest", "records", "scored", "config", "settings", "hashes", "discarded")


def rest_routes():
    yield "/coding-agent/status"
    yield from (f"/coding-agent/runs?source={source}" for source in dict.fromkeys(RUNS.values()))
    for name, source in RUNS.items():
        run, episode = f"runs/{name}", f"runs/{name}/episode/0"
        for route in (f"{run}/summary", f"{episode}/textlog", f"{episode}/frames", f"{run}/episode/7/textlog"):
            yield f"/coding-agent/{route}?source={source}"
        yield f"/coding-agent/{episode}/frame/obs_0001_step000.png?source={source}"
        yield f"/monitor/{run}/export.json?source={source}"
    for person in ("ann", "p1", "p2"):
        yield from (f"/human/{route}?participant={person}&split=demo100" for route in ("status", "server-status"))


def of_reply(reply):
    is_image = reply.headers["content-type"].startswith("image/")
    return [reply.status_code, hashlib.sha256(reply.content).hexdigest() if is_image else reply.json()]


def of_run(run):
    return {
        **{name: getattr(run, name) for name in PLAIN + STORED},
        "repr": repr(run),
        "folder": [run.folder.name, run.folder.source, run.side.name, run.folder.log(0).name],
        "progress": run.progress.model_dump(),
        "spend": [run.spend.known_usd, run.spend.known, run.spend.unknown, str(run.spend)],
        "badges": run.badges(),
        "events": run.events(0),
        "poses": run.poses(0),
    }


def answers(api, command):
    """`command` runs `vlnmon` with the given arguments, and returns what it printed."""
    exported = api.get("/monitor/runs/claude/export.csv").text
    tables = [exported, command("board", "--format", "csv"), command("compare", "claude", "mini", "--format", "csv")]
    pairs = [("claude", "mini"), ("shortest+rest", "ann"), ("study/pilot", "codex")]
    found = {
        "rest": {route: of_reply(api.get(route)) for route in rest_routes()},
        "list_runs": [run.name for run in vlnmon.list_runs()],
        "load_run": {name: of_run(Stored(name)) for name in RUNS},
        "episodes": {name: vlnmon.episodes(name) for name in RUNS},
        "board": [*vlnmon.board(), *vlnmon.board("shortest+rest"), *vlnmon.board(standard=True)],
        "compare": [vlnmon.compare(a, b) for a, b in pairs],
        "csv": [list(csv.DictReader(table.splitlines())) for table in tables],
        "csv_columns": [table.splitlines()[0] for table in tables],
    }
    return json.loads(json.dumps(found))
