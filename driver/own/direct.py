"""A Python agent's calls of the built-in tools: each is one trip to the env host, and its frames stay raw."""

from dataclasses import replace

from bridges.body import Pose
from bridges.host import RanCall
from bridges.tools import Output, ToolCall
from bridges.tools.conditions import BARE, NAV
from driver.session import Session
from vlnmon.model.events import Call, Reply


class DirectCalls:
    """For an agent that looks after each step, the step brings the next view along. That is logged once it is taken."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._count = 0
        self._saw = False
        self.may_preview = session.tool_names in (list(BARE.tools), list(NAV.tools))
        """Any other tool may keep what is observed."""
        self.wants_a_preview = False
        self.preview: Output | None = None

    def __call__(self, call: ToolCall) -> Output:
        call = self._begun(call)
        saw, self._saw = self._saw, False
        output, poses, self.preview = self._session.placement.host.call_for_python(call, self.wants_a_preview, saw)
        return self._ended(call, output, poses)

    def take_the_preview(self) -> None:
        if self.preview:
            self._ended(self._begun(ToolCall("observe")), self.preview, [])
            self.preview, self._saw = None, True

    def _begun(self, call: ToolCall) -> ToolCall:
        self._count += 1
        self._session.log(Call(call_id := f"call_{self._count}", call.name, call.arguments))
        return replace(call, id=call_id)

    def _ended(self, call: ToolCall, output: Output, poses: list[Pose]) -> Output:
        self._session.recorder.take([RanCall(call, output)], poses)
        self._session.log(Reply(call.id, output.texts))
        return output
