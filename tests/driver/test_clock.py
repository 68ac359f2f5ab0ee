import pytest

from driver.answers import Cause
from driver.clock import Clock
from vlnmon.model.endings import Ending

CALL = ("heard", "tool_began", "tool_ended")


@pytest.mark.parametrize(
    ("limit", "story", "ending"),
    [
        (2400, [170, "start", 800, *CALL, 800, *CALL, 799, "heard"], None),
        (2400, ["start", 800, *CALL, 800, *CALL, 801], None),
        (2400, ["start", 800, *CALL, 800, *CALL, 801, "heard"], "timeout"),
        (2400, ["start", 800, *CALL, 800, *CALL, 790, *CALL, 901], "stream_cut"),
        (2400, [181], "harness_lost"),
        (2400, ["start", 901], "stream_cut"),
        (60, ["start", 5, *CALL, 61], "stream_cut"),
        (60, ["start", 30, "heard", 31, "heard"], "timeout"),
        (60, ["start", 50, "heard", "tool_began", 500, "tool_ended", 9, "heard"], None),
        (60, ["start", "heard", "tool_began", 601], "bridge_lost"),
        (60, ["start", 50, ("suspended", 5000), 5, "heard"], None),
        (60, ["start", 40, *CALL, 15, "heard", ("failed", 0), 800, *CALL, 19, "heard"], None),
        (60, ["start", 40, *CALL, ("failed", 0), 800, *CALL, 21, "heard"], "timeout"),
        (60, ["start", ("failed", 7200), 7300, "heard"], None),
        (60, ["start", ("failed", 10), 911], "stream_cut"),
        (60, ["start", *[("failed", 1000), 1000] * 15, ("failed", 5)], None),
        (60, ["start", *[("failed", 10), 10] * 91, ("failed", 10)], "rate_limited"),
    ],
)
def test_only_the_agents_own_time_runs_out(limit, story, ending):
    now = 0
    clock = Clock(limit, 900, lambda: now)
    for item in story:
        assert clock.run_out() is None
        match item:
            case int():
                for _ in range(item):
                    now += 1
                    clock.tick()
            case ("suspended", seconds):
                now += seconds
                clock.tick()
            case ("failed", wait):
                clock.failed(Cause(Ending.RATE_LIMITED), wait)
            case _:
                getattr(clock, item)()
    assert getattr(clock.run_out(), "ending", None) == ending
