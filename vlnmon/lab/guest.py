"""The parent's side of `bridges.guest`: the process that runs a lab's Python."""

import contextlib
import os
import secrets
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

import psutil

from bridges.errors import Problem
from bridges.guest import UNANSWERED
from bridges.host.process import BOOT
from bridges.lifeline import spawn
from bridges.wire import unpacked
from vlnmon.lab.strays import GUEST_MARK, kill_all, mark_of, marked

ENDING_SEC = 5
MAX_PRINTED_CHARS = 20_000_000
OnAsk = Callable[[str, list[Any]], object]
"""Answers what the lab's code asks of its `episode`."""


class LabsBug(Problem):
    """Its code raised, or is not what it is named as."""


class GuestLost(Problem):
    """Its process ended."""


def labs_environment(changes: Mapping[str, str] | None = None) -> dict[str, str]:
    """This process's, less vlnmon's own settings, which say where the goals are kept."""
    return {name: value for name, value in os.environ.items() if not name.startswith("VLNMON_")} | dict(changes or {})


def kill_with_children(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(psutil.Error):
        kill_all(psutil.Process(child.pid).children(recursive=True) if child.poll() is None else [])
    child.kill()
    child.wait()


def _is_a_worker(process: psutil.Process) -> bool:
    """A guest itself, a fork of one, or an interpreter that `multiprocessing` has started."""
    with contextlib.suppress(psutil.Error):
        return any(word == BOOT or "from multiprocessing" in word for word in process.cmdline())
    return False


class Guest:
    """It stays in its parent's process group, and so is paused and killed with it."""

    def __init__(
        self,
        interpreter: str | None,
        printed: Callable[[str], object],
        journal: Path | None = None,
        desk: str | None = None,
        variables: Mapping[str, str] | None = None,
        terminal: Sequence[int] = (),
    ) -> None:
        """It notes the files that it uses in the `journal`, and asks the gateway's `desk` for a model's address."""
        python = os.path.expanduser(interpreter or sys.executable)  # noqa: PTH111
        self._line, theirs = Pipe()
        self._last_words = ""
        options: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "start_new_session": False}
        self._mark = mark_of(os.getpid()) + secrets.token_hex(4)
        self._seen: set[psutil.Process] = set()
        environment = labs_environment(variables) | {GUEST_MARK: self._mark}
        try:
            with theirs:
                command = [python, "-u", BOOT, "bridges.guest"]
                orders = [theirs.fileno(), journal and str(journal), desk, terminal]
                self._child = spawn(command, orders, env=environment, pass_fds=[theirs.fileno(), *terminal], **options)
        except OSError as error:
            raise LabsBug(f"The interpreter {python} cannot be started: {error.strerror}.") from error
        self._listener = threading.Thread(target=self._listen, args=[printed], daemon=True)
        self._listener.start()

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def ask(self, request: str, *arguments: object, on_ask: OnAsk | None = None) -> Any:
        """Waits for as long as the lab's code takes. `close` ends the wait."""
        self._send((request, arguments))
        while (message := self._receive())[0] not in ("done", "failed"):
            try:
                answer = on_ask(*message) if on_ask else ("ended", None)
                if message[0] not in UNANSWERED:
                    self._send(answer)
            except BaseException:
                self.close()  # it would take the next request for its answer
                raise
        if message[0] == "failed":
            raise LabsBug(message[1])
        return message[1]

    @contextlib.contextmanager
    def given(self, seconds: float) -> Iterator[None]:
        """It is killed if the block takes longer."""
        (timer := threading.Timer(seconds, self.close)).start()
        try:
            yield
        finally:
            timer.cancel()

    def keep_children(self) -> None:
        """Those that it has by now live as long as it does."""
        self._seen = set(psutil.process_iter())

    def end_new_children(self) -> None:
        """But for the workers of `multiprocessing`, which a data loader keeps, and the children of kept ones."""
        before, self._seen = self._seen, set(psutil.process_iter())
        new = self._seen - before
        with contextlib.suppress(psutil.Error):
            below = psutil.Process(self._child.pid).children(recursive=True) if new else []
            own = {each for each in marked(self._mark, new) | new.intersection(below) if not _is_a_worker(each)}
            kept = (each for each in below if own and (each not in new or _is_a_worker(each)))
            kill_all(own - {process for each in kept for process in (each, *each.children(recursive=True))})

    def dismiss(self) -> None:
        """Let it end by itself, if it does so soon."""
        self._line.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(ENDING_SEC)
        self.close()

    def close(self) -> None:
        kill_with_children(self._child)
        kill_all(marked(self._mark))

    def _send(self, message: object) -> None:
        with contextlib.suppress(OSError):  # the answer is then missed
            self._line.send(message)

    def _receive(self) -> Any:
        with contextlib.suppress(EOFError, OSError):
            while not (is_there := self._line.poll(0.5)) and self.alive:  # a child of its own may hold the line open
                pass
            if is_there or self._line.poll():
                return unpacked(self._line.recv_bytes())
        self._listener.join(1)
        self.close()
        raise GuestLost(f"The process of your code ended with status {self._child.returncode}. {self._last_words}")

    def _listen(self, printed: Callable[[str], object]) -> None:
        assert self._child.stdout
        with open(self._child.stdout.fileno(), errors="replace", closefd=False) as output:
            room = MAX_PRINTED_CHARS
            while line := output.readline(1 << 16):
                self._last_words = line.strip()[:500] or self._last_words
                if room > 0:
                    room -= len(line)
                    printed(line.rstrip("\n") if room > 0 else "(No more of what your code prints is kept.)")
