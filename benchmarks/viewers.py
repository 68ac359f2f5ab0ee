"""Viewers as a browser's traffic: a rerun when the page asks for one, and all that its components fetch."""

import contextlib
import itertools
import json
import multiprocessing
import os
import random
import re
import threading
import time
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import httpx
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

POLL_SEC = 0.5
VISIT_SEC = 90
"""Then the viewer leaves, and another comes."""


def page_socket(port: int) -> ClientConnection:
    return connect(f"ws://127.0.0.1:{port}/_stcore/stream", proxy=None, max_size=None)


def rerun(socket: Any, query: str = "", page: str = "") -> float | None:
    """Returns the seconds after which the page wants its next rerun."""
    wanted = None
    socket.send(BackMsg(rerun_script=ClientState(query_string=query, page_name=page)).SerializeToString())
    while not (message := ForwardMsg.FromString(socket.recv(120, decode=False))).HasField("script_finished"):
        assert not message.delta.new_element.HasField("exception"), message.delta.new_element.exception
        if "autorefresh" in (component := message.delta.new_element.component_instance).component_name:
            wanted = json.loads(component.json_args)["interval"] / 1000
    return wanted


@dataclass
class Tally:
    """Shared with the viewers' process."""

    reruns: Any
    delays: Any
    """For each line that tells when it was said: its episode, that time, and when a viewer had it and its map."""


class Viewer:
    """It follows a run's active episode, as the Monitor's log does."""

    def __init__(self, port: int, run: str, query: str, tally: Tally, seed: float) -> None:
        self.port, self.query, self.tally, self.dice = port, query, tally, random.Random(seed)
        source, _, self.run = run.partition("/")
        self.http = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", params={"source": source}, trust_env=False, timeout=120
        )
        self.followed = self.get("standing")["followed"] or 0

    def get(self, route: str, **query: str) -> Any:
        return self.http.get(f"/api/monitor/runs/{self.run}/{route}", params=query).raise_for_status().json()

    def rerun_on(self, every_sec: float | None) -> None:
        while True:
            with page_socket(self.port) as socket:
                leaves_at = time.monotonic() + VISIT_SEC
                while (began := time.monotonic()) < leaves_at:
                    assert (wanted := rerun(socket, self.query)), "The page has stopped refreshing."
                    with self.tally.reruns.get_lock():
                        self.tally.reruns.value += 1
                    pause = every_sec or wanted * self.dice.uniform(0.5, 1.5)  # or they would all come in one burst
                    time.sleep(max(0, began + pause - time.monotonic()))

    def poll_on(self) -> None:
        cursors: dict[int, str] = {}
        walk = standing = None
        for tick in itertools.count():
            index = self.followed
            news = self.get(f"episode/{index}/feed", cursor=cursors.get(index, ":0:0"))
            cursors[index] = news["cursor"]
            if news["walk"] != walk:
                walk = self.get(f"episode/{index}/walk")["stamp"]
            if news["standing"] != standing:
                now = self.get("standing")
                standing, self.followed = now["stamp"], now["followed"] or 0
            for entry in news["entries"]:
                if said := re.match(r"At ([\d.]+)", entry["text"]):
                    self.tally.delays.put((index, float(said[1]), time.time()))
            for name in [name for entry in news["entries"] for name in entry["frames"]][-2:]:  # those on the screen
                self.http.get(f"/api/coding-agent/runs/{self.run}/episode/{index}/frame/{name}").raise_for_status()
            if tick % 2:
                self.http.get("/_stcore/health")
            if self.followed == index:
                time.sleep(POLL_SEC)


def _watch(port: int, run: str, query: str, count: int, every_sec: float | None, tally: Tally) -> None:
    """The first fault ends the process."""
    threading.excepthook = lambda fault: (traceback.print_exception(fault.exc_value), os._exit(1))
    for number in range(count):
        viewer = Viewer(port, run, query, tally, number)
        threading.Thread(target=viewer.rerun_on, args=[every_sec]).start()
        threading.Thread(target=viewer.poll_on).start()
        time.sleep(POLL_SEC / count)
    threading.Event().wait()


@contextlib.contextmanager
def viewers(port: int, run: str, count: int, query: str = "", every_sec: float | None = None) -> Iterator[Tally]:
    """In a process of their own. They poll `source/name`, and rerun the page that has that query.

    With `every_sec`, they rerun that often, whatever the page asks for.
    """
    context = multiprocessing.get_context("spawn")
    tally = Tally(context.Value("i", 0), context.Queue())
    process = context.Process(target=_watch, args=(port, run, query, count, every_sec, tally))
    process.start()
    try:
        yield tally
        assert process.is_alive(), "A viewer failed."
    finally:
        process.kill()
