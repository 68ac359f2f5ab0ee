"""A long run: what is kept of it in memory, when its summary is written, and the limit on a file."""

import gc
import json
import weakref
import zipfile

import pytest

import vlnmon
from bridges.errors import Problem
from tests.support.own import run, write
from tests.support.records import record, write_run
from vlnmon.formats.json_files import MAX_BYTES
from vlnmon.store import RunFolder, stored_run


def test_no_older_version_of_a_run_is_kept(outputs):
    folder = RunFolder(write_run(outputs, "run", [record(0)]))
    first = weakref.ref(stored_run(folder))
    assert stored_run(folder) is first()
    folder.summary.write_text(json.dumps({"episodes": [record(0), record(1)]}))
    assert len(stored_run(folder).result.scored) == 2
    gc.collect()
    assert first() is None


def test_scores_that_wait_for_the_summary_are_read_at_once_and_written_at_the_end(lab):
    lab.at_every_start("""
import sys
if "driver" in sys.orig_argv:
    import vlnmon.store.summary as summary
    summary.WRITTEN_AT_ONCE, summary.SHARE_OF_THE_TIME = 1, 1e-9
""")
    agent = """
        import subprocess, sys
        def play(episode):
            episode.say(subprocess.getoutput(f"{sys.executable} counts.py"))
            episode.report(cost_usd=1)
            episode.stop()
    """
    counts = """
        import json, vlnmon
        run = vlnmon.load_run("run")
        print((len(run.records), len(json.loads((run.folder / "summary.json").read_text())["episodes"])))
    """
    write(lab, agent_py=agent, counts_py=counts)
    run(lab, "agent.py:play", "--max-run-cost", 3.5, episodes="0-5")
    said = {event["text"] for index in range(6) for event in lab.events("run", index) if "text" in event}
    assert said == {"(0, 0)", "(1, 1)", "(2, 1)", "(3, 1)"} and len(lab.summary("run")["episodes"]) == 4


@pytest.mark.slow
def test_a_file_past_the_limit_is_refused_unread(outputs, tmp_path):
    with (write_run(outputs, "huge", [record(0)]) / "summary.json").open("wb") as file:
        file.truncate(1_200_000_000)
    assert "larger than 256 MB" in vlnmon.load_run("huge").caveats[0]
    with pytest.raises(Problem, match="larger than 256 MB"):
        vlnmon.import_results(vlnmon.load_run("huge").folder, name="copy")
    with zipfile.ZipFile(tmp_path / "huge.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("bundle.json", '{"results": [], "anonymous": false, "frames": false}')
        archive.writestr("outputs/baselines/huge/summary.json", b" " * (MAX_BYTES + 1))
    with pytest.raises(Problem, match="larger than 256 MB"):
        vlnmon.import_results(tmp_path / "huge.zip")
    (tmp_path / "paths.json").write_text("not even JSON")
    with pytest.raises(Problem, match="--split"):
        vlnmon.import_results(tmp_path / "paths.json")


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)) + "? *a40\n: 1",
        f"a: &a [{'*a, ' * 20_000}]",
    ],
    ids=["as a key", "in itself"],
)
def test_an_alias_bomb_is_refused(outputs, tmp_path, text):
    (tmp_path / "bomb.yaml").write_text(text)
    with pytest.raises(Problem, match="more than 100,000 values"):
        vlnmon.experiment(tmp_path / "bomb.yaml")
