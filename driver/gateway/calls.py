"""One attempt's model calls: each is logged and billed. An outage is waited out, or else it voids the score."""

import contextlib
import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import httpx

from bridges.host import Verdict
from driver.answers import LEAST_WAIT_SEC, Answer, Cause
from driver.clock import LONGEST_COUNTED_WAIT_SEC
from driver.gateway.dialects import Dialect, dialect_of, is_paid_for, reported_cost
from driver.gateway.replay import Replay
from driver.gateway.server import Exchange
from driver.gateway.transcript import Transcript
from driver.gateway.trial import Trial
from driver.meter import Meter
from driver.watchdog import Watchdog
from vlnmon.formats import Json
from vlnmon.model import AGENTS_ENDINGS, Cost, Ending
from vlnmon.model.endings import PROVIDER_FAULTS
from vlnmon.model.events import Event, ModelRequest, Notice
from vlnmon.settings import settings

BEAT_SEC = 0.2
LAST_ANSWERS_SEC = 15
"""For so long after an attempt, a call that is under way may take to come back with its bill."""
_CRASHES = (Ending.OWN_CODE_FAILED, Ending.COMMAND_FAILED)
_UNSEEN = (
    "No model call of the command was seen, so no spending cap can hold.",
    "Put its provider's key and base URL in .env, or start a run with no cap.",
)
Asked = Future[tuple[ModelRequest, Json]]


