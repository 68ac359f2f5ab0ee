"""Model calls that go to their provider: an outage is waited out, and each answer is billed."""

import hashlib
import time
from collections.abc import Callable

import httpx

from bridges.host import Verdict
from driver.answers import LEAST_WAIT_SEC, Answer, Cause
from driver.clock import LONGEST_COUNTED_WAIT_SEC
from driver.gateway.dialects import Dialect, is_paid_for, reported_cost
from driver.gateway.server import Exchange
from driver.gateway.transcript import Asked
from driver.gateway.trial import Trial
from driver.meter import Meter
from driver.watchdog import Watchdog
from vlnmon.model import Cost, Ending, Tokens
from vlnmon.model.endings import PROVIDER_FAULTS
from vlnmon.model.events import Event, ModelRequest, Notice
from vlnmon.settings import settings

BEAT_SEC = 0.2
_UNSEEN = (
    "No model call of the command was seen, so no spending cap can hold.",
    "Put its provider's key and base URL in .env, or start a run with no cap.",
)


class Live:
    def __init__(self, meter: Meter, watchdog: Watchdog, log: Callable[[Event], None]) -> None:
        self._meter, self._halt, self._watchdog, self._clock, self._log = (
            meter,
            meter.halt,
            watchdog,
            watchdog.clock,
            log,
        )
        self.outages: dict[bytes, Cause] = {}
        """Those of the walk whose call has had no answer since, by its hash."""

    def answer(self, client: Exchange, dialect: Dialect, asked: Asked) -> Trial | None:
        """It is tried again through an outage. None if the client or the attempt did not wait for its end."""
        waits, patience = settings().retry_waits, settings().patience_sec
        own_waits = iter([min([LEAST_WAIT_SEC, *waits]), *waits])  # a client would make its first retry at once
        is_of_the_walk = not self._meter.recorder.end_is_logged
        while True:
            trial = Trial.of(client, dialect, self._clock.provider_answered)
            cause, failure = trial.cause, trial.failure
            if not (cause and failure and cause.ending in PROVIDER_FAULTS):
                if self.outages and (trial.streamed or not client.has_left):
                    self.outages.pop(hashlib.sha1(client.body).digest(), None)
                return trial
            self._clock.provider_failed()
            self.outages |= {hashlib.sha1(client.body).digest(): cause} if is_of_the_walk else {}
            if trial.streamed:
                return trial
            asked.result()  # the log has the call before its failure
            if (pause := failure.pause(own_waits)) is None or patience < 0:
                self._halt.end_void(cause)
                return None
            if not self._waited(client, failure, cause, pause):
                return None
            patience -= trial.seconds + min(pause, LONGEST_COUNTED_WAIT_SEC)

    def pass_on(self, client: Exchange) -> None:
        """Unread."""
        try:
            with client.passed_on(client.body) as response:
                if response.is_success and is_paid_for(client.command, client.path_alone):
                    self._log(Notice(f"A call to {client.path_alone} was passed on unread, so its cost is unknown."))
                    self._meter.add_call(client.upstream.of_agent, (client.path_alone,), None, None)
                if client.command == "HEAD" or response.status_code in (204, 304):
                    return client.answer(response.status_code, response.headers.multi_items(), b"")
                client.begin_stream(response.status_code, response.headers.multi_items())
                for chunk in filter(None, response.iter_bytes()):
                    client.send_chunk(chunk)
                return client.send_chunk(b"")
        except httpx.HTTPError:
            return client.hang_up()

    def cost_of(self, client: Exchange, asked: ModelRequest, trial: Trial) -> Cost:
        """Bill it. A refusal costs nothing, and a stream that was cut an unknown amount."""
        if trial.failure and trial.streamed:
            self._meter.add_lost_call()
        if trial.failure and not trial.tokens:
            return Cost(tokens=Tokens()) if trial.streamed else Cost(0.0)
        models = asked.model, trial.said.model
        return self._meter.add_call(client.upstream.of_agent, models, trial.tokens, reported_cost(trial.said.usage))

    def before_a_tool(self) -> None:
        """Only a replay ends there."""

    def fault_of_the_attempt(self, verdict: Verdict) -> Cause | None:
        job = self._meter.job
        is_unseen = job.method and job.method.is_a_command and job.has_a_cap and not self._meter.agents.calls
        return Cause(Ending.NO_PRICE, *_UNSEEN) if is_unseen else self._meter.lack_of_a_price

    def _waited(self, client: Exchange, failure: Answer, cause: Cause, pause: float) -> bool:
        self._watchdog.tell_of_a_failure(failure, cause, pause)
        until = time.monotonic() + pause
        while not (self._halt.is_set() or client.has_left):
            client.keep_waiting()
            self._clock.provider_failed()
            if (left := until - time.monotonic()) <= 0:
                return True
            self._halt.wait(min(left, BEAT_SEC))
        return False
