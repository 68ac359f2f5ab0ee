"""Pair each reply with its call and its frames, which AgentCanvas's logs leave unsaid."""

from collections import defaultdict

from bridges.body import R2R
from bridges.tools import IMAGE_MARKER
from bridges.tools.frames import CAPTURE_AND_STEP
from vlnmon.formats import Json
from vlnmon.formats.logs import result_status, result_texts


def stands_alone(event: Json) -> bool:
    """Otherwise it can be paired only from the log's start."""
    if event.get("kind") == "tool_result":
        return bool(event.get("tool_use_id")) and isinstance(event.get("frames"), list)
    return event.get("kind") != "tool_use" or bool(event.get("id"))


def paired(events: list[Json], names: list[str]) -> list[Json]:
    """A whole log, with an `id` on each tool_use, and `tool_use_id` and `frames` on each tool_result.

    Our logs have all three. Older ones may have no ids, so a result belongs to the oldest unanswered call; and they
    name no files, so the results are walked in order, counting captures as their writer did.
    """
    counter = _CaptureCounter(names)
    waiting: dict[str, Json] = {}
    result = []
    for position, event in enumerate(events):
        if event.get("kind") == "session_inputs":
            counter.saves_unseen = "mini" not in str(event.get("harness"))
        elif event.get("kind") == "tool_use":
            event = {**event, "id": str(event.get("id") or f"call_at_{position}")}
            waiting[event["id"]] = event
        elif event.get("kind") == "tool_result":
            call_id = str(event.get("tool_use_id") or next(iter(waiting), ""))
            call = waiting.pop(call_id, {})
            frames = event["frames"] if isinstance(event.get("frames"), list) else counter.take(call, event)
            event = {**event, "tool_use_id": call_id, "frames": frames}
        result.append(event)
    return result


def by_call(events: list[Json], names: list[str]) -> dict[str, list[str]]:
    results = (event for event in paired(events, names) if event.get("kind") == "tool_result")
    return {event["tool_use_id"]: event["frames"] for event in results if event["frames"]}


class _CaptureCounter:
    def __init__(self, names: list[str]) -> None:
        self.saves_unseen = True
        self._captures = self._steps = 0
        self._files: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for name in names:
            if match := CAPTURE_AND_STEP.match(name):
                self._files[int(match[1])][int(match[2])].append(name)

    def take(self, call: Json, result: Json) -> list[str]:
        texts = result_texts(result)
        status = result_status(result)
        before = self._steps
        if isinstance(status.get("steps_taken_total"), int):
            self._steps = status["steps_taken_total"]
        # Adjacent markers are one capture: RGB and its depth twin.
        seen = sum(text == IMAGE_MARKER != last for last, text in zip(["", *texts], texts, strict=False))
        tool = str(call.get("name")).rpartition("__")[2]
        if tool == "step" and not seen and self.saves_unseen and _is_live_nav_step(status):
            self._captures += 1  # saved for the viewer, never sent to the agent
        steps = [before + R2R.turns_for(90 * view) if tool == "look_around" else self._steps for view in range(seen)]
        return [name for step in steps for name in self._next(step)]

    def _next(self, step: int) -> list[str]:
        """A retry leaves stale files with the same capture number; the step count tells them apart."""
        self._captures += 1
        return self._files[self._captures][step]


def _is_live_nav_step(status: Json) -> bool:
    is_nav = "clearance_m" in status or "tool_calls_used" in status
    return is_nav and "steps_taken_total" in status and status.get("episode_over") is False
