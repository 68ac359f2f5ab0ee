"""200 turns with a large frame on each, against a server that takes 32 MB and 100 images."""

import pytest

from tests.support.agents import notices, options
from tests.support.model import Fail, Say, observe, step

TURNS = 200
GRAIN = """
import sys
if "bridges.host" in sys.orig_argv:
    import numpy
    from PIL import Image

    plain, grain = Image.fromarray, numpy.random.default_rng(0).integers(0, 8, (512, 512, 3), "uint8")
    Image.fromarray = lambda view: plain(view ^ grain if view.shape == grain.shape else view)
"""
"""The demo's frames are smooth, and a tenth of the size of a scanned building's."""


@pytest.mark.parametrize(
    ("agent", "more", "ending", "told"),
    [
        ("claude", {}, "stop", "the history was compacted"),
        ("codex", {}, "context_full", "413"),
        ("mini-anthropic", {}, "context_full", "request_too_large"),
        ("mini-anthropic", {"extra": "keep_frames=5"}, "stop", "keep_frames shows it the last 5"),
    ],
)
def test_a_long_episode_ends_as_the_manual_says(lab, model, agent, more, ending, told):
    turns = iter([observe()] * (TURNS - 1) + [step(0)])

    def script(asked):
        model.requests.clear()
        if len(asked.body) > 32_000_000:
            return Fail(413, "request_too_large", "Request exceeds the maximum size")
        if asked.frames > 100:
            return Fail(400, "invalid_request_error", f"Too much media: 0 document pages + {asked.frames} images > 100")
        return Say("I have looked around.") if b"detailed summary" in asked.body else next(turns, Say("Done."))

    model.script = script
    lab.at_every_start(GRAIN)
    said = lab.vlnmon(*options(agent, max_turns=TURNS + 9, **more)).stderr
    [record] = lab.summary("run")["episodes"]
    assert (lab.run_path("run") / "live_0/latest.png").stat().st_size > 400_000
    assert (record["ending"], record["attempt"], told in notices(lab.events("run"))) == (ending, 1, True)
    assert ("keep_frames" in said) == (ending == "context_full")
    assert ending == "context_full" or record["agent"]["tool_calls"] == {"observe": TURNS - 1, "step": 1}
