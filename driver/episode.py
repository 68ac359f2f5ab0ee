"""Play one episode on one env host, and return its record."""

import tempfile
import threading
import traceback
from dataclasses import replace
from functools import partial
from pathlib import Path

from bridges.body import OUT_OF_MOVES, OUT_OF_STEPS, STOP_CALLED
from bridges.host import Verdict
from bridges.host.client import HostClient, HostLost
from driver.answers import NO_ROOM, Cause
from driver.harnesses import Play, adapter_of
from driver.own.afterwards import call_afters
from driver.own.guests import Guests, faults_ending
from driver.own.relay import Relay
from driver.recorder import Recorder
from driver.scrub import scrub
from driver.session import Session
from vlnmon.formats.records import read_record, write_record
from vlnmon.lab.guest import LabsBug
from vlnmon.model import OUTAGES, AgentsPart, Ending, Fault, Metrics, Record
from vlnmon.model.endings import AGENTS_ENDINGS, CURES
from vlnmon.model.events import Bill, Closing, Failure, Notice, Opening
from vlnmon.store.attempts import INTERRUPTED
from vlnmon.store.trace import save_floor

HALT_GRACE_SEC = 20
STOP_GRACE_SEC = 3
BY_END_REASON = {STOP_CALLED: Ending.STOP, OUT_OF_STEPS: Ending.STEP_BUDGET, OUT_OF_MOVES: Ending.MOVE_BUDGET}

STOPPING = threading.Event()
"""The run is ending. An episode that the env saw to its end is still scored; the others get no record."""


def play_episode(host: HostClient, guests: Guests, index: int, attempt: int) -> Record:
    """Raises HostLost only if the attempt is another worker's, and then has written nothing."""
    job = guests.job
    spec = job.spec
    folder = job.folder
    harness = job.harness
    try:
        placement = host.place(index, job.terms)
        save_floor(folder, placement)
    except HostLost as lost:
        return unplayed(index, str(lost), Ending.NOT_PLACED)
    placement = replace(placement, episode=spec.worded(placement.episode))
    if folder.attempt(index, attempt).path.exists():
        raise HostLost("This attempt was given to another worker.")
    with (
        Recorder(folder, placement, harness.dump_suffix) as recorder,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as workdir,  # a harness tells the model its path
    ):
        session = Session(guests, placement, recorder, Path(workdir), attempt)
        recorder.log(Opening.of(placement.episode, attempt))
        try:
            recorder.collect()
            cause = _supervise(partial(_with_its_relay, adapter_of(harness)), session)
            verdict = placement.host.evaluate()
            cause = session.model_calls.concluded(cause, verdict)
        except HostLost as lost:
            cause = Cause(Ending.ENV_LOST, str(lost))
            verdict = Verdict({}, recorder.steps, None)
        recorder.answer_the_rest()
        session.halt.void |= session.memory is not None and cause.ending in OUTAGES  # it may be half written
        cause = _afterwards(_judge(cause, verdict, session), verdict, session)
        guests.end_their_children(has_walked=verdict.steps > 0)
        cause = _remembered(guests.changed_under_them() or cause, session)
        if recorder.write_error:
            raise recorder.write_error
        record = Record.of(
            placement.episode,
            Metrics.of(verdict.metrics if cause.ending in AGENTS_ENDINGS else {}),
            ending=cause.ending.value,
            steps=verdict.steps,
            called_stop=cause.ending is Ending.STOP,
            seconds=recorder.elapsed,
            attempt=attempt,
            flags=placement.flags,
            cost=session.meter.cost,
            fault=_fault(cause, session),
            agent=_agents_part(session, verdict),
            replaces=job.replacing.get(index),
        )
        if record.metrics or not STOPPING.is_set():
            _close_log(recorder, cause, record)
        elif record.cost.usd:
            recorder.log(Bill(INTERRUPTED, record.cost))
    return read_record(scrub(write_record(record)))  # as the log has it


def _with_its_relay(adapter: Play, session: Session) -> None:
    with Relay(session).opened():
        adapter(session)


