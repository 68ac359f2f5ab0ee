"""A lab's code that leaves children behind, forks, prints or looks without end, or gives a huge picture."""

from tests.support.lab import until
from tests.support.own import SMALL, run, said, write

CHILDREN = """
    import multiprocessing, os, subprocess, time, psutil
    def alive(mark):
        return sum(each.info["cmdline"] == ["sleep", mark] for each in psutil.process_iter(["cmdline"]))
    pools = []
    def play(episode):
        pools[:] = pools or [multiprocessing.Pool(1)]
        episode.say((alive("7001"), pools[0].apply(abs, [-1])))
        subprocess.Popen(["sleep", "7001"], start_new_session=True)
        os.system("sleep 7001 &")
        episode.stop()
    class Agent:
        server = None
        def play(self, episode):
            self.server = self.server or subprocess.Popen(["sleep", "7002"], start_new_session=True)
            episode.say(self.server.poll())
            time.sleep(600 * hasattr(self, "has_played"))
            self.has_played = episode.stop()
"""


def test_a_child_ends_with_its_episode_and_a_classs_server_with_stop(lab):
    write(lab, agent_py=CHILDREN)
    run(lab, "agent.py:play", episodes="0-1")
    assert said(lab, index=0) == said(lab, index=1) == ["(0, 1)"] and not lab.processes("sleep")
    command = lab.spawn("run", "--harness", "agent.py:Agent", "--episodes", "0-1", "--name", "kept", *SMALL)
    assert until(lambda: said(lab, "kept", 0) and said(lab, "kept", 1)) == said(lab, "kept", 0) == ["None"]
    lab.vlnmon("stop")
    command.wait(60)
    until(lambda: not lab.processes("sleep"), 10)


def test_a_fork_is_refused_and_its_parents_death_is_an_outage(lab):
    agent = """
        import os, pathlib, threading, time
        def play(episode):
            if (asked := pathlib.Path(os.environ["HOME"], "asked")).exists():
                return episode.say(os.listdir(asked)), episode.stop()
            asked.mkdir()
            if os.fork() == 0:
                try:
                    episode.observe()
                except RuntimeError as refusal:
                    (asked / str(refusal)).mkdir()
                time.sleep(600)
            time.sleep(0.5)
            threading.Timer(0.005, os._exit, [1]).start()
            episode.observe()
            time.sleep(600)
    """
    write(lab, agent_py=agent)
    run(lab, "agent.py:play", "--rgb-resolution", 1024)
    assert [each["ending"] for each in lab.summary("run")["run_stats"]["discarded"]] == ["harness_lost"]
    assert "A forked process cannot use the episode" in said(lab)[0] and not lab.processes()


def test_printing_and_looking_without_end_are_bounded(lab):
    agent = """
        def play(episode):
            for _ in range(300):
                print("x " * 50_000)
            while True:
                episode.observe()
    """
    write(lab, agent_py=agent)
    run(lab, "agent.py:play")
    assert lab.summary("run")["episodes"][0]["ending"] == "timeout"
    assert len(list(lab.run_path("run").glob("live_0/obs_*"))) == 1001
    assert 19e6 < (lab.run_path("run") / "driver.log").stat().st_size < 21e6


def test_a_huge_picture_is_refused_by_its_size(lab):
    agent = """
        import numpy
        def draw(episode) -> object:
            "A map."
            return numpy.broadcast_to(numpy.uint8(0), (14_000, 14_000, 3))
        def play(episode):
            episode.call("draw")
    """
    write(lab, agent_py=agent, vlnmon_yaml="conditions: {drawn: {tools: ['agent.py:draw']}}")
    assert "14,000 by 14,000" in run(lab, "agent.py:play", "--condition", "drawn", ok=False).stderr
