"""The env host's process: `HostService` over HTTP, on a loopback socket that the parent made."""

from __future__ import annotations

import faulthandler
import os
import secrets
import socket
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from bridges import lifeline
from bridges.errors import Conflict, Problem
from bridges.host import HUNG_SEC
from bridges.host.service import HostService
from bridges.splits import Split
from bridges.tools.conditions import Terms
from bridges.wire import packed, unpacked


class Host(ThreadingHTTPServer):
    def __init__(self, listening: int, secret: str, split: Split, terms: Terms, first_episode: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = socket.socket(fileno=listening)
        self._secret = secret
        self._is_watched = False
        self._service = HostService(split)
        # One thread does all the world's work: that orders the calls, and a GL context belongs to its thread.
        self._world_thread = ThreadPoolExecutor(1)
        self._world_thread.submit(self._service.place, first_episode, terms).result()
        self._world_thread.submit(self._service.act, [], True).result()  # ready means that a frame was rendered

    def answer(self, route: str, secret: str, lease: str, body: bytes) -> tuple[int, Any]:
        is_a_route = not route.startswith("_") and route in vars(HostService)
        if not is_a_route or not (route == "call" or secrets.compare_digest(secret.encode(), self._secret.encode())):
            return 403, "Not allowed."
        try:
            return 200, self._world_thread.submit(self._serve, route, lease, body).result()
        except Conflict as conflict:
            return 409, str(conflict)
        except Exception as error:
            traceback.print_exc()
            return 500, _cause(error)

    def _serve(self, route: str, lease: str, body: bytes) -> Any:
        if route != "place" and lease != self._service.lease:
            raise Conflict("The lease is not that of the present episode.")
        if not self._is_watched:
            faulthandler.dump_traceback_later(HUNG_SEC, exit=True)  # needs no GIL, which a hung simulator may hold
            self._is_watched = True
        arguments, named = unpacked(body)
        return getattr(self._service, route)(*arguments, **named)

    def service_actions(self) -> None:
        """Twice a second. Starting the watch takes a thread, which is too slow to do for each call."""
        if self._is_watched:
            self._world_thread.submit(self._end_the_watch)

    def _end_the_watch(self) -> None:
        faulthandler.cancel_dump_traceback_later()
        self._is_watched = False


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # so that the head and a small body go together
    server: Host

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        secret, lease = (self.headers.get(name, "") for name in ("Secret", "Lease"))
        status, value = self.server.answer(self.path[1:], secret, lease, body)
        reply = packed(value)
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, format: str, *args: Any) -> None:
        """A line for each request would bury the errors in driver.log."""


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, Problem) else f"{type(error).__name__}: {error}"


def main() -> None:
    orders = lifeline.attach(lambda: os._exit(0))
    # The parent reads one line from stdout. Whatever a simulator prints goes to the log.
    with os.fdopen(os.dup(1), "w") as parent:
        os.dup2(2, 1)
        try:
            host = Host(*orders)
        except Exception as error:
            traceback.print_exc()
            parent.write(_cause(error))
            sys.exit(1)
        parent.write("ready")
    host.serve_forever()


if __name__ == "__main__":
    main()
