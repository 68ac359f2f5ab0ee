"""Files in the shapes that other programs and people give them."""

import json
import shutil
import zipfile

import vlnmon
from bridges.worlds.demo import GUIDE
from tests.support.own import run
from tests.support.records import demo_episodes, record, write_run, write_split
from vlnmon.formats.users_files import read_episode_ids, read_instructions
from vlnmon.results.lookup import find_result
from vlnmon.results.paper.table import table_text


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
    file.write_text(f"sep=,\nOur words\n{file.read_text()}")
    assert read_instructions(file) == {"1": "Go to the sofa.", "0": "Go to the sink."}
    assert read_episode_ids(file) == ("1", "0")


def test_a_runs_folder_with_a_file_of_scores_in_it_is_imported_as_a_run(outputs, tmp_path):
    folder = write_run(tmp_path / "theirs", "run", [record(0)])
    (folder / "stats_0.json").write_text('{"id": 0, "success": 1}')
    assert vlnmon.import_results(folder) == ["claude-sdk/run"]


def test_mips_own_price_counts_and_a_scripted_run_costs_nothing(outputs):
    for name in ("priced", "fakeapi_check"):
        priced = [record(index) | {"agent": {"total_cost_usd": None, "cost": {"usd": 0.002}}} for index in (0, 1)]
        (write_run(outputs, name, []) / "summary.json").write_text(
            json.dumps({"run_name": name, "harness": "codex", "writers": {}, "episodes": priced})
        )
    priced, scripted = vlnmon.board("priced", "fakeapi_check")
    assert (priced["estimated_cost_usd"], scripted["estimated_cost_usd"], scripted["cost_usd"]) == (0.004, None, 0)
    assert "Cost/episode" in table_text([find_result("priced")], "table", "cost")
    assert "is scripted" in scripted["notes"][0] and str(find_result("priced").spend) == "$0.004 (estimate)"


def test_each_episodes_scores_are_imported_as_reported_and_pair_with_a_run(lab, outputs):
    run(lab, "baseline", episodes="0-2")
    scores = {str(n): {"success": float(n > 0), "spl": 0.3 * n, "distance_to_goal": 5.0 - n} for n in range(3)}
    lines = [
        {
            "scene_id": f"house_0{n}",
            "episode_id": int(n),
            "success": own["success"],
            "spl": own["spl"],
            "ne": 5 - int(n),
        }
        for n, own in scores.items()
    ]
    (lab.folder / "result.json").write_text("\n".join(map(json.dumps, [*lines, {"sucs_all": 0.67, "length": 3}])))
    (lab.folder / "stats_ep.json").write_text(json.dumps(scores, indent=2))
    (lab.folder / "navid/log").mkdir(parents=True)
    for n, own in scores.items():
        (lab.folder / f"navid/log/stats_{n}.json").write_text(json.dumps(own | {"id": n}))
    for file in ("result.json", "stats_ep.json", "navid"):
        [name] = vlnmon.import_results(file, split="demo100")
        [row], found = vlnmon.board(name), vlnmon.compare("run", name)
        assert (row["success"], row["spl"], row["distance_to_goal"], row["ndtw"]) == (0.6667, 0.3, 4, None)
        assert found["only_a_episodes"] == [0] and "as reported" in " ".join(found["notes"])
        assert vlnmon.episodes(name)[0]["cause"] is None
    for name in ("stats_ep_ckpt_1_r0_w1.json", "stats_ep_ckpt_9_r0_w1.json"):
        shutil.copy(lab.folder / "stats_ep.json", lab.home / name)
    assert "several checkpoints" in lab.vlnmon("import", lab.home, "--split", "demo100", ok=False).stderr
    assert "no walks to replay" in lab.vlnmon("verify", "navid", ok=False).stderr
    assert "66.7§" in lab.vlnmon("table", "run", "navid").stdout
    lab.vlnmon("export", "navid", "--to", "paper.zip")
    (lab.folder / "other.json").write_text(json.dumps(lines[0] | {"scene_id": "elsewhere"}))
    assert "another scene" in lab.vlnmon("import", "other.json", "--split", "demo100", ok=False).stderr


def test_one_languages_split_finds_the_ground_truth_and_an_earlier_run_goes_on_without(lab, outputs):
    (folder := lab.folder / "data/val_unseen").mkdir(parents=True)
    shutil.copy(GUIDE.path, folder / "val_unseen_guide_en.json.gz")
    run(lab, "baseline", "--split", "val_unseen_guide_en", name="earlier")
    shutil.copy(GUIDE.truth_path, folder / "val_unseen_guide_gt.json.gz")
    run(lab, "baseline", "--split", "val_unseen_guide_en")
    lab.vlnmon("resume", "earlier", "--episodes", "0")
    lab.vlnmon("verify", "earlier", "run")
    assert [row["ndtw"] is None for row in vlnmon.board("earlier", "run")] == [True, False]
