"""ObjectNav and questions, by agents, and the protocols."""

import json

import pytest

import vlnmon
from bridges.errors import Problem
from bridges.worlds.demo import QUESTIONS
from tests.exchange.test_mip import write_mip
from tests.support.agents import ONE_OF_EACH, options
from tests.support.model import Say, observe, step
from tests.support.own import copy_examples, replies, run, said, write
from tests.support.person import Person, listed_study
from tests.support.records import record
from tests.support.tex import compiled
from vlnmon.model import RunSettings
from vlnmon.runs.plan import planned
from vlnmon.runs.protocols import protocol_rows

RIGHT = QUESTIONS.episodes[0].answer
SPLITS = {"r2r-ce": "demo100", "rxr-ce": "demo_guide", "objectnav": "demo_objects", "eqa": "demo_questions"}


def answer(letter):
    return Say(calls=[("answer", {"letter": letter})])


def test_one_file_plays_the_four_tasks_and_gives_one_table(lab, outputs):
    copy_examples(lab)
    lab.vlnmon("experiment", "four_tasks.yaml")
    rows = vlnmon.table("experiment/four-tasks")
    best = {row["task"]: row["success_mean"] for row in rows if row["model"] == "shortest-path"}
    assert best == dict.fromkeys(SPLITS, 1.0)
    latex = lab.vlnmon("table", "experiment/four-tasks", "--format", "latex").stdout
    assert latex.count(r"\cmidrule(lr){") == 5 and r"\multicolumn{2}{c}{EQA}" in latex
    text = compiled(latex, lab.folder)
    assert all(each in text for each in ("ObjectNav", "SR@0.1m", "SR@1m", "SoftSPL", "Chance", "RxR-CE"))
    assert len([line for line in latex.splitlines() if line.startswith(("shortest-path", "random"))]) == 2

    cell = "experiment/four-tasks:model=random,split={}".format
    kinds = vlnmon.table(cell("demo_questions"), by="category")
    assert [(row["category"], row["count"], row["chance_mean"]) for row in kinds] == [
        ("identification", 1, 0.25),
        ("location", 1, 0.25),
        ("state", 2, 0.25),
    ]
    with pytest.raises(Problem, match="is of ObjectNav, and .* of EQA"):
        vlnmon.compare(cell("demo_objects"), cell("demo_questions"))
    board = lab.vlnmon("board", "--format", "markdown").stdout.splitlines()
    [cells] = [
        dict(zip(board[0].split("|"), line.split("|"), strict=True))
        for line in board
        if "shortest" in line and "EQA" in line
    ]
    assert [cells[key] for key in (" Acc ", " SR ", " SR@0.1m ")] == [" 100.0 ", " – ", " – "]
    both = [cell("demo_objects"), cell("demo_questions")]
    assert lab.vlnmon("verify", *both).stdout.count("replay as recorded") == 2
    lab.vlnmon("dataset", *both, "--to", "walks", "--format", "vln")
    lab.vlnmon("export", *both, "--to", "both.zip")
    assert {row["cause"] for row in vlnmon.failures(both[1])} == {"answered from the start"}


@pytest.mark.parametrize("agent", ONE_OF_EACH)
def test_a_model_answers_when_its_steps_are_spent_and_an_unclear_answer_comes_back(lab, model, agent):
    model.script = [observe(), step(0), step(2, 2, 2), answer("A or B"), answer(f"{RIGHT.lower()})")]
    lab.vlnmon(*options(agent, split="demo_questions", condition="nav", step_budget=2, rgb_resolution=64))
    _, no_stop, spent, unclear, _ = (" ".join(reply["texts"]) for reply in replies(lab))
    assert "must be 1, 2, 3, 4 or 5" in no_stop and "Give your answer" in spent and "unclear" in unclear
    [played] = lab.summary("run")["episodes"]
    assert played["metrics"] == {"success": 1, "chance": 0.25, "path_length": 0, "steps_taken": 2}
    assert "STOP" not in json.dumps(model.requests[0]).replace("STOP_", "")
    lab.vlnmon("verify", "run")


def test_a_labs_agents_get_the_goal_and_no_answer_is_a_wrong_one(lab):
    agents = """
        def play(episode):
            episode.say([episode.task, episode.category, len(episode.choices or ())])
            episode.call("observe_waypoints"), episode.call("goto", waypoint=1)
        class Agent:
            def act(self, observations):
                assert list(observations.get("objectgoal", [0])) == [0]
                return "STOP" if "objectgoal" in observations else "B"
    """
    write(lab, agent_py=agents)
    for split, told in (("demo_objects", "['objectnav', 'bed', 0]"), ("demo_questions", "['eqa', None, 4]")):
        run(lab, "agent.py:play", "--split", split, "--condition", "waypoint", name=split)
        [played] = lab.summary(split)["episodes"]
        assert (said(lab, split), played["ending"], played["metrics"]["success"]) == ([told], "gave_up", 0)
        run(lab, "agent.py:Agent", "--split", split, name=f"{split}_class")
        assert lab.summary(f"{split}_class")["episodes"][0]["ending"] == "stop"


