"""A real pdb in a terminal, and a real notebook in its kernel."""

import sys

import nbformat
import pexpect
from nbclient import NotebookClient
from playwright.sync_api import expect

from tests.support.own import run, write

CODE = """
    def look(episode) -> int:
        "Count."
        in_the_tool = 6 * 7
        breakpoint()
        return in_the_tool
    def play(episode):
        print("printed by the agent")
        here = episode.call("look")
        breakpoint()
        episode.step([1] * here)
        if episode.id == "1":
            1 / 0
        episode.stop()
"""


def test_breakpoints_prints_and_the_post_mortem_are_in_the_terminal(lab):
    write(lab, agent_py=CODE, vlnmon_yaml="conditions: {own: {tools: ['agent.py:look']}}")
    asked = (
        "run --harness agent.py:play --condition own --episodes 0-1 --name run --rgb-resolution 64 --episode-timeout 1"
    )
    arguments = ["-P", "-m", "vlnmon", *asked.split(), "--workers", "2", "--debug"]
    terminal = pexpect.spawn(sys.executable, arguments, cwd=lab.folder, env=lab.env, encoding="utf-8", timeout=120)

    def typed(line):
        terminal.expect_exact("(Pdb) ")
        terminal.sendline(line)

    terminal.expect_exact("printed by the agent")
    typed("p in_the_tool + 1")
    terminal.expect_exact("43")
    assert [event["name"] for event in lab.events("run") if event["kind"] == "tool_use"] == ["look"]
    for line in ("import time; time.sleep(2)", "c", "!here = 2", "c", "c", "c"):
        typed(line)
    terminal.expect_exact("ZeroDivisionError")
    typed("p here * 100")
    terminal.expect_exact("4200")
    typed("c")
    terminal.expect(pexpect.EOF)
    first, second = lab.summary("run")["episodes"]
    assert (first["ending"], first["metrics"]["steps_taken"], second["ending"]) == ("stop", 3, "own_code_failed")
    assert "run is a debugging run, and is pooled with no other" in lab.vlnmon("board").stdout
    assert "use vlnmon run --debug" in run(lab, "agent.py:play", "--condition", "own", name="plain", ok=False).stderr


CELLS = [
    "import vlnmon, numpy as np, threading\nfrom math import floor",
    "TURNS = 2\ntable = np.arange(3)\nlock = threading.Lock()",
    "def way(count):\n    return [2] * floor(count) + [int(table[1])]",
    "class Agent:\n    more = 0\n    def play(self, episode):\n        episode.show(episode.observe(), '<b>')\n"
    "        episode.step(way(TURNS + self.more))\n        episode.stop()",
    "def again(name):\n    return vlnmon.run(harness=Agent, episodes='0', rgb_resolution=64, name=name)\n"
    "again('a'); again('b'); Agent.more = 1\nrun = again('c')\nrun",
    "vlnmon.table('a', 'b', 'c', metrics='steps')",
    "run.player(0)",
    "run.video(0)",
    "def play(episode):\n    with lock: pass\n"
    "try: vlnmon.run(harness=play)\nexcept vlnmon.Problem as error: print(error)",
]


def test_a_cells_class_plays_with_its_source_recorded_and_results_show_as_html(lab, page):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": lab.folder}}).execute(env=lab.env)
    assert [lab.summary(name)["episodes"][0]["metrics"]["steps_taken"] for name in "abc"] == [4, 4, 5]
    [source] = lab.run_path("c").glob("lab/**/notebook.py")
    assert all(
        part in source.read_text() for part in ("class Agent:", "def way(count):", "TURNS = 2", "Agent.more = 1")
    )
    board, table, player, video = (cell.outputs[-1]["data"]["text/html"] for cell in notebook.cells[4:8])
    assert "<td>c</td>" in board and "4.00 ± 0.00" in table and "data:video/mp4" in video
    assert "uses lock, which cannot go to another process" in notebook.cells[8].outputs[0]["text"]
    page.set_content(player)
    frame = page.frame_locator("iframe")
    expect(frame.locator("output")).to_have_text("Step 5 of 5")
    expect(frame.locator(".own figcaption")).to_have_text("<b>")
    assert frame.locator(".own img").evaluate("picture => picture.decode().then(() => picture.naturalWidth)") == 64
    page.screenshot(path=lab.folder / "notebook.png")
