"""Start, restart and stop an env host: for a run, a person's seat and a cluster worker alike."""

from __future__ import annotations

import os
import secrets
import select
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import BinaryIO, Sequence

from bridges.errors import Problem
from bridges.host import HUNG_SEC
from bridges.host.client import HostClient, HostLost
from bridges.lifeline import spawn
from bridges.splits import Split
from bridges.tools.conditions import Terms
from bridges.worlds.registry import WORLDS

BOOT = str(Path(__file__).parents[1] / "boot.py")


def command(module: str, python: Path | None) -> list[str]:
    """Run a module of `bridges` in this interpreter, or in another."""
    return [str(python or sys.executable), BOOT, module]


class HostProcess:
    """The listening socket belongs to this object, so a restarted host has the same address and secret."""

    def __init__(
        self,
        split: Split,
        python: Path | None = None,
        terms: Terms = Terms(),
        first_episodes: Sequence[int] = (0,),
        log: Path | None = None,
        gpu: str | None = None,
    ) -> None:
        setting = WORLDS[split.world].interpreter
        if setting and not python:
            raise Problem(f"Split {split.name} needs {split.world}: set {setting} to an interpreter that has it.")
        self.split = split
        self._command = command("bridges.host", python if setting else None)
        self._environment = dict(os.environ, CUDA_VISIBLE_DEVICES=gpu) if gpu else None
        self._log: BinaryIO = log.open("a+b") if log else tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.client = HostClient(f"http://127.0.0.1:{self._socket.getsockname()[1]}", secrets.token_urlsafe(24))
        self._orders = [self._socket.fileno(), self.client.secret, split, terms]
        self._first_episodes = list(first_episodes)
        self._child: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> HostProcess:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def pid(self) -> int | None:
        """None unless the host is alive."""
        return self._child.pid if self._child and self._child.poll() is None else None

    def start(self) -> None:
        """Start the host, or start it again, and return once it has rendered a frame. A failure is final.

        The fault may be one episode's, so each of the first episodes is tried.
        """
        causes = []
        for episode in list(self._first_episodes):
            if (cause := self._start_on(episode)) is None:
                self._first_episodes.sort(key=lambda each: each != episode)
                return
            causes.append(cause)
        self.stop()
        raise HostLost(f"The env host could not start: {causes[0]}")

    def _start_on(self, episode: int) -> str | None:
        """Returns why it could not, if so."""
        with self._lock:
            if self._log.closed:
                raise HostLost("The env host was stopped.")
            if self.pid:
                return None
            self._end_child()
            logged = os.fstat(self._log.fileno()).st_size
            inherited = {"stdout": subprocess.PIPE, "pass_fds": [self._socket.fileno()], "env": self._environment}
            try:
                child = self._child = spawn(self._command, [*self._orders, episode], stderr=self._log, **inherited)
            except OSError as error:
                return f"{self._command[0]}: {error.strerror}."
        assert child.stdout
        with child.stdout:
            answered = select.select([child.stdout], [], [], HUNG_SEC)[0]
            cause = child.stdout.read().decode(errors="replace") if answered else f"no frame in {HUNG_SEC} s"
        if cause == "ready":
            return None
        with self._lock:
            self._end_child()
        return cause or self._output_since(logged) or "it ended without a word"

    def stop(self) -> None:
        with self._lock:
            self._end_child()
            self._socket.close()
            self._log.close()

    def _end_child(self) -> None:
        if self._child and self._child.stdin:
            self._child.kill()
            self._child.stdin.close()
            self._child.wait()

    def _output_since(self, offset: int) -> str:
        """A simulator that aborts says why only on its own output."""
        with self._lock:
            output = b"" if self._log.closed else os.pread(self._log.fileno(), 1 << 20, offset)
        return " | ".join(output.decode(errors="replace").strip().splitlines()[-4:])