@pytest.mark.slow
def test_the_expert_solves_each_demo_episode_in_the_env(outputs):
    for split in ("demo_objects", "demo_questions"):
        with vlnmon.Env(split, rgb_resolution=64) as env:
            for index in env.indices:
                _, info = env.reset(options={"index": index})
                assert (info["distance_to_goal"] is None) == (split == "demo_questions")
                while "metrics" not in info:
                    *_, info = env.step(env.expert_action())
                assert info["metrics"]["success"] == 1, (split, index)


def test_mips_objectnav_is_shown_at_each_radius_and_pairs_with_no_other_task(outputs):
    routes, objects = (write_mip(outputs, effort) for effort in ("default", "max"))
    summary = json.loads((objects / "summary.json").read_text())
    summary["config"]["dataset"] = "objectnav-hm3d-v1"
    stopped = {"agent": {"env_steps": 9, "called_stop": True}}
    summary["episodes"] = [
        record(index) | stopped | {"metrics": {"success": 1, "spl": 0.5, "distance_to_goal": metres}}
        for index, metres in ((2, 0.05), (3, 0.6))
    ]
    (objects / "summary.json").write_text(json.dumps(summary))
    [row] = vlnmon.board(objects.name)
    assert [row[key] for key in ("task", "success", "success_1m", "spl")] == ["objectnav", 0.5, 1, 0.25]
    with pytest.raises(Problem, match="is of R2R-CE"):
        vlnmon.compare(routes.name, objects.name)


def test_each_published_protocol_can_be_planned_and_refuses_what_contradicts_it(outputs):
    for row in (row for row in protocol_rows() if row["name"] != "standard"):
        asked = {"harness": "baseline", "protocol": row["name"], "split": SPLITS[row["task"]], "episodes": "0"}
        plan = planned(RunSettings(**asked))
        assert row["source"] and (vars(plan.body), plan.spec.step_budget) == (row["numbers"], row["step_budget"])
        assert plan.origin.method.senses == sorted(row["senses"])
    asked = {"harness": "baseline", "protocol": "navid", "split": "demo100"}
    faults = {
        "fixes body": {"body": "rxr"},
        "uses depth": {"condition": "nav"},
        "is for r2r-ce": {"split": "demo_objects"},
    }
    for cause, more in (
        faults | {"Unknown protocol": {"protocol": "x"}, "fixes the split": {"protocol": "standard"}}
    ).items():
        with pytest.raises(Problem, match=cause):
            planned(RunSettings(**asked | more))


def test_a_row_names_its_protocol_and_compare_lists_what_differs(lab, outputs):
    mine = "{body: {hfov: 60, frame: 64}, senses: [pose], step_budget: 40, measures: [spl, success]}"
    write(lab, vlnmon_yaml=f"protocols: {{mine: {mine}}}")
    for name in ("mine", "r2r-ce"):
        lab.vlnmon("run", "--harness", "baseline", "--protocol", name, "--episodes", "0", "--name", name)
    lab.vlnmon("resume", "mine", "--episodes", "0")
    lab.vlnmon("run", "--from", "mine", "--name", "again")
    assert "navid" in lab.vlnmon("run", "--from", "mine", "--protocol", "navid", "--plan").stdout
    assert [row["protocol"] for row in vlnmon.board("mine", "again")] == ["mine"] * 2
    assert lab.vlnmon("table", "mine").stdout.split()[1:3] == ["SPL↑", "SR↑"]
    differs = vlnmon.compare("mine", "r2r-ce")["settings_that_differ"]
    assert [differs[key] for key in ("body's hfov", "senses", "step_budget")] == [
        [60, 90],
        ["pose", "depth"],
        [40, 500],
    ]


def test_doctor_tells_the_users_of_python_3_6_what_to_do(lab, demo_houses):
    (python := lab.home / "python").write_text("#!/bin/sh\necho Python 3.6.15")
    python.chmod(0o755)
    lab.env |= {"VLNMON_HABITAT_PYTHON": str(python), "VLNMON_DATA": str(demo_houses.scenes.parent)}
    assert (
        "make another beside it"
        in lab.vlnmon("doctor", "--split", "demo_houses", "--harness", "baseline", ok=False).stdout
    )


def test_a_study_of_questions_is_practised_on_a_question(api):
    listed_study("people", "demo_questions", ["ann"], 1, 0)
    ann = Person(api, "ann")
    ann.post("start-server")
    assert (
        "A. " in ann.post("episode/0/load")["instruction"] and ann.get("server-status")["split"] == "practice_questions"
    )
    assert "ends with its answer" in ann.post("stop", 409)["detail"]
    assert ann.post("stop", answer="b)")["called_stop"]
