"""Any program that speaks MCP. It is run once for each episode, in a copy of the lab's folder and with no shell."""

import contextlib
import io
import json
import os
import re
import subprocess
import threading
import time
from collections import deque
from typing import IO

import psutil
from rich.text import Text

from bridges.tools import SERVER_NAME
from driver.gateway.variables import routed_variables
from driver.own.guests import require_unchanged
from driver.own.server import mcp_url, served
from driver.own.workspace import Workspace
from driver.session import Bridge, Session
from vlnmon.lab.guest import kill_with_children, labs_environment
from vlnmon.model import Ending
from vlnmon.model.events import Notice, Ready, Speech
from vlnmon.model.method import PLACEHOLDERS

LAST_WORDS_SEC = 30
"""For so long after its episode is over, a command may go on."""
MAX_LOGGED_CHARS = 2_000_000
_PLACEHOLDER = re.compile(rf"\{{({'|'.join(PLACEHOLDERS)})\}}")


def play(session: Session) -> None:
    assert session.method and session.method.harness and session.method.harness.command
    program, *arguments = map(_from_anywhere, session.method.harness.command)
    session.begin(options={"command": session.method.harness.command})
    session.meter.model = session.spec.model
    require_unchanged(session.method)
    workspace = Workspace(session.workdir / "lab", session.method, session.job.split)
    with served(session.call, session.tools) as lease, session.watchdog.timing(of_the_lab=True):
        values = _values(session, Bridge.to(lease, session.tools), mcp_url(lease))
        filled = [_PLACEHOLDER.sub(lambda match: values[match[1]], argument) for argument in arguments]
        variables = {f"VLNMON_{name.upper()}": value for name, value in values.items()}
        here = dict.fromkeys(("PWD", "OLDPWD"), str(workspace.folder))
        inherited = labs_environment(session.job.local.variables)
        if session.method.harness.gateway:
            inherited |= routed_variables(session.guests.gateway, session.method, inherited)
        session.log(Ready(session.spec.model, {"tools": session.tool_names}))
        try:
            child = subprocess.Popen(
                [os.path.expanduser(program), *filled],  # noqa: PTH111
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={"PYTHONUNBUFFERED": "1"} | inherited | variables | here,
                cwd=workspace.folder,
            )
        except (OSError, ValueError) as error:
            return session.halt.end(Ending.COMMAND_FAILED, f"{program} cannot be started: {error}")
        try:
            _follow(session, child)
        finally:
            _kill_the_strays(mcp_url(lease))
            workspace.keep_its_own(session.job.folder.workdir(session.index))
    return None


def _from_anywhere(word: str) -> str:
    """A path that leads out of the lab's folder would lead elsewhere from its copy."""
    flag, equals, path = word.rpartition("=")
    return flag + equals + os.path.abspath(path) if path.startswith("../") else word  # noqa: PTH100


def _values(session: Session, bridge: Bridge, url: str) -> dict[str, str]:
    prompt = f"{session.briefing}\n{session.first_prompt}"
    (prompt_file := session.workdir / "prompt.txt").write_text(prompt, encoding="utf-8", errors="replace")
    (config := session.workdir / "mcp.json").write_text(json.dumps({"mcpServers": {SERVER_NAME: vars(bridge)}}))
    spec = session.spec
    values = (
        config,
        url,
        prompt,
        prompt_file,
        spec.model or "",
        spec.seed or 0,
        spec.max_turns,
        json.dumps(session.job.options),
        session.memory.folder if session.memory else "",
    )
    return dict(zip(PLACEHOLDERS, map(str, values), strict=True))


def _follow(session: Session, child: subprocess.Popen[bytes]) -> None:
    assert child.stdout
    output = _Output(session, child.stdout)
    over_since, is_waited_for = None, session.method and session.method.writes_after_the_end
    while child.poll() is None and not session.halt.wait(0.1):
        output.flush()
        over_since = over_since or (time.monotonic() if session.over and not is_waited_for else None)
        if over_since and time.monotonic() - over_since > LAST_WORDS_SEC:
            session.halt.end(Ending.GAVE_UP, "The command was ended, since the episode was over.")
    kill_with_children(child)
    output.finish()
    if child.returncode:
        session.halt.end(Ending.COMMAND_FAILED, f"The command exited with status {child.returncode}.\n{output.tail}")
    elif not session.recorder.tool_calls:  # it may never have reached them, which is no walk
        session.halt.end(Ending.COMMAND_FAILED, f"The command ended without calling a tool.\n{output.tail}")
    session.halt.end(Ending.GAVE_UP)


def _kill_the_strays(url: str) -> None:
    """What it left behind, even in a group of its own, still has this attempt's address among its variables."""
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get("VLNMON_MCP_URL") == url:
                process.kill()


class _Output:
    """What it prints, into the log: the lines of one moment as one entry."""

    def __init__(self, session: Session, stream: IO[bytes]) -> None:
        self._session = session
        self._waiting = deque[str]()
        self._last = deque[str](maxlen=15)
        self._room = MAX_LOGGED_CHARS
        self._reader = threading.Thread(target=self._read, args=[stream], daemon=True)
        self._reader.start()

    @property
    def tail(self) -> str:
        return Text.from_ansi("".join(self._last)[-4000:]).plain.strip()

    def flush(self) -> None:
        lines = "".join(self._waiting.popleft() for _ in range(len(self._waiting)))
        if text := Text.from_ansi(lines).plain.strip():
            self._session.log(Speech(text))

    def finish(self) -> None:
        self._reader.join(1)  # a child that it left behind may hold its output open
        self.flush()
        if self._room < 0:
            self._session.log(Notice(f"The log keeps the first {MAX_LOGGED_CHARS:,} characters that a command prints."))

    def _read(self, stream: IO[bytes]) -> None:
        with io.TextIOWrapper(stream, "utf-8", "replace") as text:
            while line := text.readline(1 << 20):
                self._last.append(line)
                self._room -= len(line)
                if self._room >= 0:
                    self._waiting.append(line)