class ModelCalls:
    """The gateway's threads come here."""

    def __init__(
        self, index: int, meter: Meter, watchdog: Watchdog, log: Callable[[Event], None], workdir: Path
    ) -> None:
        self._job, self._recorder, self._halt = meter.job, meter.recorder, meter.halt
        self._meter, self._watchdog, self._log = meter, watchdog, log
        self._transcript = Transcript(meter.recorder, log, workdir)
        self._replay = Replay(source, index) if (source := meter.job.local.replay_of) else None
        self._writer = ThreadPoolExecutor(1)
        self._changed = threading.Condition()
        self._under_way: dict[Exchange, bool] = {}
        """With whether the walk was still going on when it was made."""
        self._unanswered: dict[bytes, Cause] = {}
        """The outages of the walk, by the hash of their call."""
        self._last_fault: Cause | None = None

    def serve(self, client: Exchange) -> None:
        self._meter.require_cost_of_calls()
        if self._halt.is_set():
            return client.refuse(400, "The episode has ended.")
        with self._while_under_way(client):
            if (found := dialect_of(client.command, client.target)) is None:
                return self._pass_on_unread(client)
            asked = self._writer.submit(self._transcript.asked, *found, client.body)  # while the provider thinks
            trial = (
                self._from_the_record(client, found[0], asked) if self._replay else self._tried(client, found[0], asked)
            )
            if trial is None:
                return client.refuse(400, self._halt.cause.detail or "The episode has ended.")
            self._settle(client, asked.result()[0], trial)
        return trial.deliver(client)

    def before_a_tool(self) -> None:
        self._last_fault = None
        if self._replay and (cause := self._replay.ended_by(self._recorder.steps)):
            self._halt.end_by(cause)

    def concluded(self, cause: Cause, verdict: Verdict) -> Cause:
        """How the attempt ends, now that the harness has."""
        if cause.ending in _CRASHES and self._last_fault:
            cause = self._last_fault
        was_cut_off = cause.ending not in (Ending.GAVE_UP, *_CRASHES)
        with self._changed:
            self._changed.wait_for(
                lambda: not self._under_way, LAST_ANSWERS_SEC if cause.ending in AGENTS_ENDINGS else 0
            )
            given_up = [each for each, in_the_walk in self._under_way.items() if in_the_walk and each.has_left]
        self._writer.shutdown()
        silence = Cause(Ending.STREAM_CUT, "A model call had no answer.") if given_up and not was_cut_off else None
        if cause.ending not in (*AGENTS_ENDINGS, *_CRASHES):
            return cause
        void = next(iter(self._unanswered.values()), silence) or (
            None if cause.ending in _CRASHES else self._lack(verdict)
        )
        self._halt.void |= void is not None
        return void or cause

    def _lack(self, verdict: Verdict) -> Cause | None:
        job = self._job
        if self._replay:
            return self._replay.difference_in(verdict)
        if job.method and job.method.is_a_command and job.has_a_cap and not self._meter.agents.calls:
            return Cause(Ending.NO_PRICE, *_UNSEEN)
        return self._meter.lack_of_a_price

    @contextlib.contextmanager
    def _while_under_way(self, client: Exchange) -> Iterator[None]:
        with self._changed:
            self._under_way[client] = not self._recorder.end_is_logged
            self._watchdog.clock.at_a_provider = True
        try:
            yield
        finally:
            with self._changed:
                del self._under_way[client]
                self._watchdog.clock.at_a_provider = bool(self._under_way or self._unanswered)
                if not self._unanswered:
                    self._watchdog.clock.provider_answered()
                self._changed.notify_all()

    def _tried(self, client: Exchange, dialect: Dialect, asked: Asked) -> Trial | None:
        """Again and again through an outage. None if the client or the attempt did not wait for its end."""
        waits = settings().retry_waits
        own_waits = iter([min([LEAST_WAIT_SEC, *waits]), *waits])  # a client would make its first retry at once
        patience = settings().patience_sec
        has_waited = False
        while True:
            trial = Trial.of(client, dialect)
            cause, failure = trial.cause, trial.failure
            if not (cause and failure and cause.ending in PROVIDER_FAULTS):
                if self._unanswered and not (has_waited and client.has_left):
                    self._unanswered.pop(_mark_of(client), None)
                return trial
            asked.result()
            self._note_outage(client, cause)
            if trial.streamed:
                return trial
            pause = failure.pause(own_waits)
            if pause is None or patience < 0:
                self._halt.end_void(cause)
            if pause is None or not self._waited(client, failure, cause, pause):
                return None
            has_waited, patience = True, patience - trial.seconds - min(pause, LONGEST_COUNTED_WAIT_SEC)

    def _note_outage(self, client: Exchange, cause: Cause) -> None:
        self._last_fault = cause
        self._watchdog.clock.provider_failed()
        if self._under_way[client]:
            self._unanswered[_mark_of(client)] = cause

    def _waited(self, client: Exchange, failure: Answer, cause: Cause, pause: float) -> bool:
        self._watchdog.tell_of_a_failure(failure, cause, pause)
        until = time.monotonic() + pause
        while not (self._halt.is_set() or client.has_left):
            client.keep_waiting()
            self._watchdog.clock.provider_failed()
            if (left := until - time.monotonic()) <= 0:
                return True
            self._halt.wait(min(left, BEAT_SEC))
        return False

    def _from_the_record(self, client: Exchange, dialect: Dialect, asked: Asked) -> Trial | None:
        assert self._replay
        event, request = asked.result()
        found = self._replay.answer_to(request, dialect, event.call, is_loading=not self._watchdog.clock.started)
        if isinstance(found, Trial):
            return found
        self._end_replay(found)
        return None

    def _end_replay(self, difference: Cause) -> None:
        assert self._replay
        as_recorded = self._replay.ended_by(self._recorder.steps)
        self._halt.void |= as_recorded is None
        self._halt.end_by(as_recorded or difference)

    def _settle(self, client: Exchange, asked: ModelRequest, trial: Trial) -> None:
        cause = self._last_fault = trial.cause
        is_an_outage = cause is not None and cause.ending in PROVIDER_FAULTS
        if self._replay or (trial.failure and not trial.tokens):
            cost = Cost(0.0)
        else:
            models = asked.model, trial.said.model
            cost = self._meter.add_call(client.upstream.of_agent, models, trial.tokens, reported_cost(trial.said.usage))
        unseen = not trial.streamed and (client.has_left or trial.status is None)
        self._transcript.answered(asked, trial, replace(cost, tokens=trial.tokens or cost.tokens), is_an_outage, unseen)
        if cause and not is_an_outage and not _is_the_agents_affair(cause):
            self._halt.end_void(cause)

    def _pass_on_unread(self, client: Exchange) -> None:
        path = client.target.partition("?")[0]
        if self._replay:
            if is_paid_for(client.command, client.target):
                self._end_replay(
                    Cause(Ending.REPLAY_DIFFERS, f"A call to {path} is passed on unread, so it has no record.")
                )
            return client.refuse(404, "A replay reaches no provider.")
        try:
            with client.passed_on(client.body) as response:
                if response.is_success and is_paid_for(client.command, client.target):
                    self._log(Notice(f"A call to {path} was passed on unread, so its cost is unknown."))
                    self._meter.add_call(client.upstream.of_agent, (path,), None, None)
                if client.command == "HEAD" or response.status_code in (204, 304):
                    return client.answer(response.status_code, response.headers.multi_items(), b"")
                client.begin_stream(response.status_code, response.headers.multi_items())
                for chunk in filter(None, response.iter_bytes()):
                    client.send_chunk(chunk)
                return client.send_chunk(b"")
        except httpx.HTTPError:
            return client.hang_up()


def _mark_of(client: Exchange) -> bytes:
    return hashlib.sha1(client.body).digest()


def _is_the_agents_affair(cause: Cause) -> bool:
    """It may handle a refusal of its request. A model that takes no frames or tools would leave it blind."""
    return cause.ending in AGENTS_ENDINGS or (cause.ending is Ending.REQUEST_REJECTED and not cause.cure)
