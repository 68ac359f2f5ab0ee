import pytest


@pytest.mark.parametrize("policy", ["shortest-path", "random"])
def test_the_baselines_bound_the_demo_split(lab, policy):
    """Small frames keep this quick; no baseline looks at them."""
    lab.vlnmon(
        "run", "--harness", "baseline", "--model", policy, "--episodes", "0-99", "--name", "all", "--rgb-resolution", 64
    )
    summary = lab.summary("all")
    totals = summary["aggregate"]
    assert (totals["episode_count"], summary["config"]["dataset"]) == (100, "demo")
    if policy == "random":
        assert totals["success"] < 0.15
    else:
        assert totals["success"] == 1.0
        assert min(record["metrics"]["spl"] for record in summary["episodes"]) > 0.9


def test_a_name_that_exists_is_refused_in_one_line(lab):
    (lab.outputs / "baselines/taken").mkdir(parents=True)
    error = lab.vlnmon("run", "--harness", "baseline", "--name", "taken", ok=False).stderr
    assert error == "vlnmon: A baseline run named 'taken' exists: choose another name.\n"
