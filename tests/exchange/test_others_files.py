"""Files in the shapes that other programs and people give them."""

import json
import zipfile

import vlnmon
from tests.support.own import run
from tests.support.records import demo_episodes, record, write_run, write_split
from vlnmon.formats.users_files import read_episode_ids, read_instructions
from vlnmon.results.lookup import find_result


def test_rxrs_predictions_go_by_the_instructions_id_and_an_unzipped_bundle_is_imported(lab, outputs):
    episodes = demo_episodes()[:2]
    for episode, given in zip(episodes, ("1", "5120"), strict=True):
        episode["instruction"] |= {"instruction_id": given, "language": "en-US"}
    write_split(lab.folder / "data", "guide", episodes)
    run(lab, "baseline", "--split", "guide", episodes="0-1")
    lab.vlnmon("export", "run", "--to", "paths.jsonl")
    lines = (lab.folder / "paths.jsonl").read_text().splitlines()
    assert [json.loads(line)["instruction_id"] for line in lines] == [1, 5120]
    vlnmon.import_results("paths.jsonl", split="guide")
    ours, theirs = ([(row["episode_id"], row["spl"]) for row in vlnmon.episodes(name)] for name in ("run", "paths"))
    assert ours == theirs

    lab.vlnmon("export", "run", "--to", "paper.zip")
    zipfile.ZipFile(lab.folder / "paper.zip").extractall(lab.folder / "unzipped")
    (lab.folder / "unzipped/outputs/.DS_Store").touch()
    assert vlnmon.import_results("unzipped", name="again") == ["baseline/again"]
    assert vlnmon.load_run("again").aggregate == vlnmon.load_run("run").aggregate


def test_an_episodes_id_outranks_a_rows_number(tmp_path):
    (file := tmp_path / "words.csv").write_text("id,episode_id,instruction\n0,1,Go to the sofa.\n1,0,Go to the sink.\n")
    assert (read_instructions(file)["0"], read_episode_ids(file)) == ("Go to the sink.", ("1", "0"))


def test_mips_own_price_counts_and_a_scripted_run_costs_nothing(outputs):
    for name in ("priced", "fakeapi_check"):
        priced = [record(index) | {"agent": {"total_cost_usd": None, "cost": {"usd": 0.002}}} for index in (0, 1)]
        (write_run(outputs, name, []) / "summary.json").write_text(
            json.dumps({"run_name": name, "harness": "codex", "writers": {}, "episodes": priced})
        )
    priced, scripted = vlnmon.board("priced", "fakeapi_check")
    assert (priced["estimated_cost_usd"], scripted["estimated_cost_usd"], scripted["cost_usd"]) == (0.004, None, 0)
    assert "is scripted" in scripted["notes"][0] and str(find_result("priced").spend) == "$0.004 (estimate)"
