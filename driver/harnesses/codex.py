"""Codex, through its Python SDK, which unlike `codex exec` gives typed errors and the bridge's call ids."""

import contextlib
import threading

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, TurnHandle
from openai_codex.errors import CodexError

from driver.harnesses import Session
from driver.harnesses.codex_home import default_model, options, private_home
from driver.harnesses.codex_stream import CodexStream
from vlnmon.artifacts.files import Json

DUMP_SUFFIX = ".stderr.log"
INTERRUPT_GRACE_SEC = 10


def inputs(session: Session) -> Json:
    return {"options": options(session.spec)}


def play(session: Session) -> None:
    stream, done = CodexStream(session), threading.Event()
    model = session.outcome.model = session.spec.model or default_model()
    with private_home(session) as environment, Codex(CodexConfig(cwd=str(session.workdir), env=environment)) as codex:
        try:
            thread = codex.thread_start(
                model=model,
                base_instructions=session.briefing,
                approval_mode=ApprovalMode.deny_all,
                sandbox=Sandbox.read_only,
                ephemeral=True,
            )
            session.sink.event("system_init", model=model, thread_id=thread.id)
            session.outcome.extras["thread_id"] = thread.id
            turn = thread.turn(session.first_prompt)
            threading.Thread(target=_end_when_halted, args=(session, codex, turn, done), daemon=True).start()
            for notification in turn.stream():
                stream.take(notification)
        finally:
            done.set()
            session.sink.dump(codex._client._stderr_tail(400))


def _end_when_halted(session: Session, codex: Codex, turn: TurnHandle, done: threading.Event) -> None:
    session.halt.wait()
    if not done.wait(0.05):
        closer = threading.Timer(INTERRUPT_GRACE_SEC, codex.close)  # for one that does not answer
        closer.start()
        with contextlib.suppress(CodexError, OSError):
            turn.interrupt()
        done.wait()
        closer.cancel()