def _afterwards(cause: Cause, verdict: Verdict, session: Session) -> Cause:
    """An attempt whose `after` fails does not count, since what it learned would be lacking from every later one."""
    if not (session.method and session.method.afters and cause.ending in AGENTS_ENDINGS):
        return cause
    if session.guests.has_lost_one:
        session.log(Notice("`after` was not called: a process that was stuck was killed, with its state."))
        return cause
    session.halt.reopen()
    session.watchdog.begin_afterwards()
    ended = _supervise(lambda _: call_afters(session, cause.ending, verdict), session)
    ended = session.model_calls.concluded(ended, verdict)
    if ended.ending is Ending.TIMEOUT:
        return Cause(Ending.OWN_CODE_FAILED, "`after` took longer than the episode's time limit.")
    if ended.ending is Ending.COST_CAP:
        session.log(Notice("`after` was cut short by the episode's spending cap."))
    return cause if ended.ending in AGENTS_ENDINGS else ended


def _remembered(cause: Cause, session: Session) -> Cause:
    if session.memory is None:
        return cause
    try:
        if cause.ending in AGENTS_ENDINGS:
            session.log(session.memory.commit())
            return cause
    except LabsBug as bug:
        cause = Cause(Ending.OWN_CODE_FAILED, str(bug))
    session.guests.start_afresh()
    session.memory.discard()
    return cause


def _supervise(adapter: Play, session: Session) -> Cause:
    """Run the harness on a thread that can be left behind, so that the time limit holds whatever it does."""

    def play() -> None:
        try:
            with faults_ending(session.halt):
                adapter(session)
        except Exception as error:
            print(scrub(traceback.format_exc()))
            session.halt.end(Ending.HARNESS_LOST, f"{type(error).__name__}: {error}")
        session.halt.end(Ending.HARNESS_LOST, "The harness ended without a result.")

    (thread := threading.Thread(target=play, daemon=True)).start()
    while not session.halt.wait(0.1):
        if STOPPING.is_set():
            session.halt.end(Ending.HARNESS_LOST, "The run was stopped.")
        session.watchdog.watch()
    thread.join(STOP_GRACE_SEC if STOPPING.is_set() else HALT_GRACE_SEC)
    return session.halt.cause


def unplayed(index: int, why: str, ending: Ending = Ending.ENV_LOST) -> Record:
    """The record of an attempt that could write none: it was not placed, or its worker was lost."""
    return Record(index, Metrics(), ending=ending.value, steps=0, called_stop=False, fault=Fault(ending.value, why))


def _judge(cause: Cause, verdict: Verdict, session: Session) -> Cause:
    """An episode that the env saw to its end counts, whatever befell the harness afterwards, but for a lab's bug."""
    if verdict.end_reason in BY_END_REASON and cause.ending is not Ending.OWN_CODE_FAILED and not session.halt.void:
        return Cause(BY_END_REASON[verdict.end_reason], cause.detail)
    if cause.ending is Ending.GAVE_UP and not session.recorder.tool_calls:
        return Cause(Ending.NO_TOOL_CALL, cause.detail)
    no_walk_would_fit = session.first_frame_unanswered or not session.recorder.tool_calls
    if cause.ending is Ending.CONTEXT_FULL and no_walk_would_fit:
        return Cause(Ending.REQUEST_REJECTED, cause.detail, NO_ROOM)
    return cause


def _fault(cause: Cause, session: Session) -> Fault | None:
    if cause.ending in AGENTS_ENDINGS:
        return None
    retry_at = session.halt.retry_at if cause.ending is Ending.RATE_LIMITED else None
    return Fault(cause.ending.value, cause.detail, cause.cure or CURES.get(cause.ending), retry_at)


def _agents_part(session: Session, verdict: Verdict) -> AgentsPart:
    meter, calls = session.meter, dict(session.recorder.tool_calls)
    memory = (session.memory.key, session.memory.snapshot.place) if session.memory else None
    return AgentsPart(
        meter.model,
        tuple(meter.other_models),
        meter.turns,
        calls,
        meter.usage,
        verdict.end_reason,
        dict(session.extras),
        session.figures or None,
        memory,
    )


def _close_log(recorder: Recorder, cause: Cause, record: Record) -> None:
    error = record.fault.error if record.fault else None
    if error:
        recorder.log(Failure(f"{error}: {cause.detail}"))
    elif cause.detail:
        recorder.log(Notice(cause.detail))
    recorder.log(Bill(record.ending, record.cost, record.agent.turns, record.agent.usage, error, record.agent.extras))
    recorder.log(Closing(record.metrics, record))
