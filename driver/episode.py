"""Play one episode on one env host, and return its record."""

import contextlib
import sys
import threading
import traceback
from dataclasses import replace

from bridges.host.client import HostClient, HostLost, Placement
from bridges.tools import schemas
from driver.clock import Clock
from driver.harnesses import Bridge, Harness, Outcome, Session, load_harness
from driver.recorder import Recorder
from driver.scrub import scrub
from vlnmon.artifacts.endings import OWN, Ending
from vlnmon.artifacts.files import Json, dumps, loads
from vlnmon.artifacts.layout import RunFolder
from vlnmon.artifacts.tracks import save_floor
from vlnmon.runs import briefing
from vlnmon.runs.spec import RunSpec

HALT_GRACE_SEC, STOP_GRACE_SEC = 20, 3
BY_END_REASON = {"stop_called": Ending.STOP, "step_budget_exhausted": Ending.STEP_BUDGET}
STOPPING = threading.Event()
"""The run is ending. An episode that the env saw to its end is still scored; the others get no record."""


def play_episode(host: HostClient, folder: RunFolder, spec: RunSpec, index: int, attempt: int) -> Json:
    """Raises HostLost only if the episode could not be placed, and then has written nothing."""
    harness = load_harness(spec.harness)
    placement = host.place(index, spec.rgb_resolution, spec.step_budget, spec.condition, spec.max_turns)
    save_floor(folder, placement)
    if (folder.attempts / f"{index}.{attempt}").exists():
        raise HostLost("This attempt was given to another worker.")
    about = {key: getattr(placement.episode, key) for key in ("index", "episode_id", "scene_id", "instruction")}
    with Recorder(folder, placement, Clock(spec.episode_timeout), harness.DUMP_SUFFIX) as recorder:
        session = _session(folder, spec, placement, recorder)
        recorder.event("episode_meta", **about, attempt=attempt)
        recorder.event("session_inputs", **_inputs(session), **harness.inputs(session))
        outcome = session.outcome
        try:
            recorder.collect()
            outcome = _supervise(harness, session, recorder)
            verdict = placement.evaluate()
        except HostLost as lost:
            outcome = replace(outcome, ending=Ending.ENV_LOST, detail=str(lost))
            verdict = {"metrics": {}, "steps": recorder.steps, "end_reason": None}
        recorder.answer_the_rest()
        if recorder.write_error:
            raise recorder.write_error
        record = about | {"attempt": attempt, "flags": placement.flags} | _judge(outcome, verdict, recorder)
        if record["metrics"] or not STOPPING.is_set():
            _close_log(recorder, outcome, record)
        elif outcome.cost_usd:
            recorder.event("result", result={"cost_usd": outcome.cost_usd, "ending": "interrupted"})
    return loads(dumps(scrub(record)))  # exactly as the log has it


def _session(folder: RunFolder, spec: RunSpec, placement: Placement, recorder: Recorder) -> Session:
    episode, lease = placement.episode, placement.lease
    template = spec.briefing or briefing.BUILT_IN
    bridge_env = {"BRIDGE_URL": lease.url, "BRIDGE_LEASE": lease.token, "BRIDGE_CONDITION": spec.condition}

    def close_tools() -> None:
        with contextlib.suppress(HostLost):
            placement.evaluate()

    return Session(
        spec=spec,
        index=episode.index,
        briefing=briefing.render(template, episode.instruction, spec.condition, spec.step_budget, spec.max_turns),
        first_prompt=briefing.FIRST_PROMPT,
        tools=schemas(spec.condition),
        bridge=Bridge(sys.executable, ["-P", "-m", "bridges.tools.mcp_server"], bridge_env),
        workdir=folder.workdir(episode.index),
        sink=recorder,
        halt=threading.Event(),
        lease=lease,
        plan=placement.plan,
        close_tools=close_tools,
    )


def _inputs(session: Session) -> Json:
    names = {"cell": session.spec.name, "harness": session.spec.harness, "model": session.spec.model or ""}
    return names | {
        "system_prompt": session.briefing,
        "first_prompt": session.first_prompt,
        "tool_schemas": session.tools,
    }


def _supervise(harness: Harness, session: Session, recorder: Recorder) -> Outcome:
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
        if cause := (Ending.HARNESS_LOST, "The run was stopped.") if STOPPING.is_set() else recorder.cause_to_halt():
            session.end(*cause)
    thread.join(STOP_GRACE_SEC if STOPPING.is_set() else HALT_GRACE_SEC)
    return replace(session.outcome)


def unplayed(index: int, why: str) -> Json:
    """The record of an attempt whose env host or worker was lost before it could write one."""
    agent = {"env_steps": 0, "called_stop": False, "tool_calls": {}, "total_cost_usd": None}
    ending = Ending.ENV_LOST.value
    return {"index": index, "ending": ending, "error": ending, "detail": why, "metrics": {}, "agent": agent}


def _judge(outcome: Outcome, verdict: Json, recorder: Recorder) -> Json:
    """An episode that the env saw to its end counts, whatever befell the harness afterwards."""
    ending = BY_END_REASON.get(verdict["end_reason"], outcome.ending)
    if ending is Ending.GAVE_UP and not recorder.tool_calls:
        ending = Ending.NO_TOOL_CALL
    if ending is Ending.CONTEXT_FULL and (
        recorder.first_frame_unanswered or not recorder.tool_calls
    ):  # no walk would fit
        ending = Ending.REQUEST_REJECTED
    record = {
        "ending": ending.value,
        "metrics": verdict["metrics"] if ending in OWN else {},
        "wall_sec": recorder.elapsed,
        "agent": {
            "model": outcome.model,
            "tool_calls": dict(recorder.tool_calls),
            "env_steps": verdict["steps"],
            "end_reason": verdict["end_reason"],
            "called_stop": ending is Ending.STOP,
            "num_turns": outcome.turns,
            "usage": outcome.usage,
            "total_cost_usd": outcome.cost_usd,
            **outcome.extras,
        },
    }
    if ending not in OWN:
        record |= {
            "error": ending.value,
            "detail": outcome.detail,
            "retry_at": outcome.retry_at if ending is Ending.RATE_LIMITED else None,
        }
    return record


def _close_log(recorder: Recorder, outcome: Outcome, record: Json) -> None:
    if "error" in record:
        recorder.event("driver_error", error=f"{record['error']}: {outcome.detail}")
    elif outcome.detail:
        recorder.event("notice", text=outcome.detail)
    spent = {"usage": outcome.usage, "cost_usd": outcome.cost_usd, "turns": outcome.turns}
    recorder.event(
        "result", result={**spent, "error": record.get("error"), "ending": record["ending"], **outcome.extras}
    )
    recorder.event("episode_metrics", metrics=record["metrics"], record=record)
