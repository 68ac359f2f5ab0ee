"""One attempt's model calls, live or from a record: each is logged and timed, and they have a say in its ending."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bridges.host import Verdict
from driver.answers import Cause
from driver.gateway.dialects import dialect_of
from driver.gateway.live import Live
from driver.gateway.replay import Replay
from driver.gateway.server import Exchange
from driver.gateway.transcript import Transcript
from driver.gateway.trial import Trial
from driver.meter import Meter
from driver.watchdog import Watchdog
from vlnmon.model import AGENTS_ENDINGS, Ending
from vlnmon.model.endings import PROVIDER_FAULTS
from vlnmon.model.events import Event, ModelRequest

LAST_ANSWERS_SEC = 15
"""For so long after an attempt, a call that is under way may take to come back with its bill."""
_CRASHES = (Ending.OWN_CODE_FAILED, Ending.COMMAND_FAILED)


class ModelCalls:
    """The gateway's threads come here."""

    def __init__(
        self, index: int, meter: Meter, watchdog: Watchdog, log: Callable[[Event], None], workdir: Path
    ) -> None:
        self._meter, self._halt, self._clock = meter, meter.halt, watchdog.clock
        self._transcript = Transcript(meter.recorder, log, workdir)
        self._live = Live(meter, watchdog, log)
        record = meter.job.local.replay_of
        self._source = Replay(record, index, meter, self._clock, workdir) if record else self._live
        self._writer = ThreadPoolExecutor(1)
        self._changed = threading.Condition()
        self._under_way: dict[Exchange, bool] = {}
        """With whether the walk was still going on when it was made."""
        self._faults: dict[str, Cause] = {}
        """Those since the last tool call, by the status that an exception of theirs would name."""

    def serve(self, client: Exchange) -> None:
        self._meter.require_cost_of_calls()
        if self._halt.is_set():
            return client.refuse(400, "The episode has ended.")
        with self._while_under_way(client):
            if (found := dialect_of(client.command, client.path_alone)) is None:
                return self._source.pass_on(client)
            asked = self._writer.submit(self._transcript.asked, *found, client.body)  # while the provider thinks
            if (trial := self._source.answer(client, found[0], asked)) is None:
                return client.refuse(400, self._halt.cause.detail or "The episode has ended.")
            self._settle(client, asked.result()[0], trial)
        return trial.deliver(client)

    def before_a_tool(self) -> None:
        self._faults = {}
        self._source.before_a_tool()

    def concluded(self, cause: Cause, verdict: Verdict) -> Cause:
        """How the attempt ends, now that the harness has. A crash on a provider's refusal ends as that refusal."""
        silence = self._wait_for_the_last(cause)
        if cause.ending in _CRASHES:
            cause = next((each for sign, each in self._faults.items() if sign in (cause.detail or "")), cause)
        if cause.ending not in (*AGENTS_ENDINGS, *_CRASHES):
            return cause
        void = next(iter(self._live.outages.values()), silence)
        void = void or (None if cause.ending in _CRASHES else self._source.fault_of_the_attempt(verdict))
        self._halt.void |= void is not None
        return void or cause

    def _wait_for_the_last(self, cause: Cause) -> Cause | None:
        """Returns an outage if the walk went on without an answer that has still not come."""
        with self._changed:
            self._changed.wait_for(lambda: not self._under_way, LAST_ANSWERS_SEC * (cause.ending in AGENTS_ENDINGS))
            left = dict(self._under_way)
        if left and not self._live.outages:
            self._meter.add_lost_call()
        gave_one_up = any(of_the_walk and client.has_left for client, of_the_walk in left.items())
        was_cut_off = cause.ending not in (Ending.GAVE_UP, *_CRASHES)
        return Cause(Ending.STREAM_CUT, "A model call had no answer.") if gave_one_up and not was_cut_off else None

    @contextlib.contextmanager
    def _while_under_way(self, client: Exchange) -> Iterator[None]:
        with self._changed:
            self._under_way[client] = not self._meter.recorder.end_is_logged
            self._clock.at_a_provider = True
        try:
            yield
        finally:
            with self._changed:
                del self._under_way[client]
                self._clock.at_a_provider = bool(self._under_way or self._live.outages)
                if not self._live.outages:
                    self._clock.provider_answered()
                self._changed.notify_all()

    def _settle(self, client: Exchange, asked: ModelRequest, trial: Trial) -> None:
        cause = trial.cause
        is_an_outage = cause is not None and cause.ending in PROVIDER_FAULTS
        unseen = not trial.streamed and (client.has_left or trial.status is None)
        self._transcript.answered(asked, trial, self._source.cost_of(client, asked, trial), is_an_outage, unseen)
        self._faults.pop("", None)
        if cause and (is_an_outage or _is_the_agents_affair(cause)):
            self._faults[f" {trial.status}" if (trial.status or 0) >= 400 else ""] = cause
        elif cause:
            self._halt.end_void(cause)


def _is_the_agents_affair(cause: Cause) -> bool:
    """It may handle a refusal of its request. A model that takes no frames or tools would leave it blind."""
    return cause.ending in AGENTS_ENDINGS or (cause.ending is Ending.REQUEST_REJECTED and not cause.cure)
