"""Codex, through its Python SDK, which unlike `codex exec` gives typed errors and the bridge's call ids."""

import contextlib
import threading

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, TurnHandle
from openai_codex.errors import CodexError

from driver.harnesses.codex.home import effort, options, private_home
from driver.harnesses.codex.stream import CodexStream
from driver.session import Session
from vlnmon.harnesses.codex import default_model
from vlnmon.model import Ending
from vlnmon.model.events import Ready

INTERRUPT_GRACE_SEC = 10


def play(session: Session) -> None:
    session.begin(options=options(session.spec))
    stream = CodexStream(session)
    done = threading.Event()
    model = session.meter.asked = session.meter.model = session.spec.model or default_model()
    if sent := effort(session.spec):
        session.extras["effort_sent"] = {"effort": sent}
    with private_home(session) as environment, Codex(CodexConfig(cwd=str(session.workdir), env=environment)) as codex:
        try:
            thread = codex.thread_start(
                model=model,
                base_instructions=session.briefing,
                approval_mode=ApprovalMode.deny_all,
                sandbox=Sandbox.read_only,
                ephemeral=True,
            )
        except CodexError as error:
            session.halt.end(Ending.BRIDGE_BROKEN if "MCP" in str(error) else Ending.HARNESS_LOST, str(error))
            return
        session.log(Ready(model, {"thread_id": thread.id}))
        session.extras["thread_id"] = thread.id
        turn = thread.turn(session.first_prompt)
        threading.Thread(target=_end_when_halted, args=(session, codex, turn, done), daemon=True).start()
        try:
            for notification in turn.stream():
                stream.take(notification)
        finally:
            done.set()


def _end_when_halted(session: Session, codex: Codex, turn: TurnHandle, done: threading.Event) -> None:
    session.halt.wait()
    if not done.wait(0.05):
        closer = threading.Timer(INTERRUPT_GRACE_SEC, codex.close)  # for one that does not answer
        closer.start()
        with contextlib.suppress(CodexError, OSError):
            turn.interrupt()
        done.wait()
        closer.cancel()
