"""Viewers as a browser's traffic: a rerun when the page asks for one, and the polls of the log and of the link."""

import contextlib
import json
import multiprocessing
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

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


def _watch(port: int, run: str | None, offset: float, every_sec: float | None, reruns: Any) -> None:
    query, cursor, dice = f"run={run}" if run else "", ":0:0", random.Random(offset)
    with httpx.Client(base_url=f"http://127.0.0.1:{port}/api/monitor", trust_env=False, timeout=120) as http:
        time.sleep(offset)
        while True:
            with page_socket(port) as socket:
                began, due = time.monotonic(), 0.0
                for tick in range(VISIT_SEC * 5):
                    time.sleep(max(0, began + tick / 5 - time.monotonic()))
                    if tick % 3 == 0:
                        feed = http.get(f"/runs/{run or 'long'}/episode/0/feed", params={"cursor": cursor})
                        cursor = feed.json()["cursor"]
                    if tick % 5 == 0:
                        http.get(f"http://127.0.0.1:{port}/_stcore/health")
                    if tick / 5 >= due:
                        wanted = rerun(socket, query)
                        assert wanted, "The page has stopped refreshing."
                        due += every_sec or wanted * dice.uniform(0.5, 1.5)  # or they would all come in one burst
                        with reruns.get_lock():
                            reruns.value += 1


def _watch_together(port: int, run: str | None, count: int, every_sec: float | None, reruns: Any) -> None:
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(lambda viewer: _watch(port, run, viewer / count, every_sec, reruns), range(count)))


@contextlib.contextmanager
def viewers(port: int, run: str | None, count: int, every_sec: float | None = None) -> Iterator[Any]:
    """In a process of their own. Yields the count of reruns served. With no run, they follow the newest.

    With `every_sec`, they rerun that often, whatever the page asks for.
    """
    context = multiprocessing.get_context("spawn")
    reruns = context.Value("i", 0)
    process = context.Process(target=_watch_together, args=(port, run, count, every_sec, reruns))
    process.start()
    try:
        yield reruns
    finally:
        process.kill()
