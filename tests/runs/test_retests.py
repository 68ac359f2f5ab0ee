"""The first scored attempt counts."""

import json
import zipfile

import vlnmon
from bridges.worlds.demo import DEMO100
from tests.support.lab import until
from tests.support.own import run, write
from tests.support.person import the_way
from tests.support.runs import Stored
from tests.support.tex import compiled

DICE = f"""
    import os, time
    def play(episode):
        episode.observe()
        episode.report(cost_usd=1)
        time.sleep(float(os.environ.get("SLEEP", 0)))
        if os.environ.get("LUCKY") and episode.instruction == {DEMO100.episodes[0].instruction!r}:
            episode.step({the_way(DEMO100, 0)})
            episode.observe()
        episode.stop()
"""


def test_a_retest_is_kept_and_changes_no_score_unless_it_replaces_one(lab, api):
    def shown():
        """What each face says of episode 0."""
        episode = "/coding-agent/runs/run/episode/0/{}?source=dice.play"
        log = api.get(episode.format("textlog")).json()["lines"]
        rest = api.get("/coding-agent/runs/run/summary?source=dice.play").json()
        records = (lab.summary("run")["episodes"][0], log[-1]["record"], Stored("run").records[0])
        [attempt] = {record["attempt"] for record in records}
        [success] = {
            records[0]["metrics"]["success"],
            rest["episodes"][0]["success"],
            2 * vlnmon.board("run")[0]["success"],
        }
        return (
            attempt,
            success,
            len(api.get(episode.format("frames")).json()["frames"]),
            Stored("run").spend.usd,
        )

    write(lab, dice_py=DICE)
    run(lab, "dice.py:play", episodes="0-1")
    lab.env["LUCKY"] = "1"
    assert "the first scored attempt counts" in lab.vlnmon("resume", "run", "--episodes", "0").stderr
    assert shown() == (1, 0, 1, 3) and vlnmon.table("run", metrics=["cost"])[0]["cost_usd_mean"] == 1
    assert [(each["attempt"], each["metrics"]["success"]) for each in lab.summary("run")["run_stats"]["discarded"]] == [
        (2, 1)
    ]
    lab.vlnmon("export", "run", "--to", "paper.zip")
    bundle = zipfile.ZipFile(lab.folder / "paper.zip")
    assert any(b"run/attempts/0.1/live_0/" in bundle.read(name) for name in bundle.namelist() if "outputs" not in name)

    lab.env["SLEEP"] = "60"
    killed = lab.spawn("resume", "run", "--episodes", "0", "--replace")
    until(lambda: lab.events("run")[:1] and lab.events("run")[0]["attempt"] == 3 and len(lab.events("run")) > 4)
    until(lambda: (lab.run_path("run") / "live_0/bill.jsonl").stat().st_size)
    assert shown() == (1, 0, 1, 3)
    killed.kill()
    until(lambda: not lab.processes())
    assert shown() == (1, 0, 1, 4)

    del lab.env["SLEEP"]
    assert "--episodes" in lab.vlnmon("resume", "run", "--replace", ok=False).stderr
    lab.vlnmon("resume", "run", "--episodes", "0", "--replace")
    (lab.run_path("run") / "summary.json").unlink()
    del lab.env["LUCKY"]
    lab.vlnmon("resume", "run", "--episodes", "0")
    assert shown() == (4, 1, 2, 6)
    lab.vlnmon("verify", "run")

    run(lab, "dice.py:play", "--model", "other", name="other", episodes="0-1")
    [row] = vlnmon.board("run")
    assert (row["replaced"], row["attempt"]) == (1, "last") and "(scores replaced)" in lab.vlnmon("board").stdout
    assert "--replace" in json.dumps([vlnmon.compare("run", "other")["notes"], vlnmon.table("run")[0]["caveats"]])
    latex = lab.vlnmon("table", "run", "other", "--format", "latex").stdout
    assert "textbf" not in latex and "¶" in compiled(latex, lab.folder)
