"""A harness, a condition and a world of a lab's own, each one object."""

from dataclasses import replace

from bridges.tools import Output, ToolCall
from bridges.tools.builtin import TOOLS
from bridges.tools.conditions import BARE, CONDITIONS, Condition
from bridges.tools.toolbox import Tool
from bridges.worlds.demo import PRACTICE
from bridges.worlds.registry import DEMO, WORLDS, World
from vlnmon.harnesses.harness import Harness
from vlnmon.harnesses.registry import HARNESSES
from vlnmon.model import events
from vlnmon.model.endings import Ending


def play(session):
    session.begin()
    session.log(events.Ready(None))
    for tool, arguments in (("count", {}), ("step", {"actions": [1, 0]})):
        session.call(ToolCall(tool, arguments))
    session.halt.end(Ending.GAVE_UP)


COUNT = Tool("count", lambda *_: "Count your steps.", lambda box, _: Output(status={"so_far": box.walk.steps}))
TOOLS.add(COUNT)

HARNESSES.add(Harness("hopper", "The hopper", f"{__name__}:play", "hoppers"))
CONDITIONS.add(Condition("counting", (*BARE.tools, COUNT.name)))
WORLDS.add(World("moon", DEMO.simulator, splits=(replace(PRACTICE, name="crater", world="moon"),)))
