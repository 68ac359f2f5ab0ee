"""Play one episode on one env host, and return its record."""

import tempfile
import threading
import traceback
from pathlib import Path

from bridges.host.client import HostClient, HostLost
from driver.answers import NO_ROOM, Cause
from driver.harnesses import Harness, load_harness
from driver.meter import Meter
from driver.recorder import Recorder
from driver.scrub import scrub
from driver.session import Session
from vlnmon.artifacts.endings import CURES, OWN, Ending
from vlnmon.artifacts.files import Json, dumps, loads
from vlnmon.artifacts.layout import RunFolder
from vlnmon.artifacts.tracks import save_floor
from vlnmon.lab import Price
from vlnmon.runs.spec import RunSpec

HALT_GRACE_SEC, STOP_GRACE_SEC = 20, 3
BY_END_REASON = {"stop_called": Ending.STOP, "step_budget_exhausted": Ending.STEP_BUDGET}
STOPPING = threading.Event()
"""The run is ending. An episode that the env saw to its end is still scored; the others get no record."""


def play_episode(
    host: HostClient, folder: RunFolder, spec: RunSpec, prices: dict[str, Price], index: int, attempt: int
) -> Json:
    """Raises HostLost only if the episode could not be placed, and then has written nothing."""
    harness = load_harness(spec.harness)
    placement = host.place(index, spec.rgb_resolution, spec.step_budget, spec.condition, spec.max_turns)
    save_floor(folder, placement)
    if (folder.attempts / f"{index}.{attempt}").exists():
        raise HostLost("This attempt was given to another worker.")
    about = {key: getattr(placement.episode, key) for key in ("index", "episode_id", "scene_id", "instruction")}
    with (
        Recorder(folder, placement, harness.DUMP_SUFFIX) as recorder,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as workdir,  # a harness tells the model its path
    ):
        session = Session(spec, placement, recorder, Meter(prices, spec.model), Path(workdir))
        recorder.event("episode_meta", **about, attempt=attempt)
        recorder.event("session_inputs", **_inputs(session), **harness.inputs(session))
        try:
            recorder.collect()
            cause = _supervise(harness, session)
            verdict = placement.evaluate()
        except HostLost as lost:
            cause = Cause(Ending.ENV_LOST, str(lost))
            verdict = {"metrics": {}, "steps": recorder.steps, "end_reason": None}
        recorder.answer_the_rest()
        if recorder.write_error:
            raise recorder.write_error
        cause = _judge(cause, verdict, session, recorder)
        record = about | {"attempt": attempt, "flags": placement.flags} | _record(cause, verdict, session, recorder)
        if record["metrics"] or not STOPPING.is_set():
            _close_log(recorder, session, cause, record)
        elif session.meter.usd:
            spent = {"cost_usd": session.meter.cost_usd, **session.meter.estimated}
            recorder.event("result", result=spent | {"ending": "interrupted"})
    return loads(dumps(scrub(record)))  # exactly as the log has it


def _inputs(session: Session) -> Json:
    names = {"cell": session.spec.name, "harness": session.spec.harness, "model": session.spec.model or ""}
    return names | {
        "system_prompt": session.briefing,
        "first_prompt": session.first_prompt,
        "tool_schemas": session.tools,
    }


def _supervise(harness: Harness, session: Session) -> Cause:
    """Run the harness on a thread that can be left behind, so that the time limit holds whatever it does."""

    def play() -> None:
        try:
            harness.play(session)
        except Exception as error:
            print(scrub(traceback.format_exc()))
            session.end(Ending.HARNESS_LOST, f"{type(error).__name__}: {error}")
        session.end(Ending.HARNESS_LOST, "The harness ended without a result.")

    (thread := threading.Thread(target=play, daemon=True)).start()
    while not session.halt.wait(0.1):
        if STOPPING.is_set():
            session.end(Ending.HARNESS_LOST, "The run was stopped.")
        session.watch()
    thread.join(STOP_GRACE_SEC if STOPPING.is_set() else HALT_GRACE_SEC)
    return session.cause


def unplayed(index: int, why: str) -> Json:
    """The record of an attempt whose env host or worker was lost before it could write one."""
    agent = {"env_steps": 0, "called_stop": False, "tool_calls": {}, "total_cost_usd": None}
    ending = Ending.ENV_LOST.value
    return {"index": index, "ending": ending, "error": ending, "detail": why, "metrics": {}, "agent": agent}


def _judge(cause: Cause, verdict: Json, session: Session, recorder: Recorder) -> Cause:
    """An episode that the env saw to its end counts, whatever befell the harness afterwards."""
    if verdict["end_reason"] in BY_END_REASON:
        return Cause(BY_END_REASON[verdict["end_reason"]], cause.detail)
    if cause.ending is Ending.GAVE_UP and not recorder.tool_calls:
        return Cause(Ending.NO_TOOL_CALL, cause.detail)
    no_walk_would_fit = session.first_frame_unanswered or not recorder.tool_calls
    if cause.ending is Ending.CONTEXT_FULL and no_walk_would_fit:
        return Cause(Ending.REQUEST_REJECTED, cause.detail, NO_ROOM)
    return cause


def _record(cause: Cause, verdict: Json, session: Session, recorder: Recorder) -> Json:
    ending, meter = cause.ending, session.meter
    record = {
        "ending": ending.value,
        "metrics": verdict["metrics"] if ending in OWN else {},
        "wall_sec": recorder.elapsed,
        "agent": {
            "model": meter.model,
            "other_models": meter.other_models,
            "tool_calls": dict(recorder.tool_calls),
            "env_steps": verdict["steps"],
            "end_reason": verdict["end_reason"],
            "called_stop": ending is Ending.STOP,
            "num_turns": meter.turns,
            "usage": meter.usage,
            "total_cost_usd": meter.cost_usd,
            **meter.estimated,
            **session.extras,
        },
    }
    if ending not in OWN:
        record |= {
            "error": ending.value,
            "detail": cause.detail,
            "cure": cause.cure or CURES.get(ending),
            "retry_at": session.retry_at if ending is Ending.RATE_LIMITED else None,
        }
    return record


def _close_log(recorder: Recorder, session: Session, cause: Cause, record: Json) -> None:
    if "error" in record:
        recorder.event("driver_error", error=f"{record['error']}: {cause.detail}")
    elif cause.detail:
        recorder.event("notice", text=cause.detail)
    meter = session.meter
    spent = {"usage": meter.usage, "cost_usd": meter.cost_usd, "turns": meter.turns, **meter.estimated}
    recorder.event(
        "result", result={**spent, "error": record.get("error"), "ending": record["ending"], **session.extras}
    )
    recorder.event("episode_metrics", metrics=record["metrics"], record=record)
