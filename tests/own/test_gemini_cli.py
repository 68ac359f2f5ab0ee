"""An agent CLI that knows nothing of vlnmon plays by the manual's recipe."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from bridges.worlds.demo import DEMO100
from tests.support.lab import DUMMY_KEY, REPO
from tests.support.model import observe, step
from tests.support.network import in_own_network
from tests.support.own import SMALL, replies, said, write
from tests.support.person import the_way

GEMINI = shutil.which("gemini", path=Path(sys.executable).parent) or shutil.which("gemini")


def recipe():
    """Its blocks, by their language."""
    section = (REPO / "docs/own-method.md").read_text().partition("### Gemini CLI")[2].partition("\n## ")[0]
    return dict(re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL))


@pytest.mark.skipif(not GEMINI, reason="NOT RUN: gemini is not on the PATH")
@in_own_network
def test_gemini_cli_plays_by_the_manuals_recipe(lab, model):
    blocks = recipe()
    write(lab, vlnmon_yaml=blocks["yaml"])
    (lab.folder / ".env").write_text(blocks["dotenv"].replace("your-key", DUMMY_KEY))
    (lab.folder / ".gemini").mkdir()
    (lab.folder / ".gemini/settings.json").write_text(blocks["json"])
    node = shutil.which("node") or GEMINI
    lab.env["PATH"] = f"{Path(GEMINI).parent}:{Path(node).parent}:{lab.env['PATH']}"
    lab.env["GOOGLE_GEMINI_BASE_URL"] = model.url
    del lab.env["GEMINI_API_KEY"]
    way = the_way(DEMO100, 0)
    circle = [step(2, 2, 2, 2)] * 6  # equal calls, which the CLI would take for a loop
    walk = [*circle, *(step(*way[start : start + 50]) for start in range(0, len(way), 50))]
    model.script = [observe(text="I look first."), *walk, observe(), step(0), step(0)]

    lab.vlnmon(*shlex.split(blocks["sh"])[1:], "--name", "run", "--max-run-cost", 5, *SMALL)

    [record] = lab.summary("run")["episodes"]
    assert (record["ending"], record["attempt"], record["metrics"]["success"]) == ("stop", 1, 1)
    frames = [["obs_0001_step000.png"], *[[] for _ in walk], [f"obs_0002_step{24 + len(way):03d}.png"], [], []]
    assert [reply.get("frames", []) for reply in replies(lab)] == frames
    assert "I look first." in "".join(said(lab))
    assert record["agent"]["usage"] == {
        "input_tokens": 1000 * len(model.requests),
        "output_tokens": 100 * len(model.requests),
    }
    assert record["agent"]["estimated_cost_usd"] == pytest.approx(0.00225 * len(model.requests))
    assert len({path.stat().st_ino for path in lab.run_path("run").glob("live_0/[os]*.png")}) == 2
    first, second, *_ = model.requests
    offered = {each["name"] for tool in first["tools"] for each in tool["functionDeclarations"]}
    assert offered == {"mcp_env_observe", "mcp_env_step", "mcp_env_look_around"}
    assert DEMO100.episodes[0].instruction in str(first) and "vlnmon.yaml" not in str(first)
    assert "iVBORw0KGgo" not in str(first) and "'data': 'iVBORw0KGgo" in str(second)
