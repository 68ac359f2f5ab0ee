"""Children die with their parent, even one that was killed outright, by waiting for the end of a pipe.

PDEATHSIG would not do: it fires when the spawning thread ends, misses grandchildren, and exists on Linux only.
"""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from typing import Any, Callable

from bridges.wire import packed, unpacked


def spawn(command: list[str], orders: list[Any], **options: Any) -> subprocess.Popen[bytes]:
    """Start a child, by default in a group of its own. Its orders go down the pipe, where no `ps` shows a secret."""
    options.setdefault("start_new_session", True)
    child = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, **options)
    assert child.stdin
    try:
        child.stdin.write(packed(orders) + b"\n")
    except BrokenPipeError:
        child.wait()  # it died at once; the caller finds that out as it would a later death
    return child


def attach(on_parent_death: Callable[[], object]) -> list[Any]:
    """In the child: return the orders, and call back from another thread when the parent is gone."""
    pipe = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    orders: list[Any] = unpacked(pipe.readline())

    def watch() -> None:
        pipe.read()
        on_parent_death()

    threading.Thread(target=watch, daemon=True).start()
    return orders


def take_group_along() -> subprocess.Popen[bytes]:
    """Kill this process's group when this process ends. A harness watches no pipe, and goes on spending as an orphan.

    Keep the returned watchdog for as long as the process lives.
    """
    return subprocess.Popen(
        ["/bin/sh", "-c", "trap '' TERM INT HUP USR1; read _; kill -s KILL 0"], stdin=subprocess.PIPE
    )


def woken_at_our_death(group: int) -> subprocess.Popen[bytes]:
    """Continue a group when this process ends, or leaves the `with`. While it is stopped, it watches no pipe."""
    command = ["/bin/sh", "-c", f"read _; kill -s CONT -- -{group}"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True)
