"""A harness, a condition and a world of a lab's own, each one object."""

from dataclasses import replace

from bridges.tools import Reply
from bridges.tools.conditions import BARE, CONDITIONS, Condition, Tool
from bridges.worlds.demo import PRACTICE
from bridges.worlds.demo.simulator import DemoSimulator
from bridges.worlds.table import WORLDS, World
from vlnmon.harnesses.harness import Harness
from vlnmon.harnesses.table import HARNESSES
from vlnmon.model import events
from vlnmon.model.endings import Ending


def play(session):
    session.begin()
    session.log(events.Ready(None))
    for tool, arguments in (("count", {}), ("step", {"actions": [1, 0]})):
        session.log(events.Call(tool, tool, arguments))
        parts = session.lease.call(tool, arguments, tool)
        session.log(events.Reply(tool, [part["text"] for part in parts]))
    session.end(Ending.GAVE_UP)


class Moon(DemoSimulator):
    def metrics(self):
        return super().metrics() | {"craters": 2.0}


COUNT = Tool("count", lambda *_: "Count your steps.", lambda box, _: Reply([], {"so_far": box.walk.steps}))

HARNESSES.add(Harness("hopper", "The hopper", f"{__name__}:play", "hoppers"))
CONDITIONS.add(Condition("counting", (*BARE.tools, COUNT)))
WORLDS.add(World("moon", f"{__name__}:Moon", splits=(replace(PRACTICE, name="crater", world="moon"),)))
