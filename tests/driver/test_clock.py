import pytest

from driver.clock import Clock


@pytest.mark.parametrize(
    ("story", "ending"),
    [
        ([170, "start", 800, "answer", 800, "answer", 799], None),
        (["start", 800, "answer", 1500, "answer", 101], "timeout"),
        (["start", 1700, "answer", 701], None),
        (["start", 1700, "answer", 800, "answer"], "timeout"),
        (["start", 1700, "answer", 901], "stream_cut"),
        ([181], "harness_lost"),
        (["start", 2401], "stream_cut"),
        (["start", 5, "answer", 2400], "stream_cut"),
        (["start", 2000, "answer", 600, "pause", 200, "answer", 399], None),
        (["start", 2000, "answer", 600, "pause", 200, "answer", 401, "answer"], "timeout"),
        (["start", 5, "answer", "pause", 901], "stream_cut"),
    ],
)
def test_only_the_agents_own_time_runs_out(story, ending):
    now = 0
    clock = Clock(2400, lambda: now)
    for item in story:
        if isinstance(item, int):
            now += item
        else:
            getattr(clock, item)()
    assert (clock.run_out() or [None])[0] == ending
